/* One solve. Every rank holds the same run, except for its own packs. */
#ifndef LEHR_ENGINE_RUN_H
#define LEHR_ENGINE_RUN_H

#include "engine/exchange.h"
#include "engine/history.h"
#include "engine/model.h"
#include "engine/options.h"
#include "engine/result.h"
#include "engine/tempering.h"
#include "machine/alarm.h"
#include "machine/team.h"
#include "support/files.h"

/* Steps are counted per chain, from the start of the run. */
typedef struct lehr_stage {
    uint64_t end;
    double temperature, fraction; /* on a ladder, temperature is 1, or 0 for the quench */
} lehr_stage;

typedef struct lehr_round {
    bool open;
    uint64_t index, begin, end;
    lehr_stage *stages;
    size_t stage_count, capacity;
} lehr_round;

/* The anneal under way. */
typedef struct lehr_course {
    lehr_anneal anneal; /* with `steps` settled */
    bool begun;
    bool by_clock;         /* its length is fitted to the time left, round by round */
    uint64_t at;           /* steps of it in finished rounds */
    double temperature;    /* at the end of the last round */
    double steps, seconds; /* of recent rounds, for the speed */
    double clocked;        /* the run's seconds at the end of the last round */
} lehr_course;

/* What every rank knows of a chain. */
typedef struct lehr_chain {
    lehr_score now, best;
    uint64_t steps, accepted; /* over the run; in this round */
} lehr_chain;

typedef struct lehr_pack {
    _Alignas(64) void *data;
    int first, count;
    uint64_t steps, stage;
    uint64_t tally[LEHR_TALLIES];
    uint64_t *accepted;
    double *temperatures, own_temperature;
    lehr_score *now, *best;
    bool halted;   /* perhaps inside a move of many steps */
    bool measured; /* `now` and `best` are up to date */
} lehr_pack;

/* A state with its score. */
typedef struct lehr_kept {
    void *state;
    lehr_score score;
} lehr_kept;

typedef struct lehr_best {
    void *state;
    bool found, evaluated;
    lehr_score running, fresh; /* as its chain had it; from scratch, once evaluated */
    uint64_t steps;            /* when it was found */
    double seconds;
    double target; /* the energy that the next claim on the target must reach */
} lehr_best;

/* States on their way between chains. */
typedef struct lehr_transit {
    void **pool, **of_chain;
    size_t pooled, capacity;
} lehr_transit;

typedef struct lehr_checkpoint {
    bool wanted;   /* the run saves */
    bool resuming; /* it continues one that had begun */
    bool unfit;    /* set-up was cut short, so only the options are worth saving */
    FILE *source;
    lehr_lock lock;
    uint32_t fingerprint;
    double due;      /* the run's seconds at the next save */
    lehr_stop ended; /* why the saved run had finished, if it had */
    double seconds;  /* that the saved run had taken */
    uint64_t steps;  /* likewise */
} lehr_checkpoint;

typedef struct lehr_run {
    lehr_alarm alarm;
    lehr_team team;

    const lehr_problem *problem;
    const lehr_model *model;
    lehr_options options; /* shares the user's lists; a checkpoint may fill in what was left out */
    lehr_world *world;
    lehr_control own_control, *control;
    lehr_error error;
    atomic_flag failing; /* claims `error` for one thread */
    bool failed;         /* all ranks know of the error */
    bool cancelled;      /* by the progress callback */

    lehr_setup setup;
    lehr_traits traits;
    void *context;
    lehr_kept *origins; /* the user's starts; scored only if there are several */
    size_t origin_count;
    double hot, cold;
    lehr_exchange exchange;

    int chains, pack_count, own_count, threads, offered;
    int *starts; /* rank r holds chains starts[r] .. starts[r + 1] - 1 */
    lehr_pack *packs;
    lehr_chain *chain;
    lehr_pins pins;
    bool nested;

    uint64_t budget;      /* steps over all chains, or 0 under time alone */
    uint64_t overhead;    /* steps outside the chains: calibration and evaluation */
    uint64_t calibration; /* the first of those */
    uint64_t tally[LEHR_TALLIES];
    double epoch;   /* lehr_now() less the run's seconds, which count earlier jobs too */
    double seconds; /* as the ranks last agreed */
    double entered; /* the run's seconds when this job began */

    lehr_course course;
    lehr_round round;
    lehr_best best;
    lehr_kept *samples;
    size_t sample_count, sample_capacity;
    void *spare;
    lehr_plan plan;
    lehr_transit transit;
    lehr_ladder ladder;
    lehr_history history;
    lehr_checkpoint checkpoint;
    lehr_stop stop;
} lehr_run;

