#include "checkpoint/checkpoint.h"

#include "checkpoint/lasting.h"
#include "checkpoint/version1.h"
#include "support/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    VERSION = 2,
    /* Raise it whenever the planner's or the schedule's private state changes its meaning. */
    ENGINE_WORKINGS = 1,
};
/* By default saves are this far apart, and never cost over 1/200 of the time. */
static const double SAVE_SECONDS = 60, SAVE_SPACING = 200;
/* Until one has been timed, a save is taken to write the states at this many bytes a second. */
static const double USUAL_SAVE_SPEED = 1e9;

/* The packs that travel between ranks in one message hold about this much. */
static const double BATCH_BYTES = 64e6;

static const char *path_of(const lehr_checkpoint *checkpoint) {
    return LEHR_OPTION(checkpoint->options, CHECKPOINT).text;
}

static lehr_records records_of(const lehr_checkpoint *checkpoint, lehr_run *run) {
    const char *path = path_of(checkpoint);
    return (lehr_records){
        .name = path ? path : "the checkpoint", .world = run->instance.world, .error = &run->error};
}

static void schedule_next_save(lehr_checkpoint *checkpoint, const lehr_run *run, double cost) {
    const lehr_value *every = &LEHR_OPTION(checkpoint->options, CHECKPOINT_EVERY);
    double wait = every->given ? every->real : fmax(SAVE_SECONDS, SAVE_SPACING * cost);
    double due = lehr_elapsed(run) + wait;
    lehr_broadcast(run->instance.world, &due, sizeof due, 0);
    checkpoint->due = checkpoint->wanted ? due : INFINITY;
}

static int packs_of_rank(const lehr_ensemble *ensemble, int rank) {
    int width = ensemble->instance->traits.width;
    return (ensemble->starts[rank + 1] - ensemble->starts[rank] + width - 1) / width;
}

/* The end of the batch that begins at a rank's pack `first`. */
static int batch_end(const lehr_ensemble *ensemble, int rank, int first) {
    double packs = fmax(1, BATCH_BYTES / ensemble->instance->traits.pack_bytes);
    return (int)fmin(first + packs, packs_of_rank(ensemble, rank));
}

/* ---- The private layer. ---- */

/* Returns whether the workings that follow are this release's. */
static bool archive_workings_versions(const lehr_run *run, lehr_archive *archive) {
    uint32_t engine = ENGINE_WORKINGS, model = run->instance.model->workings;
    LEHR_ARCHIVE(archive, engine);
    LEHR_ARCHIVE(archive, model);
    return engine == ENGINE_WORKINGS && model == run->instance.model->workings;
}

static void archive_workings(lehr_run *run, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, run->ensemble.anneal);
    lehr_lessons_archive(&run->planner.lessons, archive);
    lehr_schedule_archive(&run->schedule, archive);
}

static void archive_pack_workings(const lehr_run *run, lehr_pack *pack, lehr_archive *archive) {
    if (!pack->data)
        return;
    LEHR_ARCHIVE(archive, pack->stage);
    lehr_archive_flag(archive, &pack->unstarted);
    lehr_archive_flag(archive, &pack->halted);
    lehr_archive_flag(archive, &pack->converged);
    LEHR_ARCHIVE(archive, pack->own_temperature);
    LEHR_ARCHIVE_ARRAY(archive, pack->accepted, (size_t)pack->count);
    run->instance.model->archive_pack(pack->data, archive);
}

/* ---- Opening. ---- */

static lehr_archive hash_problem(const lehr_problem *problem, uint32_t version) {
    lehr_archive hash = {.mode = LEHR_HASHING, .version = version};
    problem->model->fingerprint(problem, &hash);
    hash.hash ^= problem->maximize;
    return hash;
}

static void take_fingerprint(lehr_checkpoint *checkpoint, lehr_run *run) {
    lehr_archive hash = hash_problem(run->problem, VERSION);
    checkpoint->fingerprint = hash.hash;
    if (hash.failed)
        lehr_fail(&run->error, LEHR_ERROR_USAGE,
                  "for checkpoints and MPI, this problem needs a fingerprint, and states that it "
                  "can save and load");
    double range[] = {checkpoint->fingerprint, -(double)checkpoint->fingerprint};
    lehr_combine(run->instance.world, range, 2, LEHR_MAXIMUM);
    if (range[0] != -range[1])
        lehr_fail(&run->error, LEHR_ERROR_USAGE, "the ranks were given different problems");
}

