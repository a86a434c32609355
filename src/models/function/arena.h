/* A chain's many arrays share one block. They are laid out twice: to measure it, and in it. */
#ifndef LEHR_FUNCTION_ARENA_H
#define LEHR_FUNCTION_ARENA_H

#include <stddef.h>

typedef struct lehr_arena {
    unsigned char *block; /* NULL while the arrays are only being measured */
    size_t size;
} lehr_arena;

static inline void *lehr_take(lehr_arena *arena, size_t count, size_t size) {
    size_t at = arena->size;
    arena->size += (count * size + 15) / 16 * 16;
    return arena->block ? arena->block + at : NULL;
}

#define LEHR_TAKE(arena, array, count) ((array) = lehr_take(arena, count, sizeof *(array)))

#endif
