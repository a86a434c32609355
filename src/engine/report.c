#include "engine/report.h"

#include "engine/result.h"
#include "engine/stops.h"
#include "support/memory.h"

/* Finding out how many threads were offered would cost a shorter run too much. */
static const double BRIEF_SECONDS = 0.01;

static const char *const STOPS[] = {
    [LEHR_STOP_STEPS] = "steps",   [LEHR_STOP_TIME] = "time",
    [LEHR_STOP_TARGET] = "target", [LEHR_STOP_STALL] = "stall",
    [LEHR_STOP_SOLVED] = "solved", [LEHR_STOP_CANCELLED] = "cancelled",
    [LEHR_STOP_PAUSED] = "paused", [LEHR_STOP_FAILED] = "failed",
};

static double objective_of(const lehr_run *run, double energy) {
    return run->config.setup.sign * energy + 0.0; /* never -0 */
}

static lehr_type solution_type(const lehr_run *run) {
    return run->instance.traits.whole ? LEHR_INTEGER : LEHR_REAL;
}

static void add_number(lehr_fields *fields, const char *name, double value, bool integral) {
    if (integral && fabs(value) <= 0x1p53 && value == floor(value))
        lehr_add_integer(fields, name, (int64_t)value);
    else
        lehr_add_real(fields, name, value);
}

/* ---- Samples. ---- */

/* A costly model's chain knows no energy until its first step. */
static lehr_status score_unmoved_chains(lehr_run *run) {
    lehr_ensemble *ensemble = &run->ensemble;
    for (int c = 0; c < ensemble->chains; c++) {
        lehr_chain_report *chain = &ensemble->chain[c];
        bool spent = !run->budget.by_clock && lehr_steps_taken(run) >= run->budget.steps;
        if (isfinite(chain->now.energy) || chain->steps > 0 || spent)
            continue;
        run->budget.overhead++;
        if (lehr_fetch(ensemble, c, false, run->best.spare) ||
            lehr_evaluate_state(&run->instance, run->best.spare, &chain->now))
            return run->error.status;
    }
    return LEHR_OK;
}

void lehr_complete_finals(lehr_run *run) {
    lehr_ensemble *ensemble = &run->ensemble;
    if (!run->config.finals || run->failure.status == LEHR_ERROR_MEMORY)
        return;
    if (lehr_ensemble_create(ensemble, (size_t)ensemble->chains)) {
        lehr_survive_error(run);
        return;
    }
    lehr_ensemble_gather(ensemble);
    bool met = run->stop == LEHR_STOP_TARGET || run->stop == LEHR_STOP_SOLVED;
    if (run->instance.traits.costly && met && score_unmoved_chains(run))
        lehr_survive_error(run);
}

/* Sorts them. Infeasible ones are left out, unless there are no others. */
static size_t count_samples(lehr_run *run) {
    lehr_samples *samples = &run->samples;
    size_t feasible = 0;
    lehr_samples_sort(samples);
    while (feasible < samples->count && lehr_sample_at(samples, feasible).score.violation == 0)
        feasible++;
    return feasible ? feasible : samples->count;
}

typedef struct sample_lists {
    double *objectives, *solutions;
} sample_lists;

/* A whole-numbered running energy is exact, and a costly one is the function's own. */
static bool needs_evaluating(const lehr_traits *traits) {
    return !traits->costly && !(traits->integral && traits->tolerance == 0);
}

static void list_sample(const lehr_run *run, sample_lists lists, size_t index, lehr_kept kept) {
    const lehr_instance *instance = &run->instance;
    lists.objectives[index] = objective_of(run, kept.score.energy);
    instance->model->decode(instance->context, kept.state,
                            lists.solutions + index * instance->traits.length);
}

/* Together. Each rank lists its own chains, and then all pool their lists. */
static lehr_status list_finals(lehr_run *run, sample_lists lists) {
    const lehr_instance *instance = &run->instance;
    const lehr_ensemble *ensemble = &run->ensemble;
    lehr_world *world = instance->world;
    for (int c = ensemble->starts[world->rank]; c < ensemble->starts[world->rank + 1]; c++) {
        const lehr_pack *pack = lehr_pack_of(ensemble, c);
        lehr_kept kept = {run->best.spare, ensemble->chain[c].now};
        instance->model->get(pack->data, c - pack->first, false, kept.state);
        if (needs_evaluating(&instance->traits) &&
            instance->model->evaluate(instance->context, kept.state, &kept.score, &run->error))
            break;
        list_sample(run, lists, (size_t)c, kept);
    }
    if (lehr_any_error(instance) || world->size == 1)
        return run->error.status;
    world->gather(world, lists.objectives, sizeof(double), ensemble->starts);
    world->gather(world, lists.solutions, instance->traits.length * sizeof(double),
                  ensemble->starts);
    return LEHR_OK;
}

