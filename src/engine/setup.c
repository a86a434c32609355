#include "engine/setup.h"

#include "engine/exchanges/rungs.h"
#include "support/memory.h"

#include <stdlib.h>

/* Below this much work in all, starting threads costs more than it saves. */
static const double TINY_SECONDS = 3e-4;
/* Calibration may have this share of the budget. */
static const double CALIBRATION_SHARE = 0.05;
/* Steps a second, until something is known. It errs high, so that no anneal ends too soon. */
static const double HOPEFUL_SPEED = 1e8;
/* The engine's own memory. */
enum { PACK_BYTES = 512, CHAIN_BYTES = 192, SAMPLE_BYTES = 160, SPARE_STATES = 3 };

static const lehr_exchange_kind NO_EXCHANGE = {0};
static const lehr_exchange_kind *const EXCHANGES[] = {
    [LEHR_EXCHANGE_NONE] = &NO_EXCHANGE,
    [LEHR_EXCHANGE_BEST] = &lehr_best_exchange,
    [LEHR_EXCHANGE_POPULATION] = &lehr_population_exchange,
    [LEHR_EXCHANGE_TEMPERING] = &lehr_tempering_exchange,
    [LEHR_EXCHANGE_RECOMBINATION] = &NO_EXCHANGE,
};

double lehr_expected_seconds(const lehr_run *run) {
    if (run->budget.by_clock)
        return 0;
    double steps = (double)run->budget.steps / run->ensemble.chains * run->ensemble.own_count;
    return run->instance.traits.step_seconds * steps;
}

static int count_threads(const lehr_run *run) {
    const lehr_traits *traits = &run->instance.traits;
    const lehr_ensemble *ensemble = &run->ensemble;
    double work = lehr_expected_seconds(run);
    bool tiny = work > 0 && work < TINY_SECONDS && !run->config.threads.count;
    /* Ranks without a pack may serve another's. */
    double useful = fmax(1, ensemble->own_count) * traits->crew;
    if (traits->serial || tiny || useful < 2)
        return 1;
    return (int)fmin(lehr_team_size(&run->config.threads, run->instance.world), useful);
}

static lehr_status check_memory(lehr_run *run) {
    const lehr_traits *traits = &run->instance.traits;
    double chains = run->ensemble.chains, own_packs = run->ensemble.own_count;
    double samples = (double)run->config.samples, finals = run->config.finals ? chains : 0;
    bool moves_states = run->exchange->copies_states || run->planner.recombines;
    double in_transit = moves_states ? fmin(chains, own_packs * traits->width) : 0;
    double bytes = own_packs * (traits->pack_bytes + PACK_BYTES) +
                   chains * (double)(CHAIN_BYTES + run->exchange->chain_bytes) +
                   samples * SAMPLE_BYTES +
                   (SPARE_STATES + samples + in_transit) * (double)traits->state_size +
                   (1 + samples + finals) * (double)traits->length * sizeof(double);
    return lehr_check_memory(bytes, "this run", &run->error);
}

/* From the model's estimate. Packs share the workers, so the busiest sets the pace. */
static double expected_speed(const lehr_run *run) {
    double step_seconds = run->instance.traits.step_seconds;
    if (step_seconds == 0)
        return HOPEFUL_SPEED;
    double turns = run->ensemble.pack_count / fmax(1, run->config.setup.workers);
    turns = turns > 1 ? ceil(turns) : fmax(turns, 1.0 / run->instance.traits.crew);
    return run->ensemble.chains / (step_seconds * turns);
}

static lehr_status build(lehr_run *run, int saved_chains) {
    const lehr_config *config = &run->config;
    lehr_instance *instance = &run->instance;
    lehr_planner *planner = &run->planner;
    run->ensemble.instance = instance;
    run->ensemble.team = &run->team;
    run->ensemble.alarm = &run->alarm;
    if (lehr_prepare(instance, run->problem, config) ||
        lehr_planner_init(planner, config, &instance->traits, saved_chains, &run->error) ||
        lehr_check_ladder(config, &instance->traits, planner->chains, &run->error) ||
        lehr_settle_budget(run) || lehr_ensemble_init(&run->ensemble, planner->most_chains))
        return run->error.status;
    lehr_ensemble_choose(&run->ensemble, planner->chains);
    run->exchange = EXCHANGES[planner->exchange];
    if (config->setup.measure && planner->exchange == LEHR_EXCHANGE_POPULATION)
        run->exchange = &lehr_measuring_population_exchange;
    run->threads = count_threads(run);
    run->budget.expected_speed = expected_speed(run);
    run->schedule = (lehr_schedule){.config = config, .traits = &instance->traits};
    run->samples.most = config->samples;
    lehr_history_init(&run->history, config->history);
    if (check_memory(run) || lehr_best_init(&run->best, instance))
        return run->error.status;
    if (!lehr_plan_new(&run->plan, planner->most_chains))
        return lehr_out_of_memory(&run->error);
    return LEHR_OK;
}

