/* The options of one solve, resolved once: no part of the engine reads them raw. */
#ifndef LEHR_ENGINE_CONFIG_H
#define LEHR_ENGINE_CONFIG_H

#include "engine/model.h"
#include "engine/options.h"
#include "machine/pinning.h"

/* A number that was not given is 0, unless its comment says otherwise. */
typedef struct lehr_config {
    lehr_setup setup;

    /* The stops. A resumed run may have another budget than the one in its setup. */
    uint64_t steps, stall_steps;
    double sweeps, stall_seconds;
    double seconds; /* or infinity */
    double target;  /* as an energy, or minus infinity */

    /* The schedule. */
    double hot, cold;
    const double *temperatures;
    size_t temperature_count;
    lehr_curve curve;
    lehr_schedule_fn *schedule;
    void *schedule_user;
    bool quench;
    bool exact_population; /* its states are samples, so weights must match the temperatures */
    uint64_t anneals;
    double interval; /* in sweeps */
    double burn_in;

    /* One solution, or with `several_starts` any number of them in a row. */
    const double *starts;
    size_t start_values;
    bool several_starts;

    /* What the caller gets. */
    size_t samples, history;
    bool finals;
    lehr_observer observer;
    lehr_progress_fn *progress;
    void *progress_user;

    double pause_after;
    lehr_thread_request threads;
    int ranks;
    double memory; /* of several ranks together, in bytes; set only with setup.workers */
} lehr_config;

lehr_thread_request lehr_threads_requested(const lehr_options *options);

/* Together. `first` is the setup that a resumed run began with, or NULL. A seed that is drawn
 * afresh is also written to the options, for checkpoints to keep. The caller sets setup.halt. */
lehr_status lehr_config_resolve(lehr_config *config, lehr_options *options,
                                const lehr_problem *problem, const lehr_setup *first,
                                lehr_world *world, lehr_error *error);

#endif
