/* A finished run as a result. */
#include "engine/run.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

static const char *const STOPS[] = {
    [LEHR_STOP_STEPS] = "steps",   [LEHR_STOP_TIME] = "time",
    [LEHR_STOP_TARGET] = "target", [LEHR_STOP_STALL] = "stall",
    [LEHR_STOP_SOLVED] = "solved", [LEHR_STOP_CANCELLED] = "cancelled",
    [LEHR_STOP_PAUSED] = "paused",
};

static double objective_of(const lehr_run *run, double energy) {
    return run->setup.sign * energy + 0.0; /* never -0 */
}

static lehr_type solution_type(const lehr_run *run) {
    return run->traits.whole ? LEHR_INTEGER : LEHR_REAL;
}

static bool is_integer(const lehr_run *run, double objective) {
    return run->traits.integral && fabs(objective) <= 0x1p53 && objective == floor(objective);
}

/* The best distinct states in order, or every chain's last. Together. */
static bool add_samples(lehr_run *run, lehr_fields *fields) {
    bool finals = LEHR_GIVEN(run, FINALS).whole;
    size_t count = finals ? (size_t)run->chains : run->sample_count, length = run->traits.length;
    double *objectives = lehr_add_list(fields, "samples.objectives", LEHR_REAL, NULL, count, 0);
    double *solutions = lehr_add_list(fields, "samples.solutions", solution_type(run), NULL,
                                      count * length, length);
    for (size_t i = 0; i < count; i++) {
        lehr_kept kept = finals ? (lehr_kept){run->spare, run->chain[i].now} : run->samples[i];
        if (finals && !lehr_fetch(run, (int)i, false, kept.state))
            return false;
        /* A whole-numbered running energy is exact, and a costly one is the function's own. */
        if (!run->traits.costly && !(run->traits.integral && run->traits.tolerance == 0) &&
            !lehr_evaluate_state(run, kept.state, &kept.score))
            return false;
        if (objectives && solutions) {
            objectives[i] = objective_of(run, kept.score.energy);
            run->model->decode(run->context, kept.state, solutions + i * length);
        }
    }
    return true;
}

static void add_warning(const lehr_run *run, lehr_fields *fields) {
    const lehr_best *best = &run->best;
    double running = best->running.energy, fresh = best->fresh.energy;
    if (best->evaluated && !(fabs(fresh - running) <= lehr_rounding(run, running)))
        lehr_add_text(fields, "warning",
                      "the best state's value was %.15g while annealing, but %.15g when evaluated "
                      "afresh; the likely causes are a wrong change in the objective or a noisy "
                      "function",
                      objective_of(run, running), objective_of(run, fresh));
}

static void add_summary(const lehr_run *run, lehr_result *summary, lehr_fields *fields) {
    if (is_integer(run, summary->objective))
        lehr_add_integer(fields, "objective", (int64_t)summary->objective);
    else
        lehr_add_real(fields, "objective", summary->objective);
    lehr_add_text(fields, "sense", run->setup.sign > 0 ? "min" : "max");
    lehr_add_flag(fields, "feasible", summary->feasible);
    if (run->best.found && !summary->feasible)
        lehr_add_integer(fields, "violations", run->best.fresh.violations);
    lehr_add_text(fields, "stop", "%s", STOPS[summary->stop]);
    lehr_add_integer(fields, "steps", (int64_t)summary->steps);
    lehr_add_real(fields, "seconds", summary->seconds);
    lehr_add_integer(fields, "seed", (int64_t)summary->seed);
    lehr_add_integer(fields, "chains", summary->chains);
    lehr_add_integer(fields, "threads", summary->threads);
    lehr_add_choice(fields, LEHR_OPTION_SIMD, run->setup.simd);
    lehr_add_choice(fields, LEHR_OPTION_EXCHANGE, run->exchange);
    lehr_add_text(fields, "model", "%s", run->model->name);
    lehr_add_text(fields, "version", "%s", lehr_version());
    add_warning(run, fields);
    if (run->model->decode && run->best.found) {
        summary->length = run->traits.length;
        double *solution =
            lehr_add_list(fields, "solution", solution_type(run), NULL, summary->length, 0);
        if (solution)
            run->model->decode(run->context, run->best.state, solution);
        summary->solution = solution;
    }
}

