/* Metropolis steps on the user's callbacks.
 *
 * The best state is saved only when a move leaves it, so a descent makes no copies. The simple form
 * then swaps buffers. The incremental form copies; but where a state is large and records come
 * thick and fast, it notes how many steps lie between the last copy and the record, and at the end
 * of the slice takes those steps again on the copy. */
#include "models/custom/steps.h"

#include <string.h>

static void evaluate_start(lehr_walker *walker) {
    walker->now = lehr_custom_score(walker->context, walker->state);
    walker->evaluated = true;
    note_record(walker);
}

HOT lehr_attempt simple_step(lehr_walker *walker, double temperature) {
    const lehr_custom_context *context = walker->context;
    if (!walker->evaluated) {
        evaluate_start(walker);
        return (lehr_attempt){0, false};
    }
    lehr_score score = propose_candidate(walker, context);
    if (walker->step.no_move)
        return (lehr_attempt){0, false};
    double delta = score.energy - walker->now.energy;
    if (!(delta <= allowance(walker, temperature)) && !is_lost(walker))
        return (lehr_attempt){delta, false};
    take_candidate(walker, score);
    return (lehr_attempt){delta, true};
}

static void mark(const lehr_walker *walker, lehr_waypoint *point) {
    point->random = walker->random;
    point->drawn = walker->thresholds.drawn;
    memcpy(point->scratch, walker->step.scratch, walker->context->user.scratch_size);
}

void lehr_walker_leave_best(lehr_walker *walker, uint64_t step) {
    const lehr_custom_problem *user = &walker->context->user;
    walker->at_best = false;
    if (walker->has_anchor && step - walker->anchored < walker->context->window) {
        walker->owed = step - walker->anchored;
        return;
    }
    lehr_custom_state_copy(user, walker->best, walker->state);
    if (user->undo) {
        lehr_step on_copy = walker->step;
        lehr_random random = walker->random;
        on_copy.random = &random;
        on_copy.scratch = memcpy(walker->spare_scratch, on_copy.scratch, user->scratch_size);
        user->undo(walker->best, &on_copy);
    }
    lehr_waypoint former = walker->anchor;
    walker->anchor = walker->before;
    walker->before = former;
    walker->anchor_score = walker->lowest;
    walker->anchored = step;
    walker->owed = 0;
    walker->has_anchor = walker->context->window > 0;
}

/* Leaving a large penalty leaves its rounding error in the running sum. The state is evaluated
 * afresh before it can set a record, and otherwise at most once a sweep. */
void lehr_walker_sharpen(lehr_walker *walker) {
    walker->blurred = walker->thresholds.drawn < walker->sharpened + walker->context->size &&
                      !lehr_better(walker->now, walker->lowest);
    if (!walker->blurred) {
        walker->now = lehr_custom_score(walker->context, walker->state);
        walker->sharpened = walker->thresholds.drawn;
    }
}

/* Takes or refuses the move that has been proposed. */
HOT lehr_attempt judge(lehr_walker *walker, const lehr_custom_context *context, double delta,
                       double temperature, uint64_t step) {
    double allowed = allowance(walker, temperature);
    if (walker->step.no_move) {
        walker->step.no_move = false;
        return (lehr_attempt){0, false};
    }
    if (!(delta <= allowed) && !is_lost(walker)) {
        refuse_move(walker, context);
        return (lehr_attempt){delta, false};
    }
    take_move(walker, context, delta, step);
    return (lehr_attempt){delta, true};
}

HOT lehr_attempt incremental_step(lehr_walker *walker, const lehr_custom_context *context,
                                  double temperature, uint64_t step) {
    if (walker->at_best && context->window)
        mark(walker, &walker->before);
    return judge(walker, context, propose(walker, context, context->sign), temperature, step);
}

HOT bool can_coast(const lehr_walker *walker) {
    return !(walker->at_best | walker->blurred | is_lost(walker)) &&
           !walker->context->user.violations;
}

/* Most steps need nothing but the rule, and beside a cheap move the bookkeeping costs a fifth of
 * their time. Takes such steps, and returns with the next move proposed, for `judge`. */
HOT double coast(lehr_walker *walker, const lehr_slice *slice, double sign, uint64_t *step,
                 uint64_t *accepted) {
    const lehr_custom_context *context = walker->context;
    const double temperature = slice->temperature[0];
    const lehr_halt halt = slice->halt;
    uint64_t used = walker->thresholds.drawn % LEHR_THRESHOLDS, left = slice->steps - *step;
    const float *first = walker->thresholds.batch + used, *next = first;
    const float *last = first + (left < LEHR_THRESHOLDS - used ? left : LEHR_THRESHOLDS - used) - 1;
    for (;; next++) {
        double delta = propose(walker, context, sign);
        if (next != last && !walker->step.no_move && !lehr_halted(halt)) {
            if (delta > temperature * *next) {
                refuse_move(walker, context);
                continue;
            }
            double energy = walker->now.energy + delta;
            if (energy >= walker->lowest.energy && !cancels(delta, energy)) {
                walker->now.energy = energy;
                ++*accepted;
                if (context->user.commit)
                    context->user.commit(walker->state, &walker->step);
                continue;
            }
        }
        walker->thresholds.drawn += (uint64_t)(next - first);
        *step += (uint64_t)(next - first);
        return delta;
    }
}

