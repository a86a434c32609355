#include "support/archive.h"

#include "support/memory.h"

#include <string.h>
#include <zlib.h>

static void copy_little_endian(unsigned char *to, const unsigned char *from, size_t size,
                               size_t width) {
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        memcpy(to, from, size);
    else
        for (size_t i = 0; i < size; i++)
            to[i] = from[i ^ (width - 1)];
}

static void hash(lehr_archive *archive, const unsigned char *from, size_t size, size_t width) {
    unsigned char block[4096];
    for (size_t at = 0; at < size; at += sizeof block) {
        size_t part = size - at < sizeof block ? size - at : sizeof block;
        copy_little_endian(block, from + at, part, width);
        archive->hash = (uint32_t)crc32_z(archive->hash, block, part);
    }
}

void lehr_archive_words(lehr_archive *archive, const void *values, size_t count, size_t width) {
    size_t size = count * width;
    if (size == 0)
        return;
    switch (archive->mode) {
    case LEHR_SAVING:
        if (lehr_archive_allocated(
                archive, LEHR_RESERVE(archive->bytes, archive->capacity, archive->size + size))) {
            copy_little_endian(archive->bytes + archive->size, values, size, width);
            archive->size += size;
        }
        break;
    case LEHR_LOADING:
        if (lehr_archive_require(archive, size <= archive->size - archive->at)) {
            copy_little_endian((void *)values, archive->bytes + archive->at, size, width);
            archive->at += size;
        } else {
            memset((void *)values, 0, size);
        }
        break;
    case LEHR_HASHING:
        hash(archive, values, size, width);
        break;
    }
}

void lehr_archive_flag(lehr_archive *archive, bool *flag) {
    uint8_t byte = *flag;
    LEHR_ARCHIVE(archive, byte);
    if (lehr_loading(archive))
        *flag = byte != 0;
}

void lehr_archive_random(lehr_archive *archive, lehr_random *random) {
    LEHR_ARCHIVE_ARRAY(archive, random->word, 4);
    /* From all zeros the generator gives nothing else, and a search for a fit draw never ends. */
    lehr_archive_require(
        archive, (random->word[0] | random->word[1] | random->word[2] | random->word[3]) != 0);
}
