/* One solve: its parts, each of which owns its state. Every rank holds the same run, except for its
 * own packs. Only the files that drive a run see all of it. */
#ifndef LEHR_ENGINE_RUN_H
#define LEHR_ENGINE_RUN_H

#include "engine/best.h"
#include "engine/budget.h"
#include "engine/exchanges/exchange.h"
#include "engine/exchanges/transit.h"
#include "engine/history.h"
#include "engine/planner.h"
#include "engine/regroup.h"
#include "engine/samples.h"

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, ordered for reading
typedef struct lehr_run {
    lehr_alarm alarm;
    lehr_team team;
    lehr_pins pins;
    int threads; /* to ask OpenMP for */
    bool nested; /* in the caller's parallel region */

    const lehr_problem *problem;
    lehr_config config;
    lehr_instance instance;
    lehr_budget budget;
    lehr_planner planner;
    lehr_schedule schedule;
    lehr_ensemble ensemble;
    lehr_regrouping regrouping;

    const lehr_exchange_kind *exchange;
    void *exchange_state;
    lehr_plan plan;
    lehr_transit transit;

    lehr_best best;
    lehr_samples samples;
    lehr_history history;
    uint64_t calibration; /* its steps */
    bool cut_short;       /* set-up was halted, so only the options are worth saving */
    bool rebuilt;         /* from the lasting layer of a checkpoint */

    double epoch;           /* lehr_now() less the run's seconds, which count earlier jobs too */
    double seconds;         /* as the ranks last agreed */
    double meeting_seconds; /* the least that any of several ranks took to end the last round */

    lehr_control *control;
    lehr_stop stop;
    lehr_error error;
    lehr_error failure; /* an error that has ended the run, but left it a result */
} lehr_run;

static inline double lehr_elapsed(const lehr_run *run) {
    return lehr_now() - run->epoch;
}

static inline lehr_halt lehr_run_halt(const lehr_run *run) {
    return (lehr_halt){&run->alarm.raised, &run->control->request};
}

static inline uint64_t lehr_steps_taken(const lehr_run *run) {
    return run->budget.overhead + lehr_ensemble_steps(&run->ensemble);
}

/* Sets the ceiling, which under `sweeps` rises with calibration and each pilot. */
static inline lehr_status lehr_settle_budget(lehr_run *run) {
    return lehr_budget_settle(&run->budget, &run->config, &run->instance.traits,
                              run->planner.chains, run->calibration + run->planner.pilot_steps,
                              &run->error);
}

/* The most steps that a chain may take in this anneal, leaving `extra` for evaluations. */
static inline uint64_t lehr_chain_limit(const lehr_run *run, uint64_t extra) {
    uint64_t left = lehr_budget_left(&run->budget, run->ensemble.earlier + extra);
    return left / (uint64_t)run->ensemble.active_count;
}

/* Ends the run on its error. Only a shortage or a fault of the system leaves its answers sound. */
static inline bool lehr_survive_error(lehr_run *run) {
    if (run->error.status != LEHR_ERROR_MEMORY && run->error.status != LEHR_ERROR_SYSTEM)
        return false;
    if (!run->failure.status)
        run->failure = run->error;
    run->error.status = LEHR_OK;
    run->stop = LEHR_STOP_FAILED;
    return true;
}

#endif
