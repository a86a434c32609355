#include "models/function/marquardt.h"

#include <float.h>

/* What the proposals were for. */
enum { BEGIN, START, COLUMNS, TRIAL };
enum { MOST_CORRECTIONS = 3 };

/* Until an axis has pressed on a bound this often, steps stop short of it by this share. */
enum { NEARINGS = 3 };
static const double SHORT_OF_BOUND = 0.1;

static const double FIRST_DAMPING = 1e-3, LEAST_DAMPING = 1e-30, MOST_DAMPING = 1e12;
/* The damping that holds an axis still. */
static const double HOLDING = 1e60;
/* When the linear model promises less than this share of the energy, the first failure is the end.
 */
static const double SETTLED = 1e-13;

void lehr_marquardt_lay_out(lehr_marquardt *fit, lehr_descent *descent, lehr_arena *arena) {
    const lehr_space *space = descent->space;
    size_t n = space->reals, m = space->spec->residual_count;
    LEHR_TAKE(arena, fit->residuals, m);
    lehr_jacobian_lay_out(&fit->jacobian, space, arena);
    LEHR_TAKE(arena, fit->triangle, n * n);
    LEHR_TAKE(arena, fit->factor, n * n);
    double **vectors[] = {&fit->projection, &fit->slopes, &fit->scales, &fit->step,    &fit->image,
                          &fit->straight,   &fit->bend,   &fit->spare,  &fit->nearings};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        LEHR_TAKE(arena, *vectors[i], n);
    descent->proposals.most_bases = 1;
    descent->proposals.most_items = lehr_has_derivatives(space->spec) ? 1 : 1 + n;
    descent->proposals.width = m;
}

void lehr_marquardt_archive(lehr_marquardt *fit, const lehr_descent *descent,
                            lehr_archive *archive) {
    size_t n = descent->space->reals;
    LEHR_ARCHIVE_ARRAY(archive, fit->residuals, descent->space->spec->residual_count);
    lehr_jacobian_archive(&fit->jacobian, descent->space, archive);
    LEHR_ARCHIVE_ARRAY(archive, fit->triangle, n * n);
    LEHR_ARCHIVE_ARRAY(archive, fit->factor, n * n);
    double *vectors[] = {fit->projection, fit->slopes,   fit->scales,
                         fit->image,      fit->straight, fit->nearings};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        LEHR_ARCHIVE_ARRAY(archive, vectors[i], n);
    LEHR_ARCHIVE(archive, fit->foretold);
    LEHR_ARCHIVE(archive, fit->corrections);
    LEHR_ARCHIVE(archive, fit->damping);
    LEHR_ARCHIVE(archive, fit->growth);
    LEHR_ARCHIVE(archive, fit->widened);
    lehr_archive_flag(archive, &fit->settled);
    bool measured = descent->stage == BEGIN || descent->proposals.derivatives;
    lehr_archive_require(archive, measured || !lehr_has_derivatives(descent->space->spec));
}

/* ---- The linear model. ---- */

static void factorise(lehr_marquardt *fit, const lehr_space *space) {
    const double memory = 0.7; /* of a column's length, from one iteration to the next */
    size_t n = space->reals, m = space->spec->residual_count;
    for (size_t k = 0; k < n; k++) {
        double *row = fit->triangle + k * n;
        lehr_orthonormalize(fit->jacobian.columns, k, m, row);
        fit->projection[k] = lehr_dot(fit->jacobian.columns + k * m, fit->residuals, m);
        fit->slopes[k] = lehr_dot(row, fit->projection, k + 1);
        fit->scales[k] = fmax(memory * fit->scales[k], fit->jacobian.lengths[k]);
    }
}

/* Replaces b by the solution of the damped equations. */
static void substitute(const lehr_marquardt *fit, double *b, size_t n) {
    lehr_solve_lower(fit->factor, b, n);
    lehr_solve_upper(fit->factor, b, n);
}