double lehr_walker_probe(lehr_walker *walker, double temperature) {
    if (walker->context->user.perturb)
        return simple_step(walker, temperature).delta;
    if (!walker->evaluated)
        evaluate_start(walker);
    walker->at_best = false;
    return incremental_step(walker, walker->context, temperature, 0).delta;
}

static bool alike(lehr_score a, lehr_score b) {
    return a.violation == b.violation && fabs(a.energy - b.energy) <= 1e-9 * fabs(a.energy);
}

void lehr_walker_confirm_best(lehr_walker *walker, lehr_score reached) {
    if (!alike(reached, walker->lowest))
        reached = lehr_custom_score(walker->context, walker->best);
    if (!alike(reached, walker->lowest))
        walker->lowest = reached;
}

/* Brings `best` up to date. */
static void settle_best(lehr_walker *walker, double temperature) {
    if (walker->owed && !walker->at_best) {
        lehr_walker again = {.context = walker->context,
                             .step = walker->step,
                             .random = walker->anchor.random,
                             .state = walker->best,
                             .now = walker->anchor_score,
                             .lowest = {.energy = -INFINITY, .violation = -INFINITY}};
        again.thresholds = walker->thresholds;
        again.thresholds.drawn = walker->anchor.drawn;
        again.thresholds.fill(&again.thresholds);
        again.step.random = &again.random;
        again.step.scratch = walker->anchor.scratch;
        for (uint64_t step = 0; step < walker->owed; step++)
            incremental_step(&again, walker->context, temperature, step);
        lehr_walker_confirm_best(walker, again.now);
    }
    walker->owed = 0;
    walker->has_anchor = false;
}

static bool audited_step(lehr_walker *walker, const lehr_slice *slice, uint64_t step,
                         lehr_attempt *move) {
    const lehr_custom_context *context = walker->context;
    double before = lehr_custom_score(context, walker->state).energy;
    if (walker->at_best && context->window)
        mark(walker, &walker->before);
    double delta = propose(walker, context, context->sign);
    if (!lehr_walker_audit(walker, before, delta, slice->error))
        return false;
    *move = judge(walker, context, delta, slice->temperature[0], step);
    return true;
}

typedef enum form { SIMPLE, INCREMENTAL, CHECKED } form;

HOT lehr_outcome walk(lehr_walker *walker, lehr_slice *slice, form kind) {
    const lehr_custom_context *context = walker->context;
    const double temperature = slice->temperature[0], target = slice->target;
    const lehr_halt halt = slice->halt;
    lehr_outcome outcome = LEHR_DONE;
    uint64_t step = 0, steps = slice->steps, accepted = 0;
    while (step < steps) {
        double before = kind == CHECKED ? lehr_custom_score(context, walker->state).energy : 0;
        lehr_attempt move;
        if (kind == INCREMENTAL && walker->audits_left) {
            if (!audited_step(walker, slice, step, &move)) {
                outcome = LEHR_FAILED;
                break;
            }
        } else if (kind == INCREMENTAL && can_coast(walker)) {
            double delta = context->sign > 0 ? coast(walker, slice, 1, &step, &accepted)
                                             : coast(walker, slice, -1, &step, &accepted);
            move = judge(walker, context, delta, temperature, step);
        } else {
            move = kind == SIMPLE ? simple_step(walker, temperature)
                                  : incremental_step(walker, context, temperature, step);
        }
        step++;
        accepted += move.taken;
        if (kind == CHECKED && !lehr_walker_verify(walker, before, move, slice->error))
            outcome = LEHR_FAILED;
        else if (move.taken && walker->at_best && walker->lowest.energy <= target &&
                 walker->lowest.violation == 0)
            outcome = LEHR_ARRIVED;
        else if (lehr_halted(halt))
            outcome = LEHR_HALTED;
        else
            continue;
        break;
    }
    slice->taken = step;
    slice->accepted[0] += accepted;
    return outcome;
}

lehr_outcome lehr_walk_alone(lehr_walker *walker, lehr_slice *slice) {
    walker->in_step = 0;
    walker->step.temperature = slice->temperature[0];
    if (walker->context->user.perturb)
        return walk(walker, slice, SIMPLE);
    if (!walker->evaluated)
        evaluate_start(walker);
    lehr_outcome outcome = LEHR_DONE;
    if (walker->context->check)
        outcome = walk(walker, slice, CHECKED);
    else
        outcome = walk(walker, slice, INCREMENTAL);
    settle_best(walker, slice->temperature[0]);
    return outcome;
}
