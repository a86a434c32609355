/* The seam: all that the engine knows of a problem.
 *
 *   problem   what the user described; immutable, and shared by concurrent solves
 *   context   the problem as one solve wants it; immutable once `prepare` returns
 *   pack      up to traits.width chains, touched by one thread at a time
 *   state     one solution, in the model's own layout
 *
 * The engine always minimises energy, which is the objective times setup.sign. Under a step budget
 * all that a model does must follow from the problem, the setup and its random streams: never from
 * the clock, the threads, the SIMD target, or where lehr_halted cut a slice. */
#ifndef LEHR_ENGINE_MODEL_H
#define LEHR_ENGINE_MODEL_H

#include "machine/simd.h"
#include "support/archive.h"
#include "support/fields.h"

#include <lehr/core.h>
#include <lehr/random.h>

typedef enum lehr_exchange {
    LEHR_EXCHANGE_AUTO,
    LEHR_EXCHANGE_NONE,
    LEHR_EXCHANGE_BEST,
    LEHR_EXCHANGE_POPULATION,
    LEHR_EXCHANGE_TEMPERING,
} lehr_exchange;

/* Fewer violations rank first, then lower energy. Energy is +inf where it is NaN or not yet
 * known. A state with violations is no valid solution. */
typedef struct lehr_score {
    double energy;
    int64_t violations;
} lehr_score;

static inline bool lehr_better(lehr_score a, lehr_score b) {
    return a.violations != b.violations ? a.violations < b.violations : a.energy < b.energy;
}

static inline void lehr_archive_score(lehr_archive *archive, lehr_score *score) {
    LEHR_ARCHIVE(archive, score->energy);
    LEHR_ARCHIVE(archive, score->violations);
}

/* Raised when the engine wants its threads back: time is up, the user cancelled, a report is due.
 * Cheap enough to test at every step. */
typedef struct lehr_halt {
    const int *alarm, *request;
} lehr_halt;

static inline bool lehr_halted(lehr_halt halt) {
    return (__atomic_load_n(halt.alarm, __ATOMIC_RELAXED) |
            __atomic_load_n(halt.request, __ATOMIC_RELAXED)) != 0;
}

/* What a solve asks for. A resumed run is prepared with the setup that it first had. */
typedef struct lehr_setup {
    uint64_t seed;
    double sign;            /* 1 to minimise the objective, -1 to maximise it */
    uint64_t steps;         /* the budget over all chains, or 0 */
    double sweeps;          /* or the budget per chain and variable, or 0 */
    double seconds;         /* the time budget if it is the only one, or 0 */
    int workers;            /* the threads of all ranks if `seconds` is set, or 0 */
    int chains;             /* the user's count, or 0 */
    lehr_exchange exchange; /* the user's choice */
    lehr_simd simd;
    int width; /* on resuming, the traits.width that the packs were saved with; else 0 */
    bool has_target, has_start;
    bool scheduled; /* the user gave temperatures or a schedule */
    bool plain;     /* only simple Metropolis moves: no descent, polish or elimination */
    bool sampling;  /* the states themselves matter (samples, final states, tempering), so every
                       state must stay reachable: eliminate nothing */
    bool check;     /* verify each change in energy, where a user supplies it */
    /* Raised only if time runs out or the run is cancelled. Lengthy set-up should then finish by
     * the quickest valid route, since no round will follow. */
    lehr_halt halt;
} lehr_setup;

