#include "models/function/space.h"

#include "support/maths.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static const double VAST_WIDTH = 1e10;

/* ln(1 + x) and e^t - 1, by Kahan's formulas, which keep the digits of small arguments. */
static double log_one_plus(double x) {
    double u = 1 + x;
    return u == 1 ? x : lehr_log(u) * (x / (u - 1));
}

static double exp_minus_one(double t) {
    double u = lehr_exp(t);
    if (t > 1)
        return u - 1;
    return u == 1 ? t : (u - 1) * (t / lehr_log(u));
}

static double coordinate(const lehr_function_spec *spec, const lehr_axis *axis, double value) {
    if (axis->kind & LEHR_VARIABLE_LISTED)
        return (double)lehr_choices_place(&spec->choices[axis->variable], value);
    if (axis->kind & LEHR_VARIABLE_VAST)
        return copysign(log_one_plus(fabs(value)), value);
    return axis->kind & LEHR_VARIABLE_LOG ? lehr_log(value) : value;
}

size_t lehr_choices_place(const lehr_choices *choices, double value) {
    size_t low = 0, high = choices->count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (choices->values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool unbounded(int kind, double lower, double upper) {
    return !kind && lower <= 1 && upper >= -1 && upper - lower > VAST_WIDTH;
}

static lehr_axis axis_of(const lehr_function_spec *spec, size_t i) {
    lehr_axis axis = {.variable = (uint32_t)i, .kind = spec->kinds[i], .finest = 1};
    if (spec->choices && spec->choices[i].count) {
        axis.kind |= LEHR_VARIABLE_LISTED | LEHR_VARIABLE_INTEGER;
        axis.width = (double)spec->choices[i].count;
        axis.low = -0.5;
        axis.high = axis.width - 0.5;
        return axis;
    }
    if (!spec->residual_count && unbounded(axis.kind, spec->lower[i], spec->upper[i]))
        axis.kind = LEHR_VARIABLE_VAST;
    double margin = axis.kind & LEHR_VARIABLE_INTEGER ? 0.5 : 0;
    axis.low = coordinate(spec, &axis, spec->lower[i] - margin);
    axis.high = coordinate(spec, &axis, spec->upper[i] + margin);
    axis.width = axis.high - axis.low;
    if (margin == 0)
        axis.finest = 0x1p-60 * axis.width;
    else if (axis.kind & LEHR_VARIABLE_LOG)
        axis.finest = 1 / spec->upper[i];
    return axis;
}

static void add_axes(lehr_space *space, int integer) {
    const lehr_function_spec *spec = space->spec;
    for (size_t i = 0; i < spec->n; i++) {
        lehr_axis axis = axis_of(spec, i);
        bool movable = spec->lower[i] < spec->upper[i] && axis.width > 0;
        if (movable && (axis.kind & LEHR_VARIABLE_INTEGER) == integer)
            space->axes[space->count++] = axis;
    }
}

bool lehr_space_init(lehr_space *space, const lehr_function_spec *spec) {
    space->spec = spec;
    space->axes = lehr_alloc(spec->n, sizeof *space->axes);
    if (!space->axes)
        return false;
    add_axes(space, 0);
    space->reals = space->count;
    add_axes(space, LEHR_VARIABLE_INTEGER);
    space->direct = space->count == spec->n;
    for (size_t k = 0; k < space->count; k++) {
        const lehr_axis *axis = &space->axes[k];
        space->direct &= axis->kind == 0;
        space->unbounded |= unbounded(axis->kind, axis->low, axis->high);
    }
    return true;
}

void lehr_space_free(lehr_space *space) {
    free(space->axes);
}

double lehr_space_value(const lehr_space *space, const lehr_axis *axis, double t) {
    double lower = space->spec->lower[axis->variable], upper = space->spec->upper[axis->variable];
    if (t <= axis->low || t >= axis->high)
        return t <= axis->low ? lower : upper;
    if (axis->kind & LEHR_VARIABLE_LISTED)
        return space->spec->choices[axis->variable].values[(size_t)rint(t)];
    double value = axis->kind & LEHR_VARIABLE_LOG ? lehr_exp(t) : t;
    if (axis->kind & LEHR_VARIABLE_VAST)
        value = copysign(exp_minus_one(fabs(t)), t);
    return lehr_clamp(axis->kind & LEHR_VARIABLE_INTEGER ? rint(value) + 0.0 : value, lower, upper);
}

void lehr_space_to_x(const lehr_space *space, const double *point, double *x) {
    memcpy(x, space->direct ? point : space->spec->lower, space->spec->n * sizeof *x);
    if (!space->direct)
        for (size_t k = 0; k < space->count; k++)
            x[space->axes[k].variable] = lehr_space_value(space, &space->axes[k], point[k]);
}

void lehr_space_to_point(const lehr_space *space, const double *x, double *point) {
    for (size_t k = 0; k < space->count; k++) {
        const lehr_axis *axis = &space->axes[k];
        point[k] =
            lehr_clamp(coordinate(space->spec, axis, x[axis->variable]), axis->low, axis->high);
    }
}

double lehr_axis_stretch(const lehr_axis *axis, double x) {
    if (axis->kind & LEHR_VARIABLE_VAST)
        return 1 + fabs(x);
    return axis->kind & LEHR_VARIABLE_LOG ? x : 1;
}

double lehr_axis_reflect(const lehr_axis *axis, double t) {
    if (!(fabs(t - axis->low) <= 2 * axis->width))
        t = axis->low + fmod(t - axis->low, 2 * axis->width);
    if (t < axis->low)
        t = axis->low + (axis->low - t);
    if (t > axis->high)
        t = axis->high - (t - axis->high);
    return lehr_clamp(t, axis->low, axis->high);
}

/* The depth is 1, 2, 4 ... octaves, each as likely. The parameters of fits stray furthest below
 * their bounds: a rate or a cross-section may be 2^-64 of a range that was meant to be safe. */
lehr_prior lehr_prior_draw(const lehr_space *space, lehr_random *random) {
    enum { DEPTHS = 5, DEPTHS_OF_FIT = 7, UNIFORM_ODDS = 4, UNIFORM_ODDS_OF_FIT = 2 };
    bool fit = space->spec->residual_count;
    int octaves = 1 << lehr_random_below(random, fit ? DEPTHS_OF_FIT : DEPTHS);
    if (space->unbounded && lehr_random_below(random, UNIFORM_ODDS))
        return (lehr_prior){.octaves = octaves, .about_one = true};
    if (lehr_random_below(random, fit ? UNIFORM_ODDS_OF_FIT : UNIFORM_ODDS))
        return LEHR_UNIFORM;
    return (lehr_prior){.octaves = octaves};
}

double lehr_axis_draw(const lehr_axis *axis, lehr_random *random, lehr_prior prior) {
    double t = axis->low + axis->width * lehr_random_uniform(random);
    if (prior.octaves == 0 || axis->kind & (LEHR_VARIABLE_LOG | LEHR_VARIABLE_CATEGORICAL))
        return lehr_axis_fold(axis, t);
    double origin = lehr_clamp(0, axis->low, axis->high);
    if (!prior.about_one) {
        t = origin + (t - origin) * lehr_log_uniform(random, prior.octaves);
    } else if (unbounded(axis->kind, axis->low, axis->high)) {
        double size = ldexp(lehr_log_uniform(random, 2 * prior.octaves), prior.octaves);
        t = origin + copysign(size, t - origin);
    }
    return lehr_axis_fold(axis, t);
}

void lehr_archive_point(lehr_archive *archive, const lehr_space *space, double *point) {
    LEHR_ARCHIVE_ARRAY(archive, point, space->count);
    if (lehr_loading(archive))
        for (size_t k = 0; k < space->count; k++)
            point[k] = lehr_clamp(point[k], space->axes[k].low, space->axes[k].high);
}
