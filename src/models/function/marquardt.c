#include "models/function/marquardt.h"

#include <float.h>

enum { START, MEASURE, TRY };

void lehr_marquardt_lay_out(lehr_marquardt *fit, const lehr_space *space, lehr_arena *arena) {
    size_t n = space->reals, m = space->spec->residual_count;
    LEHR_TAKE(arena, fit->residuals, m);
    LEHR_TAKE(arena, fit->columns, n * m);
    LEHR_TAKE(arena, fit->normal, n * n);
    LEHR_TAKE(arena, fit->factor, n * n);
    LEHR_TAKE(arena, fit->slopes, n);
    LEHR_TAKE(arena, fit->scales, n);
    LEHR_TAKE(arena, fit->step, n);
    LEHR_TAKE(arena, fit->straight, n);
    LEHR_TAKE(arena, fit->bend, n);
}

void lehr_marquardt_archive(lehr_marquardt *fit, const lehr_space *space, lehr_archive *archive) {
    size_t n = space->reals, m = space->spec->residual_count;
    LEHR_ARCHIVE(archive, fit->column);
    if (!lehr_archive_require(archive, fit->column < n))
        return;
    LEHR_ARCHIVE_ARRAY(archive, fit->residuals, m);
    LEHR_ARCHIVE_ARRAY(archive, fit->columns, n * m);
    LEHR_ARCHIVE_ARRAY(archive, fit->normal, n * n);
    LEHR_ARCHIVE_ARRAY(archive, fit->slopes, n);
    LEHR_ARCHIVE_ARRAY(archive, fit->scales, n);
    LEHR_ARCHIVE_ARRAY(archive, fit->bend, n);
    LEHR_ARCHIVE(archive, fit->corrections);
    LEHR_ARCHIVE(archive, fit->damping);
    LEHR_ARCHIVE(archive, fit->growth);
}

static void keep_residuals(lehr_marquardt *fit, lehr_descent *descent, const lehr_probe *probe) {
    memcpy(fit->residuals, probe->work, probe->spec->residual_count * sizeof *probe->work);
    fit->column = 0;
    fit->growth = 2;
    fit->corrections = 0;
    descent->stage = MEASURE;
}

static bool start(lehr_marquardt *fit, lehr_descent *descent, lehr_probe *probe) {
    descent->energy = lehr_probe_point(probe, descent->point);
    keep_residuals(fit, descent, probe);
    memset(fit->scales, 0, probe->space->reals * sizeof *fit->scales);
    fit->damping = 1e-3;
    return descent->energy == INFINITY;
}

/* Measures a column of J, and with it a row of J'J. A column without values is left at zero. */
static void measure(lehr_marquardt *fit, lehr_descent *descent, lehr_probe *probe) {
    size_t n = probe->space->reals, m = probe->spec->residual_count, k = fit->column;
    const lehr_axis *axis = &probe->space->axes[k];
    double t = descent->point[k], reached, *column = fit->columns + k * m;
    double step =
        1.5e-8 * lehr_clamp(fabs(t), 1e-5 * axis->width, axis->width) + 4 * DBL_EPSILON * fabs(t);
    double moved = lehr_clamp(t + step > axis->high ? t - step : t + step, axis->low, axis->high);
    lehr_probe_load(probe, descent->point);
    lehr_probe_axis(probe, k, moved, descent->energy, &reached);
    double per_width = axis->width / (moved - t);
    for (size_t i = 0; i < m; i++)
        column[i] = (probe->work[i] - fit->residuals[i]) * per_width;
    if (!isfinite(lehr_dot(column, column, m)))
        memset(column, 0, m * sizeof *column);
    for (size_t j = 0; j <= k; j++)
        fit->normal[k * n + j] = lehr_dot(column, fit->columns + j * m, m);
    fit->slopes[k] = lehr_dot(column, fit->residuals, m);
    fit->scales[k] = fmax(0.5 * fit->scales[k], fit->normal[k * n + k]);
    fit->column = (uint32_t)((k + 1) % n);
    if (fit->column == 0)
        descent->stage = TRY;
}

