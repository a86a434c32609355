/* What a checkpoint belongs to: its problem and the options that shape the run. */
#include "checkpoint/snapshot.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { NAME_SIZE = 32 };

static void archive_name(lehr_archive *archive, char name[NAME_SIZE], const char *own) {
    uint8_t length = (uint8_t)snprintf(name, NAME_SIZE, "%s", own);
    LEHR_ARCHIVE(archive, length);
    if (lehr_archive_require(archive, length < NAME_SIZE)) {
        LEHR_ARCHIVE_ARRAY(archive, name, length);
        name[length] = '\0';
    }
}

static void conflict(lehr_run *run, const char *cause, const char *name) {
    if (!run->error.status)
        lehr_fail(&run->error, LEHR_ERROR_INPUT, "%s %s %s", lehr_checkpoint_name(run), cause,
                  name);
}

/* A list is held by its checksum, so a resumed run must give it again. */
static uint32_t hash_of(const lehr_value *value) {
    lehr_archive hash = {.mode = LEHR_HASHING, .hash = value->count > 0};
    LEHR_ARCHIVE_ARRAY(&hash, value->list, value->count);
    return hash.hash;
}

static bool has_budget(const lehr_run *run) {
    return LEHR_GIVEN(run, TIME).given || LEHR_GIVEN(run, STEPS).given ||
           LEHR_GIVEN(run, SWEEPS).given;
}

static void archive_value(lehr_archive *archive, char *name, lehr_option option, lehr_value *value,
                          uint32_t *hash) {
    archive_name(archive, name, lehr_loading(archive) ? "" : lehr_option_at(option)->name);
    LEHR_ARCHIVE(archive, value->whole);
    LEHR_ARCHIVE(archive, value->real);
    LEHR_ARCHIVE(archive, *hash);
}

static void save_options(lehr_run *run, lehr_archive *archive) {
    char name[NAME_SIZE];
    for (lehr_option option = 0; option < LEHR_OPTION_COUNT; option++) {
        lehr_value *value = &run->options.value[option];
        uint32_t hash = hash_of(value);
        bool more = value->given && lehr_option_role(option) != LEHR_ROLE_FREE;
        if (more) {
            lehr_archive_flag(archive, &more);
            archive_value(archive, name, option, value, &hash);
        }
    }
    lehr_archive_flag(archive, &(bool){false});
}

static void load_options(lehr_run *run, lehr_archive *archive) {
    bool keeps_budget = !has_budget(run), saved[LEHR_OPTION_COUNT] = {false}, more = false;
    while (lehr_archive_flag(archive, &more), more && !archive->failed) {
        char name[NAME_SIZE];
        lehr_value was = {.given = true};
        uint32_t hash = 0;
        archive_value(archive, name, 0, &was, &hash);
        lehr_option option = lehr_option_named(name);
        if (!lehr_archive_require(archive,
                                  option < LEHR_OPTION_COUNT && lehr_option_allows(option, &was)))
            return;
        lehr_value *now = &run->options.value[option];
        saved[option] = true;
        if (lehr_option_role(option) == LEHR_ROLE_BUDGET) {
            if (keeps_budget)
                *now = was;
        } else if (!now->given && !hash) {
            *now = was;
        } else if (now->whole != was.whole || now->real != was.real || hash_of(now) != hash) {
            conflict(run, now->given ? "was made with another value of" : "also needs the option",
                     name);
        }
    }
    /* These two may be given now if they name what the run chose for itself. */
    saved[LEHR_OPTION_CHAINS] |= LEHR_GIVEN(run, CHAINS).whole == run->chains;
    saved[LEHR_OPTION_EXCHANGE] |= LEHR_GIVEN(run, EXCHANGE).whole == run->exchange;
    for (lehr_option option = 0; option < LEHR_OPTION_COUNT; option++) {
        const lehr_value *now = &run->options.value[option];
        bool differs = now->whole || now->real != 0 || now->count ||
                       option == LEHR_OPTION_HISTORY || option == LEHR_OPTION_BURN_IN;
        if (now->given && differs && !saved[option] && lehr_option_role(option) == LEHR_ROLE_FIXED)
            conflict(run, "was made without this value of", lehr_option_at(option)->name);
    }
}

static void archive_setup(lehr_run *run, lehr_archive *archive) {
    lehr_setup *setup = &run->setup;
    int32_t counts[] = {setup->workers, setup->chains,          (int32_t)setup->exchange,
                        run->chains,    (int32_t)run->exchange, run->traits.width};
    LEHR_ARCHIVE(archive, setup->steps);
    LEHR_ARCHIVE(archive, setup->sweeps);
    LEHR_ARCHIVE(archive, setup->seconds);
    lehr_archive_flag(archive, &setup->has_target);
    LEHR_ARCHIVE_ARRAY(archive, counts, 6);
    LEHR_ARCHIVE(archive, run->hot);
    LEHR_ARCHIVE(archive, run->cold);
    LEHR_ARCHIVE(archive, run->calibration);
    for (int i = 0; i < 6; i++)
        lehr_archive_require(
            archive,
            counts[i] >= 0 && counts[i] <= (i == 2 || i == 4 ? LEHR_EXCHANGE_TEMPERING : 10000000));
    if (!lehr_archive_require(archive, counts[3] > 0 && setup->sweeps >= 0 && setup->seconds >= 0))
        return;
    setup->workers = counts[0];
    setup->chains = counts[1];
    setup->exchange = (lehr_exchange)counts[2];
    run->chains = counts[3];
    run->exchange = (lehr_exchange)counts[4];
    setup->width = counts[5];
}

void lehr_archive_identity(lehr_run *run, lehr_archive *archive) {
    lehr_checkpoint *checkpoint = &run->checkpoint;
    char model[NAME_SIZE];
    uint32_t fingerprint = checkpoint->fingerprint;
    bool begun = !checkpoint->unfit, scheduled = run->options.schedule != NULL;
    archive_name(archive, model, run->model->name);
    LEHR_ARCHIVE(archive, fingerprint);
    lehr_archive_flag(archive, &scheduled);
    lehr_archive_flag(archive, &begun);
    archive_setup(run, archive);
    if (!lehr_loading(archive)) {
        save_options(run, archive);
        return;
    }
    if (strcmp(model, run->model->name) != 0)
        conflict(run, "is for another kind of problem:", model);
    if (fingerprint != checkpoint->fingerprint)
        conflict(run, "is for another problem of the kind", model);
    if (scheduled != (run->options.schedule != NULL))
        conflict(run, scheduled ? "was made with" : "was made without", "a schedule callback");
    load_options(run, archive);
    checkpoint->resuming = begun;
    if (!begun)
        run->setup = (lehr_setup){0};
}
