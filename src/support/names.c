#include "support/names.h"

#include "support/hash.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* A short name fits in its slot, so that finding it costs one cache miss and not three. */
typedef struct lehr_name_slot {
    uint64_t head; /* the name's first bytes, then zeros */
    uint32_t hash;
    int32_t taken_by; /* a name's number plus one, or 0 */
} slot;

static slot key_of(const char *name, size_t length) {
    slot key = {0};
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++) {
        uint64_t byte = (unsigned char)name[i];
        hash = lehr_hash_step(hash, byte);
        if (i < sizeof key.head)
            key.head = key.head << 8 | byte;
    }
    key.hash = (uint32_t)(hash >> 32);
    return key;
}

static bool holds(const lehr_names *names, const slot *place, slot key, const char *name,
                  size_t length) {
    if (place->hash != key.hash || place->head != key.head)
        return false;
    if (length < sizeof key.head)
        return true;
    const char *known = lehr_names_at(names, place->taken_by - 1);
    return strncmp(known, name, length) == 0 && known[length] == '\0';
}

/* The slot that holds the name, or the free one where it belongs. */
static slot *locate(const lehr_names *names, slot key, const char *name, size_t length) {
    for (size_t at = key.hash;; at++) {
        slot *place = &names->slots[at & (names->slot_count - 1)];
        if (!place->taken_by || holds(names, place, key, name, length))
            return place;
    }
}

static bool make_room(lehr_names *names) {
    size_t count = names->slot_count ? names->slot_count : 16;
    while (count < 2 * (size_t)names->count)
        count *= 2;
    if (count == names->slot_count)
        return true;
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

bool lehr_names_append(lehr_names *names, const char *name, size_t length) {
    if (names->count == INT32_MAX ||
        !LEHR_RESERVE(names->text, names->text_capacity, names->size + length + 1) ||
        !LEHR_RESERVE(names->starts, names->starts_capacity, (size_t)names->count + 1))
        return false;
    names->starts[names->count++] = names->size;
    memcpy(names->text + names->size, name, length);
    names->text[names->size + length] = '\0';
    names->size += length + 1;
    return true;
}

bool lehr_names_index(lehr_names *names) {
    if (!make_room(names))
        return false;
    while (names->indexed < names->count) {
        const char *name = lehr_names_at(names, names->indexed++);
        size_t length = strlen(name);
        slot key = key_of(name, length), *place = locate(names, key, name, length);
        key.taken_by = names->indexed;
        if (!place->taken_by)
            *place = key;
    }
    return true;
}

void lehr_names_drop_index(lehr_names *names) {
    free(names->slots);
    names->slots = NULL;
    names->slot_count = 0;
    names->indexed = 0;
}

int32_t lehr_names_find_part(const lehr_names *names, const char *text, size_t length) {
    return names->slots ? locate(names, key_of(text, length), text, length)->taken_by - 1 : -1;
}

int32_t lehr_names_find(const lehr_names *names, const char *name) {
    return lehr_names_find_part(names, name, strlen(name));
}

int32_t lehr_names_add(lehr_names *names, const char *name) {
    int32_t number = lehr_names_find(names, name);
    if (number < 0 && lehr_names_append(names, name, strlen(name)) && lehr_names_index(names))
        return names->count - 1;
    return number;
}

void lehr_names_free(lehr_names *names) {
    free(names->text);
    free(names->starts);
    free(names->slots);
    *names = (lehr_names){0};
}

const char **lehr_names_list(const lehr_names *names) {
    const char **texts = lehr_alloc((size_t)names->count, sizeof *texts);
    for (int32_t k = 0; texts && k < names->count; k++)
        texts[k] = lehr_names_at(names, k);
    return texts;
}

void lehr_names_report(const lehr_names *names, lehr_fields *fields) {
    const char **texts = lehr_names_list(names);
    if (texts)
        lehr_add_texts(fields, "names", texts, (size_t)names->count);
    else
        fields->failed = true;
    free(texts);
}
