#include "models/function/bfgs.h"

#include <float.h>

/* What the proposals were for. */
enum { BEGIN, START, SLOPES, TRIAL, FAN };
enum { MOST_TRIALS = 12, MOST_FANS = 4 };

static const double ARMIJO = 1e-4;       /* the share of the foretold gain that a step must make */
static const double LONGEST_STEP = 0.25; /* as a share of an axis */
/* A descent has converged when its next step promises less than this share of the energy. */
static const double SETTLED = 2e-13;
/* A line's least point gains half of what true slopes foretell. This little is a sign of rough
 * ones. */
static const double ROUGH_SHARE = 0.05;

/* The multiples of a length that idle workers try beside it, the likeliest first. */
static const double FAN_OF[] = {0.4, 2.5, 0.15, 6, 0.05, 15, 0.01};
enum { MOST_IN_FAN = sizeof FAN_OF / sizeof *FAN_OF };

void lehr_bfgs_lay_out(lehr_bfgs *bfgs, lehr_descent *descent, lehr_arena *arena) {
    enum { SHORT_MEMORY = 8, LONG_MEMORY = 200, MOST_WHOLE = 400, MANY_VARIABLES = 1000 };
    const lehr_space *space = descent->space;
    size_t n = space->reals;
    /* A long memory costs little beside n evaluations for each gradient. */
    bool exact = lehr_has_derivatives(space->spec);
    bool cheap = exact || space->spec->change || n > MANY_VARIABLES;
    bfgs->curvature.n = n;
    bfgs->curvature.memory = cheap ? SHORT_MEMORY : (size_t)fmin((double)n + 4, LONG_MEMORY);
    bfgs->curvature.has_matrix = !cheap && n <= MOST_WHOLE;
    lehr_curvature_lay_out(&bfgs->curvature, arena);
    LEHR_TAKE(arena, bfgs->slopes, n);
    LEHR_TAKE(arena, bfgs->direction, n);
    LEHR_TAKE(arena, bfgs->trial_slopes, n);
    LEHR_TAKE(arena, bfgs->best_slopes, n);
    lehr_differences_lay_out(&bfgs->differences, space, arena);
    descent->proposals.most_bases = descent->workers > 1 ? 1 + MOST_IN_FAN : 1;
    descent->proposals.most_items = descent->proposals.most_bases + (exact ? 0 : 2 * n);
}

void lehr_bfgs_archive(lehr_bfgs *bfgs, const lehr_descent *descent, lehr_archive *archive) {
    size_t n = descent->space->reals;
    lehr_curvature_archive(&bfgs->curvature, archive);
    lehr_archive_flag(archive, &bfgs->stepped);
    lehr_archive_flag(archive, &bfgs->estimated);
    LEHR_ARCHIVE_ARRAY(archive, bfgs->slopes, n);
    LEHR_ARCHIVE_ARRAY(archive, bfgs->direction, n);
    LEHR_ARCHIVE(archive, bfgs->length);
    LEHR_ARCHIVE(archive, bfgs->foretold);
    LEHR_ARCHIVE(archive, bfgs->best_length);
    LEHR_ARCHIVE(archive, bfgs->best_energy);
    LEHR_ARCHIVE_ARRAY(archive, bfgs->best_slopes, n);
    LEHR_ARCHIVE(archive, bfgs->trials);
    LEHR_ARCHIVE(archive, bfgs->gauge.slope);
    LEHR_ARCHIVE(archive, bfgs->gauge.noise);
    bool by_differences = descent->stage == SLOPES || descent->stage == FAN;
    lehr_archive_require(archive, !by_differences || !lehr_has_derivatives(descent->space->spec));
    lehr_archive_require(archive, descent->stage == BEGIN || descent->proposals.base_count > 0);
}

/* ---- Proposals. ---- */

static bool exact(const lehr_descent *descent) {
    return lehr_has_derivatives(descent->space->spec) && descent->space->reals > 0;
}

