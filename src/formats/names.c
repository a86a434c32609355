#include "formats/names.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct lehr_name_slot {
    uint32_t hash;
    int32_t taken_by; /* a name's number plus one, or 0 */
} slot;

/* FNV-1a (Fowler, Noll and Vo), folded so that the high bits reach a small table too. */
static uint32_t hash_of(const char *name) {
    uint64_t hash = 0xCBF29CE484222325;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001B3;
    return (uint32_t)(hash ^ hash >> 32);
}

/* The slot that holds the name, or the free one where it belongs. */
static slot *locate(const lehr_names *names, const char *name, uint32_t hash) {
    for (size_t at = hash;; at++) {
        slot *place = &names->slots[at & (names->slot_count - 1)];
        if (!place->taken_by ||
            (place->hash == hash && strcmp(lehr_names_at(names, place->taken_by - 1), name) == 0))
            return place;
    }
}

static bool grow(lehr_names *names) {
    size_t count = names->slot_count ? 2 * names->slot_count : 16;
    slot *slots = lehr_alloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t old = 0; old < names->slot_count; old++) {
        if (!names->slots[old].taken_by)
            continue;
        size_t at = names->slots[old].hash & (count - 1);
        while (slots[at].taken_by)
            at = (at + 1) & (count - 1);
        slots[at] = names->slots[old];
    }
    free(names->slots);
    names->slots = slots;
    names->slot_count = count;
    return true;
}

int32_t lehr_names_add(lehr_names *names, const char *name) {
    if (2 * (size_t)names->count >= names->slot_count && !grow(names))
        return -1;
    uint32_t hash = hash_of(name);
    slot *place = locate(names, name, hash);
    if (place->taken_by)
        return place->taken_by - 1;
    size_t size = strlen(name) + 1;
    if (names->count == INT32_MAX ||
        !LEHR_RESERVE(names->text, names->text_capacity, names->size + size) ||
        !LEHR_RESERVE(names->starts, names->starts_capacity, (size_t)names->count + 1))
        return -1;
    memcpy(names->text + names->size, name, size);
    names->starts[names->count++] = names->size;
    names->size += size;
    *place = (slot){hash, names->count};
    return names->count - 1;
}

int32_t lehr_names_find(const lehr_names *names, const char *name) {
    return names->count ? locate(names, name, hash_of(name))->taken_by - 1 : -1;
}

void lehr_names_free(lehr_names *names) {
    free(names->text);
    free(names->starts);
    free(names->slots);
    *names = (lehr_names){0};
}

void lehr_names_report(const lehr_names *names, lehr_fields *fields) {
    const char **texts = lehr_alloc((size_t)names->count, sizeof *texts);
    if (!texts) {
        fields->failed = true;
        return;
    }
    for (int32_t k = 0; k < names->count; k++)
        texts[k] = lehr_names_at(names, k);
    lehr_add_texts(fields, "names", texts, (size_t)names->count);
    free(texts);
}
