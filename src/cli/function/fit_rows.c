/* Which of a table's rows a fit uses, and with what weights. */
#include "cli/function/digest.h"
#include "cli/function/failure.h"
#include "cli/function/fit.h"
#include "cli/function/formula/evaluate.h"

#include <stdlib.h>

/* Evaluates a formula of the columns alone. The caller frees *values. */
static lehr_status tabulate(const cli_formula *formula, double **values, lehr_error *error) {
    *values = calloc(formula->rows, sizeof **values);
    if (!*values || !cli_formula_rows(formula, NULL, *values, NULL))
        return cli_out_of_memory(error);
    return LEHR_OK;
}

static lehr_status refuse_row(const fit *self, size_t row, const char *what, double value,
                              lehr_error *error) {
    return lehr_fail(error, LEHR_ERROR_INPUT, "%s:%lld: %s is %g", lehr_table_file(self->table),
                     fit_line(self, row), what, value);
}

static lehr_status check_weights(fit *self, lehr_error *error) {
    cli_formula formula;
    lehr_status status = fit_parse_weights(self, &formula, error);
    cli_formula_free(&formula);
    return status;
}

static lehr_status weigh_rows(fit *self, lehr_error *error) {
    cli_formula formula;
    lehr_status status = fit_parse_weights(self, &formula, error);
    if (status == LEHR_OK)
        status = tabulate(&formula, &self->roots, error);
    cli_formula_free(&formula);
    for (size_t row = 0; status == LEHR_OK && row < self->rows; row++) {
        double weight = self->roots[row];
        if (!(weight >= 0 && isfinite(weight)))
            return refuse_row(self, row, "the weight", weight, error);
        self->roots[row] = sqrt(weight);
    }
    return status;
}

static lehr_status drop_incomplete_rows(fit *self, lehr_error *error) {
    size_t *used = calloc(lehr_table_columns(self->table), sizeof *used);
    if (!used)
        return cli_out_of_memory(error);
    size_t count = 0;
    for (size_t place = 0; place < lehr_table_columns(self->table); place++)
        if (self->columns[place].used)
            used[count++] = place;
    self->incomplete = lehr_table_drop_missing(self->table, used, count);
    free(used);
    if (lehr_table_rows(self->table) == 0)
        return lehr_fail(error, LEHR_ERROR_INPUT, "%s: every row has a missing cell",
                         lehr_table_file(self->table));
    return LEHR_OK;
}

static lehr_status read_column(fit *self, size_t place, lehr_error *error) {
    double *values = self->columns[place].values = calloc(self->rows, sizeof *values);
    if (!values)
        return cli_out_of_memory(error);
    lehr_error cause;
    if (lehr_table_numbers(self->table, place, values, 1, &cause) == LEHR_OK)
        return LEHR_OK;
    bool missing = false;
    for (size_t row = 0; row < self->rows && !missing; row++)
        missing = lehr_table_is_missing(self->table, row, place);
    return lehr_fail(error, cause.status, "%s%s", cause.message,
                     missing ? "; --skip-missing leaves out rows with missing cells" : "");
}

static lehr_status read_rows(fit *self, lehr_error *error) {
    lehr_status status = LEHR_OK;
    if (cli_flag(self->call, "skip_missing"))
        status = drop_incomplete_rows(self, error);
    if (status != LEHR_OK)
        return status;
    self->rows = lehr_table_rows(self->table);
    self->places = calloc(self->rows, sizeof *self->places);
    if (!self->places)
        return cli_out_of_memory(error);
    for (size_t row = 0; row < self->rows; row++)
        self->places[row] = row;
    for (size_t place = 0; status == LEHR_OK && place < lehr_table_columns(self->table); place++)
        if (self->columns[place].used)
            status = read_column(self, place, error);
    return status;
}

/* Closes up the columns over the rows of weight 0, whatever the equation would give there. */
static void drop_weightless_rows(fit *self) {
    size_t kept = 0;
    for (size_t row = 0; row < self->rows; row++) {
        if (self->roots[row] == 0)
            continue;
        for (size_t c = 0; kept < row && c < lehr_table_columns(self->table); c++)
            if (self->columns[c].values)
                self->columns[c].values[kept] = self->columns[c].values[row];
        self->roots[kept] = self->roots[row];
        self->places[kept++] = self->places[row];
    }
    self->rows = kept;
}

static cli_digest digest(const double *values, size_t count) {
    return cli_digest_bytes(CLI_EMPTY_DIGEST, values, count * sizeof *values);
}

static lehr_status name_fit(fit *self, lehr_error *error) {
    size_t size;
    FILE *text = cli_variables_fingerprint(&self->variables, self->call->operands[1],
                                           &self->fingerprint, &size);
    if (!text)
        return cli_out_of_memory(error);
    for (size_t place = 0; place < lehr_table_columns(self->table); place++)
        if (self->columns[place].values)
            fprintf(text, "\n%s %llx", lehr_table_name(self->table, place),
                    digest(self->columns[place].values, self->rows));
    if (self->roots)
        fprintf(text, "\n%llx", digest(self->roots, self->rows));
    cli_constraints_fingerprint(&self->constraints, text);
    return fclose(text) == 0 ? LEHR_OK : cli_out_of_memory(error);
}

lehr_status fit_choose_rows(fit *self, lehr_error *error) {
    const char *weights = cli_flag(self->call, "weights");
    lehr_status status = weights ? check_weights(self, error) : LEHR_OK;
    if (status == LEHR_OK)
        status = read_rows(self, error);
    if (status == LEHR_OK && weights)
        status = weigh_rows(self, error);
    if (status == LEHR_OK)
        status = name_fit(self, error);
    if (status != LEHR_OK || !weights)
        return status;
    drop_weightless_rows(self);
    if (self->rows == 0)
        return lehr_fail(error, LEHR_ERROR_INPUT, "--weights %s: every weight is 0", weights);
    return LEHR_OK;
}

lehr_status fit_read_left_side(fit *self, lehr_error *error) {
    if (self->sides[LEFT].input_count > 0)
        return LEHR_OK;
    double *values;
    lehr_status status = tabulate(&self->sides[LEFT], &values, error);
    for (size_t row = 0; status == LEHR_OK && row < self->rows; row++) {
        if (!isfinite(values[row]))
            status = refuse_row(self, row, "the left side", values[row], error);
        double weighted = self->roots ? self->roots[row] * values[row] : values[row];
        self->observed += weighted * weighted;
    }
    free(values);
    return status;
}
