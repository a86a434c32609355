#include "models/function/probe.h"

#include <string.h>

enum { MOST_ROWS = 1024, MOST_BATCH_VALUES = 1 << 20 };

void lehr_probe_lay_out(lehr_probe *probe, lehr_arena *arena) {
    size_t n = probe->spec->n;
    LEHR_TAKE(arena, probe->x, n);
    LEHR_TAKE(arena, probe->best, n);
    LEHR_TAKE(arena, probe->touched, n);
    LEHR_TAKE(arena, probe->work, lehr_function_work(probe->spec));
    if (probe->spec->batch)
        probe->most_rows = (size_t)lehr_clamp((double)MOST_BATCH_VALUES / (double)n, 1, MOST_ROWS);
    LEHR_TAKE(arena, probe->rows, probe->most_rows * n);
}

void lehr_probe_begin(lehr_probe *probe, lehr_slice *slice) {
    probe->slice = slice;
    probe->end = probe->spent + slice->steps;
    probe->outcome = LEHR_DONE;
    probe->stopped = slice->steps == 0;
}

void lehr_probe_set_record(lehr_probe *probe, const double *x, double energy) {
    memcpy(probe->best, x, probe->spec->n * sizeof *x);
    probe->record = energy;
    probe->touched_count = probe->spec->n;
}

void lehr_probe_archive(lehr_probe *probe, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, probe->spent);
    LEHR_ARCHIVE(archive, probe->done);
    LEHR_ARCHIVE(archive, probe->record);
    lehr_archive_x(archive, probe->spec, probe->best);
}

/* A failure outranks an arrival, and that a halt. */
static void stop(lehr_probe *probe, lehr_outcome outcome) {
    probe->stopped = true;
    if (outcome > probe->outcome)
        probe->outcome = outcome;
}

/* Counts an evaluation, and turns its value into an energy. */
static inline double spend(lehr_probe *probe, double value) {
    if (++probe->spent == probe->end)
        probe->stopped = true;
    else if (lehr_halted(probe->slice->halt))
        stop(probe, LEHR_HALTED);
    double energy = probe->sign * value;
    if (__builtin_expect(isfinite(energy), 1))
        return energy;
    probe->slice->tally[LEHR_TALLY_FAILED]++;
    if (energy < 0) {
        lehr_fail(probe->slice->error, LEHR_ERROR_OBJECTIVE,
                  "the function reaches %g within its bounds, so it has no %s", value,
                  probe->sign > 0 ? "minimum" : "maximum");
        stop(probe, LEHR_FAILED);
    }
    return INFINITY;
}

static void note_arrival(lehr_probe *probe) {
    if (probe->record <= probe->slice->target)
        stop(probe, LEHR_ARRIVED);
}

/* Makes the loaded point the record, if it is one. */
static inline double remember(lehr_probe *probe, double energy) {
    if (!(energy < probe->record))
        return energy;
    if (probe->touched_count == probe->spec->n)
        memcpy(probe->best, probe->x, probe->spec->n * sizeof *probe->x);
    else
        for (size_t i = 0; i < probe->touched_count; i++)
            probe->best[probe->touched[i]] = probe->x[probe->touched[i]];
    probe->touched_count = 0;
    probe->record = energy;
    note_arrival(probe);
    return energy;
}

static inline void set_variable(lehr_probe *probe, uint32_t variable, double value) {
    probe->x[variable] = value;
    if (probe->touched_count < probe->spec->n)
        probe->touched[probe->touched_count++] = variable;
}

static inline double value_at(const lehr_probe *probe, const lehr_axis *axis, double t) {
    return axis->kind ? lehr_space_value(probe->space, axis, t) : t;
}

static inline double loaded_energy(lehr_probe *probe) {
    return remember(probe, spend(probe, lehr_function_value(probe->spec, probe->x, probe->work)));
}

void lehr_probe_load(lehr_probe *probe, const double *point) {
    lehr_space_to_x(probe->space, point, probe->x);
    probe->touched_count = probe->spec->n;
}

double lehr_probe_point(lehr_probe *probe, const double *point) {
    lehr_probe_load(probe, point);
    return loaded_energy(probe);
}

double lehr_probe_record(lehr_probe *probe) {
    memcpy(probe->x, probe->best, probe->spec->n * sizeof *probe->x);
    return loaded_energy(probe);
}

double lehr_probe_gradient(lehr_probe *probe, const double *point, double *slopes) {
    const lehr_function_spec *spec = probe->spec;
    lehr_probe_load(probe, point);
    double value = spec->gradient(probe->x, spec->n, probe->work, spec->user);
    probe->slice->tally[LEHR_TALLY_GRADIENT]++;
    for (size_t k = 0; k < probe->space->reals; k++) {
        const lehr_axis *axis = &probe->space->axes[k];
        double slope = probe->sign * axis->width * probe->work[axis->variable];
        if (axis->kind & LEHR_VARIABLE_LOG)
            slope *= probe->x[axis->variable];
        if (axis->kind & LEHR_VARIABLE_VAST)
            slope *= 1 + fabs(probe->x[axis->variable]);
        slopes[k] = isfinite(slope) ? slope : 0;
    }
    return remember(probe, spend(probe, value));
}