/* On rank 0. It leaves the source closed if there is nothing to resume. */
static lehr_status open_source(lehr_checkpoint *checkpoint) {
    const lehr_options *options = checkpoint->options;
    lehr_records *source = &checkpoint->source;
    const char *path = path_of(checkpoint);
    struct stat found;
    if (path && stat(path, &found) == 0 && !S_ISREG(found.st_mode))
        return lehr_refuse_records(source, "is not a regular file");
    if (path && (lehr_check_writable(path, source->error) ||
                 lehr_lock_take(&checkpoint->lock, path, source->error)))
        return source->error->status;
    if (!path && !options->saved_size)
        return LEHR_OK;
    source->file =
        path ? fopen(path, "rbe") : fmemopen((void *)options->saved, options->saved_size, "rb");
    if (!source->file && errno == ENOENT)
        return LEHR_OK;
    if (!source->file)
        return lehr_fail(source->error, LEHR_ERROR_SYSTEM, "cannot read %s: %s", source->name,
                         strerror(errno));
    checkpoint->version = lehr_read_header(source);
    if (checkpoint->version < 1 || checkpoint->version > VERSION)
        return lehr_refuse_records(source,
                                   "is damaged, or in the format of a later release of lehr");
    return source->error->status;
}

static lehr_identity identity_of(const lehr_checkpoint *checkpoint, const lehr_run *run) {
    return (lehr_identity){.model = run->problem->model->name,
                           .fingerprint = checkpoint->fingerprint,
                           .options = checkpoint->options};
}

lehr_status lehr_checkpoint_open(lehr_checkpoint *checkpoint, lehr_run *run,
                                 lehr_options *options) {
    lehr_world *world = run->instance.world;
    lehr_records *source = &checkpoint->source;
    checkpoint->options = options;
    *source = records_of(checkpoint, run);
    double wanted = path_of(checkpoint) || options->save;
    lehr_combine(world, &wanted, 1, LEHR_MAXIMUM);
    checkpoint->wanted = wanted != 0;
    if (checkpoint->wanted || options->saved_size || world->size > 1)
        take_fingerprint(checkpoint, run);
    if (world->rank == 0 && !run->error.status)
        open_source(checkpoint);
    lehr_broadcast(world, &checkpoint->version, sizeof checkpoint->version, 0);
    if (lehr_any_error(&run->instance) || !checkpoint->version || lehr_share_record(source))
        return run->error.status;
    lehr_identity identity = identity_of(checkpoint, run);
    if (checkpoint->version != VERSION)
        identity.fingerprint = hash_problem(run->problem, checkpoint->version).hash;
    lehr_archive_identity(&identity, &source->archive, source->name, &run->error);
    lehr_check_record(source);
    checkpoint->resuming = identity.begun;
    checkpoint->settled = identity.settled;
    return lehr_any_error(&run->instance);
}

/* ---- Loading. ---- */

static void load_batch(lehr_records *source, lehr_run *run, int first, int end) {
    for (int i = first; i < end && !run->error.status && !lehr_read_record(source); i++) {
        lehr_pack *pack = &run->ensemble.packs[i];
        lehr_load_chains(run, pack, &source->archive);
        if (!source->archive.failed)
            archive_pack_workings(run, pack, &source->archive);
        lehr_check_record(source);
    }
}

static lehr_status load_packs(lehr_records *source, lehr_run *run) {
    const lehr_ensemble *ensemble = &run->ensemble;
    const lehr_world *world = source->world;
    for (int rank = 0; rank < world->size; rank++)
        for (int first = 0, end; first < packs_of_rank(ensemble, rank); first = end) {
            end = batch_end(ensemble, rank, first);
            if (lehr_read_batch(source, rank, end - first))
                return run->error.status;
            if (rank == world->rank)
                load_batch(source, run, first, end);
        }
    return lehr_check_last_record(source);
}

/* Packs may have had another width, so every rank looks at every record. */
static lehr_status adopt_packs(lehr_checkpoint *checkpoint, lehr_run *run) {
    lehr_records *source = &checkpoint->source;
    int chains = run->ensemble.chains, width = checkpoint->settled.setup.width;
    for (int first = 0; first < chains; first += width) {
        int count = chains - first < width ? chains - first : width;
        if (lehr_share_record(source))
            return run->error.status;
        if (checkpoint->version == 1)
            lehr_migrate_chains(run, first, count, &source->archive);
        else
            lehr_adopt_chains(run, first, count, &source->archive);
        source->archive.at = source->archive.size;
        lehr_check_record(source);
    }
    if (lehr_check_last_record(source))
        return run->error.status;
    lehr_rebuild_workings(run);
    return LEHR_OK;
}

static lehr_status load_run(lehr_checkpoint *checkpoint, lehr_run *run) {
    lehr_records *source = &checkpoint->source;
    bool same_workings = false;
    if (lehr_share_record(source))
        return run->error.status;
    if (checkpoint->version == 1) {
        lehr_migrate_run(run, &source->archive);
    } else {
        same_workings = archive_workings_versions(run, &source->archive) &&
                        checkpoint->settled.setup.width == run->instance.traits.width;
        lehr_archive_run(run, &source->archive);
        if (same_workings)
            archive_workings(run, &source->archive);
        else
            source->archive.at = source->archive.size;
    }
    if (!lehr_check_record(source))
        lehr_settle_budget(run);
    if (lehr_any_error(&run->instance))
        return run->error.status;
    lehr_ensemble_choose(&run->ensemble, run->schedule.anneal.chains);
    if (same_workings ? load_packs(source, run) : adopt_packs(checkpoint, run))
        return run->error.status;
    lehr_ensemble_gather(&run->ensemble);
    /* The unfinished round is dropped, so its end will never look at these states. */
    if (run->rebuilt && lehr_samples_collect(&run->samples, &run->ensemble))
        return run->error.status;
    checkpoint->ended = run->stop;
    checkpoint->seconds = run->seconds;
    checkpoint->steps = lehr_steps_taken(run);
    run->stop = 0;
    run->epoch -= checkpoint->seconds;
    return LEHR_OK;
}

