#include "models/function/derivative.h"

#include "models/function/algebra.h"

#include <float.h>
#include <math.h>

enum { MOST_TRIES = 12 };

/* The first step, as a share of the variable's size: about the cube root of the rounding error. */
static const double FIRST_SHARE = 1e-5;
/* Below the first roughness a step is short enough, and above the second it has overshot all shape.
 */
static const double SMOOTH = 1e-3, SHAPELESS = 0.3;
/* What rounding leaves of the digits in a step that was not widened. */
static const double USUAL_ERROR = 1e-9;

typedef struct attempt {
    double step;
    double roughness; /* how far the slopes to the two points disagree, by noise or by curvature */
    bool flat;        /* no residual changed */
} attempt;

void lehr_differentiator_lay_out(lehr_differentiator *self, lehr_arena *arena) {
    LEHR_TAKE(arena, self->x, self->spec->n);
    LEHR_TAKE(arena, self->centre, lehr_row_room(self->spec));
    LEHR_TAKE(arena, self->near, lehr_row_room(self->spec));
    LEHR_TAKE(arena, self->far, lehr_row_room(self->spec));
}

/* Fills `row` with the slopes to a point `offset` away, and returns the offset as it was rounded.
 */
static double slopes_to(lehr_differentiator *self, size_t i, double offset, double *row) {
    const lehr_function_spec *spec = self->spec;
    double t = self->x[i];
    self->x[i] = lehr_clamp(t + offset, spec->lower[i], spec->upper[i]);
    offset = self->x[i] - t;
    lehr_call(spec, self->x, row);
    self->x[i] = t;
    for (size_t at = 0; at < lehr_row_width(spec); at++)
        row[at] = (row[at] - self->centre[at]) / offset;
    return offset;
}

/* Leaves in `near` the slopes of the parabola through two more points: one on each side, or beside
 * a bound both on one. */
static attempt try_step(lehr_differentiator *self, size_t i, double step) {
    const lehr_function_spec *spec = self->spec;
    double above = spec->upper[i] - self->x[i], below = self->x[i] - spec->lower[i];
    double first = above > below ? step : -step;
    double a = slopes_to(self, i, first, self->near);
    double b = slopes_to(self, i, step <= fmin(above, below) ? -first : 2 * first, self->far);
    for (size_t at = 0; at < lehr_row_width(spec); at++) {
        self->far[at] -= self->near[at];
        self->near[at] -= self->far[at] * (a / (b - a));
    }
    double length = sqrt(lehr_dot(self->near, self->near, spec->residual_count));
    double difference = sqrt(lehr_dot(self->far, self->far, spec->residual_count));
    double roughness = difference / length;
    return (attempt){step, isfinite(roughness) ? roughness : INFINITY, length + difference == 0};
}

static void keep(const lehr_differentiator *self, attempt *best, attempt latest, double *column) {
    *best = latest;
    memcpy(column, self->near, lehr_row_width(self->spec) * sizeof *column);
}

/* Shortens a step that is long beside the curvature. Returns whether that helped. */
static bool shorten(lehr_differentiator *self, size_t i, attempt *best, double *column) {
    const double most_cut = 1e-3, finest = 4 * DBL_EPSILON * fabs(self->x[i]);
    double first_step = best->step;
    attempt latest = *best;
    for (int tries = 0; tries < MOST_TRIES && best->roughness > SMOOTH && !latest.flat; tries++) {
        double step = latest.step * fmax(most_cut, 0.1 * SMOOTH / latest.roughness);
        if (latest.step <= finest)
            break;
        latest = try_step(self, i, fmax(step, finest));
        if (latest.roughness < fmin(best->roughness, SHAPELESS))
            keep(self, best, latest, column);
        else if (best->roughness < SHAPELESS)
            break;
    }
    return best->step < first_step;
}

/* Widens a step for as long as it only gains on rounding or noise, as a linear parameter's does.
 * Returns whether that helped. */
static bool widen(lehr_differentiator *self, size_t i, double widest, attempt *best,
                  double *column) {
    const double growth = 100, growth_if_flat = 1e5, exact = 1e-13;
    double first_step = best->step;
    for (int tries = 0; tries < MOST_TRIES && best->step < widest; tries++) {
        double step = best->step * (best->flat ? growth_if_flat : growth);
        attempt latest = try_step(self, i, fmin(step, widest));
        if (latest.roughness > fmax(best->roughness, exact))
            break;
        keep(self, best, latest, column);
        if (latest.roughness < exact)
            break;
    }
    return best->step > first_step;
}

double lehr_differentiate(lehr_differentiator *self, size_t i, double *column) {
    const lehr_function_spec *spec = self->spec;
    double t = self->x[i], width = spec->upper[i] - spec->lower[i];
    double widest = 0.5 * fmax(spec->upper[i] - t, t - spec->lower[i]);
    double step = FIRST_SHARE * fmin(t != 0 ? fabs(t) : 1, width) + 4 * DBL_EPSILON * fabs(t);
    attempt best;
    keep(self, &best, try_step(self, i, fmin(step, widest)), column);
    if (!shorten(self, i, &best, column) && widen(self, i, widest, &best, column))
        return best.roughness + DBL_EPSILON;
    return fmin(best.roughness + DBL_EPSILON, fmax(best.roughness * best.roughness, USUAL_ERROR));
}