/* Together. The best distinct states in order, or every chain's last. */
static lehr_status add_samples(lehr_run *run, lehr_fields *fields) {
    const lehr_instance *instance = &run->instance;
    bool finals = run->config.finals;
    size_t count = finals ? (size_t)run->ensemble.chains : count_samples(run);
    size_t length = instance->traits.length;
    sample_lists lists;
    lists.objectives = lehr_add_list(fields, "samples.objectives", LEHR_REAL, NULL, count, 0);
    lists.solutions = lehr_add_list(fields, "samples.solutions", solution_type(run), NULL,
                                    count * length, length);
    bool listed = lists.objectives && lists.solutions;
    if (!listed)
        lehr_out_of_memory(&run->error);
    if (lehr_any_error(instance) || !listed)
        return run->error.status;
    if (finals)
        return list_finals(run, lists);
    for (size_t i = 0; i < count; i++) {
        lehr_kept kept = lehr_sample_at(&run->samples, i);
        if (needs_evaluating(&instance->traits) &&
            lehr_evaluate_state(instance, kept.state, &kept.score))
            return run->error.status;
        list_sample(run, lists, i, kept);
    }
    return LEHR_OK;
}

/* Where the exchange gave each chain its temperature; after a quench, all are 0. */
static void add_final_temperatures(const lehr_run *run, lehr_fields *fields) {
    const lehr_round *round = &run->schedule.round;
    if (!run->config.finals || !run->exchange->temperatures)
        return;
    bool quenched = round->stage_count && lehr_last_temperature(round) == 0;
    const double *given = run->exchange->temperatures(run->exchange_state);
    size_t count = (size_t)run->ensemble.chains;
    double *stored = lehr_add_list(fields, "samples.temperatures", LEHR_REAL, NULL, count, 0);
    for (size_t c = 0; stored && c < count; c++)
        stored[c] = quenched ? 0 : given[c];
}

/* ---- The summary. ---- */

/* If the last evaluation gave no value, the state keeps the one that it had. */
static lehr_score final_score(const lehr_best *best) {
    return isfinite(best->fresh.energy) ? best->fresh : best->running;
}

static void add_warning(const lehr_run *run, lehr_fields *fields) {
    const lehr_best *best = &run->best;
    double running = best->running.energy, fresh = best->fresh.energy;
    if (!best->evaluated)
        return;
    if (!isfinite(fresh))
        lehr_add_text(fields, "warning",
                      "the best state gave no finite value when evaluated afresh, so the objective "
                      "is the value that it had while annealing");
    else if (fabs(fresh - running) > lehr_rounding(run, running))
        lehr_add_text(fields, "warning",
                      "the best state's value was %.15g while annealing, but %.15g when evaluated "
                      "afresh; the likely causes are a wrong change in the objective or a noisy "
                      "function",
                      objective_of(run, running), objective_of(run, fresh));
}

/* A chain that is alone exchanges nothing, and pilots may have advised against resampling. */
static lehr_exchange exchange_that_ran(const lehr_run *run) {
    const lehr_anneal *anneal = &run->schedule.anneal;
    bool unselected = anneal->selection == 0 && !run->planner.recombines;
    bool idle = anneal->chains == 1 || (unselected && anneal->shape != LEHR_ANNEAL_PILOT);
    return idle && !run->config.setup.exchange ? LEHR_EXCHANGE_NONE : run->planner.exchange;
}

static void add_summary(const lehr_run *run, lehr_result *summary, lehr_fields *fields) {
    const lehr_instance *instance = &run->instance;
    const lehr_setup *setup = &run->config.setup;
    add_number(fields, "objective", summary->objective, instance->traits.integral);
    lehr_add_text(fields, "sense", setup->sign > 0 ? "min" : "max");
    lehr_add_flag(fields, "feasible", summary->feasible);
    if (run->best.found && !summary->feasible) {
        /* A model whose violation is an amount, not a count, reports the count itself. */
        add_number(fields, "violations", final_score(&run->best).violation, true);
        lehr_add_real(fields, "violation", final_score(&run->best).violation);
    }
    lehr_add_text(fields, "stop", "%s", STOPS[summary->stop]);
    if (run->failure.status)
        lehr_add_text(fields, "failure", "%s", run->failure.message);
    lehr_add_integer(fields, "steps", (int64_t)summary->steps);
    lehr_add_real(fields, "seconds", summary->seconds);
    lehr_add_integer(fields, "seed", (int64_t)summary->seed);
    lehr_add_integer(fields, "chains", summary->chains);
    lehr_add_integer(fields, "threads", summary->threads);
    lehr_add_choice(fields, LEHR_OPTION_SIMD, setup->simd);
    lehr_add_choice(fields, LEHR_OPTION_EXCHANGE, exchange_that_ran(run));
    if (run->planner.recombines && summary->chains > 1)
        lehr_add_text(fields, "recombination", "%s", instance->traits.recombination.name);
    lehr_add_text(fields, "model", "%s", instance->model->name);
    lehr_add_text(fields, "version", "%s", lehr_version());
    add_warning(run, fields);
    if (instance->model->decode && run->best.found) {
        summary->length = instance->traits.length;
        double *solution =
            lehr_add_list(fields, "solution", solution_type(run), NULL, summary->length, 0);
        if (solution)
            instance->model->decode(instance->context, run->best.state, solution);
        summary->solution = solution;
    }
}

