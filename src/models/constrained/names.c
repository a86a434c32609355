#include "models/constrained/names.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

struct lehr_name_slot {
    uint32_t hash;
    int32_t number; /* from 1, so that 0 is an empty slot */
};

bool lehr_names_add(lehr_names *names, const char *name, size_t length) {
    if (!LEHR_RESERVE(names->text, names->text_capacity, names->size + length + 1) ||
        !LEHR_RESERVE(names->start, names->start_capacity, (size_t)names->count + 1))
        return false;
    names->start[names->count++] = names->size;
    memcpy(names->text + names->size, name, length);
    names->text[names->size + length] = '\0';
    names->size += length + 1;
    return true;
}

void lehr_names_free(lehr_names *names) {
    free(names->text);
    free(names->start);
    *names = (lehr_names){0};
}

static uint32_t hash_of(const char *name, size_t length) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = lehr_hash_step(hash, (unsigned char)name[i]);
    return (uint32_t)(hash >> 32);
}

static void place(lehr_name_index *index, struct lehr_name_slot slot) {
    size_t at = slot.hash & (index->capacity - 1);
    while (index->slots[at].number)
        at = (at + 1) & (index->capacity - 1);
    index->slots[at] = slot;
}

/* Keeps the table at most half full. */
static bool make_room(lehr_name_index *index, size_t count) {
    if (index->capacity > 2 * count)
        return true;
    lehr_name_index grown = {.capacity = 16, .count = index->count};
    while (grown.capacity <= 2 * count)
        grown.capacity *= 2;
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t at = 0; at < index->capacity; at++)
        if (index->slots[at].number)
            place(&grown, index->slots[at]);
    free(index->slots);
    *index = grown;
    return true;
}

bool lehr_names_index(const lehr_names *names, lehr_name_index *index) {
    if (!make_room(index, (size_t)names->count))
        return false;
    for (; index->count < names->count; index->count++) {
        const char *name = lehr_name(names, index->count);
        size_t length = strlen(name);
        if (lehr_names_find(names, index, name, length) < 0)
            place(index, (struct lehr_name_slot){hash_of(name, length), index->count + 1});
    }
    return true;
}

int32_t lehr_names_find(const lehr_names *names, const lehr_name_index *index, const char *name,
                        size_t length) {
    if (index->capacity == 0)
        return -1;
    uint32_t hash = hash_of(name, length);
    size_t mask = index->capacity - 1;
    for (size_t at = hash & mask; index->slots[at].number; at = (at + 1) & mask) {
        if (index->slots[at].hash != hash)
            continue;
        const char *known = lehr_name(names, index->slots[at].number - 1);
        if (strncmp(known, name, length) == 0 && known[length] == '\0')
            return index->slots[at].number - 1;
    }
    return -1;
}