static void propose_start(lehr_bfgs *bfgs, lehr_descent *descent) {
    lehr_proposals_clear(&descent->proposals);
    lehr_propose(&descent->proposals, descent->space, descent->point);
    descent->proposals.derivatives = exact(descent);
    if (!exact(descent) && descent->workers > 1)
        lehr_differences_propose(&bfgs->differences, descent->space, &descent->proposals);
    bfgs->stepped = bfgs->estimated = false;
    descent->stage = START;
}

static void propose_slopes(lehr_bfgs *bfgs, lehr_descent *descent) {
    lehr_proposals_clear(&descent->proposals);
    lehr_add_base(&descent->proposals, descent->space, descent->point);
    lehr_differences_propose(&bfgs->differences, descent->space, &descent->proposals);
    descent->proposals.by_change = descent->space->spec->change;
    descent->stage = SLOPES;
}

/* Puts the trial at `length` along the projected path, keeps the step for the next pair, and
 * returns the change in energy that the slopes foretell. */
static double place_trial(lehr_bfgs *bfgs, lehr_descent *descent, double length) {
    const lehr_space *space = descent->space;
    double *step = lehr_curvature_step(&bfgs->curvature);
    for (size_t k = 0; k < space->reals; k++) {
        const lehr_axis *axis = &space->axes[k];
        double t = descent->point[k] + length * bfgs->direction[k] * axis->width;
        descent->trial[k] = lehr_clamp(t, axis->low, axis->high);
        step[k] = (descent->trial[k] - descent->point[k]) / axis->width;
    }
    return lehr_dot(step, bfgs->slopes, space->reals);
}

/* The differences leave no worker idle, so they are best taken at a point that is already known. */
static bool fills_rounds(const lehr_bfgs *bfgs, const lehr_descent *descent) {
    return lehr_differences_count(&bfgs->differences, descent->space) % descent->workers == 0;
}

/* Proposes the trial, after as many other lengths as there are idle workers. Its slopes are
 * measured with it if that saves a round, or once an earlier fan has chosen its length. */
static void propose_fan(lehr_bfgs *bfgs, lehr_descent *descent) {
    lehr_proposals *proposals = &descent->proposals;
    size_t differences = lehr_differences_count(&bfgs->differences, descent->space);
    if (bfgs->best_length == 0 && !lehr_descent_speculates(descent, differences))
        differences = 0;
    size_t idle = descent->workers - 1 - differences % descent->workers;
    if (differences && fills_rounds(bfgs, descent))
        idle = 0;
    for (size_t i = 0; i < idle && i < MOST_IN_FAN; i++) {
        place_trial(bfgs, descent, FAN_OF[i] * bfgs->length);
        lehr_propose(proposals, descent->space, descent->trial);
    }
    place_trial(bfgs, descent, bfgs->length);
    lehr_propose(proposals, descent->space, descent->trial);
    if (differences)
        lehr_differences_propose(&bfgs->differences, descent->space, proposals);
    descent->stage = FAN;
}

/* False if the step is too short to gain anything. */
static bool propose_trial(lehr_bfgs *bfgs, lehr_descent *descent, bool fan) {
    bfgs->foretold = place_trial(bfgs, descent, bfgs->length);
    if (!(bfgs->foretold < -DBL_EPSILON * fabs(descent->energy)))
        return false;
    lehr_proposals_clear(&descent->proposals);
    if (fan) {
        propose_fan(bfgs, descent);
        return true;
    }
    lehr_propose(&descent->proposals, descent->space, descent->trial);
    descent->proposals.derivatives = exact(descent);
    descent->stage = TRIAL;
    return true;
}

/* Sets the direction, from the steepest descent along the free axes, and the first length.
 * False if there is no direction. */
static bool bend(lehr_bfgs *bfgs, const lehr_descent *descent, const double *free_descent) {
    const lehr_space *space = descent->space;
    double *direction = bfgs->direction, longest = 0;
    memcpy(direction, free_descent, space->reals * sizeof *direction);
    if (bfgs->curvature.pairs)
        lehr_curvature_apply(&bfgs->curvature, direction);
    for (size_t k = 0; k < space->reals; k++) {
        bool held = free_descent[k] == 0 && bfgs->slopes[k] != 0;
        if (held || lehr_axis_holds(&space->axes[k], descent->point[k], -direction[k]))
            direction[k] = 0;
        longest = fabs(direction[k]) > longest ? fabs(direction[k]) : longest;
    }
    bfgs->length =
        bfgs->curvature.pairs ? fmin(1, LONGEST_STEP / longest) : descent->goal.stride / longest;
    return longest > 0 && bfgs->length < INFINITY;
}

