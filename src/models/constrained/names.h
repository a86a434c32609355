/* A list of names, such as those of a model's variables. Start it zeroed. */
#ifndef LEHR_MODELS_CONSTRAINED_NAMES_H
#define LEHR_MODELS_CONSTRAINED_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct lehr_names {
    int32_t count;
    char *text; /* the names one after another, each ending in NUL */
    size_t *start;
    size_t size, text_capacity, start_capacity;
} lehr_names;

/* Valid until the next name is added. */
static inline const char *lehr_name(const lehr_names *names, int32_t index) {
    return names->text + names->start[index];
}

/* `name` need not end in NUL. False if out of memory. */
bool lehr_names_add(lehr_names *names, const char *name, size_t length);
void lehr_names_free(lehr_names *names);

/* Mixes a word into a hash, whose upper half is the one to use (Knuth's multiplicative method). */
static inline uint64_t lehr_hash_step(uint64_t hash, uint64_t word) {
    return (hash ^ (hash >> 32) ^ word) * UINT64_C(0x9E3779B97F4A7C15);
}

/* A hash table for finding names in one list. Start it zeroed, and free `slots`. */
typedef struct lehr_name_index {
    struct lehr_name_slot *slots;
    size_t capacity;
    int32_t count; /* of the list's names that it knows */
} lehr_name_index;

/* Learns the names that were added to the list since the last call. False if out of memory. */
bool lehr_names_index(const lehr_names *names, lehr_name_index *index);

/* The number of the first such name that the index knows, or -1. */
int32_t lehr_names_find(const lehr_names *names, const lehr_name_index *index, const char *name,
                        size_t length);

#endif
