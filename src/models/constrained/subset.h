/* Some of the numbers below a bound, in a list from which one can be drawn at random. */
#ifndef LEHR_MODELS_CONSTRAINED_SUBSET_H
#define LEHR_MODELS_CONSTRAINED_SUBSET_H

#include "models/constrained/lists.h"
#include "support/archive.h"

typedef struct lehr_subset {
    int32_t bound, count;
    int32_t *item;
    int32_t *end; /* per number: 1 more than its place in the list, or 0 if it is not there */
} lehr_subset;

static inline void lehr_subset_init(lehr_subset *subset, int32_t bound, lehr_store *store) {
    *subset = (lehr_subset){.bound = bound};
    LEHR_TAKE(store, subset->item, bound);
    LEHR_TAKE(store, subset->end, bound);
}

static inline bool lehr_subset_has(const lehr_subset *subset, int32_t number) {
    return subset->end[number] > 0;
}

static inline void lehr_subset_include(lehr_subset *subset, int32_t number, bool included) {
    int32_t end = subset->end[number];
    if (included && end == 0) {
        subset->item[subset->count++] = number;
        subset->end[number] = subset->count;
    } else if (!included && end > 0) {
        int32_t last = subset->item[--subset->count];
        subset->item[end - 1] = last;
        subset->end[last] = end;
        subset->end[number] = 0;
    }
}

static inline void lehr_subset_clear(lehr_subset *subset) {
    while (subset->count > 0)
        subset->end[subset->item[--subset->count]] = 0;
}

/* It must not be empty. */
static inline int32_t lehr_subset_draw(const lehr_subset *subset, lehr_random *random) {
    return subset->item[lehr_random_below(random, (uint32_t)subset->count)];
}

static inline void lehr_subset_archive(lehr_subset *subset, lehr_archive *archive) {
    int32_t count = subset->count;
    LEHR_ARCHIVE(archive, count);
    if (!lehr_loading(archive)) {
        LEHR_ARCHIVE_ARRAY(archive, subset->item, (size_t)count);
        return;
    }
    lehr_subset_clear(subset);
    for (int32_t i = 0; i < count; i++) {
        int32_t number = 0;
        LEHR_ARCHIVE(archive, number);
        if (!lehr_archive_require(archive, number >= 0 && number < subset->bound))
            return;
        lehr_subset_include(subset, number, true);
    }
}

#endif
