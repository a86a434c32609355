#include "models/function/bfgs.h"

#include <float.h>

enum { START, MEASURE, SEARCH };
enum { MOST_TRIALS = 12 };

void lehr_bfgs_lay_out(lehr_bfgs *bfgs, const lehr_space *space, lehr_arena *arena) {
    size_t n = space->reals;
    /* A long memory costs little beside n evaluations for each gradient. */
    bool cheap = space->spec->gradient || space->spec->change || n > 1000;
    bfgs->memory = cheap ? 8 : (size_t)fmin(4 * (double)n + 4, 200);
    LEHR_TAKE(arena, bfgs->steps, (bfgs->memory + 1) * n);
    LEHR_TAKE(arena, bfgs->changes, (bfgs->memory + 1) * n);
    LEHR_TAKE(arena, bfgs->curvatures, bfgs->memory + 1);
    LEHR_TAKE(arena, bfgs->shares, bfgs->memory);
    LEHR_TAKE(arena, bfgs->scales, n);
    LEHR_TAKE(arena, bfgs->slopes, n);
    LEHR_TAKE(arena, bfgs->direction, n);
    LEHR_TAKE(arena, bfgs->trial_slopes, n);
    LEHR_TAKE(arena, bfgs->best_slopes, n);
    lehr_differences_lay_out(&bfgs->differences, space, arena);
}

void lehr_bfgs_archive(lehr_bfgs *bfgs, const lehr_space *space, lehr_archive *archive) {
    size_t n = space->reals;
    LEHR_ARCHIVE(archive, bfgs->pairs);
    LEHR_ARCHIVE(archive, bfgs->next);
    LEHR_ARCHIVE_ARRAY(archive, bfgs->steps, (bfgs->memory + 1) * n);
    LEHR_ARCHIVE_ARRAY(archive, bfgs->changes, (bfgs->memory + 1) * n);
    LEHR_ARCHIVE_ARRAY(archive, bfgs->curvatures, bfgs->memory + 1);
    LEHR_ARCHIVE_ARRAY(archive, bfgs->scales, n);
    lehr_archive_flag(archive, &bfgs->stepped);
    LEHR_ARCHIVE_ARRAY(archive, bfgs->slopes, n);
    LEHR_ARCHIVE_ARRAY(archive, bfgs->direction, n);
    LEHR_ARCHIVE(archive, bfgs->length);
    LEHR_ARCHIVE(archive, bfgs->best_length);
    LEHR_ARCHIVE(archive, bfgs->best_energy);
    LEHR_ARCHIVE_ARRAY(archive, bfgs->best_slopes, n);
    LEHR_ARCHIVE(archive, bfgs->trials);
    LEHR_ARCHIVE(archive, bfgs->stray);
    lehr_archive_require(archive, bfgs->pairs <= bfgs->memory && bfgs->next <= bfgs->memory);
}

/* ---- The direction. ---- */

/* Fits the diagonal to a new pair, by the update of Gilbert and Lemaréchal (1989). While
 * no pair has been forgotten, they hold the steep directions and the diagonal need hardly shrink.
 */
static void learn_scales(lehr_bfgs *bfgs, size_t n, const double *step, const double *change,
                         double curvature, double scale) {
    double *scales = bfgs->scales, along = 0, across = 0;
    for (size_t k = 0; k < n; k++) {
        if (bfgs->pairs == 0)
            scales[k] = scale;
        along += step[k] * step[k] / scales[k];
        across += change[k] * change[k] * scales[k];
    }
    double size = curvature / across;
    if (size < 1 && bfgs->pairs < bfgs->memory)
        size = sqrt(sqrt(size));
    for (size_t k = 0; k < n; k++) {
        double old = 1 / (size * scales[k]), share = step[k] * (step[k] / scales[k]) / along;
        scales[k] = 1 / (old * (1 - 0.99 * share) + change[k] * change[k] / curvature);
    }
}

