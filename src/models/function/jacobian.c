#include "models/function/jacobian.h"

#include <float.h>

enum { MOST_REPEATS = 6 };

/* A step's share of its span: at first the root of the rounding error, and then for noise. */
static const double FIRST_SHARE = 1.5e-8, WIDENING = 200, WIDEST_SHARE = 1e-3;
/* A span is the coordinate's own size, but within this factor of its reach. */
static const double LATITUDE = 30;
/* A column is measured again if its span was off by this factor. */
static const double FAR_OFF = 1e4;
/* The span of a coordinate at 0 of which nothing is known, as a share of its axis. */
static const double SPAN_AT_ZERO = 1e-5;

void lehr_jacobian_lay_out(lehr_jacobian *self, const lehr_space *space, lehr_arena *arena) {
    LEHR_TAKE(arena, self->columns, space->reals * space->spec->residual_count);
    LEHR_TAKE(arena, self->lengths, space->reals);
    LEHR_TAKE(arena, self->spans, space->reals);
    LEHR_TAKE(arena, self->reaches, space->reals);
    LEHR_TAKE(arena, self->effects, space->reals);
}

void lehr_jacobian_archive(lehr_jacobian *self, const lehr_space *space, lehr_archive *archive) {
    LEHR_ARCHIVE_ARRAY(archive, self->columns, space->reals * space->spec->residual_count);
    LEHR_ARCHIVE_ARRAY(archive, self->lengths, space->reals);
    LEHR_ARCHIVE_ARRAY(archive, self->spans, space->reals);
    LEHR_ARCHIVE_ARRAY(archive, self->reaches, space->reals);
    LEHR_ARCHIVE(archive, self->share);
    LEHR_ARCHIVE(archive, self->repeats);
}

void lehr_jacobian_begin(lehr_jacobian *self, const lehr_space *space) {
    memset(self->reaches, 0, space->reals * sizeof *self->reaches);
    self->share = FIRST_SHARE;
}

bool lehr_jacobian_widen(lehr_jacobian *self) {
    self->share *= WIDENING;
    return self->share < WIDEST_SHARE;
}

static double span_for(const lehr_axis *axis, double t, double reach) {
    double span = fabs(t);
    if (reach > 0)
        span = lehr_clamp(span, reach / LATITUDE, reach * LATITUDE);
    else if (span == 0)
        span = SPAN_AT_ZERO * axis->width;
    return fmin(span, axis->width);
}

static void propose_step(lehr_jacobian *self, const lehr_axis *axis, size_t k, double t,
                         lehr_proposals *proposals) {
    self->spans[k] = span_for(axis, t, self->reaches[k]);
    double step = self->share * self->spans[k] + 4 * DBL_EPSILON * fabs(t);
    double moved = t + step > axis->high ? t - step : t + step;
    lehr_propose_along(proposals, k, lehr_clamp(moved, axis->low, axis->high));
}

void lehr_jacobian_propose(lehr_jacobian *self, const lehr_space *space,
                           lehr_proposals *proposals) {
    const double *point = lehr_proposals_base(proposals, space, proposals->base_count - 1);
    for (size_t k = 0; k < space->reals; k++)
        propose_step(self, &space->axes[k], k, point[k], proposals);
    self->repeats = 0;
}

/* A column without values is left at zero. */
static void measure_length(lehr_jacobian *self, size_t k, size_t m) {
    double *column = self->columns + k * m;
    self->lengths[k] = sqrt(lehr_dot(column, column, m));
    if (!isfinite(self->lengths[k])) {
        memset(column, 0, m * sizeof *column);
        self->lengths[k] = 0;
    }
}

/* The typical effect is the median of those of the coordinates' own sizes, and at least the size of
 * the residuals. At a descent's start, a step without any effect may have been lost in rounding. */
static void learn_reaches(lehr_jacobian *self, const lehr_space *space, const double *point,
                          const double *residuals, bool first) {
    size_t n = space->reals;
    for (size_t k = 0; k < n; k++)
        self->effects[k] = self->lengths[k] * fmin(fabs(point[k]), space->axes[k].width);
    lehr_sort(self->effects, n);
    double misfit = sqrt(lehr_dot(residuals, residuals, space->spec->residual_count));
    double typical = fmax(self->effects[(n - 1) / 2], misfit);
    for (size_t k = 0; k < n; k++)
        if (self->lengths[k] > 0)
            self->reaches[k] = typical / self->lengths[k];
        else if (first)
            self->reaches[k] = self->spans[k] / FIRST_SHARE;
}

bool lehr_jacobian_read(lehr_jacobian *self, const lehr_space *space, lehr_proposals *proposals,
                        const double *point, const double *residuals, bool first) {
    size_t n = space->reals, m = space->spec->residual_count;
    if (proposals->derivatives) {
        memcpy(self->columns, proposals->columns, n * m * sizeof *self->columns);
        for (size_t k = 0; k < n; k++)
            measure_length(self, k, m);
        return true;
    }
    for (size_t i = 0; i < proposals->count; i++) {
        size_t k = proposals->items[i].axis;
        if (k >= n)
            continue;
        const double *moved = lehr_proposals_vector(proposals, i);
        double per_unit = 1 / (proposals->items[i].t - point[k]);
        for (size_t row = 0; row < m; row++)
            self->columns[k * m + row] = (moved[row] - residuals[row]) * per_unit;
        measure_length(self, k, m);
    }
    learn_reaches(self, space, point, residuals, first);
    if (self->repeats++ >= MOST_REPEATS)
        return true;
    lehr_proposals_clear(proposals);
    lehr_add_base(proposals, space, point);
    for (size_t k = 0; k < n; k++) {
        double ratio = span_for(&space->axes[k], point[k], self->reaches[k]) / self->spans[k];
        if (ratio > FAR_OFF || ratio < 1 / FAR_OFF)
            propose_step(self, &space->axes[k], k, point[k], proposals);
    }
    return proposals->count == 0;
}