/* The model's answer to a setup. The engine presets the values in brackets. */
typedef struct lehr_traits {
    size_t state_size;      /* bytes; equal solutions should have equal bytes */
    size_t length;          /* values in a solution */
    double pack_bytes;      /* memory per pack, for the estimate */
    int width;              /* most chains in a pack [1] */
    int chains;             /* default count [1]; cut to fit the budget, or, under time alone,
                               raised to a whole number of packs for every worker */
    int most_chains;        /* the limit of that raise, or 0 for none */
    uint64_t sweep;         /* steps that give each variable one turn [1] */
    uint64_t steps;         /* default budget over all chains */
    double step_seconds;    /* rough cost of a step of a pack, or 0 if unknown. It keeps tiny jobs
                               on one thread, and sizes the first round under time alone. */
    lehr_exchange exchange; /* what "auto" means [none] */
    double hot, cold;       /* default temperatures, unless the model calibrates [1, 0.001] */
    double floor;           /* no energy is lower, so reaching it is "solved" [-inf] */
    double tolerance;       /* rounding allowed between running and fresh energies, beside 1e-9 of
                               their size [0] */
    bool own_temperatures;  /* chains set their own, so nothing is calibrated; leave it false under
                               `population` and `tempering`, which compare energies with the engine's
                             */
    bool costly;            /* `evaluate` calls the user's function, and counts as a step */
    bool serial;            /* callbacks are not thread-safe: run on the calling thread */
    bool reversible;        /* moves obey detailed balance at the given temperature */
    bool whole;             /* solutions are whole numbers */
    bool integral;          /* so is the objective */
} lehr_traits;

/* One fall from hot to cold. The engine presets the values in brackets; the user's options win. */
typedef struct lehr_anneal {
    uint64_t index; /* in: 0 for a run's first anneal */
    uint64_t left;  /* in: steps per chain left in the budget; an estimate under time alone */
    int chains;     /* in */

    uint64_t steps;    /* per chain, or 0 for all that is left [0]. An anneal is stretched to the
                          end of the budget if the next would not fit after it. */
    uint64_t interval; /* steps per chain in a round, or 0 for a hundredth of the anneal [0] */
    double hot, cold;  /* [the run's] */
    bool linear;       /* fall linearly, not geometrically [false] */
    double quench;     /* the share at the end that runs at zero temperature [0.02] */
    uint64_t quench_interval; /* if not 0, the quench has rounds of its own, of this many steps */

    /* For the exchanges `best` and `population`. */
    double selection;   /* scales resampling: weights are exp(-selection dBeta E). At 0 nobody is
                           copied, under `best` either [1] */
    double absorb_from; /* the fraction of the anneal from which chains absorb [0] */
    double absorbers;   /* the share of chains that absorb in each round, in turn [1] */
    double elite;       /* donors are drawn from this best share of the chains; at 1, the chains
                           stand in a random ring and each absorbs the next [1] */
    bool until_alike;   /* end early once all chains have the same energy [false] */
} lehr_anneal;

enum { LEHR_TALLIES = 4 };

/* A stretch of steps at fixed temperatures. */
typedef struct lehr_slice {
    const double *temperature; /* per chain of the pack; finite, and 0 in the quench */
    double fraction;           /* how far the anneal has come, 0 to 1 */
    uint64_t steps;            /* for each chain to take; may be 0 after LEHR_HALTED */
    uint64_t limit;            /* a move of many steps may run on past `steps`, up to here */
    double target;             /* a valid state this low ends the run; -inf if none does */
    lehr_halt halt;
    uint64_t taken;         /* out: steps that each chain took */
    uint64_t *accepted;     /* out: per chain, add the moves accepted */
    uint64_t *tally;        /* out: add to the counts that the model's `tallies` names */
    double own_temperature; /* out, with traits.own_temperatures: for progress and the history */
    lehr_error *error;      /* out, with LEHR_FAILED */
} lehr_slice;

typedef enum lehr_outcome {
    LEHR_DONE,    /* took the steps */
    LEHR_HALTED,  /* saw lehr_halted; the next call carries on as if nothing had happened */
    LEHR_ARRIVED, /* met the target, and sits out the rest of the round (optional) */
    LEHR_FAILED,
} lehr_outcome;

