/* The model of a user's own problem. */
#ifndef LEHR_MODELS_CUSTOM_H
#define LEHR_MODELS_CUSTOM_H

#include "engine/model.h"
#include "models/custom/thresholds.h"

#include <lehr/custom.h>

typedef struct lehr_custom_context {
    lehr_custom_problem user;
    double sign;
    uint64_t seed, size;
    uint64_t window; /* most steps that are repeated to save a copy of the state */
    lehr_simd simd;
    bool check; /* every step, and not only the first few */
} lehr_custom_context;

/* A point from which a walk can be repeated. */
typedef struct lehr_waypoint {
    lehr_random random;
    uint64_t drawn;
    void *scratch;
} lehr_waypoint;

/* What a walker did in the latest stretch that it shared with others. */
typedef struct lehr_stint {
    uint64_t steps, accepted;
    bool lagged;   /* it left before the last move */
    bool diverged; /* since it could not repeat one */
} lehr_stint;

typedef struct lehr_walker {
    const lehr_custom_context *context;
    lehr_step step;
    lehr_random random;
    void *state, *best, *candidate;
    lehr_score now, lowest;
    bool evaluated;     /* `now` is known */
    bool blurred;       /* but not precisely */
    bool at_best;       /* `state` is the best, and `best` is out of date */
    uint64_t sharpened; /* the step at which `now` was last made precise */

    /* Within a slice, `best` may lag: it is the state at step `anchored`, which `anchor` leads on
     * from, and the true best came `owed` steps later. */
    lehr_waypoint anchor, before;
    lehr_score anchor_score;
    uint64_t anchored, owed;
    bool has_anchor;
    void *spare_scratch;

    /* Chain 0 audits its first proposals, until one is plainly right. */
    uint8_t audits_left, faults;

    /* Walkers on other threads that propose moves for this chain: see speculation.c. */
    struct lehr_walker **helpers;
    int helper_count;
    struct lehr_logged_move *log;
    uint64_t stretches; /* that have used the log */
    int in_step;        /* the walkers that are at this one's state, with itself; or 0 */
    lehr_stint stint;

    lehr_thresholds thresholds;
} lehr_walker;

typedef struct lehr_attempt {
    double delta;
    bool taken;
} lehr_attempt;

size_t lehr_custom_scratch_size(const lehr_problem *problem);

void *lehr_custom_state_new(const lehr_custom_problem *user);
void lehr_custom_state_free(const lehr_custom_problem *user, void *state);
void lehr_custom_state_copy(const lehr_custom_problem *user, void *to, const void *from);
void lehr_custom_state_archive(const void *context, void *state, lehr_archive *archive);
lehr_score lehr_custom_score(const lehr_custom_context *context, const void *state);

void *lehr_walker_new(const void *context, int first, int count);
void lehr_walker_seed(lehr_walker *walker, uint64_t stream);
void lehr_walker_free(void *pack);
void lehr_walker_start(void *pack, uint64_t anneal, const void *state);
void lehr_walker_measure(void *pack, lehr_score *now, lehr_score *best);
void lehr_walker_get(void *pack, int chain, bool best, void *state);
void lehr_walker_put(void *pack, int chain, const void *state, lehr_score score);
void lehr_walker_archive(void *pack, lehr_archive *archive);

lehr_outcome lehr_walker_advance(void *pack, lehr_slice *slice);
/* One step for calibration, which gives the change in energy that was proposed. */
double lehr_walker_probe(lehr_walker *walker, double temperature);

/* Tries a move that has just been proposed from the energy `before`, whether or not it will be
 * taken. False if `propose` has proved to be wrong. */
enum { LEHR_AUDITS = 32 };
bool lehr_walker_audit(lehr_walker *walker, double before, double delta, lehr_error *error);

/* Whether a step from the energy `before` did what it claimed. */
bool lehr_walker_verify(const lehr_walker *walker, double before, lehr_attempt move,
                        lehr_error *error);

lehr_status lehr_custom_calibrate(const void *context, const void *start, lehr_slice *slice,
                                  double *hot, double *cold);

#endif
