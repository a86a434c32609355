/* The promises that every model keeps. */
#include "support/support.h"

#include "engine/model.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static const char *const SIMD_NAMES[] = {"auto", "baseline", "avx2", "avx512"};

static const char *simd_at(int turn) {
    return SIMD_NAMES[LEHR_SIMD_BASELINE + turn % (int)lehr_simd_best()];
}

static void check_true_answer(const lehr_problem *problem, const lehr_result *result) {
    double objective;
    bool feasible;
    lehr_error error;
    assert_null(lehr_result_field(result, "warning"));
    if (!problem->model->score)
        return;
    if (lehr_evaluate(problem, result->solution, result->length, &objective, &feasible, &error))
        fail_msg("%s", error.message);
    assert_near(result->objective, objective, 1e-12 * fabs(objective));
    assert_int_equal(result->feasible, feasible);
}

static void check_same_field(const lehr_result *a, const lehr_result *b, const char *name,
                             const char *how) {
    const lehr_field *first = lehr_result_field(a, name), *second = lehr_result_field(b, name);
    if (first && (!second || first->count != second->count ||
                  memcmp(first->numbers, second->numbers, first->count * sizeof(double)) != 0))
        fail_msg("%s differs %s, under the exchange %s", name, how,
                 field_of(a, "exchange")->texts[0]);
}

