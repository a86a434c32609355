/* What a fit adds to the result: standard errors, and the values to plot. */
#include "cli/function/fit.h"

#include "cli/function/failure.h"
#include "cli/function/formula/evaluate.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_PLOTTED = 2000 };

/* Every `stride`th of `count` values. */
static json_t *list_of(const double *values, size_t count, size_t stride) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i += stride)
        if (json_array_append_new(list, cli_real(values[i])) != 0) {
            json_decref(list);
            return NULL;
        }
    return list;
}

static json_t *matrix_of(const double *values, size_t n) {
    json_t *rows = json_array();
    for (size_t i = 0; i < n; i++)
        if (json_array_append_new(rows, list_of(values + i * n, n, 1)) != 0) {
            json_decref(rows);
            return NULL;
        }
    return rows;
}

/* An even sample of the rows' values. */
static json_t *sample(const fit *self, const double *values) {
    return list_of(values, self->rows, (self->rows - 1) / MOST_PLOTTED + 1);
}

static json_t *sample_side(const fit *self, int side, const double *x) {
    double *values = calloc(self->rows, sizeof *values);
    bool known = values && cli_formula_rows(&self->sides[side], x, values, NULL);
    json_t *list = known ? sample(self, values) : NULL;
    free(values);
    return list;
}

/* The columns of the right side, to plot the fit against. */
static json_t *predictors(const fit *self) {
    json_t *columns = json_object();
    for (size_t place = 0; place < lehr_table_columns(self->table); place++) {
        const fit_column *column = &self->columns[place];
        if (column->predictor &&
            json_object_set_new(columns, column->predictor, sample(self, column->values)) != 0) {
            json_decref(columns);
            return NULL;
        }
    }
    return columns;
}

/* A heading that is not UTF-8 is left out. */
static void add_heading(const fit *self, json_t *headings, const char *name) {
    size_t place = lehr_table_find(self->table, name, NULL);
    if (place != LEHR_NO_COLUMN && self->columns[place].used)
        json_object_set_new(headings, name, json_string(lehr_table_name(self->table, place)));
}

/* The table's own heading for each predictor, and for a left side that is just a column. */
static json_t *headings(const fit *self) {
    json_t *object = json_object();
    if (!object || !lehr_table_has_header(self->table))
        return object;
    for (size_t place = 0; place < lehr_table_columns(self->table); place++)
        if (self->columns[place].predictor)
            add_heading(self, object, self->columns[place].predictor);
    char left[100], next;
    if (sscanf(self->call->operands[1], " %99[A-Za-z0-9_] %c", left, &next) == 2 && next == '=')
        add_heading(self, object, left);
    return object;
}

/* How the table was read. */
static json_t *input(const fit *self) {
    size_t count;
    const lehr_field *fields = lehr_table_fields(self->table, &count);
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        if (json_object_set_new(object, fields[i].name + strlen("input."),
                                json_string(fields[i].texts[0])) != 0) {
            json_decref(object);
            return NULL;
        }
    return object;
}

static json_t *summary(const fit *self, const lehr_result *result, int64_t freedom) {
    double deviation =
        freedom > 0 && !self->robust ? sqrt(result->objective / (double)freedom) : NAN;
    // clang-format off
    return json_pack("{ss sI sI sI so so so so so}",
        "equation", self->call->operands[1],
        "rows", (json_int_t)self->rows,
        "skipped", (json_int_t)self->incomplete,
        "freedom", (json_int_t)freedom,
        "residual_deviation", cli_real(deviation),
        "columns", predictors(self),
        "headings", headings(self),
        "observed", sample_side(self, LEFT, result->solution),
        "fitted", sample_side(self, RIGHT, result->solution));
    // clang-format on
}

static lehr_status report(fit *self, const lehr_result *result, double *covariance,
                          json_t *document, lehr_error *error) {
    size_t n = self->variables.count;
    int64_t freedom;
    lehr_status status =
        lehr_fit_covariance(self->problem, result->solution, covariance, &freedom, error);
    if (status != LEHR_OK)
        return status;
    for (size_t i = 0; i < n; i++)
        self->errors[i] = sqrt(covariance[i * n + i]);
    if (json_object_set_new(document, "standard_errors", list_of(self->errors, n, 1)) != 0 ||
        json_object_set_new(document, "covariance", matrix_of(covariance, n)) != 0 ||
        json_object_set_new(document, "input", input(self)) != 0 ||
        json_object_set_new(document, "fit", summary(self, result, freedom)) != 0)
        return cli_out_of_memory(error);
    return cli_variables_report(&self->variables, result, document, error);
}

lehr_status cli_fit_finish(cli_call *call, const lehr_result *result, json_t *document,
                           lehr_error *error) {
    fit *self = call->data;
    size_t n = self->variables.count;
    if (!self->errors)
        self->errors = calloc(n, sizeof *self->errors);
    double *covariance = calloc(n * n, sizeof *covariance);
    lehr_status status = self->errors && covariance
                             ? report(self, result, covariance, document, error)
                             : cli_out_of_memory(error);
    free(covariance);
    return status;
}

void cli_fit_describe(const cli_call *call, const lehr_result *result, const json_t *document,
                      FILE *out) {
    const fit *self = call->data;
    const json_t *known = json_object_get(document, "fit");
    cli_variables_print(&self->variables, result, known ? self->errors : NULL, out);
    cli_constraints_print(&self->constraints, result, out);
    if (!known)
        return;
    fprintf(out, "%zu rows", self->rows);
    if (self->incomplete > 0)
        fprintf(out, " (and %zu skipped for missing cells)", self->incomplete);
    fprintf(out, ", %lld degrees of freedom",
            json_integer_value(json_object_get(known, "freedom")));
    const json_t *deviation = json_object_get(known, "residual_deviation");
    if (json_is_real(deviation))
        fprintf(out, ", residual standard deviation %.6g", json_real_value(deviation));
    if (self->robust)
        fprintf(out, ", each square softened by the %s loss", cli_flag(call, "loss"));
    fputc('\n', out);
}

/* No parameters gave a finite sum, so any will show a row at fault. */
void cli_fit_explain(cli_call *call, lehr_error *error) {
    const double share = 0.618; /* of each range: unlikely to be a special value */
    const fit *self = call->data;
    const cli_variables *variables = &self->variables;
    double *x = calloc(variables->count, sizeof *x);
    double *residuals = calloc(self->rows, sizeof *residuals);
    for (size_t i = 0; x && i < variables->count; i++)
        x[i] = variables->lower[i] + share * (variables->upper[i] - variables->lower[i]);
    bool known = x && residuals && cli_formula_rows(&self->residual, x, residuals, NULL);
    for (size_t row = 0; known && row < self->rows; row++)
        if (!isfinite(residuals[row])) {
            lehr_error cause = *error;
            lehr_fail(error, cause.status, "%s; %s:%lld: the equation has no value in this row",
                      cause.message, lehr_table_file(self->table), fit_line(self, row));
            break;
        }
    free(x);
    free(residuals);
}