static void close_source(lehr_records *source) {
    if (source->file)
        fclose(source->file);
    lehr_release_records(source);
    *source = (lehr_records){0};
}

lehr_status lehr_checkpoint_load(lehr_checkpoint *checkpoint, lehr_run *run) {
    if (checkpoint->resuming && load_run(checkpoint, run))
        return run->error.status;
    close_source(&checkpoint->source);
    double bytes = (double)run->ensemble.active_count * (double)run->instance.traits.state_size;
    schedule_next_save(checkpoint, run, bytes / USUAL_SAVE_SPEED);
    return LEHR_OK;
}

/* ---- Saving. ---- */

static lehr_status write_identity(const lehr_checkpoint *checkpoint, lehr_run *run,
                                  lehr_records *records) {
    const lehr_planner *planner = &run->planner;
    lehr_identity identity = identity_of(checkpoint, run);
    identity.begun = !run->cut_short;
    identity.exchange = planner->exchange;
    identity.settled = (lehr_settled){run->config.setup, planner->most_chains, planner->hot,
                                      planner->cold, run->calibration};
    identity.settled.setup.width = run->instance.traits.width;
    lehr_archive_identity(&identity, lehr_new_record(records), records->name, &run->error);
    if (records->file)
        lehr_write_record(records);
    return lehr_any_error(&run->instance);
}

static void save_batch(lehr_run *run, lehr_records *records, int first) {
    int end = batch_end(&run->ensemble, records->world->rank, first);
    for (int i = first; i < end && !run->error.status; i++) {
        lehr_archive *archive = lehr_new_record(records);
        lehr_save_chains(run, &run->ensemble.packs[i], archive);
        archive_pack_workings(run, &run->ensemble.packs[i], archive);
        lehr_write_record(records);
    }
}

/* Each rank has its next batch ready before its turn comes. */
static void write_run(lehr_run *run, lehr_records *records) {
    const lehr_ensemble *ensemble = &run->ensemble;
    const lehr_world *world = records->world;
    if (world->rank == 0) {
        lehr_archive *archive = lehr_new_record(records);
        archive_workings_versions(run, archive);
        lehr_archive_run(run, archive);
        archive_workings(run, archive);
        lehr_write_record(records);
    }
    save_batch(run, records, 0);
    for (int rank = 0; rank < world->size; rank++)
        for (int first = 0; first < packs_of_rank(ensemble, rank);) {
            if (lehr_write_batch(records, rank))
                return;
            first = batch_end(ensemble, rank, first);
            if (rank == world->rank)
                save_batch(run, records, first);
        }
}

/* Together. `file` is rank 0's. */
static void write_records(const lehr_checkpoint *checkpoint, lehr_run *run, FILE *file) {
    lehr_records records = records_of(checkpoint, run);
    records.file = file;
    if (file)
        lehr_write_header(&records, VERSION);
    if (!write_identity(checkpoint, run, &records) && !run->cut_short)
        write_run(run, &records);
    lehr_release_records(&records);
}

static void save_to_file(const lehr_checkpoint *checkpoint, lehr_run *run) {
    bool writes = run->instance.world->rank == 0;
    lehr_output *output = writes ? lehr_lock_output(&checkpoint->lock, &run->error) : NULL;
    write_records(checkpoint, run, output ? lehr_output_stream(output) : NULL);
    if (output && !run->error.status)
        lehr_output_close(output, &run->error);
    else
        lehr_output_abandon(output);
}

static void save_to_memory(const lehr_checkpoint *checkpoint, lehr_run *run) {
    const lehr_options *options = checkpoint->options;
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = NULL;
    if (run->instance.world->rank == 0) {
        file = open_memstream(&bytes, &size);
        if (!file)
            lehr_out_of_memory(&run->error);
    }
    write_records(checkpoint, run, file);
    if (file && (ferror(file) | fclose(file)))
        lehr_out_of_memory(&run->error);
    if (file && !run->error.status && options->save &&
        !options->save(bytes, size, options->save_user))
        lehr_fail(&run->error, LEHR_ERROR_SYSTEM, "the checkpoint callback failed");
    free(bytes);
}

lehr_status lehr_checkpoint_save(lehr_checkpoint *checkpoint, lehr_run *run) {
    double began = lehr_now();
    if (path_of(checkpoint))
        save_to_file(checkpoint, run);
    else
        save_to_memory(checkpoint, run);
    schedule_next_save(checkpoint, run, lehr_now() - began);
    return lehr_any_error(&run->instance);
}

void lehr_checkpoint_close(lehr_checkpoint *checkpoint) {
    close_source(&checkpoint->source);
    lehr_lock_release(&checkpoint->lock);
}
