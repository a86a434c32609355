#include "checkpoint/identity.h"

#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 32, MOST_COUNT = 10000000 };

typedef struct complaints {
    const char *name;
    lehr_error *error;
} complaints;

static void conflict(complaints to, const char *cause, const char *subject) {
    if (!to.error->status)
        lehr_fail(to.error, LEHR_ERROR_INPUT, "%s %s %s", to.name, cause, subject);
}

static void archive_name(lehr_archive *archive, char name[NAME_SIZE], const char *own) {
    uint8_t length = (uint8_t)snprintf(name, NAME_SIZE, "%s", own);
    LEHR_ARCHIVE(archive, length);
    if (lehr_archive_require(archive, length < NAME_SIZE)) {
        LEHR_ARCHIVE_ARRAY(archive, name, length);
        name[length] = '\0';
    }
}

/* ---- Options, by name. ---- */

/* A list is held by its checksum, so a resumed run must give it again. */
static uint32_t hash_of(const lehr_value *value) {
    lehr_archive hash = {.mode = LEHR_HASHING, .hash = value->count > 0};
    LEHR_ARCHIVE_ARRAY(&hash, value->list, value->count);
    return hash.hash;
}

static void archive_value(lehr_archive *archive, lehr_value *value, uint32_t *hash) {
    LEHR_ARCHIVE(archive, value->whole);
    LEHR_ARCHIVE(archive, value->real);
    LEHR_ARCHIVE(archive, *hash);
}

/* A flag says whether another option follows. */
static bool archive_more(lehr_archive *archive, bool more) {
    lehr_archive_flag(archive, &more);
    return more && !archive->failed;
}

static void save_options(lehr_options *options, lehr_archive *archive) {
    for (lehr_option option = 0; option < LEHR_OPTION_COUNT; option++) {
        lehr_value *value = &options->value[option];
        if (!value->given || lehr_option_role(option) == LEHR_ROLE_FREE)
            continue;
        char name[NAME_SIZE];
        uint32_t hash = hash_of(value);
        archive_more(archive, true);
        archive_name(archive, name, lehr_option_at(option)->name);
        archive_value(archive, value, &hash);
    }
    archive_more(archive, false);
}

/* Whether giving this value is the same as leaving the option out. */
static bool is_default(lehr_option option, const lehr_value *value) {
    bool zero_counts = option == LEHR_OPTION_HISTORY || option == LEHR_OPTION_BURN_IN;
    return !zero_counts && !value->whole && value->real == 0 && !value->count;
}

static void refuse_new_options(const lehr_identity *identity, bool saved[LEHR_OPTION_COUNT],
                               complaints to) {
    const lehr_options *options = identity->options;
    /* These two may be given now if they name what the run chose for itself. */
    saved[LEHR_OPTION_CHAINS] |= LEHR_OPTION(options, CHAINS).whole == identity->settled.chains;
    saved[LEHR_OPTION_EXCHANGE] |= LEHR_OPTION(options, EXCHANGE).whole == identity->exchange;
    for (lehr_option option = 0; option < LEHR_OPTION_COUNT; option++) {
        const lehr_value *now = &options->value[option];
        if (now->given && !saved[option] && !is_default(option, now) &&
            lehr_option_role(option) == LEHR_ROLE_FIXED)
            conflict(to, "was made without this value of", lehr_option_at(option)->name);
    }
}

static void load_options(const lehr_identity *identity, lehr_archive *archive, complaints to) {
    lehr_options *options = identity->options;
    bool new_budget = LEHR_OPTION(options, TIME).given || LEHR_OPTION(options, STEPS).given ||
                      LEHR_OPTION(options, SWEEPS).given;
    bool saved[LEHR_OPTION_COUNT] = {false};
    while (archive_more(archive, false)) {
        char name[NAME_SIZE];
        lehr_value was = {.given = true};
        uint32_t hash = 0;
        archive_name(archive, name, "");
        archive_value(archive, &was, &hash);
        lehr_option option = lehr_option_named(name);
        if (!lehr_archive_require(archive,
                                  option < LEHR_OPTION_COUNT && lehr_option_allows(option, &was)))
            return;
        lehr_value *now = &options->value[option];
        saved[option] = true;
        if (lehr_option_role(option) == LEHR_ROLE_BUDGET) {
            if (!new_budget)
                *now = was;
        } else if (!now->given && !hash) {
            *now = was;
        } else if (now->whole != was.whole || now->real != was.real || hash_of(now) != hash) {
            conflict(to, now->given ? "was made with another value of" : "also needs the option",
                     name);
        }
    }
    refuse_new_options(identity, saved, to);
}

/* ---- What set-up decided. ---- */

static int archive_count(lehr_archive *archive, int32_t count, int32_t most) {
    LEHR_ARCHIVE(archive, count);
    return lehr_archive_require(archive, count >= 0 && count <= most) ? count : 0;
}

static lehr_exchange archive_exchange(lehr_archive *archive, lehr_exchange exchange) {
    return (lehr_exchange)archive_count(archive, (int32_t)exchange, LEHR_EXCHANGE_RECOMBINATION);
}

static void archive_settled(lehr_identity *identity, lehr_archive *archive) {
    lehr_settled *settled = &identity->settled;
    lehr_setup *setup = &settled->setup;
    LEHR_ARCHIVE(archive, setup->steps);
    LEHR_ARCHIVE(archive, setup->sweeps);
    LEHR_ARCHIVE(archive, setup->seconds);
    lehr_archive_flag(archive, &setup->has_target);
    setup->workers = archive_count(archive, setup->workers, MOST_COUNT);
    setup->chains = archive_count(archive, setup->chains, MOST_COUNT);
    setup->exchange = archive_exchange(archive, setup->exchange);
    settled->chains = archive_count(archive, settled->chains, MOST_COUNT);
    identity->exchange = archive_exchange(archive, identity->exchange);
    setup->width = archive_count(archive, setup->width, LEHR_WIDEST_PACK);
    LEHR_ARCHIVE(archive, settled->hot);
    LEHR_ARCHIVE(archive, settled->cold);
    LEHR_ARCHIVE(archive, settled->calibration);
    lehr_archive_require(archive, settled->chains > 0 && setup->width > 0 && setup->sweeps >= 0 &&
                                      setup->seconds >= 0);
}

void lehr_archive_identity(lehr_identity *identity, lehr_archive *archive, const char *name,
                           lehr_error *error) {
    complaints to = {name, error};
    char model[NAME_SIZE];
    uint32_t fingerprint = identity->fingerprint;
    bool scheduled_now = identity->options->schedule != NULL, scheduled = scheduled_now;
    archive_name(archive, model, identity->model);
    LEHR_ARCHIVE(archive, fingerprint);
    lehr_archive_flag(archive, &scheduled);
    lehr_archive_flag(archive, &identity->begun);
    archive_settled(identity, archive);
    if (!lehr_loading(archive)) {
        save_options(identity->options, archive);
        return;
    }
    if (strcmp(model, identity->model) != 0)
        conflict(to, "is for another kind of problem:", model);
    if (fingerprint != identity->fingerprint)
        conflict(to, "is for another problem of the kind", model);
    if (scheduled != scheduled_now)
        conflict(to, scheduled ? "was made with" : "was made without", "a schedule callback");
    load_options(identity, archive, to);
}
