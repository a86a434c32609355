#include "engine/config.h"

#include "machine/limits.h"

#include <sys/random.h>

#define OPTION(constant) LEHR_OPTION(options, constant)

enum { HISTORY_POINTS = 200 };
static const double BURN_IN = 0.2;
static const int64_t EXACT_IN_JSON = (INT64_C(1) << 53) - 1;

lehr_thread_request lehr_threads_requested(const lehr_options *options) {
    return (lehr_thread_request){.count = (int)OPTION(THREADS).whole,
                                 .pin = (lehr_pin)OPTION(PIN).whole,
                                 .cpus = OPTION(PIN).list,
                                 .cpu_count = OPTION(PIN).count};
}

static void draw_seed(lehr_value *seed, lehr_world *world, lehr_error *error) {
    if (getentropy(&seed->whole, sizeof seed->whole) != 0)
        lehr_fail(error, LEHR_ERROR_SYSTEM, "the system gave no random seed");
    seed->whole &= EXACT_IN_JSON;
    seed->given = true;
    lehr_broadcast(world, &seed->whole, sizeof seed->whole, 0);
}

static lehr_config read_options(const lehr_options *options, double sign) {
    const lehr_value *starts = OPTION(STARTS).given ? &OPTION(STARTS) : &OPTION(START);
    return (lehr_config){
        .steps = (uint64_t)OPTION(STEPS).whole,
        .sweeps = OPTION(SWEEPS).real,
        .seconds = OPTION(TIME).given ? OPTION(TIME).real : INFINITY,
        .target = OPTION(TARGET).given ? sign * OPTION(TARGET).real : -INFINITY,
        .stall_steps = (uint64_t)OPTION(STALL).whole,
        .stall_seconds = OPTION(STALL).whole ? 0 : OPTION(STALL).real,
        .hot = OPTION(HOT).real,
        .cold = OPTION(COLD).real,
        .temperatures = OPTION(TEMPERATURES).list,
        .temperature_count = OPTION(TEMPERATURES).count,
        .curve = (lehr_curve)OPTION(SCHEDULE).whole,
        .schedule = options->schedule,
        .schedule_user = options->schedule_user,
        .quench = OPTION(QUENCH).whole != LEHR_QUENCH_OFF,
        .anneals = (uint64_t)OPTION(ANNEALS).whole,
        .interval = OPTION(INTERVAL).real,
        .burn_in = OPTION(BURN_IN).given ? OPTION(BURN_IN).real : BURN_IN,
        .starts = starts->list,
        .start_values = starts->count,
        .several_starts = OPTION(STARTS).given,
        .samples = (size_t)OPTION(SAMPLES).whole,
        .history = OPTION(HISTORY).given ? (size_t)OPTION(HISTORY).whole : HISTORY_POINTS,
        .finals = OPTION(FINALS).whole,
        .observer = options->observer,
        .progress = options->progress,
        .progress_user = options->progress_user,
        .pause_after = OPTION(PAUSE_AFTER).real,
        .threads = lehr_threads_requested(options),
    };
}

/* The part of the setup that a resumed run keeps, so that its context comes out the same. */
static void describe_budget(lehr_config *config, const lehr_options *options, lehr_world *world) {
    lehr_setup *setup = &config->setup;
    setup->steps = config->steps;
    setup->sweeps = config->sweeps;
    setup->chains = (int)OPTION(CHAINS).whole;
    setup->exchange = (lehr_exchange)OPTION(EXCHANGE).whole;
    setup->has_target = OPTION(TARGET).given;
    if (!OPTION(TIME).given || lehr_has_budget(setup))
        return;
    double most[] = {lehr_team_size(&config->threads, world),
                     world->size > 1 ? -lehr_memory_limit() / world->sharers : 0};
    lehr_combine(world, most, 2, LEHR_MAXIMUM);
    setup->seconds = config->seconds;
    setup->workers = (int)most[0] * world->size;
    config->memory = -most[1] * world->size;
}

static bool may_recombine(const lehr_config *config) {
    const lehr_setup *setup = &config->setup;
    if (setup->exchange == LEHR_EXCHANGE_RECOMBINATION)
        return true;
    if (setup->exchange == LEHR_EXCHANGE_NONE || setup->exchange == LEHR_EXCHANGE_TEMPERING ||
        setup->measure)
        return false;
    /* Final states without a quench are samples of a distribution, which it would spoil. */
    return config->quench || !config->finals;
}