/* Sets the image of the step, and returns the gain that the linear model foretells. */
static double foretell(lehr_marquardt *fit, size_t n) {
    memset(fit->image, 0, n * sizeof *fit->image);
    for (size_t k = 0; k < n; k++)
        lehr_add_scaled(fit->image, fit->step[k], fit->triangle + k * n, k + 1);
    return -2 * lehr_dot(fit->image, fit->projection, n) - lehr_dot(fit->image, fit->image, n);
}

static bool held(const lehr_marquardt *fit, const lehr_descent *descent, size_t k) {
    return fit->jacobian.lengths[k] == 0 ||
           lehr_axis_holds(&descent->space->axes[k], descent->point[k], fit->slopes[k]);
}

/* The root of what is added to the diagonal of J'J. Beside the damping, a step is weighed by the
 * room that the slope leaves it before a bound (Coleman and Li 1996). So a descent nears a bound
 * gradually, and does not begin by switching off a term of the model. */
static double restraint(const lehr_marquardt *fit, const lehr_descent *descent, size_t k,
                        double damping) {
    const lehr_axis *axis = &descent->space->axes[k];
    if (held(fit, descent, k))
        return fit->scales[k] > 0 ? sqrt(HOLDING) * fit->scales[k] : 1;
    double weight = fit->scales[k] * fit->scales[k];
    double room =
        fit->slopes[k] > 0 ? descent->point[k] - axis->low : axis->high - descent->point[k];
    double barrier = 0;
    if (damping > LEAST_DAMPING && room > 0 && fit->nearings[k] < NEARINGS)
        barrier = fabs(fit->slopes[k]) / room;
    return sqrt(damping * weight + barrier);
}

/* Solves for the step, and returns the gain that it promises if no bound is in its way. */
static double solve(lehr_marquardt *fit, const lehr_descent *descent, double damping) {
    size_t n = descent->space->reals;
    memcpy(fit->factor, fit->triangle, n * n * sizeof *fit->factor);
    for (size_t k = 0; k < n; k++) {
        memset(fit->spare, 0, n * sizeof *fit->spare);
        fit->spare[k] = restraint(fit, descent, k, damping);
        lehr_cholesky_add(fit->factor, fit->spare, n);
        fit->step[k] = -fit->slopes[k];
    }
    substitute(fit, fit->step, n);
    for (size_t k = 0; k < n; k++)
        if (held(fit, descent, k))
            fit->step[k] = 0;
    return foretell(fit, n);
}

/* Puts the trial at the end of the step, cut to the box, and returns the foretold gain. */
static double place_trial(lehr_marquardt *fit, lehr_descent *descent) {
    const lehr_space *space = descent->space;
    for (size_t k = 0; k < space->reals; k++) {
        const lehr_axis *axis = &space->axes[k];
        double t = descent->point[k];
        double moved = lehr_clamp(t + fit->step[k], axis->low, axis->high);
        if (moved != t + fit->step[k] && fit->nearings[k] < NEARINGS)
            moved += SHORT_OF_BOUND * (t - moved);
        descent->trial[k] = moved;
        fit->step[k] = moved - t;
    }
    return foretell(fit, space->reals);
}

/* The trial's residuals show how the valley curves away from the linear model. Solves for the bend
 * that follows it, and returns whether that is small enough beside the straight step to trust. */
static bool correct(lehr_marquardt *fit, const lehr_descent *descent) {
    const double trusted = 0.25;
    size_t n = descent->space->reals, m = descent->space->spec->residual_count;
    const double *reached = lehr_proposals_vector(&descent->proposals, 0);
    for (size_t k = 0; k < n; k++) {
        double expected = fit->projection[k] + fit->image[k];
        fit->spare[k] = expected - lehr_dot(fit->jacobian.columns + k * m, reached, m);
        fit->bend[k] = lehr_dot(fit->triangle + k * n, fit->spare, k + 1);
    }
    substitute(fit, fit->bend, n);
    double bend = 0, straight = 0;
    for (size_t k = 0; k < n; k++) {
        double weight = fit->scales[k] * fit->scales[k];
        if (fit->straight[k] == 0)
            fit->bend[k] = 0;
        bend += weight * fit->bend[k] * fit->bend[k];
        straight += weight * fit->straight[k] * fit->straight[k];
        fit->step[k] = fit->straight[k] + fit->bend[k];
    }
    return bend < trusted * straight;
}

