/* Bytes that mean the same on every machine: little-endian, with fixed widths.
 *
 * One function both saves and loads, by passing each member to these calls. Failure is sticky, and
 * a failed load gives zeros, so callers need not check as they go. */
#ifndef LEHR_SUPPORT_ARCHIVE_H
#define LEHR_SUPPORT_ARCHIVE_H

#include <lehr/core.h>
#include <lehr/random.h>

typedef enum lehr_archive_mode { LEHR_SAVING, LEHR_LOADING, LEHR_HASHING } lehr_archive_mode;

typedef struct lehr_archive {
    lehr_archive_mode mode;
    unsigned char *bytes; /* when saving, grown as needed and freed by the owner */
    size_t size, capacity, at;
    uint32_t hash;        /* when hashing, the CRC-32 of what would have been saved */
    uint32_t version;     /* when hashing, that of the checkpoint which the hash is for */
    bool failed, starved; /* the second if for want of memory */
} lehr_archive;

/* `count` integers or floating-point numbers, each of `width` 1, 2, 4 or 8 bytes. Never pass a
 * struct, size_t or long. The values are written to only when loading. */
void lehr_archive_words(lehr_archive *archive, const void *values, size_t count, size_t width);

#define LEHR_ARCHIVE(archive, value) lehr_archive_words(archive, &(value), 1, sizeof(value))
#define LEHR_ARCHIVE_ARRAY(archive, values, count)                                                 \
    lehr_archive_words(archive, values, count, sizeof *(values))

void lehr_archive_flag(lehr_archive *archive, bool *flag);
void lehr_archive_random(lehr_archive *archive, lehr_random *random);

static inline bool lehr_loading(const lehr_archive *archive) {
    return archive->mode == LEHR_LOADING;
}

/* Fails the archive unless `valid`; returns whether it is still sound. */
static inline bool lehr_archive_require(lehr_archive *archive, bool valid) {
    archive->failed |= !valid;
    return !archive->failed;
}

/* The same for an allocation, so that its failure is not taken for damage. */
static inline bool lehr_archive_allocated(lehr_archive *archive, bool allocated) {
    archive->starved |= !allocated;
    return lehr_archive_require(archive, allocated);
}

#endif
