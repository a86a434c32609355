/* The parts of a step, for a walker alone and for several that share a chain. */
#ifndef LEHR_MODELS_CUSTOM_STEPS_H
#define LEHR_MODELS_CUSTOM_STEPS_H

#include "models/custom/custom.h"

#include <float.h>
#include <math.h>

lehr_outcome lehr_walk_alone(lehr_walker *walker, lehr_slice *slice);

/* Called with the move proposed, and perhaps made, but not committed. */
void lehr_walker_leave_best(lehr_walker *walker, uint64_t step);
/* Called once repeated moves have brought `best` to the score `reached`. Should the callbacks not
 * have repeated themselves, it still gets a true score. */
void lehr_walker_confirm_best(lehr_walker *walker, lehr_score reached);
void lehr_walker_sharpen(lehr_walker *walker);

#define HOT static inline __attribute__((always_inline))

static const double CANCELLATION = 1e4;

HOT void swap(void **a, void **b) {
    void *first = *a;
    *a = *b;
    *b = first;
}

/* The Metropolis rule: a move is taken if it rises no more than this. */
HOT double allowance(lehr_walker *walker, double temperature) {
    return temperature * lehr_next_threshold(&walker->thresholds);
}

/* A chain with no finite value wanders freely until it finds one. */
HOT bool is_lost(const lehr_walker *walker) {
    return !(walker->now.energy <= DBL_MAX);
}

HOT void note_record(lehr_walker *walker) {
    if (lehr_better(walker->now, walker->lowest) && !is_lost(walker)) {
        walker->lowest = walker->now;
        walker->at_best = true;
    }
}

/* ---- The simple form. ---- */

HOT lehr_score propose_candidate(lehr_walker *walker, const lehr_custom_context *context) {
    lehr_custom_state_copy(&context->user, walker->candidate, walker->state);
    walker->step.no_move = false;
    context->user.perturb(walker->candidate, &walker->step);
    return walker->step.no_move ? LEHR_UNSCORED : lehr_custom_score(context, walker->candidate);
}

HOT void take_candidate(lehr_walker *walker, lehr_score score) {
    if (walker->at_best)
        swap(&walker->best, &walker->state);
    swap(&walker->state, &walker->candidate);
    walker->at_best = false;
    walker->now = score;
    note_record(walker);
}

/* ---- The incremental form. ---- */

HOT bool cancels(double delta, double energy) {
    return fabs(delta) > CANCELLATION * fabs(energy);
}

HOT double propose(lehr_walker *walker, const lehr_custom_context *context, double sign) {
    return sign * context->user.propose(walker->state, &walker->step);
}

HOT void refuse_move(lehr_walker *walker, const lehr_custom_context *context) {
    if (context->user.undo)
        context->user.undo(walker->state, &walker->step);
}

HOT void take_move(lehr_walker *walker, const lehr_custom_context *context, double delta,
                   uint64_t step) {
    const lehr_custom_problem *user = &context->user;
    /* Even a move downhill may break a constraint. */
    if (walker->at_best && (delta > 0 || user->violations) && !is_lost(walker))
        lehr_walker_leave_best(walker, step);
    if (user->commit)
        user->commit(walker->state, &walker->step);
    if (is_lost(walker)) {
        walker->now = lehr_custom_score(context, walker->state);
    } else {
        walker->now.energy += delta;
        if (user->violations)
            walker->now.violation = (double)user->violations(walker->state, user->user);
        if (cancels(delta, walker->now.energy) || walker->blurred)
            lehr_walker_sharpen(walker);
    }
    note_record(walker);
}

#endif