/* ---- The descent. Each function returns whether it is over. ---- */

static void propose_point(lehr_marquardt *fit, lehr_descent *descent, const double *point,
                          bool with_columns) {
    lehr_proposals *proposals = &descent->proposals;
    lehr_proposals_clear(proposals);
    lehr_propose(proposals, descent->space, point);
    proposals->derivatives = lehr_has_derivatives(descent->space->spec);
    if (with_columns && !proposals->derivatives)
        lehr_jacobian_propose(&fit->jacobian, descent->space, proposals);
}

static bool propose_trial(lehr_marquardt *fit, lehr_descent *descent) {
    propose_point(fit, descent, descent->trial,
                  lehr_descent_speculates(descent, descent->space->reals));
    descent->stage = TRIAL;
    return false;
}

static bool propose_columns(lehr_marquardt *fit, lehr_descent *descent) {
    lehr_proposals_clear(&descent->proposals);
    lehr_add_base(&descent->proposals, descent->space, descent->point);
    lehr_jacobian_propose(&fit->jacobian, descent->space, &descent->proposals);
    descent->stage = COLUMNS;
    return false;
}

/* No step gains what the Jacobian promises, which may be for noise in it. Wider differences are
 * tried for as long as they help. */
static bool recover(lehr_marquardt *fit, lehr_descent *descent) {
    if (fit->settled || lehr_has_derivatives(descent->space->spec) ||
        !lehr_descent_sets_record(descent) || !lehr_improves(descent->energy, fit->widened) ||
        !lehr_jacobian_widen(&fit->jacobian))
        return true;
    fit->widened = descent->energy;
    fit->damping = FIRST_DAMPING;
    return propose_columns(fit, descent);
}

static void damp(lehr_marquardt *fit) {
    fit->damping *= fit->growth;
    fit->growth *= 2;
}

static bool aim(lehr_marquardt *fit, lehr_descent *descent) {
    for (; fit->damping > 0 && fit->damping < MOST_DAMPING && fit->growth > 1; damp(fit)) {
        if (!(solve(fit, descent, fit->damping) > DBL_EPSILON * descent->energy))
            break;
        fit->foretold = place_trial(fit, descent);
        if (fit->foretold > DBL_EPSILON * descent->energy) {
            memcpy(fit->straight, fit->step, descent->space->reals * sizeof *fit->step);
            fit->corrections = 0;
            return propose_trial(fit, descent);
        }
    }
    return recover(fit, descent);
}

/* An axis presses on a bound if its own Newton step would cross it. */
static void count_nearings(lehr_marquardt *fit, const lehr_descent *descent) {
    for (size_t k = 0; k < descent->space->reals; k++) {
        const lehr_axis *axis = &descent->space->axes[k];
        double end = descent->point[k] + fit->step[k];
        fit->nearings[k] = end < axis->low || end > axis->high ? fit->nearings[k] + 1 : 0;
    }
}

/* Along a direction that the data hardly determine, such as a line's offset against Unix time, the
 * damping would hide all that is left to gain. It is lowered until some of that shows. */
static bool read_columns(lehr_marquardt *fit, lehr_descent *descent) {
    const double slight = 1e-4, easing = 0.01;
    descent->stage = COLUMNS;
    if (!lehr_jacobian_read(&fit->jacobian, descent->space, &descent->proposals, descent->point,
                            fit->residuals, descent->iterations == 0))
        return false;
    factorise(fit, descent->space);
    double promised = solve(fit, descent, LEAST_DAMPING);
    count_nearings(fit, descent);
    fit->settled = promised >= 0 && promised <= SETTLED * descent->energy;
    if (descent->gain < slight * promised && !fit->settled)
        while (fit->damping > LEAST_DAMPING &&
               solve(fit, descent, fit->damping) < slight * promised)
            fit->damping *= easing;
    fit->growth = 2;
    return aim(fit, descent);
}

