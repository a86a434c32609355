#include "support/memory.h"

#include "machine/limits.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

static size_t padded(size_t bytes) {
    return (bytes / CACHE_LINE + 1) * CACHE_LINE;
}

void *lehr_alloc_raw(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    return aligned_alloc(CACHE_LINE, padded(bytes));
}

void *lehr_alloc(size_t count, size_t size) {
    void *memory = lehr_alloc_raw(count, size);
    return memory ? memset(memory, 0, padded(count * size)) : NULL;
}

bool lehr_reserve(void *array_address, size_t *capacity, size_t needed, size_t size) {
    size_t grown = *capacity + *capacity / 2 + 16;
    if (grown < needed)
        grown = needed;
    void *array;
    memcpy(&array, array_address, sizeof array);
    array = reallocarray(array, grown, size);
    if (!array)
        return false;
    memcpy(array_address, &array, sizeof array);
    *capacity = grown;
    return true;
}

lehr_status lehr_out_of_memory(lehr_error *error) {
    return lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
}

lehr_status lehr_check_memory(double bytes, const char *what, lehr_error *error) {
    if (bytes < LEHR_LITTLE_MEMORY)
        return LEHR_OK;
    double limit = lehr_memory_limit();
    if (bytes <= limit)
        return LEHR_OK;
    return lehr_fail(error, LEHR_ERROR_MEMORY,
                     "%s needs about %.3g GB of memory, and the limit here is %.3g GB", what,
                     bytes / 1e9, limit / 1e9);
}
