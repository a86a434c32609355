/* lehr_solve: a run from its options to its result. */
#include "engine/run.h"
#include "support/memory.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

/* A run expected to last this long pins before it allocates, for the sake of NUMA placement. */
static const double LONG_SECONDS = 0.5;

void lehr_pin_team(lehr_run *run) {
    if (run->pins.reason || run->error.status)
        return;
    lehr_pins_decide(&run->pins, &run->options, run->world, run->team.size, run->nested,
                     &run->error);
    if (run->pins.cpus)
        lehr_team_pin(&run->team, &run->pins);
}

static void lead(void *argument) {
    lehr_run *run = argument;
    if (run->team.starved)
        lehr_out_of_memory(&run->error);
    double expected = run->budget ? run->traits.step_seconds * (double)run->budget / run->chains
                                  : lehr_time_budget(run);
    if (LEHR_GIVEN(run, PIN).whole != LEHR_PIN_AUTO || run->team.size * run->world->sharers == 1 ||
        (fmin(expected, lehr_time_budget(run)) >= LONG_SECONDS && !run->setup.has_target))
        lehr_pin_team(run);
    if (lehr_all_well(run) && lehr_packs_new(run) && lehr_checkpoint_load(run))
        lehr_run_rounds(run);
}

static bool begin(lehr_run *run) {
    const lehr_options *options = &run->options;
    bool timed = LEHR_GIVEN(run, TIME).given || LEHR_GIVEN(run, CHECKPOINT).given ||
                 options->save || options->saved_size || run->world->size > 1;
    if (!lehr_options_check(options, &run->error) && timed)
        lehr_alarm_open(&run->alarm, &run->error);
    return lehr_all_well(run) && lehr_checkpoint_open(run) && lehr_set_up(run);
}

static void release(lehr_run *run) {
    lehr_alarm_close(&run->alarm);
    lehr_checkpoint_close(run);
    lehr_packs_free(run);
    lehr_transit_free(run);
    for (size_t i = 0; i < run->sample_count; i++)
        lehr_state_free(run, run->samples[i].state);
    lehr_state_free(run, run->best.state);
    lehr_state_free(run, run->spare);
    lehr_origins_free(run);
    if (run->context)
        run->model->release(run->context);
    lehr_plan_free(&run->plan);
    lehr_ladder_free(&run->ladder);
    lehr_pins_free(&run->pins);
    free(run->samples);
    free(run->history.points);
    free(run->round.stages);
    free(run->chain);
    free(run->starts);
}

lehr_result *lehr_solve_in(lehr_world *world, const lehr_problem *problem,
                           const lehr_options *options, lehr_error *error) {
    lehr_run run = {.problem = problem,
                    .model = problem->model,
                    .world = world,
                    .failing = ATOMIC_FLAG_INIT,
                    .nested = omp_get_level() > 0,
                    .epoch = lehr_now()};
    if (options)
        run.options = *options;
    run.control = run.options.control ? run.options.control : &run.own_control;
    lehr_result *result = NULL;
    if (begin(&run)) {
        lehr_team_lead(&run.team, run.threads, run.own_count, lead, &run);
        if (lehr_all_well(&run))
            result = lehr_report(&run);
    }
    if (!result && error)
        *error = run.error;
    release(&run);
    return result;
}

lehr_result *lehr_solve(const lehr_problem *problem, const lehr_options *options,
                        lehr_error *error) {
    lehr_world world = LEHR_ALONE;
    return problem ? lehr_solve_in(&world, problem, options, error) : NULL;
}