void check_same_run(const lehr_result *expected, lehr_result *result, const char *how) {
    static const char *const names[] = {
        "objective",       "solution",           "steps",         "chains",           "best_steps",
        "history.current", "history.acceptance", "ladder.energy", "samples.solutions"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        check_same_field(expected, result, names[i], how);
    assert_int_equal(result->stop, expected->stop);
    lehr_result_free(result);
}

bool keep_checkpoint(const void *bytes, size_t size, void *user) {
    kept_checkpoint *kept = user;
    free(kept->bytes);
    kept->bytes = malloc(size);
    kept->size = kept->bytes ? size : 0;
    kept->saves++;
    return kept->bytes && memcpy(kept->bytes, bytes, size);
}

lehr_result *resume_with(const lehr_problem *problem, kept_checkpoint *kept,
                         lehr_options *options) {
    kept_checkpoint source = *kept;
    kept->bytes = NULL;
    lehr_set_checkpoint(options, source.bytes, source.size, keep_checkpoint, kept);
    lehr_result *result = solve_and_free(problem, options);
    if (kept->bytes)
        free(source.bytes);
    else
        *kept = source;
    return result;
}

/* Pauses about eight times, wherever the clock happens to fall, changing threads and target. */
static void check_pauses(const lehr_problem *problem, const lehr_result *expected,
                         const char *options) {
    kept_checkpoint kept = {0};
    lehr_result *result = NULL;
    for (int turn = 0; !result || result->stop == LEHR_STOP_PAUSED; turn++) {
        double pause = fmax(expected->seconds / 8, 1e-4) * (1 + turn / 10.0);
        lehr_result_free(result);
        result = resume_with(problem, &kept,
                             options_from("%s threads=%d simd=%s pause_after=%g", options,
                                          1 + turn % 3, simd_at(turn), pause));
    }
    check_same_run(expected, result, "after pauses");
    check_same_run(expected, resume_with(problem, &kept, options_from("%s", options)),
                   "when a finished run is run again");
    free(kept.bytes);
}

/* The second record begins with their version. This assumes a little-endian machine. */
static void pretend_other_workings(kept_checkpoint *kept) {
    enum { HEADER = 12, LENGTH = 8, CHECKSUM = 4 };
    uint64_t size = 0;
    if (!kept->bytes)
        abort();
    memcpy(&size, kept->bytes + HEADER, LENGTH);
    unsigned char *record = kept->bytes + HEADER + LENGTH + size + CHECKSUM;
    memcpy(&size, record, LENGTH);
    record[LENGTH]++;
    uint32_t checksum = (uint32_t)crc32_z(0, record + LENGTH, size);
    memcpy(record + LENGTH + size, &checksum, CHECKSUM);
}

/* A release with other workings keeps what was found, and carries on within the budget. */
static void check_rebuilding(const lehr_problem *problem, double steps, const char *options) {
    kept_checkpoint kept = {0};
    lehr_result *first = resume_with(problem, &kept, options_from("%s pause_after=1ms", options));
    pretend_other_workings(&kept);
    lehr_result *result = resume_with(problem, &kept, options_from("%s", options));
    double sign = strcmp(field_of(first, "sense")->texts[0], "max") == 0 ? -1 : 1;
    assert_true(field_of(result, "rebuilt")->numbers[0] != 0);
    assert_in_range(result->steps, first->steps, (uint64_t)steps);
    assert_true(result->feasible >= first->feasible);
    if (first->feasible)
        assert_true(sign * (result->objective - first->objective) <= 1e-6 * fabs(first->objective));
    check_true_answer(problem, result);
    lehr_result_free(first);
    lehr_result_free(result);
    free(kept.bytes);
}

static void check_exchange(const lehr_problem *problem, double steps, const char *extra,
                           const char *exchange) {
    char options[1024];
    snprintf(options, sizeof options, "seed=7 steps=%.0f exchange=%s %s", steps, exchange, extra);
    lehr_result *expected = solve_with(problem, "%s threads=1", options);
    check_true_answer(problem, expected);
    assert_in_range(expected->steps, 1, (uint64_t)steps);
    check_same_run(expected, solve_with(problem, "%s threads=3", options), "on three threads");
    for (int turn = 0; turn + 1 < (int)lehr_simd_best(); turn++)
        check_same_run(expected,
                       solve_with(problem, "%s threads=2 simd=%s", options, simd_at(turn)),
                       "on another SIMD target");
    check_pauses(problem, expected, options);
    check_rebuilding(problem, steps, options);
    lehr_result_free(expected);
}

static void check_stop(const lehr_problem *problem, lehr_result *result, lehr_stop stop) {
    if (result->stop != LEHR_STOP_SOLVED)
        assert_int_equal(result->stop, stop);
    check_true_answer(problem, result);
    lehr_result_free(result);
}

static void check_stops_and_start(const lehr_problem *problem, double steps, const char *extra) {
    lehr_result *plain = solve_with(problem, "seed=3 steps=%.0f %s", steps, extra);
    double sign = strcmp(field_of(plain, "sense")->texts[0], "max") == 0 ? -1 : 1;
    check_stop(problem, solve_with(problem, "seed=3 time=0.02 %s", extra), LEHR_STOP_TIME);
    check_stop(problem, solve_with(problem, "seed=3 time=0.02 steps=1e17 %s", extra),
               LEHR_STOP_TIME);
    check_stop(
        problem,
        solve_with(problem, "seed=3 steps=%.0f stall=%.0f %s", 1e4 * steps, steps / 20 + 1, extra),
        LEHR_STOP_STALL);
    if (plain->feasible) {
        double target = plain->objective + sign * 0.5 * fabs(plain->objective);
        check_stop(
            problem,
            solve_with(problem, "seed=3 steps=%.0f target=%.17g %s", 100 * steps, target, extra),
            LEHR_STOP_TARGET);
    }
    lehr_control control = {0};
    lehr_options *options = options_from("seed=3 steps=1e17 %s", extra);
    lehr_cancel(&control);
    lehr_set_control(options, &control);
    check_stop(problem, solve_and_free(problem, options), LEHR_STOP_CANCELLED);

    for (int few = 1; few <= 100 && !strstr(extra, "chains"); few *= 10) {
        lehr_result *tiny = solve_with(problem, "seed=3 steps=%d %s", few, extra);
        assert_in_range(tiny->steps, 0, few);
        check_stop(problem, tiny, LEHR_STOP_STEPS);
    }
    if (plain->solution) {
        options = options_from("seed=4 steps=%.0f %s", steps / 20 + 1, extra);
        lehr_set_list(options, "start", plain->solution, plain->length, NULL);
        lehr_result *started = solve_and_free(problem, options);
        assert_true(sign * (started->objective - plain->objective) <=
                    1e-9 * fabs(plain->objective));
        check_stop(problem, started, LEHR_STOP_STEPS);
    }
    lehr_result_free(plain);
}

void check_promises(const lehr_problem *problem, double steps, const char *options) {
    static const char *const exchanges[] = {"auto", "none", "best", "population", "tempering"};
    for (size_t i = 0; i < sizeof exchanges / sizeof *exchanges; i++)
        check_exchange(problem, steps, options, exchanges[i]);
    check_stops_and_start(problem, steps, options);
}

/* Pauses a run part of the way through, whatever the speed of the machine. */
static void write_stored_checkpoint(const lehr_problem *problem, const char *path, double steps) {
    for (int tries = 0; tries < 40; tries++) {
        kept_checkpoint kept = {0};
        lehr_result *result = resume_with(problem, &kept,
                                          options_from("seed=1 steps=%.0f history=8 pause_after=%g",
                                                       steps, 1e-4 * pow(1.5, tries)));
        bool midway = result->stop == LEHR_STOP_PAUSED && (double)result->steps > steps / 5;
        lehr_result_free(result);
        if (midway)
            assert_int_equal(lehr_write_file(path, kept.bytes, kept.size, NULL), LEHR_OK);
        free(kept.bytes);
        if (midway)
            return;
    }
    fail_msg("the run ends too soon to be paused");
}

enum { VERSION = 2, MOST_BYTES = 1 << 18 };

static void name_stored(char path[PATH_MAX], const char *name, int version) {
    snprintf(path, PATH_MAX, "%s/checkpoints/version%d/%s.lehr", LEHR_TESTS, version, name);
}

kept_checkpoint stored_checkpoint(const char *name, int version) {
    char path[PATH_MAX];
    name_stored(path, name, version);
    kept_checkpoint kept = {0};
    FILE *file = fopen(path, "rb");
    if (file) {
        kept.bytes = malloc(MOST_BYTES);
        kept.size = fread(kept.bytes, 1, MOST_BYTES, file);
        fclose(file);
    }
    return kept;
}

void check_stored_checkpoint(const lehr_problem *problem, const char *name, double steps) {
    char path[PATH_MAX];
    name_stored(path, name, VERSION);
    if (getenv("LEHR_WRITE_CHECKPOINTS") && access(path, F_OK) != 0)
        write_stored_checkpoint(problem, path, steps);
    int opened = 0;
    for (int version = 1; version <= VERSION; version++) {
        kept_checkpoint kept = stored_checkpoint(name, version);
        if (!kept.bytes) /* the model is younger than this version */
            continue;
        lehr_result *result = resume_with(problem, &kept, options_from("threads=2"));
        assert_int_equal(result->seed, 1);
        assert_in_range(result->steps, (uint64_t)(steps / 5), (uint64_t)steps);
        check_stop(problem, result, LEHR_STOP_STEPS);
        free(kept.bytes);
        opened++;
    }
    assert_true(opened > 0);
}