/* Begins a line search; false if no direction leads down. In a narrow valley, a step that a bound
 * cuts short may lead uphill. The axes that met a bound then rest for an iteration, which leaves a
 * way down (Bertsekas 1982). */
static bool aim(lehr_bfgs *bfgs, lehr_descent *descent) {
    enum { MOST_RETRIES = 3 };
    const lehr_space *space = descent->space;
    double *free_descent = bfgs->trial_slopes;
    for (size_t k = 0; k < space->reals; k++) {
        bool held = lehr_axis_holds(&space->axes[k], descent->point[k], bfgs->slopes[k]);
        free_descent[k] = held ? 0 : -bfgs->slopes[k];
    }
    bfgs->best_length = 0;
    bfgs->best_energy = descent->energy;
    bfgs->trials = 0;
    bfgs->gauge.slope = NAN;
    bool fan = descent->leading && descent->workers > 1 && !exact(descent);
    for (int retries = 0;; retries++) {
        bfgs->foretold = NAN;
        if (!bend(bfgs, descent, free_descent))
            return false;
        if (propose_trial(bfgs, descent, fan))
            return true;
        if (!(bfgs->foretold > 0) || !bfgs->curvature.pairs || retries == MOST_RETRIES)
            return false;
        for (size_t k = 0; k < space->reals; k++)
            if (descent->trial[k] == space->axes[k].low || descent->trial[k] == space->axes[k].high)
                free_descent[k] = 0;
    }
}

/* ---- The descent. Each function returns whether it is over. ---- */

/* No progress from here: try with better slopes, or else without the memory. */
static bool recover(lehr_bfgs *bfgs, lehr_descent *descent) {
    if (bfgs->estimated) {
        propose_start(bfgs, descent);
        return false;
    }
    if (!exact(descent) && lehr_differences_refine(&bfgs->differences, descent->space,
                                                   descent->point, bfgs->gauge.noise)) {
        bfgs->stepped = false;
        propose_slopes(bfgs, descent);
        return false;
    }
    if (bfgs->curvature.pairs == 0)
        return true;
    bfgs->curvature.pairs = 0;
    return !aim(bfgs, descent);
}

/* Adopts the slopes at the point, and sets out from there. */
static bool turn(lehr_bfgs *bfgs, lehr_descent *descent, const double *slopes) {
    if (bfgs->stepped)
        lehr_curvature_learn(&bfgs->curvature, bfgs->slopes, slopes);
    bfgs->stepped = false;
    memcpy(bfgs->slopes, slopes, descent->space->reals * sizeof *slopes);
    bool aimed = aim(bfgs, descent);
    bool settled = bfgs->foretold <= 0 && bfgs->foretold > -SETTLED * fabs(descent->energy);
    if (settled && bfgs->curvature.pairs && !bfgs->estimated)
        return true;
    return !aimed && recover(bfgs, descent);
}

/* Moves to the trial, whose slopes may be NULL for unknown. */
static bool step_to_trial(lehr_bfgs *bfgs, lehr_descent *descent, double energy,
                          const double *slopes) {
    size_t n = descent->space->reals;
    double foretold = lehr_dot(lehr_curvature_step(&bfgs->curvature), bfgs->slopes, n);
    bool shortfall = energy - descent->energy > ROUGH_SHARE * foretold;
    memcpy(descent->point, descent->trial, n * sizeof *descent->point);
    if (!lehr_descent_pays(descent, energy))
        return true;
    bfgs->stepped = true;
    bool rough = !exact(descent) && !bfgs->differences.central && bfgs->curvature.pairs &&
                 shortfall && bfgs->best_length < 1;
    if (rough) {
        bfgs->differences.central = true;
        bfgs->stepped = false;
    }
    if (bfgs->estimated && rough) {
        propose_start(bfgs, descent);
        return false;
    }
    if (slopes && !rough)
        return turn(bfgs, descent, slopes);
    propose_slopes(bfgs, descent);
    return false;
}

