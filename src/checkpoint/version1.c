#include "checkpoint/version1.h"

#include "checkpoint/lasting.h"
#include "engine/exchanges/tempering.h"
#include "models/custom/custom.h"
#include "models/function/problem.h"
#include "support/maths.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { FLAG = 1, HALF_WORD = 4, WORD = 8, RANDOM = 4 * WORD, STAGE = 3 * WORD };

static void skip(lehr_archive *archive, uint64_t count, size_t size) {
    if (size && lehr_archive_require(archive, count <= (archive->size - archive->at) / size))
        archive->at += count * size;
}

static bool read_flag(lehr_archive *archive) {
    bool flag = false;
    lehr_archive_flag(archive, &flag);
    return flag;
}

static void read_score(lehr_archive *archive, lehr_score *score) {
    int64_t violations = 0;
    *score = (lehr_score){0};
    LEHR_ARCHIVE(archive, score->energy);
    LEHR_ARCHIVE(archive, violations);
    score->violation = violations == INT64_MAX ? INFINITY : (double)violations;
}

static void read_state(const lehr_run *run, void *state, lehr_archive *archive) {
    run->instance.model->archive_state(run->instance.context, state, archive);
}

/* ---- The engine's record. ---- */

static void read_anneal(lehr_run *run, lehr_archive *archive) {
    lehr_schedule *schedule = &run->schedule;
    lehr_anneal *anneal = &schedule->anneal;
    LEHR_ARCHIVE(archive, anneal->index);
    LEHR_ARCHIVE(archive, anneal->steps);
    skip(archive, 2, WORD); /* the lengths of rounds */
    LEHR_ARCHIVE(archive, schedule->at);
    LEHR_ARCHIVE(archive, anneal->hot);
    LEHR_ARCHIVE(archive, anneal->cold);
    LEHR_ARCHIVE(archive, anneal->quench);
    skip(archive, 5, WORD); /* the exchange's settings, and its last temperature */
    bool linear = read_flag(archive);
    skip(archive, 2, FLAG); /* until alike, begun */
    bool by_clock = read_flag(archive);

    uint64_t stages = 0;
    skip(archive, 1, FLAG); /* a round is open */
    LEHR_ARCHIVE(archive, schedule->round.index);
    skip(archive, 2, WORD); /* its ends */
    LEHR_ARCHIVE(archive, stages);
    skip(archive, stages, STAGE);

    if (run->config.curve != LEHR_CURVE_AUTO)
        linear = run->config.curve == LEHR_LINEAR;
    anneal->shape = linear ? LEHR_ANNEAL_LINEAR : LEHR_ANNEAL_GEOMETRIC;
    if (run->planner.exchange == LEHR_EXCHANGE_TEMPERING)
        anneal->shape = LEHR_ANNEAL_STEADY;
    anneal->last = by_clock;
    anneal->chains = run->ensemble.chains;
    run->planner.anneals = anneal->index + 1;
    lehr_check_anneal(run, archive);
}

static void read_best(lehr_run *run, lehr_archive *archive) {
    lehr_best *best = &run->best;
    best->found = read_flag(archive);
    if (!best->found)
        return;
    best->evaluated = read_flag(archive);
    read_score(archive, &best->running);
    read_score(archive, &best->fresh);
    LEHR_ARCHIVE(archive, best->steps);
    LEHR_ARCHIVE(archive, best->seconds);
    read_state(run, best->state, archive);
}

/* A rung's energies after the burn-in, in blocks of equal counts that pooled all copies. */
enum { OLD_BLOCKS = 64 };
_Static_assert((int)OLD_BLOCKS <= (int)LEHR_BLOCKS, "each old block becomes a new one");

static void read_energies(lehr_ladder *ladder, int32_t rung, const lehr_observation *totals,
                          lehr_archive *archive) {
    lehr_series *series = &ladder->series;
    double origin = 0, samples = 0;
    double count[OLD_BLOCKS] = {0}, sum[OLD_BLOCKS] = {0}, squares[OLD_BLOCKS] = {0};
    uint32_t last = 0;
    LEHR_ARCHIVE(archive, origin);
    LEHR_ARCHIVE_ARRAY(archive, count, OLD_BLOCKS);
    LEHR_ARCHIVE_ARRAY(archive, sum, OLD_BLOCKS);
    LEHR_ARCHIVE_ARRAY(archive, squares, OLD_BLOCKS);
    LEHR_ARCHIVE(archive, last);
    skip(archive, 1, HALF_WORD); /* how often the blocks have doubled */
    for (uint32_t b = 0; b < OLD_BLOCKS; b++) {
        lehr_archive_require(archive, count[b] >= 0 && count[b] <= 0x1p53);
        samples += count[b];
    }
    if (!lehr_archive_require(archive, last < OLD_BLOCKS) || samples == 0)
        return;
    for (int32_t b = 0; b <= (int32_t)last && count[b] > 0; b++) {
        lehr_observation *cell = lehr_series_cell(series, b, rung, 0);
        double share = count[b] / samples, shift = sum[b] / count[b];
        *cell = (lehr_observation){count[b],
                                   share * totals->moves,
                                   share * totals->accepted,
                                   share * totals->offers,
                                   share * totals->swaps,
                                   0};
        cell->of[0] = (lehr_moment){origin + shift, squares[b] - shift * sum[b]};
    }
    if ((int32_t)last < series->blocks)
        return;
    series->blocks = (int32_t)last + 1;
    series->span =
        lehr_whole_steps(totals->moves * ladder->rungs / ladder->chains * count[0] / samples);
    series->clock = lehr_whole_steps((double)series->span * samples / fmax(1, count[0]));
}