#define LEHR_GIVEN(run, constant) LEHR_OPTION(&(run)->options, constant)

static inline double lehr_elapsed(const lehr_run *run) {
    return lehr_now() - run->epoch;
}

static inline lehr_halt lehr_run_halt(const lehr_run *run) {
    return (lehr_halt){&run->alarm.raised, &run->control->request};
}

/* Functions that return bool return false once run->error is set. Those marked "together" must be
 * called by every rank, and then fail on all or none. */
static inline bool lehr_all_well(lehr_run *run) {
    return lehr_agree(run->world, &run->error) == LEHR_OK;
}

/* The engine's own random stream for this round. */
static inline lehr_random lehr_round_random(const lehr_run *run) {
    lehr_random random;
    lehr_random_seed(&random, run->setup.seed, LEHR_STREAM_ENGINE + run->round.index);
    return random;
}

/* solve.c: decides once whether to pin, and does. */
void lehr_pin_team(lehr_run *run);

/* origins.c */
bool lehr_origins_new(lehr_run *run);
void lehr_origins_free(lehr_run *run);
/* The first of the user's starts, or NULL. */
const void *lehr_origin(const lehr_run *run);

/* setup.c: together. Makes the context, and settles chains, threads, budget and temperatures. */
bool lehr_set_up(lehr_run *run);

/* budget.c */
bool lehr_choose_chains(lehr_run *run);
bool lehr_choose_budget(lehr_run *run);
double lehr_time_budget(const lehr_run *run);
/* Most steps that any chain may have taken, leaving `extra` for evaluations. */
uint64_t lehr_chain_limit(const lehr_run *run, uint64_t extra);
uint64_t lehr_steps_taken(const lehr_run *run);
lehr_stop lehr_reason_to_stop(const lehr_run *run);

/* packs.c */
bool lehr_packs_new(lehr_run *run); /* together */
void lehr_packs_free(lehr_run *run);
void lehr_packs_start(lehr_run *run);
void lehr_packs_rewind(lehr_run *run); /* to the start of a new round */
/* Carries the round on until it is finished here or halted; returns whether it is finished. */
bool lehr_packs_advance(lehr_run *run);
void lehr_packs_gather(lehr_run *run);                             /* together: fills run->chain */
void lehr_packs_tally(lehr_run *run, double totals[LEHR_TALLIES]); /* together */
int lehr_rank_of(const lehr_run *run, int chain);
/* NULL for another rank's chain. */
lehr_pack *lehr_pack_of(const lehr_run *run, int chain);

/* schedule.c */
void lehr_begin_anneal(lehr_run *run);
bool lehr_open_round(lehr_run *run);
/* Returns whether the anneal goes on. */
bool lehr_close_round(lehr_run *run);
void lehr_end_anneal(lehr_run *run);
bool lehr_annealing(const lehr_run *run);

/* states.c */
void *lehr_state_new(const lehr_run *run);
void lehr_state_free(const lehr_run *run, void *state);
lehr_owned_state lehr_state_owned(const lehr_run *run, void *state);
/* Together: gives every rank the bytes that `root` saved, ready to load. */
bool lehr_share_archive(lehr_run *run, lehr_archive *archive, int root);
/* Together: gives every rank a chain's state. */
bool lehr_fetch(lehr_run *run, int chain, bool best, void *state);
/* Together: a score from scratch. */
bool lehr_evaluate_state(lehr_run *run, const void *state, lehr_score *score);

/* transit.c: together. Carries out run->plan. */
bool lehr_apply_plan(lehr_run *run);
void lehr_transit_free(lehr_run *run);

/* best.c */
bool lehr_reduce(lehr_run *run);        /* together */
bool lehr_evaluate_best(lehr_run *run); /* together, if the budget has room */
void lehr_aim(lehr_run *run);           /* sets best.target */
/* How far a running energy may be from a fresh one by rounding. */
double lehr_rounding(const lehr_run *run, double energy);

/* rounds.c: together. Runs until run->stop or run->error is set. */
void lehr_run_rounds(lehr_run *run);

/* checkpoint.c: together. Opening takes over the saved options; loading restores the rest. */
bool lehr_checkpoint_open(lehr_run *run);
bool lehr_checkpoint_load(lehr_run *run);
bool lehr_checkpoint_save(lehr_run *run);
void lehr_checkpoint_close(lehr_run *run);
const char *lehr_checkpoint_name(const lehr_run *run); /* for messages */

/* report.c: together. */
lehr_result *lehr_report(lehr_run *run);

#endif
