#include "models/function/probe.h"

#include "models/function/loss.h"
#include "support/memory.h"

/* The memo is part of every checkpoint, so it stops growing at this many values. */
enum { MOST_MEMO_VALUES = 1 << 23 };
/* Random jumps that find nothing new for this long have run out of points. */
enum { MOST_REPEATS = 100000 };
/* The search holds each constraint to this share of its size, where that is stricter than the
 * default tolerance. So the answer leans on no tolerance, whatever the constraint's units. */
static const double CLOSE = 1e-9;

void lehr_probe_lay_out(lehr_probe *probe, const lehr_function_problem *problem,
                        const lehr_setup *setup, lehr_arena *arena) {
    const lehr_function_spec *spec = &problem->spec;
    probe->space = &problem->space;
    probe->spec = spec;
    probe->known = &problem->known;
    probe->journal = problem->journal;
    probe->sign = setup->sign;
    probe->check = setup->check;
    /* A sampler's steps are its clock, so there a repeat must count. */
    probe->memoizes = spec->expensive && !spec->change && !setup->sampling;
    probe->memo = (lehr_memo){.n = spec->n, .width = lehr_row_width(spec)};
    probe->recalls = probe->memoizes || (problem->known.count && !setup->sampling);
    LEHR_TAKE(arena, probe->x, spec->n);
    LEHR_TAKE(arena, probe->best, lehr_state_length(spec));
    LEHR_TAKE(arena, probe->touched, spec->n);
    LEHR_TAKE(arena, probe->row, lehr_row_room(spec));
    LEHR_TAKE(arena, probe->sizes, spec->constraint_count);
}

void lehr_probe_begin(lehr_probe *probe, lehr_slice *slice) {
    probe->slice = slice;
    probe->end = probe->spent + slice->steps;
    probe->limit = probe->spent + (slice->limit > slice->steps ? slice->limit : slice->steps);
    probe->outcome = LEHR_DONE;
    probe->stopped = slice->steps == 0;
}

void lehr_probe_stop(lehr_probe *probe, lehr_outcome outcome) {
    probe->stopped = true;
    if (outcome > probe->outcome)
        probe->outcome = outcome;
}

void lehr_probe_set_record(lehr_probe *probe, const double *state, lehr_score score) {
    memcpy(probe->best, state, lehr_state_length(probe->spec) * sizeof *state);
    probe->record = score;
    probe->touched_count = probe->spec->n;
}

void lehr_probe_archive(lehr_probe *probe, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, probe->spent);
    LEHR_ARCHIVE(archive, probe->asked);
    LEHR_ARCHIVE(archive, probe->repeats);
    lehr_archive_score(archive, &probe->record);
    lehr_function_archive_state(archive, probe->spec, probe->best);
    LEHR_ARCHIVE_ARRAY(archive, probe->sizes, probe->spec->constraint_count);
    lehr_memo_archive(&probe->memo, archive);
}

/* ---- Scores, and the record. ---- */

static double violation_of(lehr_probe *probe, const double *values) {
    const lehr_function_spec *spec = probe->spec;
    double sum = 0;
    for (size_t i = 0; i < spec->constraint_count; i++) {
        double distance = fmin(fabs(values[i] - spec->constraint_lower[i]),
                               fabs(values[i] - spec->constraint_upper[i]));
        if (distance > probe->sizes[i] && distance < INFINITY)
            probe->sizes[i] = distance;
        double excess = lehr_constraint_excess(spec, i, values[i]);
        if (excess == 0)
            continue;
        double slack = lehr_constraint_tolerance(spec, i, excess);
        if (spec->constraint_tolerance == 0)
            slack = fmin(slack, CLOSE * fmax(probe->sizes[i], fabs(values[i])));
        sum += fmax(0, fabs(excess) - slack);
    }
    return sum;
}

static lehr_score without_value(lehr_probe *probe, lehr_score score) {
    probe->slice->tally[LEHR_TALLY_FAILED]++;
    if (score.energy == -INFINITY && score.violation == 0) {
        lehr_fail(probe->slice->error, LEHR_ERROR_OBJECTIVE,
                  "the function reaches %g within its bounds, so it has no %s",
                  probe->sign * score.energy, probe->sign > 0 ? "minimum" : "maximum");
        lehr_probe_stop(probe, LEHR_FAILED);
    }
    return lehr_probe_failure(probe);
}

