#include "models/function/sqp.h"

#include <float.h>

/* What the proposals were for. */
enum { BEGIN, START, SLOPES, TRIAL };
enum { MOST_TRIALS = 10, MOST_CORRECTIONS = 3 };

static const double ARMIJO = 1e-4; /* the share of the foretold gain that a step must make */
/* As shares of the box: steps shorter than the first are corrected until they are feasible, and a
 * descent that ends within the second of all constraints counts as a minimum. */
static const double SHORT_STEP = 0.02, NEARLY_FEASIBLE = 1e-5;
/* Restoring must remove this share of the squared distance, and other steps promise this share of
 * the merit. */
static const double LEAST_RESTORED = 0.01, SETTLED = 1e-13;

void lehr_sqp_lay_out(lehr_sqp *sqp, lehr_descent *descent, lehr_arena *arena) {
    const lehr_space *space = descent->space;
    size_t n = space->reals, m = space->spec->constraint_count;
    lehr_subproblem_lay_out(&sqp->model, space, arena);
    lehr_differences_lay_out(&sqp->differences, space, arena);
    LEHR_TAKE(arena, sqp->now.values, m);
    LEHR_TAKE(arena, sqp->kept.values, m);
    LEHR_TAKE(arena, sqp->weights, m);
    LEHR_TAKE(arena, sqp->prices, m);
    LEHR_TAKE(arena, sqp->shifted, m);
    LEHR_TAKE(arena, sqp->direction, n);
    LEHR_TAKE(arena, sqp->step, n);
    LEHR_TAKE(arena, sqp->change, n);
    LEHR_TAKE(arena, sqp->product, n);
    LEHR_TAKE(arena, sqp->columns, n * m);
    descent->proposals.most_bases = 1;
    descent->proposals.most_items = 1 + 2 * n;
    descent->proposals.width = m;
}

void lehr_sqp_archive(lehr_sqp *sqp, const lehr_descent *descent, lehr_archive *archive) {
    size_t n = descent->space->reals, m = descent->space->spec->constraint_count;
    lehr_subproblem_archive(&sqp->model, archive);
    lehr_archive_score(archive, &sqp->now.score);
    lehr_archive_score(archive, &sqp->kept.score);
    LEHR_ARCHIVE_ARRAY(archive, sqp->now.values, m);
    LEHR_ARCHIVE_ARRAY(archive, sqp->kept.values, m);
    LEHR_ARCHIVE_ARRAY(archive, sqp->weights, m);
    LEHR_ARCHIVE_ARRAY(archive, sqp->prices, m);
    LEHR_ARCHIVE_ARRAY(archive, sqp->direction, n);
    LEHR_ARCHIVE_ARRAY(archive, sqp->step, n);
    LEHR_ARCHIVE_ARRAY(archive, sqp->change, n);
    lehr_archive_flag(archive, &sqp->restoring);
    lehr_archive_flag(archive, &sqp->found);
    lehr_archive_flag(archive, &sqp->stepped);
    LEHR_ARCHIVE(archive, sqp->updates);
    LEHR_ARCHIVE(archive, sqp->length);
    LEHR_ARCHIVE(archive, sqp->foretold);
    LEHR_ARCHIVE(archive, sqp->trials);
    LEHR_ARCHIVE(archive, sqp->corrections);
    LEHR_ARCHIVE(archive, sqp->gauge.slope);
    LEHR_ARCHIVE(archive, sqp->gauge.noise);
}

/* ---- The merit of a point, and the Hessian. ---- */

static double squared_distance(const lehr_sqp *sqp, const double *values) {
    double sum = 0;
    for (size_t i = 0; i < sqp->model.space->spec->constraint_count; i++) {
        double distance = lehr_subproblem_distance(&sqp->model, i, values[i]);
        sum += distance * distance;
    }
    return sum;
}

static double penalty(const lehr_sqp *sqp, const double *values) {
    const lehr_function_spec *spec = sqp->model.space->spec;
    double sum = 0;
    for (size_t i = 0; i < spec->constraint_count; i++)
        sum += sqp->weights[i] * fabs(lehr_constraint_excess(spec, i, values[i]));
    return sum;
}