typedef struct lehr_model {
    const char *name;
    bool either_sense;                 /* the user may reverse the problem's own sense */
    const char *tallies[LEHR_TALLIES]; /* optional: fields that sum slice->tally over the run */

    /* -- The problem. -- */
    /* Frees the problem and all that it owns, except its fields. */
    void (*destroy)(lehr_problem *problem);
    /* Writes what defines the problem, so that a checkpoint of another is refused. Failing the
     * archive says that this problem cannot be saved. */
    void (*fingerprint)(const lehr_problem *problem, lehr_archive *archive);
    /* Optional: checks a solution and gives its objective, in the user's sense, as the energy. */
    lehr_status (*score)(const lehr_problem *problem, const double *solution, size_t length,
                         lehr_score *score, lehr_error *error);

    /* -- The context. -- */
    void *(*prepare)(const lehr_problem *problem, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error);
    void (*release)(void *context);
    /* Optional: measures temperatures in at most slice->steps steps, and sets slice->taken. It
     * stops at lehr_halted, with its best guess. See calibrate.h. */
    lehr_status (*calibrate)(const void *context, const void *start, lehr_slice *slice, double *hot,
                             double *cold);
    /* Optional, pure: shapes an anneal. Without it, one anneal takes the whole budget. */
    void (*plan)(const void *context, lehr_anneal *anneal);
    /* Optional: adds the model's own fields to the result. */
    void (*report)(const void *context, const void *best, lehr_fields *fields);

    /* -- States. -- */
    /* Checks the user's start, and converts it. Without these two, the result holds the state. */
    lehr_status (*encode)(const void *context, const double *solution, size_t length, void *state,
                          lehr_error *error);
    void (*decode)(const void *context, const void *state, double *solution);
    /* The score from scratch, from the user's own coefficients. */
    lehr_status (*evaluate)(const void *context, const void *state, lehr_score *score,
                            lehr_error *error);
    /* Saves or loads a state. What is loaded must be checked before it is used as an index. */
    void (*archive_state)(const void *context, void *state, lehr_archive *archive);
    /* Optional, for states that are not plain bytes. */
    void *(*state_new)(const void *context);
    /* Gives the function that frees such a state, and its second argument. */
    void (*state_deleter)(const void *context, void (**destroy)(void *, void *), void **user);

    /* -- Packs. `chain` counts from 0 within the pack. -- */
    /* Allocates chains first .. first + count - 1 and seeds their streams; NULL if out of memory.
     * `start`, or a loading `archive_pack`, comes next. */
    void *(*pack_new)(const void *context, int first, int count);
    void (*pack_free)(void *pack);
    /* Begins an anneal. Before the first it puts every chain at `state`, or if that is NULL at a
     * state of its own making; before later ones it may restart the chains or leave them to be
     * reheated. It takes no steps: a costly first evaluation belongs in `advance`. */
    void (*start)(void *pack, uint64_t anneal, const void *state);
    /* The hot loop. It tests lehr_halted at least every few milliseconds and after every call of a
     * user's function, but only once it has made some progress. */
    lehr_outcome (*advance)(void *pack, lehr_slice *slice);
    /* Each chain's present score, and that of the best state which it can still give. A model that
     * keeps no best state gives the present one for both. It must not change later steps. */
    void (*measure)(void *pack, lehr_score *now, lehr_score *best);
    /* Copies out a chain's present or best state. It must not change later steps. */
    void (*get)(void *pack, int chain, bool best, void *state);
    /* Moves a chain to a state whose score is known. Its random stream stays its own. */
    void (*put)(void *pack, int chain, const void *state, lehr_score score);
    /* Optional: lets a chain profit from another's state. It takes no steps and is not halted, so
     * a model with lengthy work keeps the donor and does the work as steps of `advance`. */
    void (*absorb)(void *pack, int chain, const void *donor, lehr_score score);
    /* Saves or loads a snapshot: all that affects later steps. */
    void (*archive_pack)(void *pack, lehr_archive *archive);
} lehr_model;

/* The first member of every model's own problem. */
struct lehr_problem {
    const lehr_model *model;
    bool maximize;      /* the problem's own sense */
    lehr_fields fields; /* such as "input.format"; lehr_problem_free frees them */
};

/* Streams from here up belong to no chain: set-up, calibration and the engine's own draws. */
#define LEHR_STREAM_MODEL (UINT64_C(1) << 62)
#define LEHR_STREAM_ENGINE (UINT64_C(1) << 63)

#endif
