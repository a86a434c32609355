/* What a fit adds to the result: standard errors, and the values to plot. */
#include "cli/function/fit.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PLOTTED = 2000 };

static json_t *number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

/* An even sample of the rows, from a column or else from a side of the equation at x. */
static json_t *sample(const fit *self, const double *column, cli_formula *side, const double *x) {
    json_t *list = json_array();
    for (size_t row = 0; row < self->rows; row += (self->rows - 1) / MOST_PLOTTED + 1) {
        double value = column ? column[row] : NAN;
        if (!column)
            cli_formula_evaluate(side, self->call, x, row, 1, &value);
        if (json_array_append_new(list, number(value)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

/* The columns of the right side, to plot the fit against. */
static json_t *predictors(const fit *self) {
    json_t *columns = json_object();
    for (size_t place = 0; place < lehr_table_columns(self->table); place++) {
        const double *column = self->columns[place];
        const char *name = column ? cli_formula_name_of(self->sides[RIGHT], column) : NULL;
        if (name && json_object_set_new(columns, name, sample(self, column, NULL, NULL)) != 0) {
            json_decref(columns);
            return NULL;
        }
    }
    return columns;
}

lehr_status cli_fit_finish(cli_call *call, const lehr_result *result, json_t *document,
                           lehr_error *error) {
    fit *self = call->data;
    const double *x = result->solution;
    int64_t freedom;
    lehr_status status = lehr_standard_errors(self->problem, x, self->errors, &freedom, error);
    if (status != LEHR_OK)
        return status;
    json_t *errors = json_array();
    bool failed = false;
    for (size_t i = 0; i < self->variables.count; i++)
        failed |= json_array_append_new(errors, number(self->errors[i])) != 0;
    double deviation = freedom > 0 ? sqrt(result->objective / (double)freedom) : NAN;
    json_t *added =
        json_pack("{so s{ss} s{ss sI sI so so so so}}", "standard_errors", errors, "input",
                  "format", lehr_table_format(self->table), "fit", "equation", call->operands[1],
                  "rows", (json_int_t)(self->rows - self->weightless), "freedom",
                  (json_int_t)freedom, "residual_deviation", number(deviation), "columns",
                  predictors(self), "observed", sample(self, NULL, self->sides[LEFT], x), "fitted",
                  sample(self, NULL, self->sides[RIGHT], x));
    failed |= json_object_update(document, added) != 0;
    json_decref(added);
    return failed ? lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory") : LEHR_OK;
}

void cli_fit_describe(const cli_call *call, const lehr_result *result, const json_t *document,
                      FILE *out) {
    const fit *self = call->data;
    cli_variables_print(&self->variables, result, self->errors, out);
    const json_t *summary = json_object_get(document, "fit");
    long long freedom = json_integer_value(json_object_get(summary, "freedom"));
    fprintf(out, "%zu rows, %lld degrees of freedom", self->rows - self->weightless, freedom);
    if (freedom > 0)
        fprintf(out, ", residual standard deviation %.6g",
                sqrt(result->objective / (double)freedom));
    fputc('\n', out);
}

/* No parameters gave a finite sum, so any will show a row at fault. */
void cli_fit_explain(cli_call *call, lehr_error *error) {
    const fit *self = call->data;
    const cli_variables *variables = &self->variables;
    double *x = calloc(variables->count, sizeof *x);
    for (size_t i = 0; x && i < variables->count; i++)
        x[i] = variables->lower[i] + 0.618 * (variables->upper[i] - variables->lower[i]);
    for (size_t row = 0; x && row < self->rows; row++) {
        double left, right;
        cli_formula_evaluate(self->sides[LEFT], call, x, row, 1, &left);
        cli_formula_evaluate(self->sides[RIGHT], call, x, row, 1, &right);
        if (!isfinite(left - right) && (!self->roots || self->roots[row] > 0)) {
            lehr_error cause = *error;
            lehr_fail(error, cause.status, "%s; %s:%lld: the equation has no value in this row",
                      cause.message, lehr_table_file(self->table),
                      (long long)lehr_table_line(self->table, row));
            break;
        }
    }
    free(x);
}