/* Together. */
static void add_details(lehr_run *run, lehr_fields *fields) {
    const lehr_world *world = run->world;
    lehr_add_integer(fields, "best_steps", (int64_t)run->best.steps);
    lehr_add_real(fields, "best_seconds", run->best.seconds);
    lehr_add_integer(fields, "anneals", (int64_t)run->course.anneal.index + 1);
    lehr_add_integer(fields, "rounds", (int64_t)run->round.index);
    if (!run->traits.own_temperatures) {
        lehr_add_real(fields, "hot", run->hot);
        lehr_add_real(fields, "cold", run->cold);
    }
    double tallies[LEHR_TALLIES];
    lehr_packs_tally(run, tallies);
    for (int t = 0; t < LEHR_TALLIES && run->model->tallies[t]; t++)
        lehr_add_integer(fields, run->model->tallies[t], (int64_t)fmin(tallies[t], 9e18));
    if (run->ladder.rungs) {
        lehr_ladder_report(&run->ladder, run->setup.sign, fields);
        lehr_add_flag(fields, "ladder.equilibrium", run->traits.reversible);
    }
    lehr_pins_report(&run->pins, run->team.size, fields);
    if (run->team.pin_failures) {
        lehr_add_flag(fields, "placement.pinned", false);
        lehr_add_text(fields, "placement.reason", "the system refused to pin a thread");
    }
    /* Too few packs for the threads: more chains would use them. Finding out costs a tiny run too
     * much. */
    int offered = run->offered;
    if (!offered && (run->seconds > 0.01 || LEHR_GIVEN(run, THREADS).given))
        offered = lehr_team_size(&run->options, world);
    lehr_add_integer(fields, "placement.idle_threads",
                     run->traits.serial ? 0 : (int64_t)fmax(0, offered - run->own_count));
    if (world->size > 1) {
        lehr_add_integer(fields, "mpi.ranks", world->size);
        lehr_add_integer(fields, "mpi.bytes", (int64_t)world->bytes);
        lehr_add_integer(fields, "mpi.messages", (int64_t)world->messages);
    }
    lehr_history_report(&run->history, fields);
}

lehr_result *lehr_report(lehr_run *run) {
    lehr_best *best = &run->best;
    if (!best->found && run->stop != LEHR_STOP_PAUSED) {
        lehr_fail(&run->error, LEHR_ERROR_OBJECTIVE,
                  "the run met no finite value of the objective");
        return NULL;
    }
    lehr_result summary = {.objective = best->found ? objective_of(run, best->fresh.energy) : NAN,
                           .feasible = best->found && best->fresh.violations == 0,
                           .stop = run->stop,
                           .steps = lehr_steps_taken(run),
                           .seed = run->setup.seed,
                           .seconds = run->seconds,
                           .chains = run->chains,
                           .threads = run->team.size};
    lehr_fields fields = {0};
    add_summary(run, &summary, &fields);
    lehr_add_fields(&fields, &run->problem->fields);
    if (run->model->report && best->found)
        run->model->report(run->context, best->state, &fields);
    bool sampled = LEHR_GIVEN(run, SAMPLES).given || LEHR_GIVEN(run, FINALS).whole;
    if (sampled && !add_samples(run, &fields)) {
        lehr_fields_free(&fields);
        return NULL;
    }
    add_details(run, &fields);
    lehr_owned_state owned = {0};
    if (!run->model->decode && best->found) {
        owned = lehr_state_owned(run, best->state);
        best->state = NULL;
    }
    lehr_result *result = lehr_result_new(&fields, summary, owned, &run->error);
    if (lehr_all_well(run))
        return result;
    lehr_result_free(result);
    return NULL;
}