static double read_amount(lehr_archive *archive) {
    double amount = 0;
    LEHR_ARCHIVE(archive, amount);
    return lehr_archive_require(archive, amount >= 0 && amount <= LEHR_HOTTEST) ? amount : 0;
}

/* Without a list of temperatures, every chain had a rung. */
static void read_ladder(lehr_run *run, lehr_archive *archive) {
    int listed = run->config.setup.listed;
    lehr_ladder *ladder =
        lehr_tempering_lay_out(run->exchange_state, listed ? listed : run->ensemble.chains);
    if (!lehr_archive_allocated(archive, ladder != NULL) || !ladder)
        return;
    ladder->series.groups = 1;
    for (int32_t r = 0; r < ladder->rungs && !archive->failed; r++) {
        lehr_observation totals = {0};
        ladder->rung[r].temperature = read_amount(archive);
        totals.moves = read_amount(archive);
        totals.accepted = read_amount(archive);
        totals.offers = read_amount(archive);
        totals.swaps = read_amount(archive);
        ladder->rung[r].trials = read_amount(archive);
        ladder->rung[r].rejection = read_amount(archive);
        read_energies(ladder, r, &totals, archive);
    }
    uint64_t round_trips = 0, burn_in = 0;
    ladder->placing = read_flag(archive);
    LEHR_ARCHIVE(archive, round_trips);
    LEHR_ARCHIVE(archive, burn_in);
    lehr_archive_require(archive, round_trips <= INT64_MAX && burn_in <= INT64_MAX);
    lehr_series_cell(&ladder->series, ladder->series.blocks / 2, 0, 0)->round_trips =
        (double)round_trips;
    ladder->series.earlier = burn_in / (uint64_t)ladder->chains;
    lehr_ladder_archive_places(ladder, archive);
}

/* The history has kept its layout. */
void lehr_migrate_run(lehr_run *run, lehr_archive *archive) {
    lehr_archive_ending(run, archive);
    read_anneal(run, archive);
    read_best(run, archive);
    lehr_samples_archive(&run->samples, &run->instance, read_score, archive);
    lehr_history_archive(&run->history, archive);
    if (run->planner.exchange == LEHR_EXCHANGE_TEMPERING)
        read_ladder(run, archive);
}

/* ---- Each model's record. States pass through best.spare. ---- */

static lehr_score evaluate_spare(lehr_run *run, lehr_archive *archive) {
    const lehr_instance *instance = &run->instance;
    lehr_score score = LEHR_UNSCORED;
    if (!archive->failed)
        lehr_archive_allocated(
            archive, !instance->model->evaluate(instance->context, run->best.spare, &score, NULL));
    return score;
}

static void offer_spare(lehr_run *run, lehr_score score, const lehr_archive *archive) {
    if (!archive->failed)
        lehr_best_offer_spare(&run->best, score, lehr_steps_taken(run), run->seconds);
}

static void adopt_spare(lehr_run *run, int chain, lehr_score score, lehr_archive *archive) {
    lehr_adopt_spare(run, chain, score, archive);
    offer_spare(run, score, archive);
}

static void read_chain(lehr_run *run, int chain, lehr_archive *archive) {
    read_state(run, run->best.spare, archive);
    adopt_spare(run, chain, evaluate_spare(run, archive), archive);
}

static void read_spins(lehr_run *run, int first, int count, lehr_archive *archive) {
    skip(archive, 1, HALF_WORD); /* the place in the sweep */
    for (int c = 0; c < count && !archive->failed; c++) {
        int32_t unmerged = 0;
        skip(archive, 1, RANDOM);
        read_chain(run, first + c, archive);
        LEHR_ARCHIVE(archive, unmerged);
        if (unmerged) /* a donor */
            read_state(run, run->best.spare, archive);
    }
}

static void read_tour(lehr_run *run, int first, int count, lehr_archive *archive) {
    (void)count;
    skip(archive, 1, RANDOM + WORD); /* and the length */
    read_chain(run, first, archive);
}

static void read_assignment(lehr_run *run, int first, int count, lehr_archive *archive) {
    (void)count;
    read_chain(run, first, archive);
    read_state(run, run->best.spare, archive); /* the chain's best */
    offer_spare(run, evaluate_spare(run, archive), archive);
}

