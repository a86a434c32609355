#include "engine/round.h"

#include "engine/stops.h"
#include "support/memory.h"

/* The last thread to finish a round waits for at most one such piece of the others' overtime. */
enum { OVERTIME_PIECES = 32 };
/* What the end of a round costs all workers, from `./dev bench projection`. Among the threads of
 * one rank it is too brief to be measured apart from the copying of states; with few it is nil. */
static const double SECONDS_A_THREAD = 6e-7, SECONDS_A_CHAIN = 5e-8, FEW_WORKERS = 4;
/* Ranks know only the least that any of them took, and they must also leave time for saves. */
static const double MARGIN_FOR_RANKS = 2;

/* For all chains; under time alone, an estimate. */
static uint64_t steps_left(const lehr_run *run) {
    if (!run->budget.by_clock)
        return lehr_budget_left(&run->budget, lehr_ensemble_steps(&run->ensemble));
    return lehr_whole_steps(lehr_budget_speed(&run->budget) * (run->config.seconds - run->seconds));
}

static double meeting_seconds(const lehr_run *run) {
    double workers = run->config.setup.workers, threads = workers / run->config.ranks;
    double usual = SECONDS_A_THREAD * threads + SECONDS_A_CHAIN * run->ensemble.chains;
    double seconds = fmax(run->meeting_seconds, workers > FEW_WORKERS ? usual : 0);
    return run->config.ranks > 1 ? MARGIN_FOR_RANKS * seconds : seconds;
}

/* The steps of an anneal whose rounds repay their meetings. A target may be met by less, so there
 * anneals only keep up with the time that has passed. */
static double worthwhile_steps(const lehr_run *run) {
    int chains = run->ensemble.active_count;
    double merging = lehr_merging_rounds(&run->planner, LEHR_MOST_STEPS, chains);
    double seconds = lehr_worthwhile_anneal(meeting_seconds(run), merging);
    if (run->config.setup.has_target)
        seconds = fmin(seconds, run->seconds);
    return seconds * lehr_budget_speed(&run->budget) / chains;
}

void lehr_begin_anneal(lehr_run *run) {
    lehr_ensemble *ensemble = &run->ensemble;
    if (run->budget.by_clock)
        run->planner.least_steps = worthwhile_steps(run);
    lehr_anneal anneal = lehr_plan_next(&run->planner, steps_left(run), run->budget.by_clock);
    lehr_settle_budget(run);
    lehr_schedule_begin(&run->schedule, &anneal);
    lehr_ensemble_rebase(ensemble);
    lehr_ensemble_choose(ensemble, anneal.chains);
    run->regrouping = (lehr_regrouping){0};
    if (anneal.shape != LEHR_ANNEAL_STEADY && !anneal.continues)
        lehr_ensemble_restart(ensemble, anneal.index);
}

static void open_round(lehr_run *run) {
    lehr_schedule *schedule = &run->schedule;
    const lehr_budget *budget = &run->budget;
    if (!lehr_annealing(schedule, budget->by_clock))
        lehr_begin_anneal(run);
    uint64_t chains = (uint64_t)run->ensemble.active_count;
    lehr_allowance allowance = {.left = lehr_chain_limit(run, 0) - schedule->round.end,
                                .by_clock = budget->by_clock};
    if (budget->by_clock) {
        allowance.left = steps_left(run) / chains + 1;
        allowance.speed = lehr_budget_speed(budget) / (double)chains;
        allowance.meeting = meeting_seconds(run);
        allowance.so_far = lehr_ensemble_steps(&run->ensemble) / chains;
    }
    if (!lehr_open_round(schedule, allowance, &run->error))
        lehr_ensemble_rewind(&run->ensemble);
}

static bool recombining(const lehr_schedule *schedule) {
    const lehr_anneal *anneal = &schedule->anneal;
    return (double)schedule->at >= anneal->recombine_from * (double)anneal->steps;
}

/* By the clock, chains that are ahead may go on at their temperature. Not where steps are compared
 * or states are samples, nor if the model keeps its own schedule; and it is of no use in a quench,
 * or to chains that gain by recombination. */
static uint64_t overtime_piece(const lehr_run *run) {
    const lehr_traits *traits = &run->instance.traits;
    const lehr_round *round = &run->schedule.round;
    if (!run->budget.by_clock || !round->open || lehr_last_temperature(round) == 0 ||
        run->config.setup.sampling || run->schedule.anneal.shape == LEHR_ANNEAL_PILOT ||
        traits->temperature.range == LEHR_RANGE_OWN || recombining(&run->schedule))
        return 0;
    uint64_t piece = lehr_in_sweeps((round->end - round->begin) / OVERTIME_PIECES, traits->sweep);
    return (double)piece >= traits->anneal.least_round ? piece : 0;
}

bool lehr_advance_round(lehr_run *run) {
    const lehr_schedule *schedule = &run->schedule;
    if (!schedule->round.open && !run->error.status)
        open_round(run);
    bool pilot = schedule->anneal.shape == LEHR_ANNEAL_PILOT;
    lehr_orders orders = {.round = &schedule->round,
                          .limit = lehr_chain_limit(run, 0),
                          .anneal_steps = pilot ? 0 : schedule->anneal.steps,
                          .overtime = overtime_piece(run),
                          .target = lehr_aim(run),
                          .racing = run->budget.by_clock,
                          .halt = lehr_run_halt(run)};
    if (pilot && schedule->anneal.steps < orders.limit)
        orders.limit = schedule->anneal.steps;
    if (run->exchange->temperatures)
        orders.temperatures = run->exchange->temperatures(run->exchange_state);
    return lehr_ensemble_advance(&run->ensemble, &orders);
}

