#include "models/function/differences.h"

#include <float.h>

/* A descent begins with central differences if most spans are wider than this. */
enum { NOISY_SPAN = 10 };
enum { MOST_REFINEMENTS = 12 };

/* The least steps, relative to a coordinate's scale, and the widest, as a share of its axis. */
static const double FORWARD = 1e-8, CENTRAL = 3e-8, WIDEST = 0.1;
/* The step for rounded values, over the root of their last place. Its bend then just shows. */
static const double ROUNDED_STEP = 3;
/* A second difference should be between these multiples of the noise, and its span changes by these
 * factors if it is not. */
static const double LEAST_BEND = 10, MOST_BEND = 1000, WIDENING = 30, NARROWING = 0.6;
/* If slopes still lead nowhere although the bends are clear, a kink may lie within the step. */
static const double CUT = 0.1, LEAST_SPAN = 0.02;

void lehr_differences_lay_out(lehr_differences *self, const lehr_space *space, lehr_arena *arena) {
    LEHR_TAKE(arena, self->spans, space->reals);
    LEHR_TAKE(arena, self->bends, space->reals);
}

void lehr_differences_archive(lehr_differences *self, const lehr_space *space,
                              lehr_archive *archive) {
    lehr_archive_flag(archive, &self->central);
    lehr_archive_flag(archive, &self->digits_counted);
    LEHR_ARCHIVE(archive, self->refinements);
    LEHR_ARCHIVE(archive, self->noise);
    LEHR_ARCHIVE_ARRAY(archive, self->spans, space->reals);
    LEHR_ARCHIVE_ARRAY(archive, self->bends, space->reals);
}

void lehr_differences_begin(lehr_differences *self, size_t n) {
    size_t wide = 0;
    for (size_t k = 0; k < n; k++) {
        self->spans[k] = lehr_clamp(self->spans[k], 1, INFINITY);
        wide += self->spans[k] > NOISY_SPAN;
    }
    self->central = 2 * wide > n;
    self->refinements = 0;
}

/* A coordinate's scale is its own size, and for one near zero, that of the point as a whole. */
static double least_scale(const lehr_space *space, const double *point) {
    double size = 1e-9;
    for (size_t k = 0; k < space->reals; k++)
        size = lehr_clamp(fabs(point[k]) / space->axes[k].width, size, WIDEST);
    return size;
}

static double step_along(const lehr_axis *axis, double t, double least, double relative) {
    double scale = lehr_clamp(fabs(t), least * axis->width, axis->width);
    return lehr_clamp(relative * scale, 0, WIDEST * axis->width) + 4 * DBL_EPSILON * fabs(t);
}

void lehr_differences_propose(const lehr_differences *self, const lehr_space *space,
                              lehr_proposals *proposals) {
    const double *point = lehr_proposals_base(proposals, space, proposals->base_count - 1);
    double least = least_scale(space, point);
    for (size_t k = 0; k < space->reals; k++) {
        const lehr_axis *axis = &space->axes[k];
        double t = point[k];
        double step =
            step_along(axis, t, least, self->central ? CENTRAL * self->spans[k] : FORWARD);
        if (!self->central && t + step > axis->high)
            step = -step;
        lehr_propose_along(proposals, k, lehr_clamp(t + step, axis->low, axis->high));
        if (self->central)
            lehr_propose_along(proposals, k, lehr_clamp(t - step, axis->low, axis->high));
    }
}

/* The last place of a value, as a share of it, if it has few decimal digits or is a float. Else 0.
 */
static double grain_of(double value) {
    const double ten_digits = 1e9, blur = 1e-4;
    double size = fabs(value);
    if (!isnormal(size))
        return 0;
    double single = size < FLT_MAX && (float)size == size ? FLT_EPSILON : 0;
    while (size < ten_digits)
        size *= 10;
    while (size >= 10 * ten_digits)
        size /= 10;
    if (fabs(size - rint(size)) > blur)
        return single;
    uint64_t digits = (uint64_t)rint(size);
    while (digits % 10 == 0)
        digits /= 10;
    return fmax(single, 1 / (double)digits);
}