/* Moves on from the point that was proposed, which is now the descent's. */
static bool adopt(lehr_marquardt *fit, lehr_descent *descent) {
    const lehr_proposals *proposals = &descent->proposals;
    memcpy(fit->residuals, proposals->vectors, proposals->width * sizeof *fit->residuals);
    if (proposals->derivatives || proposals->count > 1)
        return read_columns(fit, descent);
    return propose_columns(fit, descent);
}

double lehr_durbin_watson(const double *residuals, size_t m) {
    double jumps = 0;
    for (size_t i = 1; i < m; i++)
        jumps += (residuals[i] - residuals[i - 1]) * (residuals[i] - residuals[i - 1]);
    return jumps / lehr_dot(residuals, residuals, m);
}

/* The residuals still run in long waves, and the iterations gain little for what they cost. */
static bool creeps_astray(const lehr_descent *descent) {
    enum { LEAST_ITERATIONS = 6, LEAST_VARIABLES = 6 };
    const double least_gain_per_variable = 2e-4, wavy = 1;
    size_t n = descent->space->reals;
    return n >= LEAST_VARIABLES && descent->iterations >= LEAST_ITERATIONS &&
           descent->gain < least_gain_per_variable * (double)n * descent->energy &&
           lehr_durbin_watson(descent->proposals.vectors, descent->proposals.width) < wavy;
}

static bool read_trial(lehr_marquardt *fit, lehr_descent *descent) {
    const double fair = 0.75, fastest_easing = 0.1;
    const lehr_proposals *proposals = &descent->proposals;
    double energy = proposals->items[0].score.energy;
    double agreement = (descent->energy - energy) / fit->foretold;
    /* A gain that comes with its Jacobian is not given up for a better one. */
    bool measured = proposals->count > 1 && agreement > 0;
    if (agreement < fair && !measured && !fit->settled && fit->corrections++ < MOST_CORRECTIONS &&
        correct(fit, descent)) {
        place_trial(fit, descent);
        return propose_trial(fit, descent);
    }
    if (!(energy < descent->energy)) {
        damp(fit);
        return fit->settled || aim(fit, descent);
    }
    double bias = 2 * agreement - 1;
    fit->damping = fmax(LEAST_DAMPING, fit->damping * fmax(fastest_easing, 1 - bias * bias * bias));
    memcpy(descent->point, descent->trial, descent->space->reals * sizeof *descent->point);
    if (!lehr_descent_pays(descent, energy) || (descent->goal.scouting && creeps_astray(descent)))
        return true;
    return adopt(fit, descent);
}

bool lehr_marquardt_advance(lehr_marquardt *fit, lehr_descent *descent) {
    switch (descent->stage) {
    case START:
        descent->energy = descent->proposals.items[0].score.energy;
        return descent->energy == INFINITY || adopt(fit, descent);
    case COLUMNS:
        return read_columns(fit, descent);
    case TRIAL:
        return read_trial(fit, descent);
    default:
        lehr_jacobian_begin(&fit->jacobian, descent->space);
        memset(fit->scales, 0, descent->space->reals * sizeof *fit->scales);
        memset(fit->nearings, 0, descent->space->reals * sizeof *fit->nearings);
        fit->damping = FIRST_DAMPING;
        fit->widened = descent->gain = INFINITY;
        propose_point(fit, descent, descent->point, descent->workers > 1);
        descent->stage = START;
        return false;
    }
}

bool lehr_marquardt_holds_any(const lehr_marquardt *fit, const lehr_descent *descent) {
    for (size_t k = 0; k < descent->space->reals; k++)
        if (held(fit, descent, k))
            return true;
    return false;
}