static double merit(const lehr_sqp *sqp, lehr_iterate iterate) {
    if (iterate.score.energy == INFINITY)
        return INFINITY;
    if (sqp->restoring)
        return squared_distance(sqp, iterate.values);
    return iterate.score.energy + penalty(sqp, iterate.values);
}

/* Makes the first step about a third of the box. A flat function still needs some curvature. */
static void reset_hessian(lehr_sqp *sqp, size_t n) {
    const double stride = 0.3;
    double slope = sqrt(lehr_dot(sqp->model.slopes, sqp->model.slopes, n));
    if (slope == 0)
        slope = sqp->now.score.energy != 0 ? DBL_EPSILON * fabs(sqp->now.score.energy) : 1;
    memset(sqp->model.hessian, 0, n * n * sizeof *sqp->model.hessian);
    for (size_t k = 0; k < n; k++)
        sqp->model.hessian[k * n + k] = slope / stride;
    sqp->updates = 0;
}

/* Adds the slopes of the Lagrangian, times `sign`. */
static void add_lagrangian(const lehr_sqp *sqp, double sign, double *sum) {
    const lehr_subproblem *model = &sqp->model;
    size_t n = model->space->reals;
    lehr_add_scaled(sum, sign, model->slopes, n);
    for (size_t i = 0; i < model->space->spec->constraint_count; i++)
        if (sqp->prices[i] != 0)
            lehr_add_scaled(sum, -sign * sqp->prices[i] * model->lengths[i], model->normals + i * n,
                            n);
}

static void update_hessian(lehr_sqp *sqp, size_t n) {
    const double least_kept = 0.2; /* of the curvature along the step */
    double *hessian = sqp->model.hessian, *step = sqp->step, *change = sqp->change;
    add_lagrangian(sqp, 1, change);
    for (size_t k = 0; k < n; k++)
        sqp->product[k] = lehr_dot(hessian + k * n, step, n);
    double expected = lehr_dot(step, sqp->product, n), seen = lehr_dot(step, change, n);
    /* A step that had to be cut is no sign of a Hessian that is too steep. A full one that finds it
     * so speaks for all of it, which matters where the solution is a vertex. */
    bool cut = sqp->length < 1;
    if (!(expected > 0) || !isfinite(seen) || (cut && seen < least_kept * expected))
        return;
    double size = sqrt(lehr_dot(change, change, n) / lehr_dot(sqp->product, sqp->product, n));
    size = cut ? 1 : lehr_clamp(size, least_kept, 1);
    sqp->updates++;
    for (size_t k = 0; k < n; k++)
        sqp->product[k] *= size;
    expected *= size;
    if (seen < least_kept * expected) {
        double share = (1 - least_kept) * expected / (expected - seen);
        for (size_t k = 0; k < n; k++)
            change[k] = share * change[k] + (1 - share) * sqp->product[k];
        seen = least_kept * expected;
    }
    for (size_t k = 0; k < n; k++)
        for (size_t j = 0; j < n; j++)
            hessian[k * n + j] = size * hessian[k * n + j] + change[k] * change[j] / seen -
                                 sqp->product[k] * sqp->product[j] / expected;
}

/* ---- Proposals. ---- */

static bool exact(const lehr_descent *descent) {
    return lehr_has_derivatives(descent->space->spec);
}

static double *propose_point(lehr_descent *descent) {
    lehr_proposals_clear(&descent->proposals);
    descent->proposals.derivatives = exact(descent);
    return lehr_propose(&descent->proposals, descent->space, descent->point);
}

static bool propose_slopes(lehr_sqp *sqp, lehr_descent *descent) {
    descent->stage = SLOPES;
    if (exact(descent)) {
        propose_point(descent);
        return false;
    }
    lehr_proposals_clear(&descent->proposals);
    lehr_add_base(&descent->proposals, descent->space, descent->point);
    lehr_differences_propose(&sqp->differences, descent->space, &descent->proposals);
    return false;
}