/* Completes the pair of the last step, and adopts the slopes at its end. */
static void learn_curvature(lehr_bfgs *bfgs, size_t n, const double *slopes) {
    double *step = bfgs->steps + bfgs->next * n, *change = bfgs->changes + bfgs->next * n;
    if (bfgs->stepped) {
        /* Leaving out the axes that did not move gives the curvature within the box's face. */
        for (size_t k = 0; k < n; k++)
            change[k] = step[k] != 0 ? slopes[k] - bfgs->slopes[k] : 0;
        double curvature = lehr_dot(step, change, n);
        double scale = curvature / lehr_dot(change, change, n);
        if (scale > 0 && scale < INFINITY) {
            learn_scales(bfgs, n, step, change, curvature, scale);
            bfgs->curvatures[bfgs->next] = curvature;
            bfgs->next = bfgs->next == bfgs->memory ? 0 : bfgs->next + 1;
            bfgs->pairs += bfgs->pairs < bfgs->memory;
        }
    }
    bfgs->stepped = false;
    memcpy(bfgs->slopes, slopes, n * sizeof *slopes);
}

static void apply_inverse_hessian(lehr_bfgs *bfgs, size_t n) {
    double *direction = bfgs->direction;
    size_t slot = bfgs->next;
    for (size_t age = 0; age < bfgs->pairs; age++) {
        slot = slot ? slot - 1 : bfgs->memory;
        bfgs->shares[age] = lehr_dot(bfgs->steps + slot * n, direction, n) / bfgs->curvatures[slot];
        lehr_add_scaled(direction, -bfgs->shares[age], bfgs->changes + slot * n, n);
    }
    for (size_t k = 0; k < n; k++)
        direction[k] *= bfgs->scales[k];
    for (size_t age = bfgs->pairs; age-- > 0;) {
        double back = lehr_dot(bfgs->changes + slot * n, direction, n) / bfgs->curvatures[slot];
        lehr_add_scaled(direction, bfgs->shares[age] - back, bfgs->steps + slot * n, n);
        slot = slot == bfgs->memory ? 0 : slot + 1;
    }
}

/* Begins a line search; false if no direction leads down. */
static bool aim(lehr_bfgs *bfgs, lehr_descent *descent, const lehr_space *space) {
    size_t n = space->reals;
    const double *point = descent->point, *slopes = bfgs->slopes;
    double *direction = bfgs->direction, longest = 0;
    for (size_t k = 0; k < n; k++)
        direction[k] = lehr_axis_holds(&space->axes[k], point[k], slopes[k]) ? 0 : -slopes[k];
    if (bfgs->pairs)
        apply_inverse_hessian(bfgs, n);
    for (size_t k = 0; k < n; k++) {
        const lehr_axis *axis = &space->axes[k];
        if (lehr_axis_holds(axis, point[k], slopes[k]) ||
            lehr_axis_holds(axis, point[k], -direction[k]))
            direction[k] = 0;
        longest = fabs(direction[k]) > longest ? fabs(direction[k]) : longest;
    }
    bfgs->length = bfgs->pairs ? fmin(1, 0.25 / longest) : descent->stride / longest;
    bfgs->best_length = 0;
    bfgs->best_energy = descent->energy;
    bfgs->trials = 0;
    descent->stage = SEARCH;
    return lehr_dot(direction, slopes, n) < 0;
}

/* ---- The descent. Each function returns whether it is over. ---- */

static double evaluate_exactly(const lehr_descent *descent, lehr_probe *probe, const double *point,
                               double *slopes) {
    double energy = lehr_probe_gradient(probe, point, slopes);
    for (size_t k = 0; descent->spring > 0 && k < probe->space->reals; k++) {
        double stretch = lehr_axis_offset(&probe->space->axes[k], point[k]);
        energy += descent->spring * stretch * stretch;
        slopes[k] += 2 * descent->spring * stretch;
    }
    return energy;
}

/* No progress from here: try with better slopes, or else without the memory. */
static bool recover(lehr_bfgs *bfgs, lehr_descent *descent, const lehr_probe *probe) {
    if (!probe->spec->gradient &&
        lehr_differences_refine(&bfgs->differences, probe->space, descent->point, bfgs->stray)) {
        bfgs->stepped = false;
        descent->stage = MEASURE;
        return false;
    }
    if (bfgs->pairs == 0)
        return true;
    bfgs->pairs = 0;
    return !aim(bfgs, descent, probe->space);
}

static bool turn(lehr_bfgs *bfgs, lehr_descent *descent, const lehr_probe *probe,
                 const double *slopes) {
    learn_curvature(bfgs, probe->space->reals, slopes);
    return aim(bfgs, descent, probe->space) ? false : recover(bfgs, descent, probe);
}

/* Puts the trial at `length` along the projected path, keeps the step in the next slot, and returns
 * the change in energy that the slopes foretell. */
