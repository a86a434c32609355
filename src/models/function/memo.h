/* A hash table of evaluations, so that none is made twice. An entry is x and then its row. */
#ifndef LEHR_FUNCTION_MEMO_H
#define LEHR_FUNCTION_MEMO_H

#include "support/archive.h"

typedef struct lehr_memo {
    size_t n, width; /* of x and of the row; the rest starts from zeros */
    double *entries;
    size_t count, capacity;
    uint32_t *table; /* 1 + an entry's place, or 0; twice as long as the capacity */
} lehr_memo;

static inline const double *lehr_memo_entry(const lehr_memo *memo, size_t place) {
    return memo->entries + place * (memo->n + memo->width);
}

/* The row of x, or NULL. */
const double *lehr_memo_find(const lehr_memo *memo, const double *x);
/* Keeps the first row of each x. False if out of memory. */
bool lehr_memo_add(lehr_memo *memo, const double *x, const double *row);
void lehr_memo_archive(lehr_memo *memo, lehr_archive *archive);
void lehr_memo_free(lehr_memo *memo);

bool lehr_same_x(const double *a, const double *b, size_t n);

#endif