static bool propose_trial(lehr_sqp *sqp, lehr_descent *descent, const double *step, double length) {
    const lehr_space *space = descent->space;
    double *trial = propose_point(descent);
    for (size_t k = 0; k < space->reals; k++) {
        const lehr_axis *axis = &space->axes[k];
        trial[k] = lehr_clamp(trial[k] + length * step[k] * axis->width, axis->low, axis->high);
    }
    size_t differences = lehr_differences_count(&sqp->differences, space);
    if (!exact(descent) && lehr_descent_speculates(descent, differences))
        lehr_differences_propose(&sqp->differences, space, &descent->proposals);
    descent->stage = TRIAL;
    return false;
}

/* ---- The descent. Each function returns whether it is over. ---- */

static bool finish(const lehr_sqp *sqp, lehr_descent *descent) {
    const lehr_function_spec *spec = descent->space->spec;
    descent->energy = sqp->now.score.energy;
    for (size_t i = 0; sqp->now.score.violation > 0 && i < spec->constraint_count; i++) {
        double excess = fabs(lehr_constraint_excess(spec, i, sqp->now.values[i]));
        if (!(excess <= NEARLY_FEASIBLE * sqp->model.lengths[i]))
            descent->energy = INFINITY;
        descent->energy += fabs(sqp->prices[i]) * excess;
    }
    return true;
}

/* Each weight stays above its multiplier, so that the step leads down the merit. */
static void weigh(lehr_sqp *sqp, size_t m) {
    const double margin = 1.2;
    for (size_t i = 0; i < m; i++) {
        double length = sqp->model.lengths[i];
        sqp->prices[i] = length > 0 ? sqp->model.multipliers[i] / length : 0;
        double least = margin * fabs(sqp->prices[i]);
        sqp->weights[i] = fmax(least, 0.5 * (sqp->weights[i] + least));
    }
}

/* The constraints' values, by the linear model, a step away from those given. */
static const double *shift(lehr_sqp *sqp, const double *values, const double *step, double sign) {
    const lehr_subproblem *model = &sqp->model;
    size_t n = model->space->reals;
    for (size_t i = 0; i < model->space->spec->constraint_count; i++)
        sqp->shifted[i] =
            values[i] + sign * model->lengths[i] * lehr_dot(model->normals + i * n, step, n);
    return sqp->shifted;
}

/* Chooses the direction, and returns whether it leads down. */
static bool aim(lehr_sqp *sqp, lehr_descent *descent) {
    lehr_subproblem *model = &sqp->model;
    size_t n = descent->space->reals;
    const double *values = sqp->now.values;
    sqp->restoring = !lehr_subproblem_solve(model, descent->point, values);
    if (sqp->restoring && !lehr_subproblem_restore(model, descent->point, values))
        return false;
    memcpy(sqp->direction, model->step, n * sizeof *sqp->direction);
    sqp->length = 1;
    sqp->trials = sqp->corrections = 0;
    sqp->found = false;
    sqp->gauge.slope = NAN;
    if (sqp->restoring) {
        double before = squared_distance(sqp, values);
        sqp->foretold = squared_distance(sqp, shift(sqp, values, model->step, 1)) - before;
        return sqp->foretold < -LEAST_RESTORED * before;
    }
    weigh(sqp, descent->space->spec->constraint_count);
    sqp->foretold = lehr_dot(model->slopes, model->step, n) - penalty(sqp, values);
    descent->energy = merit(sqp, sqp->now);
    return sqp->now.score.violation > 0 || sqp->foretold < -SETTLED * fabs(descent->energy);
}

/* No progress from here: try with a fresh Hessian, or for a record, with better slopes. */
static bool recover(lehr_sqp *sqp, lehr_descent *descent, bool stuck) {
    sqp->stepped = false;
    if (!sqp->restoring && !exact(descent) && lehr_descent_sets_record(descent) && stuck &&
        lehr_differences_refine(&sqp->differences, descent->space, descent->point,
                                sqp->gauge.noise))
        return propose_slopes(sqp, descent);
    if (sqp->updates == 0)
        return finish(sqp, descent);
    reset_hessian(sqp, descent->space->reals);
    if (!aim(sqp, descent))
        return finish(sqp, descent);
    return propose_trial(sqp, descent, sqp->direction, 1);
}

