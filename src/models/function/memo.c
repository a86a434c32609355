#include "models/function/memo.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

bool lehr_same_x(const double *a, const double *b, size_t n) {
    for (size_t i = 0; i < n; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* Fibonacci hashing. Adding zero turns -0 into 0. */
static uint64_t hash_of(const double *x, size_t n) {
    uint64_t hash = 0;
    for (size_t i = 0; i < n; i++) {
        double value = x[i] + 0.0;
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

/* The cell of the table that holds x, or the empty one where it belongs. */
static uint32_t *cell_of(const lehr_memo *memo, const double *x) {
    size_t mask = 2 * memo->capacity - 1, at = hash_of(x, memo->n) & mask;
    while (memo->table[at] && !lehr_same_x(lehr_memo_entry(memo, memo->table[at] - 1), x, memo->n))
        at = (at + 1) & mask;
    return &memo->table[at];
}

const double *lehr_memo_find(const lehr_memo *memo, const double *x) {
    uint32_t cell = memo->count ? *cell_of(memo, x) : 0;
    return cell ? lehr_memo_entry(memo, cell - 1) + memo->n : NULL;
}

static bool grow(lehr_memo *memo) {
    size_t capacity = memo->capacity ? 2 * memo->capacity : FIRST_CAPACITY;
    if (capacity > UINT32_MAX)
        return false;
    double *entries = realloc(memo->entries, capacity * (memo->n + memo->width) * sizeof *entries);
    if (!entries)
        return false;
    memo->entries = entries;
    uint32_t *table = calloc(2 * capacity, sizeof *table);
    if (!table)
        return false;
    free(memo->table);
    memo->table = table;
    memo->capacity = capacity;
    for (size_t place = 0; place < memo->count; place++)
        *cell_of(memo, lehr_memo_entry(memo, place)) = (uint32_t)place + 1;
    return true;
}

/* The room for another entry, or NULL. */
static double *next_entry(lehr_memo *memo) {
    if (memo->count == memo->capacity && !grow(memo))
        return NULL;
    return memo->entries + memo->count * (memo->n + memo->width);
}

static void admit(lehr_memo *memo, const double *entry) {
    uint32_t *cell = cell_of(memo, entry);
    if (!*cell)
        *cell = (uint32_t)++memo->count;
}

bool lehr_memo_add(lehr_memo *memo, const double *x, const double *row) {
    double *entry = next_entry(memo);
    if (!entry)
        return false;
    memcpy(entry, x, memo->n * sizeof *x);
    memcpy(entry + memo->n, row, memo->width * sizeof *row);
    admit(memo, entry);
    return true;
}

void lehr_memo_archive(lehr_memo *memo, lehr_archive *archive) {
    uint64_t count = memo->count;
    LEHR_ARCHIVE(archive, count);
    if (!lehr_loading(archive)) {
        if (count)
            LEHR_ARCHIVE_ARRAY(archive, memo->entries, count * (memo->n + memo->width));
        return;
    }
    lehr_memo_free(memo);
    for (uint64_t place = 0; place < count && !archive->failed; place++) {
        double *entry = next_entry(memo);
        if (!lehr_archive_allocated(archive, entry))
            return;
        memset(entry, 0, (memo->n + memo->width) * sizeof *entry); /* if the archive is cut short */
        LEHR_ARCHIVE_ARRAY(archive, entry, memo->n + memo->width);
        admit(memo, entry);
    }
}

void lehr_memo_free(lehr_memo *memo) {
    free(memo->entries);
    free(memo->table);
    memo->entries = NULL;
    memo->table = NULL;
    memo->count = memo->capacity = 0;
}
