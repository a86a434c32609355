#include "cli/function/fit.h"

#include "cli/function/failure.h"
#include "cli/function/flags.h"
#include "cli/function/formula/evaluate.h"
#include "cli/reading.h"

#include <stdlib.h>

/* Whether the residuals are finite, and large enough to drown the last places of the functions. */
static bool drown_rounding(const fit *self, const double *residuals) {
    const double least_share = 1e-12; /* of the observed sum of squares */
    double squares = 0;
    for (size_t row = 0; row < self->rows; row++)
        squares += residuals[row] * residuals[row];
    return squares > least_share * self->observed && squares < INFINITY;
}

static void clear(double *jacobian, size_t size) {
    if (jacobian)
        memset(jacobian, 0, size * sizeof *jacobian);
}

/* Vector functions serve wherever their last places cannot show in the sum of squares. */
static void residuals_and_jacobian(const double *x, size_t n, double *values, double *jacobian,
                                   size_t m, void *user) {
    fit *self = user;
    const cli_formula *residual = &self->residual;
    if (!residual->jumps && self->observed > 0) {
        clear(jacobian, n * m);
        if (cli_formula_rows_by_vectors(residual, x, values, jacobian) &&
            drown_rounding(self, values))
            return;
    }
    clear(jacobian, n * m);
    if (cli_formula_rows(residual, x, values, jacobian))
        return;
    for (size_t row = 0; row < m; row++)
        values[row] = NAN;
    cli_cancel_for_memory(self->call);
}

static void residuals(const double *x, size_t n, double *values, size_t m, void *user) {
    residuals_and_jacobian(x, n, values, NULL, m, user);
}

static void constraint_values(const double *x, size_t n, double *values, size_t m, void *user) {
    (void)n, (void)m;
    const fit *self = user;
    cli_constraints_evaluate(&self->constraints, x, values);
}

static void constraint_jacobian(const double *x, size_t n, double *values, double *jacobian,
                                size_t m, void *user) {
    (void)n, (void)m;
    const fit *self = user;
    cli_constraints_differentiate(&self->constraints, x, values, jacobian);
}

static lehr_status read_loss(fit *self, lehr_function_spec *spec, lehr_error *error) {
    static const char *const NAMES[] = {
        [LEHR_LOSS_SQUARES] = "squares", [LEHR_LOSS_SOFT_L1] = "soft_l1",
        [LEHR_LOSS_HUBER] = "huber",     [LEHR_LOSS_CAUCHY] = "cauchy",
        [LEHR_LOSS_ARCTAN] = "arctan",
    };
    const char *name = cli_flag(self->call, "loss");
    for (spec->loss = LEHR_LOSS_SQUARES; name && strcmp(name, NAMES[spec->loss]) != 0; spec->loss++)
        if (spec->loss == LEHR_LOSS_ARCTAN)
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             "--loss %s: choose squares, soft_l1, huber, cauchy or arctan", name);
    self->robust = spec->loss != LEHR_LOSS_SQUARES;
    if (self->robust != (cli_flag(self->call, "loss_scale") != NULL))
        return lehr_fail(
            error, LEHR_ERROR_USAGE,
            "a robust --loss goes with --loss-scale, the size of an ordinary residual");
    return cli_positive_flag(self->call, "loss_scale", &spec->loss_scale, error);
}

static lehr_status read_table(fit *self, lehr_error *error) {
    lehr_reading reading = cli_reading(self->call);
    self->table = lehr_table_read_as(self->call->operands[0], &reading, error);
    if (!self->table)
        return error->status;
    self->columns = calloc(lehr_table_columns(self->table), sizeof *self->columns);
    return self->columns ? LEHR_OK : cli_out_of_memory(error);
}

static lehr_status describe_fit(fit *self, lehr_function_spec *spec, lehr_error *error) {
    cli_call *call = self->call;
    if (cli_flag(call, "maximize"))
        return lehr_fail(error, LEHR_ERROR_USAGE, "a fit cannot be maximised");
    lehr_status status = cli_variables_read(&self->variables, call, spec, error);
    if (status == LEHR_OK)
        status = cli_constraints_read(&self->constraints, call, &self->variables, spec, error);
    if (status == LEHR_OK)
        status = read_loss(self, spec, error);
    if (status == LEHR_OK)
        status = read_table(self, error);
    if (status == LEHR_OK)
        status = fit_check_equation(self, error);
    if (status == LEHR_OK)
        status = fit_choose_rows(self, error);
    if (status == LEHR_OK)
        status = fit_build_sides(self, error);
    if (status == LEHR_OK)
        status = fit_read_left_side(self, error);
    if (status == LEHR_OK)
        status = fit_build_residual(self, error);
    spec->residuals = residuals;
    spec->jacobian = residuals_and_jacobian;
    spec->residual_count = self->rows;
    if (self->constraints.count) {
        spec->constraints = constraint_values;
        spec->constraint_jacobian = constraint_jacobian;
    }
    spec->user = self;
    spec->fingerprint = self->fingerprint;
    spec->thread_safe = true;
    return status;
}

lehr_problem *cli_fit_load(cli_call *call, lehr_error *error) {
    fit *self = call->data = calloc(1, sizeof *self);
    if (!self) {
        cli_out_of_memory(error);
        return NULL;
    }
    self->call = call;
    lehr_function_spec spec = {0};
    lehr_problem *problem =
        describe_fit(self, &spec, error) == LEHR_OK ? lehr_function(&spec, error) : NULL;
    self->problem = problem;
    return problem;
}

void cli_fit_release(cli_call *call) {
    fit *self = call->data;
    if (!self)
        return;
    for (size_t place = 0; self->columns && place < lehr_table_columns(self->table); place++) {
        free(self->columns[place].values);
        free(self->columns[place].predictor);
    }
    for (int side = 0; side < SIDES; side++)
        cli_formula_free(&self->sides[side]);
    cli_formula_free(&self->residual);
    cli_constraints_free(&self->constraints);
    cli_variables_free(&self->variables);
    lehr_table_free(self->table);
    free(self->columns);
    free(self->places);
    free(self->roots);
    free(self->fingerprint);
    free(self->errors);
    free(self);
}