static inline size_t touched_variable(const lehr_probe *probe, size_t place) {
    return probe->touched_count == probe->spec->n ? place : probe->touched[place];
}

/* Whether the loaded point is off a bound that the record rests on. */
static bool leaves_bound(const lehr_probe *probe) {
    for (size_t place = 0; place < probe->touched_count; place++) {
        size_t i = touched_variable(probe, place);
        if (probe->x[i] != probe->best[i] && !(probe->spec->kinds[i] & LEHR_VARIABLE_INTEGER) &&
            lehr_function_side(probe->spec, i, probe->best[i]))
            return true;
    }
    return false;
}

/* Makes the loaded point the record. Rounding in F can favour a point a hair inside the bound that
 * holds the minimum, and such a gain does not count, unless it meets the target. */
static void set_record(lehr_probe *probe, lehr_score score, const double *constraints) {
    const double rounding = 0.01 * LEHR_ALIKE;
    size_t n = probe->spec->n;
    bool arrives = lehr_valid_energy(score) <= probe->slice->target;
    if (score.energy > probe->record.energy - rounding * fabs(score.energy) &&
        score.violation == probe->record.violation && !arrives && leaves_bound(probe))
        return;
    if (probe->touched_count == n)
        memcpy(probe->best, probe->x, n * sizeof *probe->x);
    else
        for (size_t i = 0; i < probe->touched_count; i++)
            probe->best[probe->touched[i]] = probe->x[probe->touched[i]];
    for (size_t i = 0; i < probe->spec->constraint_count; i++)
        probe->best[n + i] = constraints[i];
    probe->touched_count = 0;
    probe->record = score;
    if (arrives)
        lehr_probe_stop(probe, LEHR_ARRIVED);
}

/* Scores the loaded point by its row. */
static inline lehr_score judge(lehr_probe *probe, const double *row) {
    const lehr_function_spec *spec = probe->spec;
    const double *constraints = row + lehr_row_terms(spec);
    lehr_score score = {.energy = probe->sign * lehr_row_objective(spec, row)};
    if (spec->constraint_count)
        score.violation = violation_of(probe, constraints);
    if (__builtin_expect(!isfinite(score.energy) || !isfinite(score.violation), 0))
        return without_value(probe, score);
    if (lehr_better(score, probe->record))
        set_record(probe, score, constraints);
    return score;
}

/* ---- Counting, and the memo. ---- */

static inline void spend(lehr_probe *probe) {
    probe->asked++;
    if (++probe->spent >= probe->end)
        probe->stopped = true;
    else if (lehr_halted(probe->slice->halt))
        lehr_probe_stop(probe, LEHR_HALTED);
}

/* Notes a new evaluation of the loaded point. */
static inline void keep(lehr_probe *probe, const double *row) {
    lehr_memo *memo = &probe->memo;
    spend(probe);
    probe->repeats = 0;
    if (probe->journal && lehr_journal_check(probe->journal, probe->slice->error) != LEHR_OK)
        lehr_probe_stop(probe, LEHR_FAILED);
    if (!probe->memoizes || memo->count * (memo->n + memo->width) >= MOST_MEMO_VALUES)
        return;
    if (!lehr_memo_add(memo, probe->x, row)) {
        lehr_out_of_memory(probe->slice->error);
        lehr_probe_stop(probe, LEHR_FAILED);
    }
}

/* Copies the loaded point's row from an earlier evaluation, if there was one. */
static bool recall(lehr_probe *probe) {
    const double *row = lehr_memo_find(&probe->memo, probe->x);
    if (!row)
        row = lehr_memo_find(probe->known, probe->x);
    if (!row)
        return false;
    memcpy(probe->row, row, probe->memo.width * sizeof *row);
    probe->asked++;
    if (++probe->repeats >= MOST_REPEATS)
        lehr_probe_stop(probe, LEHR_CONVERGED);
    return true;
}

