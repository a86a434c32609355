#include "checkpoint/records.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const char MAGIC[8] = {'l', 'e', 'h', 'r', 'c', 'k', 'p', 't'};
enum { PIECE = 1 << 20 };

void lehr_release_records(lehr_records *records) {
    free(records->archive.bytes);
    free(records->batch.bytes);
}

lehr_status lehr_refuse_records(const lehr_records *records, const char *cause) {
    if (!records->error->status)
        lehr_fail(records->error, LEHR_ERROR_INPUT, "%s %s", records->name, cause);
    return records->error->status;
}

static void write_word(FILE *file, uint64_t value, int bytes) {
    for (int i = 0; i < bytes; i++)
        putc((int)(value >> 8 * i & 0xff), file);
}

static uint64_t read_word(FILE *file, int bytes) {
    uint64_t value = 0;
    for (int i = 0; i < bytes; i++)
        value |= (uint64_t)(getc(file) & 0xff) << 8 * i;
    return value;
}

void lehr_write_header(const lehr_records *records, uint32_t version) {
    fwrite(MAGIC, sizeof MAGIC, 1, records->file);
    write_word(records->file, version, 4);
}

uint32_t lehr_read_header(const lehr_records *records) {
    char magic[sizeof MAGIC];
    if (fread(magic, sizeof magic, 1, records->file) != 1 ||
        memcmp(magic, MAGIC, sizeof magic) != 0)
        lehr_refuse_records(records, "is not a lehr checkpoint");
    return (uint32_t)read_word(records->file, 4);
}

static lehr_archive *emptied(lehr_archive *archive) {
    *archive =
        (lehr_archive){.mode = LEHR_SAVING, .bytes = archive->bytes, .capacity = archive->capacity};
    return archive;
}

lehr_archive *lehr_new_record(lehr_records *records) {
    return emptied(&records->archive);
}

/* Together: passes a batch from one rank to another. */
static lehr_status pass(lehr_records *records, int from, int to) {
    lehr_world *world = records->world;
    lehr_archive *batch = &records->batch;
    bool sending = world->rank == from, party = from != to && (sending || world->rank == to);
    uint64_t size = batch->size;
    lehr_message message = {&size, sending ? to : from, sending};
    if (party)
        world->trade(world, &message, 1, sizeof size);
    if (batch->failed || !LEHR_RESERVE(batch->bytes, batch->capacity, (size_t)size))
        lehr_out_of_memory(records->error);
    if (lehr_agree(world, records->error))
        return records->error->status;
    message.bytes = batch->bytes;
    batch->size = (size_t)size;
    if (party)
        world->trade(world, &message, 1, batch->size);
    return LEHR_OK;
}

static void add_to_batch(lehr_records *records, uint32_t checksum) {
    const lehr_archive *archive = &records->archive;
    uint64_t size = archive->size;
    LEHR_ARCHIVE(&records->batch, size);
    if (size)
        LEHR_ARCHIVE_ARRAY(&records->batch, archive->bytes, archive->size);
    LEHR_ARCHIVE(&records->batch, checksum);
}

/* ---- Writing. ---- */

void lehr_write_record(lehr_records *records) {
    const lehr_archive *archive = &records->archive;
    if (archive->failed)
        lehr_out_of_memory(records->error);
    if (records->error->status)
        return;
    uint32_t checksum = (uint32_t)crc32_z(0, archive->bytes, archive->size);
    if (!records->file) {
        add_to_batch(records, checksum);
        return;
    }
    write_word(records->file, archive->size, 8);
    if (archive->size)
        fwrite(archive->bytes, 1, archive->size, records->file);
    write_word(records->file, checksum, 4);
}

lehr_status lehr_write_batch(lehr_records *records, int from) {
    lehr_archive *batch = &records->batch;
    lehr_status status = pass(records, from, 0);
    if (!status && records->file && batch->size)
        fwrite(batch->bytes, 1, batch->size, records->file);
    if (records->world->rank == 0 || records->world->rank == from)
        emptied(batch);
    return status;
}

/* ---- Reading. ---- */

/* In pieces, so that a damaged length allocates no more than the file holds. */
static lehr_status read_from_file(lehr_records *records) {
    FILE *file = records->file;
    lehr_archive *archive = lehr_new_record(records);
    uint64_t size = read_word(file, 8);
    while (archive->size < size && !feof(file) && !ferror(file)) {
        size_t piece = size - archive->size < PIECE ? (size_t)(size - archive->size) : PIECE;
        if (!LEHR_RESERVE(archive->bytes, archive->capacity, archive->size + piece))
            return lehr_out_of_memory(records->error);
        archive->size += fread(archive->bytes + archive->size, 1, piece, file);
    }
    uint64_t sum = read_word(file, 4);
    if (feof(file) || ferror(file))
        return lehr_refuse_records(records, "is damaged: it ends too soon");
    if (sum != crc32_z(0, archive->bytes, archive->size))
        return lehr_refuse_records(records, "is damaged: a checksum is wrong");
    return LEHR_OK;
}

lehr_status lehr_share_record(lehr_records *records) {
    lehr_archive *archive = lehr_new_record(records);
    if (records->file && !records->error->status)
        read_from_file(records);
    return lehr_share_archive(records->world, archive, 0, records->error);
}

/* Rank 0's own records stay in the file until it wants them. */
lehr_status lehr_read_batch(lehr_records *records, int to, int count) {
    emptied(&records->batch);
    for (int i = 0; records->file && to != 0 && i < count && !records->error->status; i++)
        if (!read_from_file(records))
            add_to_batch(records, 0); /* the checksum has done its work */
    lehr_status status = pass(records, 0, to);
    records->batch.mode = LEHR_LOADING;
    return status;
}

static void take_from_batch(lehr_records *records) {
    lehr_archive *archive = lehr_new_record(records), *batch = &records->batch;
    uint64_t size = 0;
    uint32_t checksum = 0;
    LEHR_ARCHIVE(batch, size);
    if (size)
        LEHR_ARCHIVE_ARRAY(archive, batch->bytes + batch->at, (size_t)size);
    batch->at += (size_t)size;
    LEHR_ARCHIVE(batch, checksum);
    if (archive->failed)
        lehr_out_of_memory(records->error);
}

lehr_status lehr_read_record(lehr_records *records) {
    if (records->file)
        read_from_file(records);
    else
        take_from_batch(records);
    records->archive.mode = LEHR_LOADING;
    return records->error->status;
}

lehr_status lehr_check_record(const lehr_records *records) {
    const lehr_archive *archive = &records->archive;
    if (archive->starved)
        return lehr_out_of_memory(records->error);
    if (archive->failed || archive->at != archive->size)
        return lehr_refuse_records(records, "is damaged, or does not fit this problem");
    return LEHR_OK;
}

lehr_status lehr_check_last_record(const lehr_records *records) {
    if (records->file && getc(records->file) != EOF)
        lehr_refuse_records(records, "is damaged: it goes on past its end");
    return lehr_agree(records->world, records->error);
}