/* Reads the slopes at the point, from item `first` on, and sets out from there. */
static bool turn(lehr_sqp *sqp, lehr_descent *descent, size_t first) {
    const lehr_proposals *proposals = &descent->proposals;
    const lehr_space *space = descent->space;
    if (lehr_differences_notice_rounding(&sqp->differences, space, proposals, first,
                                         descent->point))
        return propose_slopes(sqp, descent);
    if (proposals->derivatives) {
        memcpy(sqp->model.slopes, proposals->slopes, space->reals * sizeof *proposals->slopes);
    } else {
        lehr_differences_read(&sqp->differences, space, proposals, first, descent->point,
                              sqp->now.score.energy, sqp->model.slopes);
        lehr_differences_columns(&sqp->differences, space, proposals, first, descent->point,
                                 sqp->now.values, sqp->columns);
    }
    lehr_subproblem_set_normals(&sqp->model,
                                proposals->derivatives ? proposals->columns : sqp->columns);
    if (sqp->stepped)
        update_hessian(sqp, space->reals);
    else if (sqp->updates == 0)
        reset_hessian(sqp, space->reals);
    sqp->stepped = false;
    if (!aim(sqp, descent))
        return recover(sqp, descent, false);
    return propose_trial(sqp, descent, sqp->direction, 1);
}

static bool has_slopes(const lehr_proposals *proposals) {
    return proposals->derivatives || proposals->count > 1;
}

static lehr_iterate proposed(const lehr_proposals *proposals) {
    return (lehr_iterate){proposals->items[0].score, proposals->vectors};
}

static void copy_iterate(lehr_iterate *copy, lehr_iterate iterate, size_t m) {
    copy->score = iterate.score;
    memcpy(copy->values, iterate.values, m * sizeof *copy->values);
}

/* Moves to the kept trial, which is `latest` if it is the one just evaluated. */
static bool step_to_kept(lehr_sqp *sqp, lehr_descent *descent, bool latest) {
    enum { MOST_RESTORING_ITERATIONS = 50 };
    const lehr_space *space = descent->space;
    double before = merit(sqp, sqp->now), after = merit(sqp, sqp->kept);
    for (size_t k = 0; k < space->reals; k++) {
        sqp->step[k] = (descent->trial[k] - descent->point[k]) / space->axes[k].width;
        descent->point[k] = descent->trial[k];
        sqp->change[k] = 0;
    }
    add_lagrangian(sqp, -1, sqp->change);
    sqp->stepped = !sqp->restoring;
    copy_iterate(&sqp->now, sqp->kept, space->spec->constraint_count);
    bool pays;
    if (sqp->restoring)
        pays = after < (1 - LEAST_RESTORED) * before &&
               descent->iterations++ < MOST_RESTORING_ITERATIONS;
    else
        pays = lehr_descent_pays(descent, after);
    if (!pays)
        return finish(sqp, descent);
    if (latest && has_slopes(&descent->proposals))
        return turn(sqp, descent, 1);
    return propose_slopes(sqp, descent);
}

/* Solves again with the constraints' values as the trial found them, which follows their curves.
 * False if that changes the step too much to be trusted. */
static bool correct(lehr_sqp *sqp, const lehr_descent *descent) {
    const lehr_space *space = descent->space;
    const double *trial = descent->proposals.bases;
    for (size_t k = 0; k < space->reals; k++)
        sqp->step[k] = (trial[k] - descent->point[k]) / space->axes[k].width;
    const double *values = shift(sqp, descent->proposals.vectors, sqp->step, -1);
    if (!lehr_subproblem_solve(&sqp->model, descent->point, values))
        return false;
    double straight = lehr_dot(sqp->step, sqp->step, space->reals);
    lehr_add_scaled(sqp->step, -1, sqp->model.step, space->reals);
    double bend = lehr_dot(sqp->step, sqp->step, space->reals);
    return bend > 0 && bend < 0.25 * straight;
}