bool lehr_differences_notice_rounding(lehr_differences *self, const lehr_space *space,
                                      const lehr_proposals *proposals, size_t first,
                                      const double *point) {
    const double plateau = 1e-3, coarsest = 1e-6;
    if (self->digits_counted || proposals->by_change || proposals->derivatives)
        return false;
    double grain = 1;
    for (size_t i = first; i < proposals->count; i++)
        grain = fmin(grain, grain_of(proposals->items[i].score.energy));
    /* At a round point, or on a plateau, an exact value may be round too. */
    for (size_t k = 0; k < space->reals && grain < plateau && !self->digits_counted; k++)
        self->digits_counted = point[k] != 0 && grain_of(point[k]) == 0;
    if (!self->digits_counted || grain == 0)
        return false;
    grain = fmin(grain, coarsest);
    self->central = true;
    self->noise = grain * fabs(proposals->items[first].score.energy);
    for (size_t k = 0; k < space->reals; k++)
        self->spans[k] = ROUNDED_STEP * sqrt(grain) / CENTRAL;
    return true;
}

/* One end of a difference. */
typedef struct end {
    double t, energy;
    const double *vector;
} end;

/* The neighbour on side 0 or 1 along axis k, or the centre if there is none that has a value. */
static end end_of(const lehr_differences *self, const lehr_proposals *proposals, size_t first,
                  size_t k, size_t side, end centre) {
    if (side && !self->central)
        return centre;
    size_t i = first + (self->central ? 2 * k + side : k);
    const lehr_proposal *item = &proposals->items[i];
    if (!isfinite(item->score.energy))
        return centre;
    return (end){item->t, item->score.energy, lehr_proposals_vector(proposals, i)};
}

void lehr_differences_read(lehr_differences *self, const lehr_space *space,
                           const lehr_proposals *proposals, size_t first, const double *point,
                           double energy, double *slopes) {
    for (size_t k = 0; k < space->reals; k++) {
        end centre = {.t = point[k], .energy = proposals->by_change ? 0 : energy};
        end ahead = end_of(self, proposals, first, k, 0, centre);
        end behind = end_of(self, proposals, first, k, 1, centre);
        double slope = (ahead.energy - behind.energy) / (ahead.t - behind.t) * space->axes[k].width;
        slopes[k] = isfinite(slope) ? slope : 0;
        self->bends[k] = NAN;
        if (ahead.t != centre.t && behind.t != centre.t)
            self->bends[k] = fabs((ahead.energy - centre.energy) + (behind.energy - centre.energy));
        if (self->bends[k] > MOST_BEND * self->noise && self->spans[k] > 1)
            self->spans[k] = fmax(1, NARROWING * self->spans[k]);
    }
}

void lehr_differences_columns(const lehr_differences *self, const lehr_space *space,
                              const lehr_proposals *proposals, size_t first, const double *point,
                              const double *vector, double *columns) {
    for (size_t k = 0; k < space->reals; k++) {
        end centre = {.t = point[k], .vector = vector};
        end ahead = end_of(self, proposals, first, k, 0, centre);
        end behind = end_of(self, proposals, first, k, 1, centre);
        for (size_t i = 0; i < proposals->width; i++) {
            double slope = (ahead.vector[i] - behind.vector[i]) / (ahead.t - behind.t);
            columns[k * proposals->width + i] = isfinite(slope) ? slope : 0;
        }
    }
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
            self->spans[k] *= WIDENING;
            changed = true;
        } else if (self->bends[k] > MOST_BEND * noise && self->spans[k] > LEAST_SPAN) {
            self->spans[k] *= CUT;
            changed = true;
        }
    }
    return changed;
}
