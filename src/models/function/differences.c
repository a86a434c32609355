#include "models/function/differences.h"

#include <float.h>

enum { MOST_REFINEMENTS = 10 };

/* The least steps, relative to a coordinate's scale, and the widest, as a share of its axis. */
static const double FORWARD = 1e-8, CENTRAL = 1e-6, WIDEST = 0.1;
/* A second difference should be between these multiples of the noise. */
static const double LEAST_BEND = 10, MOST_BEND = 1000;

void lehr_differences_lay_out(lehr_differences *self, const lehr_space *space, lehr_arena *arena) {
    LEHR_TAKE(arena, self->spans, space->reals);
    LEHR_TAKE(arena, self->bends, space->reals);
    LEHR_TAKE(arena, self->slopes, space->reals);
}

void lehr_differences_archive(lehr_differences *self, const lehr_space *space,
                              lehr_archive *archive) {
    lehr_archive_flag(archive, &self->central);
    lehr_archive_flag(archive, &self->behind);
    LEHR_ARCHIVE(archive, self->refinements);
    LEHR_ARCHIVE(archive, self->noise);
    LEHR_ARCHIVE_ARRAY(archive, self->spans, space->reals);
    LEHR_ARCHIVE_ARRAY(archive, self->bends, space->reals);
    LEHR_ARCHIVE_ARRAY(archive, self->slopes, space->reals);
}

void lehr_differences_begin(lehr_differences *self, size_t n) {
    size_t wide = 0;
    for (size_t k = 0; k < n; k++) {
        self->spans[k] = lehr_clamp(self->spans[k], 1, INFINITY);
        wide += self->spans[k] > 10;
    }
    self->central = 2 * wide > n;
    self->behind = false;
    self->refinements = 0;
}

/* A coordinate's scale is its own size, and for one near zero, that of the point as a whole. */
static double least_scale(const lehr_space *space, const double *point) {
    double size = 1e-9;
    for (size_t k = 0; k < space->reals; k++)
        size = lehr_clamp(fabs(point[k]) / space->axes[k].width, size, 0.1);
    return size;
}

static double step_along(const lehr_axis *axis, double t, double least, double relative) {
    double scale = lehr_clamp(fabs(t), least * axis->width, axis->width);
    return lehr_clamp(relative * scale, 0, WIDEST * axis->width) + 4 * DBL_EPSILON * fabs(t);
}

static double neighbour(const lehr_differences *self, const lehr_axis *axis, size_t k, double t,
                        double least, bool behind) {
    double step = step_along(axis, t, least, self->central ? CENTRAL * self->spans[k] : FORWARD);
    if (self->central ? behind : t + step > axis->high)
        step = -step;
    return lehr_clamp(t + step, axis->low, axis->high);
}

/* Turns the rises on both sides into a slope and a bend. A side with no value is left out. */
static void combine(lehr_differences *self, const lehr_axis *axis, size_t k, double t,
                    double least) {
    double ahead = self->slopes[k], behind = self->central ? self->bends[k] : NAN;
    double forth = neighbour(self, axis, k, t, least, false) - t;
    double back = self->central ? neighbour(self, axis, k, t, least, true) - t : 0;
    bool both = isfinite(ahead / forth) && isfinite(behind / back);
    double slope = both                      ? (ahead - behind) / (forth - back)
                   : isfinite(ahead / forth) ? ahead / forth
                                             : behind / back;
    slope *= axis->width;
    self->slopes[k] = isfinite(slope) ? slope : 0;
    self->bends[k] = both ? fabs(ahead + behind) : NAN;
    if (self->bends[k] > MOST_BEND * self->noise)
        self->spans[k] = fmax(1, 0.6 * self->spans[k]);
}

bool lehr_differences_measure(lehr_differences *self, lehr_descent *descent, lehr_probe *probe) {
    const lehr_space *space = probe->space;
    const double *point = descent->point;
    double least = least_scale(space, point), *moved = descent->trial;
    for (size_t k = 0; k < space->reals; k++)
        moved[k] = neighbour(self, &space->axes[k], k, point[k], least, self->behind);
    if (!lehr_probe_axes(probe, point, descent->energy, moved, space->reals,
                         self->behind ? self->bends : self->slopes))
        return false;
    self->behind = self->central && !self->behind;
    if (self->behind)
        return false;
    for (size_t k = 0; k < space->reals; k++)
        combine(self, &space->axes[k], k, point[k], least);
    return true;
}

bool lehr_differences_refine(lehr_differences *self, const lehr_space *space, const double *point,
                             double noise) {
    if (self->refinements++ >= MOST_REFINEMENTS)
        return false;
    bool changed = !self->central;
    double least = least_scale(space, point);
    self->central = true;
    self->noise = noise;
    for (size_t k = 0; k < space->reals; k++) {
        const lehr_axis *axis = &space->axes[k];
        double step = step_along(axis, point[k], least, CENTRAL * self->spans[k]);
        if (self->bends[k] <= LEAST_BEND * noise && step < WIDEST * axis->width) {
            self->spans[k] *= 30;
            changed = true;
        }
    }
    return changed;
}