/* Whether it breaks a constraint, or an inequality by however little. */
static bool falls_outside(const lehr_function_spec *spec, lehr_iterate iterate) {
    for (size_t i = 0; i < spec->constraint_count; i++)
        if (spec->constraint_lower[i] < spec->constraint_upper[i] &&
            lehr_constraint_excess(spec, i, iterate.values[i]) != 0)
            return true;
    return iterate.score.violation > 0;
}

/* A correction costs one evaluation. It may save a full step that was refused, and it makes a short
 * one feasible, so that it can be a record. */
static bool worth_correcting(const lehr_sqp *sqp, const lehr_descent *descent, bool kept) {
    lehr_iterate trial = proposed(&descent->proposals);
    if (sqp->restoring || sqp->length < 1 || trial.score.energy == INFINITY ||
        !falls_outside(descent->space->spec, trial))
        return false;
    if (!kept)
        return sqp->corrections == 0;
    double length = sqrt(lehr_dot(sqp->direction, sqp->direction, descent->space->reals));
    return sqp->corrections < MOST_CORRECTIONS && length < SHORT_STEP &&
           descent->proposals.count == 1;
}

static bool read_trial(lehr_sqp *sqp, lehr_descent *descent) {
    const double least_cut = 0.5, most_cut = 0.1;
    const lehr_proposals *proposals = &descent->proposals;
    double reached = merit(sqp, proposed(proposals)), rise = reached - merit(sqp, sqp->now);
    lehr_gauge_noise(&sqp->gauge, sqp->length, rise);
    bool kept = sqp->found ? reached < merit(sqp, sqp->kept)
                           : rise < 0 && rise <= ARMIJO * sqp->length * sqp->foretold;
    if (kept) {
        sqp->found = true;
        copy_iterate(&sqp->kept, proposed(proposals), proposals->width);
        memcpy(descent->trial, proposals->bases, descent->space->reals * sizeof *descent->trial);
    }
    if (worth_correcting(sqp, descent, kept) && correct(sqp, descent)) {
        sqp->corrections++;
        return propose_trial(sqp, descent, sqp->model.step, 1);
    }
    if (sqp->found)
        return step_to_kept(sqp, descent, kept);
    double foretold = sqp->length * sqp->foretold;
    sqp->length *= lehr_clamp(-0.5 * foretold / (rise - foretold), most_cut, least_cut);
    bool futile = sqp->length * sqp->foretold > -DBL_EPSILON * fabs(merit(sqp, sqp->now));
    if (++sqp->trials >= MOST_TRIALS || futile)
        return recover(sqp, descent, true);
    return propose_trial(sqp, descent, sqp->direction, sqp->length);
}

static bool read_start(lehr_sqp *sqp, lehr_descent *descent) {
    const lehr_proposals *proposals = &descent->proposals;
    copy_iterate(&sqp->now, proposed(proposals), proposals->width);
    descent->energy = lehr_valid_energy(sqp->now.score);
    if (sqp->now.score.energy == INFINITY || descent->space->reals == 0)
        return true;
    return has_slopes(proposals) ? turn(sqp, descent, 1) : propose_slopes(sqp, descent);
}

static bool begin(lehr_sqp *sqp, lehr_descent *descent) {
    size_t m = descent->space->spec->constraint_count;
    lehr_differences_begin(&sqp->differences, descent->space->reals);
    memset(sqp->weights, 0, m * sizeof *sqp->weights);
    memset(sqp->prices, 0, m * sizeof *sqp->prices);
    sqp->updates = 0;
    sqp->stepped = false;
    sqp->gauge.noise = 0;
    propose_point(descent);
    if (!exact(descent) && descent->workers > 1)
        lehr_differences_propose(&sqp->differences, descent->space, &descent->proposals);
    descent->stage = START;
    return false;
}

bool lehr_sqp_advance(lehr_sqp *sqp, lehr_descent *descent) {
    switch (descent->stage) {
    case START:
        return read_start(sqp, descent);
    case SLOPES:
        return turn(sqp, descent, 0);
    case TRIAL:
        return read_trial(sqp, descent);
    default:
        return begin(sqp, descent);
    }
}
