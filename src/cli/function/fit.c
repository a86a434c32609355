#include "cli/function/fit.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 256 };

static lehr_status out_of_memory(lehr_error *error) {
    lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    return LEHR_ERROR_MEMORY;
}

/* A table without a header has the columns c1, c2 and so on. */
static size_t find_column(const lehr_table *table, const char *name, lehr_error *reason) {
    size_t count = lehr_table_columns(table);
    if (lehr_table_has_header(table))
        return lehr_table_find(table, name, reason);
    char *end = NULL;
    size_t place =
        name[0] == 'c' && isdigit((unsigned char)name[1]) ? strtoul(name + 1, &end, 10) : 0;
    if (place >= 1 && place <= count && !*end)
        return place - 1;
    lehr_fail(reason, LEHR_ERROR_USAGE, "%s has no header, so its columns are c1 to c%zu",
              lehr_table_file(table), count);
    return LEHR_NO_COLUMN;
}

static const double *column_named(const char *name, bool exact, void *user, lehr_error *reason) {
    fit *self = user;
    size_t place = find_column(self->table, name, reason);
    reason->status = LEHR_ERROR_USAGE;
    if (place == LEHR_NO_COLUMN ||
        (exact && strcmp(name, lehr_table_name(self->table, place)) != 0))
        return NULL;
    if (self->columns[place])
        return self->columns[place];
    double *values = self->columns[place] = calloc(self->rows, sizeof *values);
    lehr_status status =
        values ? lehr_table_numbers(self->table, place, values, 1, reason) : out_of_memory(reason);
    return status == LEHR_OK ? values : NULL;
}

static cli_formula *compile(fit *self, const char *text, size_t from, size_t to,
                            lehr_error *error) {
    cli_formula *formula = cli_formula_new(text, from, to, error);
    if (!formula ||
        cli_formula_bind(formula, &self->variables, column_named, self, error) == LEHR_OK)
        return formula;
    cli_formula_free(formula);
    return NULL;
}

static bool has_parameter(const fit *self, const cli_formula *formula) {
    for (size_t i = 0; i < self->variables.count; i++)
        if (cli_formula_uses(formula, i))
            return true;
    return false;
}

/* Evaluates a formula of the columns alone, which must be finite and at least `least`. */
static lehr_status tabulate(fit *self, cli_formula *formula, const char *what, double least,
                            double **values, lehr_error *error) {
    *values = calloc(self->rows, sizeof **values);
    if (!*values)
        return out_of_memory(error);
    cli_formula_evaluate(formula, self->call, NULL, 0, self->rows, *values);
    for (size_t row = 0; row < self->rows; row++)
        if (!isfinite((*values)[row]) || (*values)[row] < least)
            return lehr_fail(error, LEHR_ERROR_INPUT, "%s:%lld: %s is %g",
                             lehr_table_file(self->table),
                             (long long)lehr_table_line(self->table, row), what, (*values)[row]);
    return LEHR_OK;
}

static lehr_status read_equation(fit *self, const char *text, lehr_error *error) {
    size_t equals = cli_formula_equals(text, 0);
    if (!text[equals])
        return lehr_fail(error, LEHR_ERROR_USAGE, "'%s' is no equation: write it as 'y = a*x + b'",
                         text);
    self->sides[LEFT] = compile(self, text, 0, equals, error);
    if (self->sides[LEFT])
        self->sides[RIGHT] = compile(self, text, equals + 1, strlen(text), error);
    if (!self->sides[RIGHT])
        return error->status;
    for (size_t i = 0; i < self->variables.count; i++) {
        const char *name = self->variables.names[i];
        if (!cli_formula_uses(self->sides[LEFT], i) && !cli_formula_uses(self->sides[RIGHT], i))
            return lehr_fail(error, LEHR_ERROR_USAGE, "--var %s is not in the equation", name);
        size_t place = find_column(self->table, name, NULL);
        if (place != LEHR_NO_COLUMN && strcmp(name, lehr_table_name(self->table, place)) == 0)
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             "'%s' is both a column and a --var; --var is for the parameters",
                             name);
    }
    if (has_parameter(self, self->sides[LEFT]))
        return LEHR_OK;
    return tabulate(self, self->sides[LEFT], "the left side", -INFINITY, &self->observed, error);
}

