/* All the chains: the packs that this rank holds, and what every rank knows of each chain. */
#ifndef LEHR_ENGINE_ENSEMBLE_H
#define LEHR_ENGINE_ENSEMBLE_H

#include "engine/crew.h"
#include "engine/instance.h"
#include "engine/schedule.h"
#include "machine/alarm.h"
#include "machine/team.h"

/* What every rank learns of a chain at the end of a round. */
typedef struct lehr_chain_report {
    lehr_score now, best;
    uint64_t steps;    /* in this anneal */
    uint64_t accepted; /* in this round */
    bool converged;
} lehr_chain_report;

/* A pack is made, and started, only when its turn comes. Its memory is then on the NUMA node of the
 * thread that keeps it, and a run that is short of time never pays for the others. */
typedef struct lehr_pack {
    _Alignas(64) void *data; /* the model's, or NULL */
    int first, count;
    bool active;    /* it takes part in this anneal */
    bool unstarted; /* and has yet to begin it */
    bool halted;    /* perhaps inside a move of many steps */
    bool converged;
    bool measured; /* its scores are up to date */
    uint64_t steps, stage;
    uint64_t overtime; /* steps beyond the round's, which the ensemble has yet to count */
    uint64_t tally[LEHR_TALLIES];
    double own_temperature;
    lehr_workers workers;
    /* For each of its chains. */
    uint64_t *accepted;
    double *temperatures;
    lehr_score *now, *best;
} lehr_pack;

typedef struct lehr_ensemble {
    const lehr_instance *instance;
    lehr_team *team;
    lehr_alarm *alarm;
    atomic_flag failing; /* claims the run's error for one thread */
    atomic_bool arrived; /* a racing pack met the target in the latest advance */

    int chains, pack_count;
    int *starts; /* rank r holds chains starts[r] .. starts[r + 1] - 1 */
    lehr_pack *packs;
    int own_count;
    lehr_chain_report *chain;

    int32_t *active; /* the chains that take part in this anneal */
    int32_t active_count;
    lehr_pack **busy; /* and this rank's packs of them */
    int busy_count;
    uint64_t anneal;              /* what the model's `start` is told */
    uint64_t earlier;             /* steps of all chains before this anneal, and in overtime */
    uint64_t tally[LEHR_TALLIES]; /* from outside the packs */
} lehr_ensemble;

/* What a round asks of the packs. */
typedef struct lehr_orders {
    const lehr_round *round;
    const double *temperatures; /* for each chain, in place of the stages' own; or NULL */
    uint64_t limit;             /* no chain may have taken more steps than this */
    uint64_t anneal_steps;
    uint64_t overtime; /* if not 0, a pack that would wait for others takes steps in such pieces */
    double target;
    bool racing; /* the first pack to meet the target raises the alarm, which halts the others */
    lehr_halt halt;
} lehr_orders;

/* Deals `chains` out to the ranks, in an ensemble that has its instance, team and alarm. */
lehr_status lehr_ensemble_init(lehr_ensemble *ensemble, int chains);
void lehr_ensemble_free(lehr_ensemble *ensemble);

/* Chooses `count` chains, evenly over the ranks, to take part in the anneal. */
void lehr_ensemble_choose(lehr_ensemble *ensemble, int32_t count);
/* Counts the chains' steps from 0 again. All must have been gathered. */
void lehr_ensemble_rebase(lehr_ensemble *ensemble);
/* Has the active packs start this anneal before their next step. */
void lehr_ensemble_restart(lehr_ensemble *ensemble, uint64_t anneal);
/* Together: starts, now, the packs of the first `chains` chains that have never been started. */
lehr_status lehr_ensemble_create(lehr_ensemble *ensemble, size_t chains);
/* Makes and starts one of this rank's packs. False if out of memory. */
bool lehr_pack_start(const lehr_ensemble *ensemble, lehr_pack *pack);

/* The most threads that one of the active packs can keep busy. */
int lehr_ensemble_crew(const lehr_ensemble *ensemble);
/* Does a job on each of this rank's active packs, which have the spare threads as their crews. */
typedef void lehr_pack_job(void *argument, lehr_pack *pack);
void lehr_each_pack(const lehr_ensemble *ensemble, lehr_pack_job *job, void *argument);

/* To the start of a new round. */
void lehr_ensemble_rewind(lehr_ensemble *ensemble);
/* Together: carries the round on until it is finished here or halted; returns which. */
bool lehr_ensemble_advance(lehr_ensemble *ensemble, const lehr_orders *orders);
/* Together: fills `chain`. */
void lehr_ensemble_gather(lehr_ensemble *ensemble);
void lehr_pack_measure(const lehr_ensemble *ensemble, lehr_pack *pack);

/* Over all chains, as last gathered. */
uint64_t lehr_ensemble_steps(const lehr_ensemble *ensemble);
/* Together. */
void lehr_ensemble_tally(const lehr_ensemble *ensemble, double totals[LEHR_TALLIES]);
/* Together: gives every rank a chain's present or best state. */
lehr_status lehr_fetch(const lehr_ensemble *ensemble, int chain, bool best, void *state);

int lehr_rank_of(const lehr_ensemble *ensemble, int chain);
/* NULL for another rank's chain. */
lehr_pack *lehr_pack_of(const lehr_ensemble *ensemble, int chain);

#endif