lehr_status lehr_reduce(lehr_run *run) {
    lehr_ensemble_gather(&run->ensemble);
    if (lehr_best_reduce(&run->best, &run->ensemble, run->config.setup.sign, lehr_steps_taken(run),
                         run->seconds) ||
        lehr_samples_collect(&run->samples, &run->ensemble))
        return run->error.status;
    return run->stop ? LEHR_OK : lehr_check_claim(run);
}

static double present_temperature(const lehr_run *run) {
    const lehr_round *round = &run->schedule.round;
    if (run->instance.traits.temperature.range == LEHR_RANGE_OWN && run->ensemble.own_count)
        return run->ensemble.packs[0].own_temperature;
    if (!round->stage_count)
        return run->history.latest.progress.temperature;
    if (run->schedule.anneal.shape == LEHR_ANNEAL_PILOT) /* its rounds may end in a quench */
        return round->stages[0].temperature;
    if (run->exchange == &lehr_measuring_population_exchange)
        return run->exchange->temperatures(run->exchange_state)[0];
    if (run->schedule.anneal.shape == LEHR_ANNEAL_STEADY)
        return lehr_last_temperature(round) * fmin(run->planner.cold, run->planner.hot);
    return lehr_last_temperature(round);
}

void lehr_note_progress(lehr_run *run) {
    const lehr_ensemble *ensemble = &run->ensemble;
    lehr_progress *point = &run->history.latest.progress;
    double sign = run->config.setup.sign, sum = 0, finite = 0, accepted = 0;
    for (int32_t i = 0; i < ensemble->active_count; i++) {
        const lehr_chain_report *chain = &ensemble->chain[ensemble->active[i]];
        if (isfinite(chain->now.energy)) {
            sum += chain->now.energy;
            finite++;
        }
        accepted += (double)chain->accepted;
    }
    uint64_t steps = lehr_steps_taken(run), before = point->steps ? point->steps : run->calibration;
    if (steps > before)
        point->acceptance = fmin(1, accepted / (double)(steps - before));
    point->steps = steps;
    point->seconds = run->seconds;
    point->best = run->best.found ? sign * run->best.running.energy : NAN;
    point->current = finite > 0 ? sign * sum / finite : NAN;
    point->temperature = present_temperature(run);
    run->history.latest.violation = run->best.found ? run->best.running.violation : 0;
    if (!lehr_history_add(&run->history, run->stop != 0))
        lehr_out_of_memory(&run->error);
}

static bool all_alike(const lehr_ensemble *ensemble) {
    double energy = ensemble->chain[ensemble->active[0]].now.energy;
    for (int32_t i = 1; i < ensemble->active_count; i++)
        if (ensemble->chain[ensemble->active[i]].now.energy != energy)
            return false;
    return true;
}

/* `chains` will take part in the next round. */
static lehr_status exchange(lehr_run *run, int32_t chains) {
    const lehr_schedule *schedule = &run->schedule;
    const lehr_anneal *anneal = &schedule->anneal;
    lehr_ensemble *ensemble = &run->ensemble;
    lehr_plan *plan = &run->plan;
    bool recombine = recombining(schedule);
    if (!run->exchange->plan && !recombine)
        return LEHR_OK;
    lehr_random random;
    lehr_random_seed(&random, run->config.setup.seed, LEHR_STREAM_ENGINE + schedule->round.index);
    lehr_plan_clear(plan, ensemble->active_count);
    for (int32_t i = 0; i < plan->chains; i++)
        plan->scores[i] = ensemble->chain[ensemble->active[i]].now;
    bool by_clock = run->budget.by_clock;
    bool final = run->stop || !run->best.found || !lehr_annealing(schedule, by_clock);
    lehr_review review = {
        anneal, &schedule->round, ensemble->chain, &random, schedule->at, by_clock, final};
    if (chains < plan->chains)
        lehr_plan_survivors(plan, chains);
    else if (run->exchange->plan)
        run->exchange->plan(run->exchange_state, &review, plan);
    if (final)
        return LEHR_OK;
    if (recombine)
        lehr_plan_recombination(plan, &random);
    return lehr_apply_plan(&run->transit, plan, ensemble, &run->best,
                           run->epoch + run->config.seconds);
}

lehr_status lehr_finish_round(lehr_run *run, double seconds) {
    lehr_schedule *schedule = &run->schedule;
    const lehr_anneal *anneal = &schedule->anneal;
    const lehr_round *round = &schedule->round;
    if (lehr_reduce(run))
        return run->error.status;
    lehr_close_round(schedule);
    /* A quench's own rounds are spent on recombination, and say nothing of the speed of steps. */
    if (!anneal->quench_round || round->stages[0].temperature > 0)
        lehr_budget_time(&run->budget, (double)(round->end - round->begin) * anneal->chains,
                         seconds);
    if (anneal->shape == LEHR_ANNEAL_PILOT)
        lehr_observe_pilot(&run->planner.lessons, anneal, schedule->at, &run->ensemble);
    if (anneal->until_alike && all_alike(&run->ensemble))
        lehr_end_anneal(schedule);
    lehr_note_progress(run);
    run->stop = lehr_reason_to_stop(run);
    int32_t chains = run->ensemble.active_count;
    if (!run->stop && run->budget.by_clock)
        chains = lehr_next_grouping(&run->regrouping, schedule, &run->ensemble,
                                    &run->planner.lessons, seconds);
    if (!exchange(run, chains))
        lehr_regroup(schedule, &run->ensemble, chains);
    return run->error.status;
}
