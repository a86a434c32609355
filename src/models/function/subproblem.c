#include "models/function/subproblem.h"

#include "models/function/calls.h"

/* Steps aim this far inside an inequality, as a share of the box, so that rounding keeps it. */
static const double MARGIN = 2e-15;

/* Broken constraints share slack variables if there are many, to keep the program small. */
static size_t most_slacks(const lehr_space *space) {
    size_t enough = space->reals + 8;
    return space->spec->constraint_count < enough ? space->spec->constraint_count : enough;
}

void lehr_subproblem_lay_out(lehr_subproblem *self, const lehr_space *space, lehr_arena *arena) {
    size_t n = space->reals, m = space->spec->constraint_count;
    self->space = space;
    LEHR_TAKE(arena, self->slopes, n);
    LEHR_TAKE(arena, self->normals, m * n);
    LEHR_TAKE(arena, self->lengths, m);
    LEHR_TAKE(arena, self->hessian, n * n);
    LEHR_TAKE(arena, self->step, n);
    LEHR_TAKE(arena, self->multipliers, m);
    lehr_qp_lay_out(&self->qp, n + most_slacks(space), m, arena);
}

void lehr_subproblem_archive(lehr_subproblem *self, lehr_archive *archive) {
    size_t n = self->space->reals, m = self->space->spec->constraint_count;
    LEHR_ARCHIVE_ARRAY(archive, self->slopes, n);
    LEHR_ARCHIVE_ARRAY(archive, self->normals, m * n);
    LEHR_ARCHIVE_ARRAY(archive, self->lengths, m);
    LEHR_ARCHIVE_ARRAY(archive, self->hessian, n * n);
    LEHR_ARCHIVE_ARRAY(archive, self->step, n);
    LEHR_ARCHIVE_ARRAY(archive, self->multipliers, m);
}

void lehr_subproblem_set_normals(lehr_subproblem *self, const double *columns) {
    size_t n = self->space->reals, m = self->space->spec->constraint_count;
    for (size_t i = 0; i < m; i++) {
        double *normal = self->normals + i * n;
        for (size_t k = 0; k < n; k++)
            normal[k] = columns[k * m + i] * self->space->axes[k].width;
        lehr_orthonormalize(normal, 0, n, &self->lengths[i]);
    }
}

double lehr_subproblem_distance(const lehr_subproblem *self, size_t i, double value) {
    double excess = lehr_constraint_excess(self->space->spec, i, value);
    return self->lengths[i] > 0 ? excess / self->lengths[i] : 0;
}

/* Sets the limits of a program with `slacks` variables after the step's. */
static void set_limits(lehr_subproblem *self, const double *point, const double *values,
                       size_t slacks) {
    const lehr_function_spec *spec = self->space->spec;
    lehr_qp *qp = &self->qp;
    size_t n = self->space->reals;
    qp->n = n + slacks;
    qp->m = spec->constraint_count;
    for (size_t k = 0; k < n; k++) {
        const lehr_axis *axis = &self->space->axes[k];
        qp->lower[k] = (axis->low - point[k]) / axis->width;
        qp->upper[k] = (axis->high - point[k]) / axis->width;
    }
    for (size_t k = n; k < qp->n; k++) {
        qp->lower[k] = 0;
        qp->upper[k] = INFINITY;
    }
    for (size_t i = 0; i < qp->m; i++) {
        double *row = memset(qp->rows + i * qp->n, 0, qp->n * sizeof *row);
        memcpy(row, self->normals + i * n, n * sizeof *row);
        double length = self->lengths[i];
        double lower = length > 0 ? (spec->constraint_lower[i] - values[i]) / length : -INFINITY;
        double upper = length > 0 ? (spec->constraint_upper[i] - values[i]) / length : INFINITY;
        double margin = upper - lower > 2 * MARGIN ? MARGIN : 0;
        qp->lower[qp->n + i] = lower + margin;
        qp->upper[qp->n + i] = upper - margin;
    }
}

/* A step to a bound is made to pass it a little, so that the trial is cut to the bound exactly. */
static void read_step(lehr_subproblem *self) {
    const double beyond = 1 + 1e-9;
    const lehr_qp *qp = &self->qp;
    for (size_t k = 0; k < self->space->reals; k++) {
        self->step[k] = qp->x[k];
        if (qp->sides[k] != 0)
            self->step[k] = beyond * (qp->sides[k] > 0 ? qp->lower[k] : qp->upper[k]);
    }
}

bool lehr_subproblem_solve(lehr_subproblem *self, const double *point, const double *values) {
    lehr_qp *qp = &self->qp;
    size_t n = self->space->reals;
    set_limits(self, point, values, 0);
    memcpy(qp->linear, self->slopes, n * sizeof *qp->linear);
    memcpy(qp->factor, self->hessian, n * n * sizeof *qp->factor);
    if (!lehr_cholesky(qp->factor, n) || !lehr_qp_solve(qp))
        return false;
    read_step(self);
    memcpy(self->multipliers, qp->multipliers + n, qp->m * sizeof *self->multipliers);
    return true;
}

/* A slack is the distance from a broken constraint that is left, and costs its square. The step's
 * own length counts a little, which makes this a Levenberg-Marquardt step. */
bool lehr_subproblem_restore(lehr_subproblem *self, const double *point, const double *values) {
    const double step_weight = 0.03;
    lehr_qp *qp = &self->qp;
    size_t n = self->space->reals, slacks = most_slacks(self->space), broken = 0;
    set_limits(self, point, values, slacks);
    memset(qp->linear, 0, qp->n * sizeof *qp->linear);
    memset(qp->factor, 0, qp->n * qp->n * sizeof *qp->factor);
    for (size_t k = 0; k < qp->n; k++)
        qp->factor[k * qp->n + k] = k < n ? step_weight : 1;
    for (size_t i = 0; i < qp->m; i++) {
        double distance = lehr_subproblem_distance(self, i, values[i]);
        if (distance == 0)
            continue;
        qp->rows[i * qp->n + n + broken++ % slacks] = distance > 0 ? -1 : 1;
        /* A slack that is shared may be more than this constraint needs. */
        if (slacks < qp->m && distance > 0)
            qp->lower[qp->n + i] = -INFINITY;
        else if (slacks < qp->m)
            qp->upper[qp->n + i] = INFINITY;
    }
    if (!broken || !lehr_qp_solve(qp))
        return false;
    read_step(self);
    return true;
}
