/* Names, numbered from 0 in the order of adding, and found by a hash table. Start it zeroed. */
#ifndef LEHR_SUPPORT_NAMES_H
#define LEHR_SUPPORT_NAMES_H

#include "support/fields.h"

typedef struct lehr_names {
    int32_t count;
    char *text;     /* the names, each with its NUL */
    size_t *starts; /* of each name in `text` */
    size_t size, text_capacity, starts_capacity;
    struct lehr_name_slot *slots; /* a hash table, at most half full */
    size_t slot_count;
    int32_t indexed; /* how many of the names the table has seen */
} lehr_names;

/* As a set. The name's number, which is the old `count` if it is new; or -1 if out of memory. */
int32_t lehr_names_add(lehr_names *names, const char *name);

/* As a list, which may repeat a name and needs no table until it is searched. `name` need not end
 * in NUL. False if out of memory. */
bool lehr_names_append(lehr_names *names, const char *name, size_t length);
/* Lets the names appended so far be found. False if out of memory. */
bool lehr_names_index(lehr_names *names);
void lehr_names_drop_index(lehr_names *names);

/* The name's first number, or -1. */
int32_t lehr_names_find(const lehr_names *names, const char *name);
int32_t lehr_names_find_part(const lehr_names *names, const char *text, size_t length);

void lehr_names_free(lehr_names *names);

/* Valid until the next name is added. */
static inline const char *lehr_names_at(const lehr_names *names, int32_t number) {
    return names->text + names->starts[number];
}

/* All of them in order, in an array that the caller frees; or NULL if out of memory. */
const char **lehr_names_list(const lehr_names *names);
/* Adds them all as the field "names". */
void lehr_names_report(const lehr_names *names, lehr_fields *fields);

#endif