/* What calibration found. */
typedef struct findings {
    double hot, cold, seconds;
    uint64_t steps;
} findings;

static void calibrate(lehr_run *run, findings *found) {
    const lehr_instance *instance = &run->instance;
    const lehr_budget *budget = &run->budget;
    double began = lehr_now(), steps = LEHR_MOST_STEPS;
    if (budget->by_clock) {
        double left = run->config.seconds - lehr_elapsed(run);
        lehr_alarm_set(&run->alarm, began + CALIBRATION_SHARE * left);
    } else {
        uint64_t spare = lehr_budget_left(budget, (uint64_t)run->planner.chains);
        steps = fmin(CALIBRATION_SHARE * (double)budget->steps, (double)spare);
    }
    uint64_t accepted = 0;
    lehr_slice slice = {.steps = (uint64_t)steps,
                        .limit = (uint64_t)steps,
                        .target = -INFINITY,
                        .halt = lehr_run_halt(run),
                        .accepted = &accepted,
                        .tally = run->ensemble.tally,
                        .error = &run->error};
    if (slice.steps)
        instance->model->calibrate(instance->context, lehr_first_start(instance), &slice,
                                   &found->hot, &found->cold);
    found->steps = slice.taken;
    found->seconds = lehr_now() - began;
    if (budget->by_clock)
        lehr_alarm_set(&run->alarm, run->epoch + run->config.seconds);
}

/* Together. */
static void choose_temperatures(lehr_run *run) {
    const lehr_instance *instance = &run->instance;
    const lehr_traits *traits = &instance->traits;
    findings found = {.hot = traits->temperature.hot, .cold = traits->temperature.cold};
    if (instance->world->rank == 0 && instance->model->calibrate &&
        lehr_needs_temperatures(&run->planner))
        calibrate(run, &found);
    lehr_broadcast(instance->world, &found, sizeof found, 0);
    lehr_planner_set_range(&run->planner, found.hot, found.cold);
    run->budget.overhead = run->calibration = found.steps;
    if (traits->step_seconds == 0 && found.steps > 0 && found.seconds > 0)
        run->budget.expected_speed = run->planner.chains * (double)found.steps / found.seconds;
}

static lehr_status create_exchange(lehr_run *run) {
    const lehr_planner *planner = &run->planner;
    if (!run->exchange->create)
        return LEHR_OK;
    run->exchange_state =
        run->exchange->create(&run->config, &run->ensemble, planner->hot, planner->cold);
    return run->exchange_state ? LEHR_OK : lehr_out_of_memory(&run->error);
}

lehr_status lehr_set_up(lehr_run *run, lehr_options *options, const lehr_settled *saved) {
    static const int never = 0;
    lehr_config *config = &run->config;
    if (lehr_config_resolve(config, options, run->problem, saved ? &saved->setup : NULL,
                            run->instance.world, &run->error))
        return run->error.status;
    /* A resumed run needs the whole of the context that it had. */
    config->setup.halt = saved ? (lehr_halt){&never, &never} : lehr_run_halt(run);
    lehr_alarm_set(&run->alarm, run->epoch + config->seconds);
    build(run, saved ? saved->chains : 0);
    if (lehr_any_error(&run->instance))
        return run->error.status;
    if (saved) {
        run->planner.hot = saved->hot;
        run->planner.cold = saved->cold;
        run->calibration = saved->calibration;
    } else {
        choose_temperatures(run);
        double halted = lehr_halted(config->setup.halt);
        lehr_combine(run->instance.world, &halted, 1, LEHR_MAXIMUM);
        run->cut_short = halted != 0;
    }
    if (!run->error.status && !lehr_settle_budget(run))
        create_exchange(run);
    return lehr_any_error(&run->instance);
}

void lehr_pin_team(lehr_run *run) {
    if (run->pins.reason || run->error.status)
        return;
    lehr_pins_decide(&run->pins, &run->config.threads, run->instance.world, run->team.size,
                     run->nested, &run->error);
    if (run->pins.cpus)
        lehr_team_pin(&run->team, &run->pins);
}

void lehr_tear_down(lehr_run *run) {
    if (run->exchange_state)
        run->exchange->destroy(run->exchange_state);
    lehr_ensemble_free(&run->ensemble);
    lehr_transit_free(&run->transit, &run->instance);
    lehr_samples_free(&run->samples, &run->instance);
    lehr_best_free(&run->best, &run->instance);
    lehr_release(&run->instance);
    lehr_plan_free(&run->plan);
    lehr_schedule_free(&run->schedule);
    lehr_pins_free(&run->pins);
    free(run->history.points);
}
