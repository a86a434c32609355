/* Allocation. Everything here is released with free(). */
#ifndef LEHR_SUPPORT_MEMORY_H
#define LEHR_SUPPORT_MEMORY_H

#include <lehr/core.h>

/* Zeroed memory on cache lines of its own; NULL on overflow or failure, not for a count of 0. */
void *lehr_alloc(size_t count, size_t size);
/* The same, not zeroed. A large block then takes no time until it is written, which can be halted.
 */
void *lehr_alloc_raw(size_t count, size_t size);

/* Grows an array geometrically until it holds `needed` items. On failure it stays as it was. */
bool lehr_reserve(void *array_address, size_t *capacity, size_t needed, size_t size);
#define LEHR_RESERVE(array, capacity, needed)                                                      \
    ((needed) <= (capacity) || lehr_reserve(&(array), &(capacity), needed, sizeof *(array)))

lehr_status lehr_out_of_memory(lehr_error *error);

/* Refuses, with the estimate, a need beyond the machine's or the job's memory. `what` is the
 * subject of the message, such as "the distance matrix". */
lehr_status lehr_check_memory(double bytes, const char *what, lehr_error *error);

#endif