/* The energy of the one point proposed, and with the user's gradient its slopes. */
static double read_point(const lehr_descent *descent, const double *point, double *slopes) {
    const lehr_proposals *proposals = &descent->proposals;
    double energy = proposals->items[0].score.energy, spring = descent->goal.spring;
    if (!proposals->derivatives)
        return energy;
    memcpy(slopes, proposals->slopes, descent->space->reals * sizeof *slopes);
    for (size_t k = 0; spring > 0 && k < descent->space->reals; k++) {
        double stretch = lehr_axis_offset(&descent->space->axes[k], point[k]);
        energy += spring * stretch * stretch;
        slopes[k] += 2 * spring * stretch;
    }
    return energy;
}

static bool read_slopes(lehr_bfgs *bfgs, lehr_descent *descent, size_t first) {
    if (lehr_differences_notice_rounding(&bfgs->differences, descent->space, &descent->proposals,
                                         first, descent->point)) {
        bfgs->stepped = false;
        propose_slopes(bfgs, descent);
        return false;
    }
    lehr_differences_read(&bfgs->differences, descent->space, &descent->proposals, first,
                          descent->point, descent->energy, bfgs->trial_slopes);
    return turn(bfgs, descent, bfgs->trial_slopes);
}

static bool read_start(lehr_bfgs *bfgs, lehr_descent *descent) {
    descent->energy = read_point(descent, descent->point, bfgs->trial_slopes);
    if (descent->energy == INFINITY || descent->space->reals == 0)
        return true;
    if (exact(descent))
        return turn(bfgs, descent, bfgs->trial_slopes);
    if (descent->proposals.count > 1)
        return read_slopes(bfgs, descent, 1);
    propose_slopes(bfgs, descent);
    return false;
}

/* The multiple of a length at which the parabola through its energy is least. */
static double vertex(const lehr_descent *descent, double energy, double foretold) {
    double excess = energy - descent->energy - foretold;
    return excess > 0 ? -0.5 * foretold / excess : INFINITY;
}

static bool sufficient(lehr_bfgs *bfgs, const lehr_descent *descent, double energy) {
    lehr_gauge_noise(&bfgs->gauge, bfgs->length, energy - descent->energy);
    return energy - descent->energy <= ARMIJO * bfgs->foretold;
}

static bool end_search(lehr_bfgs *bfgs, lehr_descent *descent) {
    if (bfgs->best_length == 0)
        return recover(bfgs, descent);
    place_trial(bfgs, descent, bfgs->best_length);
    bfgs->estimated = false;
    return step_to_trial(bfgs, descent, bfgs->best_energy,
                         exact(descent) ? bfgs->best_slopes : NULL);
}

/* Takes the next length from the parabola through this one. A value costs little beside a gradient
 * by differences, so without the user's gradient the search is a close one. */
static bool read_trial(lehr_bfgs *bfgs, lehr_descent *descent) {
    const double loose = 5, tight = 0.1, most_growth = 4, least_cut = 0.5, most_cut = 0.1;
    double energy = read_point(descent, descent->trial, bfgs->trial_slopes);
    double factor = vertex(descent, energy, bfgs->foretold);
    bool better = sufficient(bfgs, descent, energy) && energy < bfgs->best_energy;
    if (better) {
        bfgs->best_length = bfgs->length;
        bfgs->best_energy = energy;
        double *spare = bfgs->best_slopes;
        bfgs->best_slopes = bfgs->trial_slopes;
        bfgs->trial_slopes = spare;
    }
    bool close = exact(descent) ? factor < loose : fabs(factor - 1) < tight;
    bool refined = bfgs->trials > 1 && factor < 2;
    if (++bfgs->trials >= MOST_TRIALS || (better ? close || refined : bfgs->best_length > 0))
        return end_search(bfgs, descent);
    bfgs->length *= better ? fmin(factor, most_growth) : lehr_clamp(factor, most_cut, least_cut);
    return !propose_trial(bfgs, descent, false) && end_search(bfgs, descent);
}