static double place_trial(lehr_bfgs *bfgs, lehr_descent *descent, const lehr_space *space,
                          double length) {
    double *step = bfgs->steps + bfgs->next * space->reals;
    for (size_t k = 0; k < space->reals; k++) {
        const lehr_axis *axis = &space->axes[k];
        double t = descent->point[k] + length * bfgs->direction[k] * axis->width;
        descent->trial[k] = lehr_clamp(t, axis->low, axis->high);
        step[k] = (descent->trial[k] - descent->point[k]) / axis->width;
    }
    return lehr_dot(step, bfgs->slopes, space->reals);
}

static bool end_search(lehr_bfgs *bfgs, lehr_descent *descent, const lehr_probe *probe) {
    const lehr_space *space = probe->space;
    if (bfgs->best_length == 0)
        return recover(bfgs, descent, probe);
    if (bfgs->best_length != bfgs->length)
        place_trial(bfgs, descent, space, bfgs->best_length);
    memcpy(descent->point, descent->trial, space->reals * sizeof *descent->point);
    if (!lehr_descent_pays(descent, space->reals, bfgs->best_energy))
        return true;
    bfgs->stepped = true;
    if (probe->spec->gradient)
        return turn(bfgs, descent, probe, bfgs->best_slopes);
    /* A step cut this short is a sign of slopes that are too rough. */
    if (!bfgs->differences.central && bfgs->pairs && bfgs->best_length < 1e-3)
        return recover(bfgs, descent, probe);
    descent->stage = MEASURE;
    return false;
}

/* Tries one length, and takes the next from the parabola through it. A value costs little beside a
 * gradient by differences, so without the user's gradient the search is a close one. */
static bool search(lehr_bfgs *bfgs, lehr_descent *descent, lehr_probe *probe) {
    bool exact = probe->spec->gradient;
    double foretold = place_trial(bfgs, descent, probe->space, bfgs->length);
    if (!(foretold < -DBL_EPSILON * fabs(descent->energy)))
        return end_search(bfgs, descent, probe);
    double energy = exact ? evaluate_exactly(descent, probe, descent->trial, bfgs->trial_slopes)
                          : lehr_probe_point(probe, descent->trial);
    if (energy != descent->energy && energy < INFINITY)
        bfgs->stray = fabs(energy - descent->energy);
    double excess = energy - descent->energy - foretold;
    double factor = excess > 0 ? -0.5 * foretold / excess : INFINITY;
    bool better = energy < bfgs->best_energy && energy - descent->energy <= 1e-4 * foretold;
    if (better) {
        bfgs->best_length = bfgs->length;
        bfgs->best_energy = energy;
        double *spare = bfgs->best_slopes;
        bfgs->best_slopes = bfgs->trial_slopes;
        bfgs->trial_slopes = spare;
    }
    bool close = exact ? factor < 5 : factor > 0.9 && factor < 1.1;
    bool refined = bfgs->trials > 1 && factor < 2;
    if (++bfgs->trials >= MOST_TRIALS || (better ? close || refined : bfgs->best_length > 0))
        return end_search(bfgs, descent, probe);
    bfgs->length *= better ? fmin(factor, 4) : lehr_clamp(factor, 0.1, 0.5);
    return false;
}

static bool start(lehr_bfgs *bfgs, lehr_descent *descent, lehr_probe *probe) {
    bool exact = probe->spec->gradient && probe->space->reals > 0;
    lehr_differences_begin(&bfgs->differences, probe->space->reals);
    bfgs->pairs = 0;
    bfgs->stray = 0;
    bfgs->stepped = false;
    descent->stage = MEASURE;
    descent->energy = exact ? evaluate_exactly(descent, probe, descent->point, bfgs->best_slopes)
                            : lehr_probe_point(probe, descent->point);
    if (descent->energy == INFINITY || probe->space->reals == 0)
        return true;
    return exact && turn(bfgs, descent, probe, bfgs->best_slopes);
}

bool lehr_bfgs_advance(lehr_bfgs *bfgs, lehr_descent *descent, lehr_probe *probe) {
    switch (descent->stage) {
    case START:
        return start(bfgs, descent, probe);
    case MEASURE:
        return lehr_differences_measure(&bfgs->differences, descent, probe) &&
               turn(bfgs, descent, probe, bfgs->differences.slopes);
    default:
        return search(bfgs, descent, probe);
    }
}