static void read_queens(lehr_run *run, int first, int count, lehr_archive *archive) {
    (void)count;
    skip(archive, 1, RANDOM);
    read_chain(run, first, archive);
}

static void read_network(lehr_run *run, int first, int count, lehr_archive *archive) {
    (void)count;
    read_chain(run, first, archive);
}

static void read_custom(lehr_run *run, int first, int count, lehr_archive *archive) {
    (void)count;
    lehr_score now, lowest;
    skip(archive, 1, RANDOM + WORD); /* and the thresholds drawn */
    read_score(archive, &now);
    read_score(archive, &lowest);
    skip(archive, 1, 2 * FLAG + WORD); /* how well `now` is known */
    bool at_best = read_flag(archive);
    skip(archive, lehr_custom_scratch_size(run->problem), 1);
    read_state(run, run->best.spare, archive);
    adopt_spare(run, first, now, archive);
    if (!at_best) {
        read_state(run, run->best.spare, archive);
        offer_spare(run, lowest, archive);
    }
}

/* A walk's coordinate was the variable itself, its logarithm, or for a range wider than this about
 * zero, sign(x) ln(1 + |x|). */
static const double VAST_WIDTH = 1e10;

static double from_coordinate(const lehr_function_spec *spec, size_t i, double t) {
    double lower = spec->lower[i], upper = spec->upper[i], value = t;
    if (spec->kinds[i] & LEHR_VARIABLE_LOG)
        value = lehr_exp(t);
    else if (!spec->kinds[i] && lower <= 1 && upper >= -1 && upper - lower > VAST_WIDTH)
        value = copysign(lehr_exp(fabs(t)) - 1, t);
    if (spec->kinds[i] & LEHR_VARIABLE_INTEGER)
        value = rint(value) + 0.0;
    return fmin(upper, fmax(lower, value));
}

/* It had a coordinate for each variable that is not fixed, the real ones first. */
static void read_walk(lehr_run *run, const lehr_function_spec *spec, lehr_archive *archive) {
    const lehr_instance *instance = &run->instance;
    double *x = lehr_alloc(spec->n, sizeof *x);
    if (!lehr_archive_allocated(archive, x != NULL) || !x) {
        free(x);
        return;
    }
    memcpy(x, spec->lower, spec->n * sizeof *x);
    for (int integer = 0; integer <= LEHR_VARIABLE_INTEGER; integer++)
        for (size_t i = 0; i < spec->n; i++) {
            if ((spec->kinds[i] & LEHR_VARIABLE_INTEGER) != integer ||
                spec->lower[i] == spec->upper[i])
                continue;
            LEHR_ARCHIVE(archive, x[i]);
            x[i] = from_coordinate(spec, i, x[i]);
        }
    lehr_archive_require(
        archive, !instance->model->encode(instance->context, x, spec->n, run->best.spare, NULL));
    free(x);
}

/* The default search stood at its record. A lone walk had a point of its own. */
static void read_function(lehr_run *run, int first, int count, lehr_archive *archive) {
    (void)count;
    const lehr_setup *setup = &run->config.setup;
    lehr_score score = {0};
    skip(archive, 1,
         FLAG + RANDOM + WORD + HALF_WORD); /* quenched; the evaluations spent and done */
    LEHR_ARCHIVE(archive, score.energy);
    read_state(run, run->best.spare, archive);
    adopt_spare(run, first, score, archive);
    if (setup->plain || setup->sampling || setup->scheduled ||
        setup->exchange == LEHR_EXCHANGE_POPULATION) {
        read_walk(run, &((const lehr_function_problem *)run->problem)->spec, archive);
        LEHR_ARCHIVE(archive, score.energy);
        lehr_adopt_spare(run, first, score, archive);
    }
}

static const struct {
    const char *model;
    void (*read)(lehr_run *run, int first, int count, lehr_archive *archive);
} READERS[] = {
    {"maxcut", read_spins},      {"ising", read_spins},     {"qubo", read_spins},
    {"tsp", read_tour},          {"hamilton", read_tour},   {"qap", read_assignment},
    {"queens", read_queens},     {"network", read_network}, {"custom", read_custom},
    {"function", read_function},
};

void lehr_migrate_chains(lehr_run *run, int first, int count, lehr_archive *archive) {
    uint64_t steps = 0, tally[LEHR_TALLIES] = {0};
    LEHR_ARCHIVE(archive, steps);
    skip(archive, 1, WORD + FLAG + WORD); /* the stage, halted, its own temperature */
    LEHR_ARCHIVE_ARRAY(archive, tally, LEHR_TALLIES);
    skip(archive, (uint64_t)count, WORD); /* moves accepted in the round */
    lehr_adopt_work(run, steps * (uint64_t)count, tally);
    bool known = false;
    for (size_t i = 0; i < sizeof READERS / sizeof *READERS; i++)
        if (strcmp(READERS[i].model, run->instance.model->name) == 0) {
            READERS[i].read(run, first, count, archive);
            known = true;
        }
    lehr_archive_require(archive, known);
    archive->at = archive->size;
}
