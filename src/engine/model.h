/* The seam: all that the engine knows of a problem.
 *
 *   problem   what the user described; immutable, and shared by concurrent solves
 *   context   the problem as one solve wants it; immutable once `prepare` returns
 *   pack      up to traits.width chains, touched by one thread at a time
 *   state     one solution, in the model's own layout
 *
 * The engine always minimises energy. Under a step budget all that a model does must follow from
 * the problem, the setup and its random streams: never from the clock, the threads, the SIMD
 * target, or where lehr_halted cut a slice. */
#ifndef LEHR_ENGINE_MODEL_H
#define LEHR_ENGINE_MODEL_H

#include "engine/score.h"
#include "engine/traits.h"
#include "support/fields.h"

#include <lehr/random.h>

enum { LEHR_TALLIES = 4 };

/* Items for the model's `work`, which lie one after another. They are plain bytes, since they may
 * travel to other ranks. */
typedef struct lehr_batch {
    const void *inputs;
    void *outputs;
    size_t count, input_size, output_size;
} lehr_batch;

/* The threads and ranks that are lent to a pack. It lasts as long as the pack, which may keep it
 * for use in any later call. Both calls return when all items are done. */
typedef struct lehr_crew lehr_crew;
struct lehr_crew {
    void (*run)(const lehr_crew *crew, lehr_batch batch);
    /* A loop in shared memory. Items may run in any order, and one after another. */
    void (*each)(const lehr_crew *crew, int items, void (*job)(void *, int item), void *argument);
    int threads; /* that `each` has at present */
};

/* For code that may have no crew. */
static inline int lehr_crew_threads(const lehr_crew *crew) {
    return crew ? crew->threads : 1;
}

static inline void lehr_crew_each(const lehr_crew *crew, int items, void (*job)(void *, int item),
                                  void *argument) {
    if (lehr_crew_threads(crew) > 1) {
        crew->each(crew, items, job, argument);
        return;
    }
    for (int item = 0; item < items; item++)
        job(argument, item);
}

/* Where share `index` of `shares` begins, when `count` things are divided evenly. */
static inline size_t lehr_share_start(size_t count, int index, int shares) {
    return count * (size_t)index / (size_t)shares;
}

/* A stretch of steps at fixed temperatures. */
typedef struct lehr_slice {
    const double *temperature; /* per chain of the pack; finite, and 0 in a quench */
    double fraction;           /* how far the anneal has come, 0 to 1 */
    uint64_t anneal_steps;     /* the anneal's length, which the clock may change; 0 in a pilot */
    uint64_t steps;            /* for each chain to take; may be 0 after LEHR_HALTED */
    uint64_t limit;            /* a move of many steps may run on past `steps`, up to here */
    double target;             /* a valid state this low ends the run; -inf if none does */
    lehr_halt halt;
    const lehr_crew *crew;
    uint64_t taken;         /* out: steps that each chain took */
    uint64_t *accepted;     /* out: per chain, add the moves accepted */
    uint64_t *tally;        /* out: add to the counts that the model's `tallies` names */
    double own_temperature; /* out, with LEHR_RANGE_OWN: for progress and the history */
    lehr_error *error;      /* out, with LEHR_FAILED */
} lehr_slice;

typedef enum lehr_outcome {
    LEHR_DONE,      /* took the steps */
    LEHR_HALTED,    /* saw lehr_halted; the next call carries on as if nothing had happened */
    LEHR_ARRIVED,   /* met the target, and sits out the rest of the round (optional) */
    LEHR_CONVERGED, /* more steps would be wasted; the run stalls once all packs say so */
    LEHR_FAILED,
} lehr_outcome;

typedef struct lehr_model {
    const char *name;

    /* -- The problem. -- */
    /* Frees the problem and all that it owns, except its fields. */
    void (*destroy)(lehr_problem *problem);
    /* Writes what defines the problem, so that a checkpoint of another is refused. Failing the
     * archive says that this problem cannot be saved. */
    void (*fingerprint)(const lehr_problem *problem, lehr_archive *archive);

    /* -- The context and its states. -- */
    void *(*prepare)(const lehr_problem *problem, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error);
    void (*release)(void *context);
    /* The score from scratch, from the user's own coefficients. */
    lehr_status (*evaluate)(const void *context, const void *state, lehr_score *score,
                            lehr_error *error);
    /* Saves or loads a state, and checks what it loads. Users' checkpoints last in this layout, so
     * neither it nor the fingerprint may change without a migration. */
    void (*archive_state)(const void *context, void *state, lehr_archive *archive);

    /* -- Packs. `chain` counts from 0 within the pack. -- */
    /* Allocates chains first .. first + count - 1 and seeds their streams; NULL if out of memory.
     * `start` comes next. */
    void *(*pack_new)(const void *context, int first, int count);
    void (*pack_free)(void *pack);
    /* Begins an anneal. If `anneal` is 0 it puts every chain at `state`, or if that is NULL at a
     * state of its own making; later it may restart the chains or leave them to be reheated. It
     * takes no steps: a costly first evaluation belongs in `advance`. */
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
    /* Saves or loads all else that affects later steps. Loading follows `start`, and a `put` of
     * each chain's saved state. Raise `workings` whenever the layout or its meaning changes. */
    void (*archive_pack)(void *pack, lehr_archive *archive);
    uint32_t workings;

    /* -- The rest is optional. -- */
    bool either_sense; /* the user may reverse the problem's own sense */
    bool open_starts;  /* `encode` takes NaN for a value that a start leaves open */
    bool calls_back;  /* it runs the user's code, so problems of it are never solved side by side */
    bool named_moves; /* it follows every choice of setup.moves, not only auto and plain */
    const char *tallies[LEHR_TALLIES]; /* fields that sum slice->tally over the run */

    /* Solutions as arrays; without these, the result holds the state. `score` checks a solution,
     * and gives its objective in the user's sense as the energy. `encode` checks a start. */
    lehr_status (*score)(const lehr_problem *problem, const double *solution, size_t length,
                         lehr_score *score, lehr_error *error);
    lehr_status (*encode)(const void *context, const double *solution, size_t length, void *state,
                          lehr_error *error);
    void (*decode)(const void *context, const void *state, double *solution);

    /* Measures temperatures in at most slice->steps steps, and sets slice->taken. It stops at
     * lehr_halted, with its best guess. See calibrate.h. */
    lehr_status (*calibrate)(const void *context, const void *start, lehr_slice *slice, double *hot,
                             double *cold);
    /* Lets a chain profit from another's state. It takes no steps and is not halted, so a model
     * with lengthy work keeps the donor and does the work as steps of `advance`. */
    void (*absorb)(void *pack, int chain, const void *donor, lehr_score score);
    /* One item of a lehr_batch, on any thread or rank. If halted, it should note in the output
     * that it did nothing. */
    void (*work)(const void *context, const void *input, void *output, lehr_halt halt);
    /* Adds the model's own fields to the result, or replaces the engine's. */
    void (*report)(const void *context, const void *best, lehr_fields *fields);

    /* A model that measures for itself replaces operations in a copy of this table, and gives the
     * next two; see observation.h. `observe` hands over each chain's observation: of its present
     * state, or where the pack holds ladders, of all samples since the last call. Such a pack's
     * `count` adds likewise to each rung's histograms, and counts in their ranges from then on. */
    void (*for_measuring)(struct lehr_model *model);
    void (*observe)(void *pack, lehr_observation *chains);
    void (*count)(void *pack, lehr_histogram *histograms);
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