/* Solves the damped equations, holding still the axes that press on a bound or have no effect. */
static bool solve(lehr_marquardt *fit, const double *point, const lehr_space *space) {
    size_t n = space->reals;
    for (size_t k = 0; k < n; k++) {
        bool held = lehr_axis_holds(&space->axes[k], point[k], fit->slopes[k]);
        fit->step[k] = held ? 0 : -fit->slopes[k];
        for (size_t j = 0; j < k; j++)
            fit->factor[k * n + j] =
                fit->step[k] != 0 && fit->step[j] != 0 ? fit->normal[k * n + j] : 0;
        fit->factor[k * n + k] =
            fit->step[k] != 0 ? fit->normal[k * n + k] + fit->damping * fit->scales[k] : 1;
    }
    if (!lehr_cholesky(fit->factor, n))
        return false;
    lehr_solve_lower(fit->factor, fit->step, n);
    lehr_solve_upper(fit->factor, fit->step, n);
    return true;
}

/* Puts the trial at the end of the step, and returns the gain that the linear model foretells. */
static double place_trial(lehr_marquardt *fit, lehr_descent *descent, const lehr_space *space) {
    size_t n = space->reals;
    double *step = fit->step, gain = 0;
    for (size_t k = 0; k < n; k++) {
        const lehr_axis *axis = &space->axes[k];
        double t = descent->point[k];
        descent->trial[k] = lehr_clamp(t + step[k] * axis->width, axis->low, axis->high);
        step[k] = (descent->trial[k] - t) / axis->width;
        const double *row = fit->normal + k * n;
        gain -= step[k] * (2 * (fit->slopes[k] + lehr_dot(row, step, k)) + row[k] * step[k]);
    }
    return gain;
}

static bool damp(lehr_marquardt *fit) {
    fit->damping *= fit->growth;
    fit->growth *= 2;
    fit->corrections = 0;
    return !(fit->damping > 0 && fit->damping < 1e12);
}

/* The trial's residuals show how the valley curves away from the linear model. Solves for the bend
 * that follows it, and returns whether that is small enough beside the straight step to trust. */
static bool correct(lehr_marquardt *fit, const lehr_probe *probe) {
    size_t n = probe->space->reals, m = probe->spec->residual_count;
    double bend = 0, straight = 0;
    for (size_t k = 0; k < n; k++) {
        double excess = lehr_dot(fit->columns + k * m, probe->work, m) - fit->slopes[k];
        for (size_t j = 0; j < n; j++)
            excess -= fit->normal[j < k ? k * n + j : j * n + k] * fit->step[j];
        fit->bend[k] = fit->straight[k] != 0 ? -excess : 0;
    }
    lehr_solve_lower(fit->factor, fit->bend, n);
    lehr_solve_upper(fit->factor, fit->bend, n);
    for (size_t k = 0; k < n; k++) {
        bend += fit->scales[k] * fit->bend[k] * fit->bend[k];
        straight += fit->scales[k] * fit->straight[k] * fit->straight[k];
    }
    return bend < 0.25 * straight;
}

static bool try_step(lehr_marquardt *fit, lehr_descent *descent, lehr_probe *probe) {
    const lehr_space *space = probe->space;
    if (!solve(fit, descent->point, space))
        return damp(fit);
    double foretold = place_trial(fit, descent, space);
    if (!(foretold > DBL_EPSILON * descent->energy))
        return damp(fit);
    memcpy(fit->straight, fit->step, space->reals * sizeof *fit->step);
    if (fit->corrections) {
        lehr_add_scaled(fit->step, 1, fit->bend, space->reals);
        place_trial(fit, descent, space);
    }
    double energy = lehr_probe_point(probe, descent->trial);
    if (descent->energy - energy < 0.75 * foretold && fit->corrections++ < 3 && correct(fit, probe))
        return false;
    if (!(energy < descent->energy))
        return damp(fit);
    double agreement = 2 * (descent->energy - energy) / foretold - 1;
    fit->damping = fmax(1e-16, fit->damping * fmax(0.1, 1 - agreement * agreement * agreement));
    memcpy(descent->point, descent->trial, space->reals * sizeof *descent->point);
    keep_residuals(fit, descent, probe);
    return !lehr_descent_pays(descent, space->reals, energy);
}

bool lehr_marquardt_advance(lehr_marquardt *fit, lehr_descent *descent, lehr_probe *probe) {
    if (descent->stage == START)
        return start(fit, descent, probe);
    if (descent->stage != MEASURE)
        return try_step(fit, descent, probe);
    measure(fit, descent, probe);
    return false;
}
