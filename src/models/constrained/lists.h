/* Sparse lists that are built in two passes, and a store that frees many arrays at once. */
#ifndef LEHR_MODELS_CONSTRAINED_LISTS_H
#define LEHR_MODELS_CONSTRAINED_LISTS_H

#include <lehr/core.h>

/* Failure is sticky, so that one check serves a run of allocations. */
typedef struct lehr_store {
    void **arrays;
    size_t count, capacity;
    bool failed;
} lehr_store;

/* A zeroed array that lasts as long as the store, or NULL. */
void *lehr_store_take(lehr_store *store, size_t count, size_t size);
#define LEHR_TAKE(store, array, count)                                                             \
    ((array) = lehr_store_take(store, (size_t)(count), sizeof *(array)))
void lehr_store_free(lehr_store *store);

/* A list of items for each owner. Owner k has those from first[k] up to first[k + 1].
 *
 * Call `begin`, `add` every item, call `allocate`, and `add` every item again. */
typedef struct lehr_lists {
    int32_t owners;
    size_t *first;
    int32_t *index;
    double *value; /* NULL unless asked for */
} lehr_lists;

void lehr_lists_begin(lehr_lists *lists, int32_t owners, lehr_store *store);
void lehr_lists_allocate(lehr_lists *lists, bool with_values, lehr_store *store);

static inline void lehr_lists_add(lehr_lists *lists, int32_t owner, int32_t index, double value) {
    if (!lists->index) {
        lists->first[owner + 2]++;
        return;
    }
    size_t at = lists->first[owner + 1]++;
    lists->index[at] = index;
    if (lists->value)
        lists->value[at] = value;
}

/* In the second pass: where the owner's next item will go; past the last owner, the total. */
static inline size_t lehr_next_item(const lehr_lists *lists, int32_t owner) {
    return lists->first[owner + 1];
}

static inline size_t lehr_list_length(const lehr_lists *lists, int32_t owner) {
    return lists->first[owner + 1] - lists->first[owner];
}

static inline size_t lehr_lists_size(const lehr_lists *lists) {
    return lists->first[lists->owners];
}

/* Sorts each list by index, and sums the values of equal indices. */
void lehr_lists_merge(lehr_lists *lists, lehr_store *store);

#endif