/* Compares the user's change with two whole evaluations, which are not counted. */
static void check_change(lehr_probe *probe, uint32_t variable, double value, double change) {
    double old = probe->x[variable];
    double before = lehr_function_value(probe->spec, probe->x, probe->work);
    probe->x[variable] = value;
    double after = lehr_function_value(probe->spec, probe->x, probe->work);
    probe->x[variable] = old;
    if (fabs(after - before - change) > 1e-9 * (fabs(before) + fabs(after)) + 1e-12) {
        lehr_fail(probe->slice->error, LEHR_ERROR_OBJECTIVE,
                  "moving x[%u] from %.15g to %.15g changes the function by %.15g, but `change` "
                  "returned %.15g",
                  (unsigned)variable, old, value, after - before, change);
        stop(probe, LEHR_FAILED);
    }
}

static double rise_by_change(lehr_probe *probe, uint32_t variable, double value) {
    const lehr_function_spec *spec = probe->spec;
    double change = spec->change(probe->x, spec->n, variable, value, spec->user);
    probe->slice->tally[LEHR_TALLY_CHANGE]++;
    if (probe->check)
        check_change(probe, variable, value, change);
    return spend(probe, change);
}

/* Two failures tie, so that a walk can cross a region that has no values. */
static inline double rise(double from, double to) {
    return from == to ? 0 : to - from;
}

double lehr_probe_axis(lehr_probe *probe, size_t k, double t, double energy, double *reached) {
    const lehr_axis *axis = &probe->space->axes[k];
    double value = value_at(probe, axis, t), old = probe->x[axis->variable];
    if (probe->spec->change && energy < INFINITY) {
        double change = rise_by_change(probe, axis->variable, value);
        *reached = energy + change;
        return change;
    }
    set_variable(probe, axis->variable, value);
    *reached = loaded_energy(probe);
    set_variable(probe, axis->variable, old);
    return rise(energy, *reached);
}

void lehr_probe_move(lehr_probe *probe, size_t k, double t, double reached) {
    const lehr_axis *axis = &probe->space->axes[k];
    set_variable(probe, axis->variable, value_at(probe, axis, t));
    remember(probe, reached);
}

/* How many of a group of `count` go into the next batch. */
static size_t batch_size(const lehr_probe *probe, size_t count) {
    size_t size = count - probe->done < probe->most_rows ? count - probe->done : probe->most_rows;
    return size < probe->end - probe->spent ? size : (size_t)(probe->end - probe->spent);
}

static void run_batch(lehr_probe *probe, size_t size, double *energies) {
    const lehr_function_spec *spec = probe->spec;
    for (size_t row = 0; row < size; row++)
        energies[row] = NAN;
    spec->batch(probe->rows, size, spec->n, energies, spec->user);
    for (size_t row = 0; row < size; row++) {
        energies[row] = spend(probe, energies[row]);
        if (energies[row] < probe->record) {
            lehr_probe_set_record(probe, probe->rows + row * spec->n, energies[row]);
            note_arrival(probe);
        }
    }
    probe->done += (uint32_t)size;
}

static bool group_finished(lehr_probe *probe, size_t count) {
    if (probe->done < count)
        return false;
    probe->done = 0;
    return true;
}

bool lehr_probe_points(lehr_probe *probe, const double *points, size_t count, double *energies) {
    const lehr_space *space = probe->space;
    while (probe->done < count && !probe->stopped) {
        const double *point = points + probe->done * space->count;
        if (!probe->spec->batch) {
            energies[probe->done++] = lehr_probe_point(probe, point);
            continue;
        }
        size_t size = batch_size(probe, count);
        for (size_t row = 0; row < size; row++)
            lehr_space_to_x(space, point + row * space->count, probe->rows + row * probe->spec->n);
        run_batch(probe, size, energies + probe->done);
    }
    return group_finished(probe, count);
}

bool lehr_probe_axes(lehr_probe *probe, const double *point, double energy, const double *moved,
                     size_t count, double *rises) {
    size_t n = probe->spec->n;
    lehr_probe_load(probe, point);
    while (probe->done < count && !probe->stopped) {
        size_t first = probe->done;
        if (!probe->spec->batch || probe->spec->change) {
            double reached;
            rises[probe->done++] = lehr_probe_axis(probe, first, moved[first], energy, &reached);
            continue;
        }
        size_t size = batch_size(probe, count);
        for (size_t k = first; k < first + size; k++) {
            const lehr_axis *axis = &probe->space->axes[k];
            double *row = memcpy(probe->rows + (k - first) * n, probe->x, n * sizeof *row);
            row[axis->variable] = value_at(probe, axis, moved[k]);
        }
        run_batch(probe, size, rises + first);
        for (size_t k = first; k < first + size; k++)
            rises[k] = rise(energy, rises[k]);
    }
    return group_finished(probe, count);
}
