/* lehr_solve: a run from its options to its result. */
#include "engine/loop.h"
#include "engine/report.h"
#include "support/memory.h"

#include <omp.h>

/* A run expected to last this long pins before it allocates, for the sake of NUMA placement. */
static const double LONG_SECONDS = 0.5;

typedef struct solve {
    lehr_run run;
    lehr_checkpoint checkpoint;
    lehr_options options; /* shares the user's lists; a checkpoint may fill in what was left out */
} solve;

static bool pins_at_once(const lehr_run *run) {
    const lehr_config *config = &run->config;
    if (config->threads.pin != LEHR_PIN_AUTO || run->team.size * run->instance.world->sharers == 1)
        return true;
    double expected = lehr_expected_seconds(run) / run->team.size;
    if (run->budget.by_clock || expected > config->seconds)
        expected = config->seconds;
    return expected >= LONG_SECONDS && !config->setup.has_target;
}

static void lead(void *argument) {
    solve *self = argument;
    lehr_run *run = &self->run;
    if (run->team.starved)
        lehr_out_of_memory(&run->error);
    if (pins_at_once(run))
        lehr_pin_team(run);
    if (lehr_any_error(&run->instance) || lehr_checkpoint_load(&self->checkpoint, run))
        return;
    lehr_run_rounds(run, &self->checkpoint);
    if (!run->error.status)
        lehr_complete_finals(run);
}

static lehr_status set_up(solve *self) {
    lehr_run *run = &self->run;
    lehr_options *options = &self->options;
    lehr_checkpoint *checkpoint = &self->checkpoint;
    bool timed = LEHR_OPTION(options, TIME).given || LEHR_OPTION(options, CHECKPOINT).given ||
                 options->save || options->saved_size || run->instance.world->size > 1;
    if (!lehr_options_check(options, &run->error) && timed)
        lehr_alarm_open(&run->alarm, &run->error);
    if (lehr_any_error(&run->instance) || lehr_checkpoint_open(checkpoint, run, options))
        return run->error.status;
    return lehr_set_up(run, options, checkpoint->resuming ? &checkpoint->settled : NULL);
}

lehr_result *lehr_solve_in(lehr_world *world, const lehr_problem *problem,
                           const lehr_options *options, lehr_error *error) {
    lehr_control unused = {0};
    solve self = {.run = {.problem = problem,
                          .instance = {.world = world, .error = &self.run.error},
                          .ensemble.failing = ATOMIC_FLAG_INIT,
                          .nested = omp_get_level() > 0,
                          .epoch = lehr_now()}};
    lehr_run *run = &self.run;
    if (options)
        self.options = *options;
    run->control = self.options.control ? self.options.control : &unused;
    lehr_result *result = NULL;
    if (!set_up(&self)) {
        lehr_team_lead(&run->team, run->threads, lead, &self);
        if (!lehr_any_error(&run->instance))
            result = lehr_report(run);
    }
    if (error && run->failure.status)
        *error = run->failure;
    else if (error && !result)
        *error = run->error;
    lehr_alarm_close(&run->alarm);
    lehr_checkpoint_close(&self.checkpoint);
    lehr_tear_down(run);
    return result;
}

lehr_result *lehr_solve(const lehr_problem *problem, const lehr_options *options,
                        lehr_error *error) {
    lehr_world world = LEHR_ALONE;
    return problem ? lehr_solve_in(&world, problem, options, error) : NULL;
}
