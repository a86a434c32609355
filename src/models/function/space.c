#include "models/function/space.h"

#include "support/maths.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static double coordinate(int kind, double value) {
    if (kind & LEHR_VARIABLE_VAST)
        return copysign(lehr_log(1 + fabs(value)), value);
    return kind & LEHR_VARIABLE_LOG ? lehr_log(value) : value;
}

static lehr_axis axis_of(const lehr_function_spec *spec, size_t i) {
    lehr_axis axis = {.variable = (uint32_t)i, .kind = spec->kinds[i]};
    if (!axis.kind && spec->lower[i] <= 1 && spec->upper[i] >= -1 &&
        spec->upper[i] - spec->lower[i] > LEHR_VAST_WIDTH)
        axis.kind = LEHR_VARIABLE_VAST;
    double margin = axis.kind & LEHR_VARIABLE_INTEGER ? 0.5 : 0;
    axis.low = coordinate(axis.kind, spec->lower[i] - margin);
    axis.high = coordinate(axis.kind, spec->upper[i] + margin);
    axis.width = axis.high - axis.low;
    axis.finest = margin == 0                     ? 0x1p-60 * axis.width
                  : axis.kind & LEHR_VARIABLE_LOG ? 1 / spec->upper[i]
                                                  : 1;
    return axis;
}

static void add_axes(lehr_space *space, int integer) {
    const lehr_function_spec *spec = space->spec;
    for (size_t i = 0; i < spec->n; i++) {
        if ((spec->kinds[i] & LEHR_VARIABLE_INTEGER) != integer)
            continue;
        lehr_axis axis = axis_of(spec, i);
        if (spec->lower[i] < spec->upper[i] && axis.width > 0)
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
    for (size_t k = 0; k < space->count; k++)
        space->direct &= space->axes[k].kind == 0;
    return true;
}

void lehr_space_free(lehr_space *space) {
    free(space->axes);
}

double lehr_space_value(const lehr_space *space, const lehr_axis *axis, double t) {
    double lower = space->spec->lower[axis->variable], upper = space->spec->upper[axis->variable];
    if (t <= axis->low || t >= axis->high)
        return t <= axis->low ? lower : upper;
    double value = axis->kind & LEHR_VARIABLE_LOG ? lehr_exp(t) : t;
    if (axis->kind & LEHR_VARIABLE_VAST)
        value = copysign(lehr_exp(fabs(t)) - 1, t);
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
        point[k] = lehr_clamp(coordinate(axis->kind, x[axis->variable]), axis->low, axis->high);
    }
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

double lehr_axis_draw(const lehr_axis *axis, lehr_random *random, int octaves) {
    double t = axis->low + axis->width * lehr_random_uniform(random);
    if (octaves > 0 && !(axis->kind & LEHR_VARIABLE_LOG)) {
        double origin = lehr_clamp(0, axis->low, axis->high);
        t = origin + (t - origin) * lehr_log_uniform(random, octaves);
    }
    return lehr_axis_fold(axis, t);
}

void lehr_archive_point(lehr_archive *archive, const lehr_space *space, double *point) {
    LEHR_ARCHIVE_ARRAY(archive, point, space->count);
    if (lehr_loading(archive))
        for (size_t k = 0; k < space->count; k++)
            point[k] = lehr_clamp(point[k], space->axes[k].low, space->axes[k].high);
}