/* ---- The details. ---- */

static void add_schedule(const lehr_run *run, lehr_fields *fields) {
    const lehr_planner *planner = &run->planner;
    const lehr_anneal *anneal = &run->schedule.anneal;
    lehr_add_integer(fields, "best_steps", (int64_t)run->best.steps);
    lehr_add_real(fields, "best_seconds", run->best.seconds);
    lehr_add_integer(fields, "anneals", (int64_t)planner->anneals);
    lehr_add_integer(fields, "pilots", (int64_t)planner->lessons.pilots);
    lehr_add_integer(fields, "rounds", (int64_t)run->schedule.round.index);
    if (run->instance.traits.temperature.range != LEHR_RANGE_OWN) {
        lehr_add_real(fields, "hot", anneal->head > 0 ? anneal->molten : anneal->hot);
        lehr_add_real(fields, "cold", anneal->cold);
    }
    if (run->rebuilt)
        lehr_add_flag(fields, "rebuilt", true);
}

/* Threads for which there was no pack: more chains would use them. */
static int count_idle_threads(const lehr_run *run) {
    const lehr_config *config = &run->config;
    const lehr_ensemble *ensemble = &run->ensemble;
    bool brief = run->seconds < BRIEF_SECONDS && !config->threads.count && !config->setup.workers;
    if (run->instance.traits.serial || brief)
        return 0;
    double busy = (double)ensemble->busy_count * lehr_ensemble_crew(ensemble);
    return (int)fmax(0, lehr_team_size(&config->threads, run->instance.world) - busy);
}

static void add_machine(const lehr_run *run, lehr_fields *fields) {
    const lehr_world *world = run->instance.world;
    lehr_pins_report(&run->pins, run->team.size, fields);
    if (run->team.pin_failures) {
        lehr_add_flag(fields, "placement.pinned", false);
        lehr_add_text(fields, "placement.reason", "the system refused to pin a thread");
    }
    lehr_add_integer(fields, "placement.idle_threads", count_idle_threads(run));
    if (world->size > 1) {
        lehr_add_integer(fields, "mpi.ranks", world->size);
        lehr_add_integer(fields, "mpi.bytes", (int64_t)world->bytes);
        lehr_add_integer(fields, "mpi.messages", (int64_t)world->messages);
    }
}

/* Together. */
static void add_tallies(const lehr_run *run, lehr_fields *fields) {
    const lehr_model *model = run->instance.model;
    double tallies[LEHR_TALLIES];
    lehr_ensemble_tally(&run->ensemble, tallies);
    for (int t = 0; t < LEHR_TALLIES && model->tallies[t]; t++)
        lehr_add_integer(fields, model->tallies[t], (int64_t)fmin(tallies[t], LEHR_MOST_STEPS));
}

/* Together. */
static void add_details(const lehr_run *run, lehr_fields *fields) {
    add_schedule(run, fields);
    if (run->exchange->report)
        run->exchange->report(run->exchange_state, fields);
    add_machine(run, fields);
    lehr_history_report(&run->history, fields);
}

/* Together. */
static lehr_result *make_result(lehr_run *run, bool with_samples) {
    const lehr_instance *instance = &run->instance;
    const lehr_best *best = &run->best;
    lehr_score score = final_score(best);
    lehr_result summary = {.objective = best->found ? objective_of(run, score.energy) : NAN,
                           .feasible = best->found && score.violation == 0,
                           .stop = run->stop,
                           .steps = lehr_steps_taken(run),
                           .seed = run->config.setup.seed,
                           .seconds = run->seconds,
                           .chains = run->ensemble.active_count,
                           .threads = run->team.size};
    lehr_fields fields = {0};
    add_summary(run, &summary, &fields);
    lehr_add_fields(&fields, &run->problem->fields);
    add_tallies(run, &fields);
    if (instance->model->report && best->found)
        instance->model->report(instance->context, best->state, &fields);
    if (with_samples && add_samples(run, &fields)) {
        lehr_fields_free(&fields);
        return NULL;
    }
    if (with_samples)
        add_final_temperatures(run, &fields);
    add_details(run, &fields);
    lehr_result *result = lehr_result_new(&fields, summary, &run->error);
    if (!lehr_any_error(instance))
        return result;
    lehr_result_free(result);
    return NULL;
}

lehr_result *lehr_report(lehr_run *run) {
    const lehr_instance *instance = &run->instance;
    const lehr_config *config = &run->config;
    lehr_best *best = &run->best;
    if (!best->found && run->stop != LEHR_STOP_PAUSED) {
        lehr_fail(&run->error, LEHR_ERROR_OBJECTIVE,
                  "the run met no finite value of the objective");
        return NULL;
    }
    bool packs_whole = run->failure.status != LEHR_ERROR_MEMORY;
    lehr_result *result = make_result(run, config->samples || (config->finals && packs_whole));
    if (!result && best->found && lehr_survive_error(run))
        result = make_result(run, false);
    if (result && !instance->model->decode && best->found) {
        lehr_result_own(result, best->state, instance->traits.state_free,
                        instance->traits.state_user);
        best->state = NULL;
    }
    return result;
}