/* A failure is counted when it happens, and not again. */
static lehr_score judge_again(lehr_probe *probe) {
    uint64_t failures = probe->slice->tally[LEHR_TALLY_FAILED];
    lehr_score score = judge(probe, probe->row);
    probe->slice->tally[LEHR_TALLY_FAILED] = failures;
    return score;
}

static inline lehr_score evaluate_loaded(lehr_probe *probe) {
    if (probe->recalls && recall(probe))
        return judge_again(probe);
    lehr_logged_call(probe->journal, probe->spec, probe->x, probe->row);
    keep(probe, probe->row);
    return judge(probe, probe->row);
}

/* ---- One point at a time. ---- */

static inline void set_variable(lehr_probe *probe, uint32_t variable, double value) {
    probe->x[variable] = value;
    if (probe->touched_count < probe->spec->n)
        probe->touched[probe->touched_count++] = variable;
}

static inline double value_at(const lehr_probe *probe, const lehr_axis *axis, double t) {
    return axis->kind ? lehr_space_value(probe->space, axis, t) : t;
}

static void load_x(lehr_probe *probe, const double *x) {
    memcpy(probe->x, x, probe->spec->n * sizeof *x);
    probe->touched_count = probe->spec->n;
}

void lehr_probe_load(lehr_probe *probe, const double *point) {
    lehr_space_to_x(probe->space, point, probe->x);
    probe->touched_count = probe->spec->n;
}

lehr_score lehr_probe_point(lehr_probe *probe, const double *point) {
    lehr_probe_load(probe, point);
    return evaluate_loaded(probe);
}

lehr_score lehr_probe_x(lehr_probe *probe, const double *x) {
    load_x(probe, x);
    return evaluate_loaded(probe);
}

lehr_score lehr_probe_axis(lehr_probe *probe, size_t k, double t) {
    const lehr_axis *axis = &probe->space->axes[k];
    double old = probe->x[axis->variable];
    set_variable(probe, axis->variable, value_at(probe, axis, t));
    lehr_score score = evaluate_loaded(probe);
    set_variable(probe, axis->variable, old);
    return score;
}

/* Compares the user's change with two whole evaluations, which are not counted. */
static void check_change(lehr_probe *probe, uint32_t variable, double value, double change) {
    const double relative = 1e-9, absolute = 1e-12;
    double old = probe->x[variable];
    lehr_call(probe->spec, probe->x, probe->row);
    double before = probe->row[0];
    probe->x[variable] = value;
    lehr_call(probe->spec, probe->x, probe->row);
    double after = probe->row[0];
    probe->x[variable] = old;
    if (fabs(after - before - change) > relative * (fabs(before) + fabs(after)) + absolute) {
        lehr_fail(probe->slice->error, LEHR_ERROR_OBJECTIVE,
                  "moving x[%u] from %.15g to %.15g changes the function by %.15g, but `change` "
                  "returned %.15g",
                  (unsigned)variable, old, value, after - before, change);
        lehr_probe_stop(probe, LEHR_FAILED);
    }
}

double lehr_probe_change(lehr_probe *probe, size_t k, double t) {
    const lehr_function_spec *spec = probe->spec;
    const lehr_axis *axis = &probe->space->axes[k];
    double value = value_at(probe, axis, t);
    double change = spec->change(probe->x, spec->n, axis->variable, value, spec->user);
    probe->slice->tally[LEHR_TALLY_CHANGE]++;
    if (probe->check)
        check_change(probe, axis->variable, value, change);
    spend(probe);
    lehr_score rise = {.energy = probe->sign * change};
    return isfinite(change) ? rise.energy : without_value(probe, rise).energy;
}

void lehr_probe_move(lehr_probe *probe, size_t k, double t, double summed) {
    const lehr_axis *axis = &probe->space->axes[k];
    set_variable(probe, axis->variable, value_at(probe, axis, t));
    if (summed < probe->record.energy)
        set_record(probe, (lehr_score){.energy = summed}, probe->row);
}

/* ---- Batches. ---- */