static lehr_status read_weights(fit *self, const char *text, lehr_error *error) {
    cli_formula *formula = compile(self, text, 0, strlen(text), error);
    if (!formula)
        return error->status;
    lehr_status status =
        has_parameter(self, formula)
            ? lehr_fail(error, LEHR_ERROR_USAGE, "--weights %s: weights cannot use a --var", text)
            : tabulate(self, formula, "the weight", 0, &self->roots, error);
    cli_formula_free(formula);
    if (status != LEHR_OK)
        return status;
    for (size_t row = 0; self->roots && row < self->rows; row++) {
        self->weightless += self->roots[row] == 0;
        self->roots[row] = sqrt(self->roots[row]);
    }
    return self->weightless < self->rows
               ? LEHR_OK
               : lehr_fail(error, LEHR_ERROR_INPUT, "--weights %s: every weight is 0", text);
}

/* Rows without weight are left out, whatever the equation gives there. */
static void residuals(const double *x, size_t n, double *values, size_t m, void *user) {
    (void)n, (void)m;
    fit *self = user;
    double left[BLOCK], right[BLOCK];
    for (size_t first = 0; first < self->rows; first += BLOCK) {
        size_t count = self->rows - first < BLOCK ? self->rows - first : BLOCK;
        const double *observed = self->observed ? self->observed + first : left;
        if (!self->observed)
            cli_formula_evaluate(self->sides[LEFT], self->call, x, first, count, left);
        cli_formula_evaluate(self->sides[RIGHT], self->call, x, first, count, right);
        for (size_t i = 0; i < count; i++) {
            double root = self->roots ? self->roots[first + i] : 1;
            if (root > 0)
                *values++ = root * (observed[i] - right[i]);
        }
    }
}

/* FNV-1a, over the bits of the values. */
static unsigned long long digest(const double *values, size_t count) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325), bits;
    for (size_t i = 0; i < count; i++) {
        memcpy(&bits, &values[i], sizeof bits);
        for (int shift = 0; shift < 64; shift += 8)
            hash = (hash ^ (bits >> shift & 0xff)) * UINT64_C(0x100000001b3);
    }
    return hash;
}

static lehr_status name_fit(fit *self, const char *equation, lehr_error *error) {
    size_t size;
    FILE *text = cli_variables_fingerprint(&self->variables, equation, &self->fingerprint, &size);
    if (!text)
        return out_of_memory(error);
    for (size_t place = 0; place < lehr_table_columns(self->table); place++)
        if (self->columns[place])
            fprintf(text, "\n%s %llx", lehr_table_name(self->table, place),
                    digest(self->columns[place], self->rows));
    if (self->roots)
        fprintf(text, "\n%llx", digest(self->roots, self->rows));
    return fclose(text) == 0 ? LEHR_OK : out_of_memory(error);
}

static lehr_status describe_fit(fit *self, lehr_function_spec *spec, lehr_error *error) {
    const cli_call *call = self->call;
    const char *equation = call->operands[1], *weights = cli_flag(call, "weights");
    if (cli_flag(call, "maximize"))
        return lehr_fail(error, LEHR_ERROR_USAGE, "a fit cannot be maximised");
    lehr_status status = cli_variables_read(&self->variables, call, spec, error);
    if (status != LEHR_OK)
        return status;
    self->table = lehr_table_read(call->operands[0], error);
    if (!self->table)
        return error->status;
    self->rows = lehr_table_rows(self->table);
    self->columns = calloc(lehr_table_columns(self->table), sizeof *self->columns);
    self->errors = calloc(spec->n, sizeof *self->errors);
    status =
        self->columns && self->errors ? read_equation(self, equation, error) : out_of_memory(error);
    if (status == LEHR_OK && weights)
        status = read_weights(self, weights, error);
    if (status == LEHR_OK)
        status = name_fit(self, equation, error);
    spec->residuals = residuals;
    spec->residual_count = self->rows - self->weightless;
    spec->user = self;
    spec->fingerprint = self->fingerprint;
    spec->thread_safe = true;
    return status;
}

lehr_problem *cli_fit_load(cli_call *call, lehr_error *error) {
    fit *self = call->data = calloc(1, sizeof *self);
    if (!self) {
        out_of_memory(error);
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
    for (size_t place = 0; self->columns && place < lehr_table_columns(self->table); place++)
        free(self->columns[place]);
    for (int side = 0; side < SIDES; side++)
        cli_formula_free(self->sides[side]);
    cli_variables_free(&self->variables);
    lehr_table_free(self->table);
    free(self->columns);
    free(self->observed);
    free(self->roots);
    free(self->fingerprint);
    free(self->errors);
    free(self);
}