static void describe_sampling(lehr_config *config, const lehr_options *options) {
    lehr_setup *setup = &config->setup;
    setup->measure = OPTION(MEASURE).whole;
    setup->hot = config->hot;
    setup->cold = config->cold;
    setup->listed = (int)fmin((double)config->temperature_count, INT32_MAX / 2.0);
    setup->interval = config->interval;
    setup->coordinates = OPTION(COORDINATES).list;
    setup->coordinate_count = OPTION(COORDINATES).count;
    if (setup->measure && setup->exchange == LEHR_EXCHANGE_AUTO)
        setup->exchange = LEHR_EXCHANGE_TEMPERING;
    /* A ladder's final states are wanted for their temperatures. */
    bool on_rungs = config->finals && setup->exchange == LEHR_EXCHANGE_TEMPERING;
    if (setup->measure || (on_rungs && !OPTION(QUENCH).given))
        config->quench = false;
    config->exact_population =
        setup->exchange == LEHR_EXCHANGE_POPULATION && !config->quench && !setup->measure;
}

static void describe_search(lehr_config *config, const lehr_options *options) {
    lehr_setup *setup = &config->setup;
    setup->seed = (uint64_t)OPTION(SEED).whole;
    setup->simd = (lehr_simd)OPTION(SIMD).whole;
    if (setup->simd == LEHR_SIMD_AUTO)
        setup->simd = lehr_simd_best();
    if (config->finals && setup->exchange == LEHR_EXCHANGE_AUTO)
        setup->exchange = LEHR_EXCHANGE_NONE;
    setup->has_start = OPTION(START).given || OPTION(STARTS).given;
    setup->scheduled = config->hot > 0 || config->cold > 0 || config->temperatures ||
                       config->curve != LEHR_CURVE_AUTO || config->schedule;
    setup->moves = (lehr_moves)OPTION(MOVES).whole;
    setup->plain = setup->moves == LEHR_MOVES_PLAIN || setup->measure;
    setup->sampling = config->finals || config->samples || setup->measure ||
                      setup->exchange == LEHR_EXCHANGE_TEMPERING;
    setup->recombine = may_recombine(config);
    setup->check = OPTION(CHECK).whole;
}

static void refuse_misfits(const lehr_config *config, const lehr_problem *problem,
                           lehr_error *error) {
    const lehr_model *model = problem->model;
    const lehr_setup *setup = &config->setup;
    bool maximize = setup->sign < 0;
    if (maximize != problem->maximize && !model->either_sense)
        lehr_fail(error, LEHR_ERROR_USAGE, "a %s problem cannot be %s", model->name,
                  maximize ? "maximized" : "minimized");
    else if (setup->moves > LEHR_MOVES_PLAIN && !model->named_moves)
        lehr_fail(error, LEHR_ERROR_USAGE, "for a %s problem, moves takes only auto or plain",
                  model->name);
    else if (!setup->measure && (setup->coordinates || config->observer.count))
        lehr_fail(error, LEHR_ERROR_USAGE, "%s the option measure",
                  setup->coordinates ? "coordinates need" : "an observer needs");
    else if (setup->coordinates && !model->for_measuring)
        lehr_fail(error, LEHR_ERROR_USAGE, "a %s problem takes no coordinates", model->name);
    else if (!model->decode && (config->samples || config->finals || setup->has_start))
        lehr_fail(error, LEHR_ERROR_USAGE,
                  "start, samples and finals need a problem whose solutions are arrays");
}

lehr_status lehr_config_resolve(lehr_config *config, lehr_options *options,
                                const lehr_problem *problem, const lehr_setup *first,
                                lehr_world *world, lehr_error *error) {
    if (!OPTION(SEED).given)
        draw_seed(&OPTION(SEED), world, error);
    bool maximize = OPTION(MAXIMIZE).whole || (problem->maximize && !OPTION(MINIMIZE).whole);
    double sign = maximize ? -1 : 1;
    *config = read_options(options, sign);
    config->ranks = world->size;
    if (first)
        config->setup = *first;
    else
        describe_budget(config, options, world);
    config->setup.sign = sign;
    config->setup.helpers = (lehr_helpers){&config->threads, world};
    describe_sampling(config, options);
    describe_search(config, options);
    refuse_misfits(config, problem, error);
    return lehr_agree(world, error);
}