/* Where the energies and slopes at both ends of the step fit one parabola, the least point of the
 * line and its slopes follow without an evaluation (Dixon 1973), and BFGS keeps the speed that
 * exact searches give it. Moves the trial there and returns its energy, or else NaN. */
static double interpolate(lehr_bfgs *bfgs, lehr_descent *descent, double energy) {
    const double trusted_error = 0.05; /* as a share of the gain */
    const lehr_space *space = descent->space;
    double *step = lehr_curvature_step(&bfgs->curvature);
    double before = bfgs->foretold, after = lehr_dot(step, bfgs->trial_slopes, space->reals);
    double factor = before / (before - after), gain = -0.5 * factor * before;
    double misfit = fabs(energy - descent->energy - 0.5 * (before + after));
    if (!(factor > 0 && misfit * factor * fmax(1, factor * factor) < trusted_error * gain))
        return NAN;
    for (size_t k = 0; k < space->reals; k++) {
        double t = descent->point[k] + factor * (descent->trial[k] - descent->point[k]);
        if (t < space->axes[k].low || t > space->axes[k].high)
            return NAN;
    }
    for (size_t k = 0; k < space->reals; k++) {
        descent->trial[k] = descent->point[k] + factor * (descent->trial[k] - descent->point[k]);
        bfgs->trial_slopes[k] =
            bfgs->slopes[k] + factor * (bfgs->trial_slopes[k] - bfgs->slopes[k]);
        step[k] *= factor;
    }
    return descent->energy - gain;
}

/* The fan's own trial is taken, with its slopes, unless another length did much better. */
static bool read_fan(lehr_bfgs *bfgs, lehr_descent *descent) {
    const double good_share = 0.5, cut = 0.01;
    const lehr_proposals *proposals = &descent->proposals;
    size_t own = proposals->base_count - 1, best = own;
    for (size_t i = 0; i < own; i++)
        if (proposals->items[i].score.energy < proposals->items[best].score.energy)
            best = i;
    double energy = proposals->items[own].score.energy, least = proposals->items[best].score.energy;
    bool good = sufficient(bfgs, descent, energy) &&
                descent->energy - energy >= good_share * (descent->energy - least);
    if (proposals->count > proposals->base_count && energy < INFINITY) {
        lehr_differences_read(&bfgs->differences, descent->space, proposals, own + 1,
                              descent->trial, energy, bfgs->trial_slopes);
        double estimate = interpolate(bfgs, descent, energy);
        if (good || !isnan(estimate)) {
            bfgs->estimated = !isnan(estimate);
            bfgs->best_length = bfgs->length;
            return step_to_trial(bfgs, descent, bfgs->estimated ? estimate : energy,
                                 bfgs->trial_slopes);
        }
    }
    double length = best == own ? bfgs->length : FAN_OF[best] * bfgs->length;
    if (least < bfgs->best_energy) {
        bfgs->best_length = length;
        bfgs->best_energy = least;
        double factor = vertex(descent, least, place_trial(bfgs, descent, length));
        bfgs->length = fills_rounds(bfgs, descent) ? length : length * lehr_clamp(factor, 0.5, 2);
    } else if (bfgs->best_length > 0 || bfgs->estimated) {
        return end_search(bfgs, descent);
    } else {
        bfgs->length *= lehr_clamp(vertex(descent, energy, bfgs->foretold), cut, 10 * cut);
    }
    return (++bfgs->trials >= MOST_FANS || !propose_trial(bfgs, descent, true)) &&
           end_search(bfgs, descent);
}

bool lehr_bfgs_advance(lehr_bfgs *bfgs, lehr_descent *descent) {
    switch (descent->stage) {
    case START:
        return read_start(bfgs, descent);
    case SLOPES:
        return read_slopes(bfgs, descent, 0);
    case TRIAL:
        return read_trial(bfgs, descent);
    case FAN:
        return read_fan(bfgs, descent);
    default:
        lehr_differences_begin(&bfgs->differences, descent->space->reals);
        bfgs->curvature.pairs = 0;
        bfgs->gauge.noise = 0;
        propose_start(bfgs, descent);
        return false;
    }
}