/* Turns the user's derivatives into those along the real axes. What is not finite becomes 0. */
static void keep_derivatives(const lehr_probe *probe, lehr_proposals *proposals,
                             const double *row) {
    const lehr_function_spec *spec = probe->spec;
    size_t terms = lehr_row_terms(spec), width = proposals->width;
    const double *of_terms = row + lehr_row_width(spec);
    const double *of_vector = spec->constraint_count ? of_terms + spec->n * terms : of_terms;
    bool roots = width && !spec->constraint_count;
    for (size_t k = 0; k < probe->space->reals; k++) {
        const lehr_axis *axis = &probe->space->axes[k];
        double stretch = lehr_axis_stretch(axis, probe->x[axis->variable]);
        double *column = proposals->columns + k * width;
        for (size_t i = 0; i < width; i++) {
            double entry = stretch * of_vector[axis->variable * width + i];
            column[i] = isfinite(entry) ? entry : 0;
        }
        if (roots) {
            lehr_loss_chain(spec, row, proposals->vectors, column);
            continue;
        }
        const double *own = of_terms + axis->variable * terms;
        double slope = spec->residual_count ? lehr_loss_slope(spec, row, own) : *own;
        slope *= probe->sign * stretch * axis->width;
        proposals->slopes[k] = isfinite(slope) ? slope : 0;
    }
}

static inline void fill_in(const lehr_probe *probe, lehr_proposals *proposals, size_t item,
                           lehr_score score, const double *row) {
    const lehr_function_spec *spec = probe->spec;
    double *vector = proposals->vectors + item * proposals->width;
    proposals->items[item].score = score;
    if (proposals->width && spec->constraint_count)
        memcpy(vector, row + lehr_row_terms(spec), proposals->width * sizeof *vector);
    else if (proposals->width)
        lehr_loss_roots(spec, row, vector);
    while (lehr_proposals_waiting(proposals) &&
           !isnan(proposals->items[proposals->next].score.energy))
        proposals->next++;
}

static void settle_loaded(lehr_probe *probe, lehr_proposals *proposals, size_t item,
                          const double *row) {
    keep(probe, row);
    fill_in(probe, proposals, item, judge(probe, row), row);
    if (proposals->derivatives) {
        probe->slice->tally[LEHR_TALLY_GRADIENT]++;
        keep_derivatives(probe, proposals, row);
    }
}

void lehr_probe_evaluate(lehr_probe *probe, lehr_proposals *proposals) {
    const double *loaded = NULL;
    while (lehr_proposals_waiting(proposals) && !probe->stopped) {
        size_t i = proposals->next;
        const lehr_proposal *item = &proposals->items[i];
        const double *base = lehr_proposals_base(proposals, probe->space, item->base);
        if (base != loaded)
            lehr_probe_load(probe, loaded = base);
        if (proposals->derivatives) {
            lehr_logged_call_derivatives(probe->journal, probe->spec, probe->x, probe->row);
            settle_loaded(probe, proposals, i, probe->row);
            continue;
        }
        lehr_score score = {0};
        if (proposals->by_change)
            score.energy = lehr_probe_change(probe, item->axis, item->t);
        else if (item->axis == LEHR_NO_AXIS)
            score = evaluate_loaded(probe);
        else
            score = lehr_probe_axis(probe, item->axis, item->t);
        fill_in(probe, proposals, i, score, probe->row);
    }
}

bool lehr_probe_recall(lehr_probe *probe, lehr_proposals *proposals, size_t i) {
    const lehr_proposal *item = &proposals->items[i];
    lehr_probe_load(probe, lehr_proposals_base(proposals, probe->space, item->base));
    if (item->axis != LEHR_NO_AXIS)
        lehr_probe_move(probe, item->axis, item->t, INFINITY);
    if (!probe->recalls || proposals->derivatives || !recall(probe))
        return false;
    fill_in(probe, proposals, i, judge_again(probe), probe->row);
    return true;
}

void lehr_probe_settle(lehr_probe *probe, lehr_proposals *proposals, size_t item, const double *x,
                       const double *row) {
    load_x(probe, x);
    settle_loaded(probe, proposals, item, row);
}
