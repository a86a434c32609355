/* A checkpoint is a header and checksummed records: identity, engine, and one for each pack. Rank 0
 * reads and writes it a record at a time, so no rank ever holds all the packs. */
#include "checkpoint/snapshot.h"
#include "support/memory.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

static const char MAGIC[8] = {'l', 'e', 'h', 'r', 'c', 'k', 'p', 't'};
enum { VERSION = 1, PIECE = 1 << 20 };

const char *lehr_checkpoint_name(const lehr_run *run) {
    return LEHR_GIVEN(run, CHECKPOINT).given ? LEHR_GIVEN(run, CHECKPOINT).text : "the checkpoint";
}

static bool refuse(lehr_run *run, const char *cause) {
    if (!run->error.status)
        lehr_fail(&run->error, LEHR_ERROR_INPUT, "%s %s", lehr_checkpoint_name(run), cause);
    return false;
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

static void write_record(FILE *file, const lehr_archive *archive) {
    write_word(file, archive->size, 8);
    fwrite(archive->bytes, 1, archive->size, file);
    write_word(file, crc32_z(0, archive->bytes, archive->size), 4);
}

/* In pieces, so that a damaged length allocates no more than the file holds. */
static bool read_record(lehr_run *run, lehr_archive *archive) {
    FILE *file = run->checkpoint.source;
    uint64_t size = read_word(file, 8);
    while (archive->size < size && !feof(file) && !ferror(file)) {
        size_t piece = size - archive->size < PIECE ? (size_t)(size - archive->size) : PIECE;
        if (!LEHR_RESERVE(archive->bytes, archive->capacity, archive->size + piece))
            return !lehr_out_of_memory(&run->error);
        archive->size += fread(archive->bytes + archive->size, 1, piece, file);
    }
    uint64_t sum = read_word(file, 4);
    if (feof(file) || ferror(file))
        return refuse(run, "is damaged: it ends too soon");
    return sum == crc32_z(0, archive->bytes, archive->size) ||
           refuse(run, "is damaged: a checksum is wrong");
}

static void reset(lehr_archive *archive) {
    *archive =
        (lehr_archive){.mode = LEHR_SAVING, .bytes = archive->bytes, .capacity = archive->capacity};
}

/* Together: passes the archive's bytes between rank 0 and another. */
static bool pass(lehr_run *run, lehr_archive *archive, int from, int to) {
    lehr_world *world = run->world;
    bool sending = world->rank == from, party = from != to && (sending || world->rank == to);
    uint64_t size = archive->size;
    lehr_message message = {&size, sending ? to : from, sending};
    if (party)
        world->trade(world, &message, 1, sizeof size);
    if (archive->failed || !LEHR_RESERVE(archive->bytes, archive->capacity, (size_t)size))
        lehr_out_of_memory(&run->error);
    if (!lehr_all_well(run))
        return false;
    message.bytes = archive->bytes;
    archive->size = (size_t)size;
    if (party)
        world->trade(world, &message, 1, archive->size);
    return true;
}

static bool loaded_whole(lehr_run *run, const lehr_archive *archive) {
    if (archive->starved)
        return !lehr_out_of_memory(&run->error);
    return (!archive->failed && archive->at == archive->size) ||
           refuse(run, "is damaged, or does not fit this problem");
}

/* Together: loads the next record on every rank. */
static bool load_shared(lehr_run *run, void (*contents)(lehr_run *, lehr_archive *)) {
    lehr_archive archive = {0};
    if (run->world->rank == 0)
        read_record(run, &archive);
    if (lehr_share_archive(run, &archive, 0)) {
        contents(run, &archive);
        loaded_whole(run, &archive);
    }
    free(archive.bytes);
    return lehr_all_well(run);
}

static void open_source(lehr_run *run) {
    lehr_checkpoint *checkpoint = &run->checkpoint;
    const char *path = LEHR_GIVEN(run, CHECKPOINT).text;
    struct stat found;
    if (path && stat(path, &found) == 0 && !S_ISREG(found.st_mode)) {
        refuse(run, "is not a regular file");
        return;
    }
    if (path && (lehr_check_writable(path, &run->error) ||
                 lehr_lock_take(&checkpoint->lock, path, &run->error)))
        return;
    if (!path && !run->options.saved_size)
        return;
    FILE *file = checkpoint->source =
        path ? fopen(path, "rbe")
             : fmemopen((void *)run->options.saved, run->options.saved_size, "rb");
    char magic[sizeof MAGIC];
    if (!file && errno != ENOENT)
        lehr_fail(&run->error, LEHR_ERROR_SYSTEM, "cannot read %s: %s", lehr_checkpoint_name(run),
                  strerror(errno));
    else if (file &&
             (fread(magic, sizeof magic, 1, file) != 1 || memcmp(magic, MAGIC, sizeof magic) != 0))
        refuse(run, "is not a lehr checkpoint");
    else if (file && read_word(file, 4) != VERSION)
        refuse(run, "is damaged, or in the format of a later release of lehr");
}

static void take_fingerprint(lehr_run *run) {
    lehr_archive hash = {.mode = LEHR_HASHING};
    run->model->fingerprint(run->problem, &hash);
    run->checkpoint.fingerprint = hash.hash ^= run->problem->maximize;
    if (hash.failed)
        lehr_fail(&run->error, LEHR_ERROR_USAGE,
                  "for checkpoints and MPI, this problem needs a fingerprint, and states that it "
                  "can save and load");
    double range[] = {hash.hash, -(double)hash.hash};
    lehr_combine(run->world, range, 2, LEHR_MAXIMUM);
    if (range[0] != -range[1])
        lehr_fail(&run->error, LEHR_ERROR_USAGE, "the ranks were given different problems");
}

static void schedule_next_save(lehr_run *run, double cost) {
    const lehr_value *every = &LEHR_GIVEN(run, CHECKPOINT_EVERY);
    double due = lehr_elapsed(run) + (every->given ? every->real : fmax(60, 200 * cost));
    lehr_broadcast(run->world, &due, sizeof due, 0);
    run->checkpoint.due = run->checkpoint.wanted ? due : INFINITY;
}

bool lehr_checkpoint_open(lehr_run *run) {
    lehr_checkpoint *checkpoint = &run->checkpoint;
    double wanted = LEHR_GIVEN(run, CHECKPOINT).given || run->options.save;
    lehr_combine(run->world, &wanted, 1, LEHR_MAXIMUM);
    checkpoint->wanted = wanted != 0;
    if (checkpoint->wanted || run->options.saved_size || run->world->size > 1)
        take_fingerprint(run);
    if (run->world->rank == 0 && !run->error.status)
        open_source(run);
    bool found = checkpoint->source != NULL;
    lehr_broadcast(run->world, &found, sizeof found, 0);
    return lehr_all_well(run) && (!found || load_shared(run, lehr_archive_identity));
}

static bool load_packs(lehr_run *run) {
    lehr_archive archive = {0};
    for (int chain = 0; chain < run->chains; chain += run->traits.width) {
        lehr_pack *pack = lehr_pack_of(run, chain);
        reset(&archive);
        if (run->world->rank == 0 && !run->error.status)
            read_record(run, &archive);
        if (!pass(run, &archive, 0, lehr_rank_of(run, chain)))
            break;
        archive.mode = LEHR_LOADING;
        if (pack) {
            lehr_archive_pack(run, pack, &archive);
            loaded_whole(run, &archive);
        }
    }
    free(archive.bytes);
    if (run->world->rank == 0 && getc(run->checkpoint.source) != EOF)
        refuse(run, "is damaged: it goes on past its end");
    return lehr_all_well(run);
}

bool lehr_checkpoint_load(lehr_run *run) {
    lehr_checkpoint *checkpoint = &run->checkpoint;
    if (checkpoint->resuming) {
        if (!load_shared(run, lehr_archive_engine) || !load_packs(run))
            return false;
        run->epoch -= checkpoint->seconds;
        run->entered = checkpoint->seconds;
        lehr_packs_gather(run);
        checkpoint->steps = lehr_steps_taken(run);
    }
    if (checkpoint->source)
        fclose(checkpoint->source);
    checkpoint->source = NULL;
    schedule_next_save(run, 0);
    return true;
}

/* Together. `file` is rank 0's. */
static void write_records(lehr_run *run, FILE *file) {
    lehr_archive archive = {0};
    if (file) {
        fwrite(MAGIC, sizeof MAGIC, 1, file);
        write_word(file, VERSION, 4);
    }
    int records = run->checkpoint.unfit ? 1 : 2 + run->pack_count;
    for (int record = 0; record < records; record++) {
        int chain = (record - 2) * run->traits.width;
        reset(&archive);
        if (record < 2 && file)
            (record ? lehr_archive_engine : lehr_archive_identity)(run, &archive);
        else if (record >= 2 && lehr_pack_of(run, chain))
            lehr_archive_pack(run, lehr_pack_of(run, chain), &archive);
        if (!pass(run, &archive, record < 2 ? 0 : lehr_rank_of(run, chain), 0))
            break;
        if (file)
            write_record(file, &archive);
    }
    free(archive.bytes);
}

static void save_to_file(lehr_run *run, const char *path) {
    lehr_replacement replacement = {0};
    if (run->world->rank == 0)
        lehr_replace_begin(&replacement, path, true, &run->error);
    write_records(run, replacement.file);
    if (replacement.file && !run->error.status)
        lehr_replace_commit(&replacement, &run->error);
    lehr_replace_abandon(&replacement);
}

static void save_to_memory(lehr_run *run) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = NULL;
    if (run->world->rank == 0 && !(file = open_memstream(&bytes, &size)))
        lehr_out_of_memory(&run->error);
    write_records(run, file);
    if (file && (ferror(file) | fclose(file)))
        lehr_out_of_memory(&run->error);
    if (file && !run->error.status && run->options.save &&
        !run->options.save(bytes, size, run->options.save_user))
        lehr_fail(&run->error, LEHR_ERROR_SYSTEM, "the checkpoint callback failed");
    free(bytes);
}

bool lehr_checkpoint_save(lehr_run *run) {
    double began = lehr_now();
    if (LEHR_GIVEN(run, CHECKPOINT).given)
        save_to_file(run, LEHR_GIVEN(run, CHECKPOINT).text);
    else
        save_to_memory(run);
    schedule_next_save(run, lehr_now() - began);
    return lehr_all_well(run);
}

void lehr_checkpoint_close(lehr_run *run) {
    if (run->checkpoint.source)
        fclose(run->checkpoint.source);
    lehr_lock_release(&run->checkpoint.lock);
}
