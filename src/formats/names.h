/* A set of names, numbered from 0 in the order of their first appearance. Start it zeroed. */
#ifndef LEHR_FORMATS_NAMES_H
#define LEHR_FORMATS_NAMES_H

#include "support/fields.h"

typedef struct lehr_names {
    int32_t count;
    char *text;     /* the names, each with its NUL */
    size_t *starts; /* of each name in `text` */
    size_t size, text_capacity, starts_capacity;
    struct lehr_name_slot *slots; /* a hash table, at most half full */
    size_t slot_count;
} lehr_names;

/* The name's number, which is the old `count` if it is new; or -1 if out of memory. */
int32_t lehr_names_add(lehr_names *names, const char *name);
/* The name's number, or -1. */
int32_t lehr_names_find(const lehr_names *names, const char *name);
void lehr_names_free(lehr_names *names);

/* Valid until the next name is added. */
static inline const char *lehr_names_at(const lehr_names *names, int32_t number) {
    return names->text + names->starts[number];
}

/* Adds them all as the field "names". */
void lehr_names_report(const lehr_names *names, lehr_fields *fields);

#endif
