/* A fit's formulas, whose names are parameters and columns. */
#include "cli/function/failure.h"
#include "cli/function/fit.h"

#include <ctype.h>
#include <stdlib.h>

/* ---- Names. ---- */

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

static bool is_spelt(const lehr_table *table, size_t place, const char *name) {
    return place != LEHR_NO_COLUMN && strcmp(name, lehr_table_name(table, place)) == 0;
}

typedef struct scope {
    fit *fit;
    bool predicts; /* it is that of the right side */
} scope;

/* Formulas are read twice: first to learn which columns they use, and then with their values. */
static lehr_status resolve(cli_formula *formula, const char *name, bool reserved, void *user,
                           cli_term *term, lehr_error *reason) {
    const scope *where = user;
    fit *self = where->fit;
    lehr_error absence = {0};
    size_t place = find_column(self->table, name, &absence);
    bool declared = cli_variables_find(&self->variables, name) < self->variables.count;
    if (declared || place == LEHR_NO_COLUMN) {
        lehr_status status =
            cli_variables_resolve(formula, name, reserved, &self->variables, term, reason);
        if (status != LEHR_ERROR_USAGE)
            return status;
    }
    if (place == LEHR_NO_COLUMN || (reserved && !is_spelt(self->table, place, name)))
        return lehr_fail(reason, LEHR_ERROR_USAGE, "is not declared with --var, and %s",
                         absence.message);
    fit_column *column = &self->columns[place];
    column->used = true;
    if (where->predicts && !column->predictor) {
        column->predictor = strdup(name);
        if (!column->predictor)
            return cli_out_of_memory(reason);
    }
    *term = column->values ? cli_formula_column(formula, column->values)
                           : cli_formula_constant(formula, NAN);
    return LEHR_OK;
}

/* ---- The equation. ---- */

static size_t find_equals(const char *text) {
    size_t length;
    size_t at = cli_find_relation(text, 0, &length);
    while (text[at] && !(text[at] == '=' && length == 1))
        at = cli_find_relation(text, at + length, &length);
    return at;
}

static lehr_status parse_side(fit *self, int side, cli_formula *formula, cli_term *term,
                              lehr_error *error) {
    const char *text = self->call->operands[1];
    size_t equals = find_equals(text);
    scope where = {self, side == RIGHT};
    cli_source source = {text, 0, equals, resolve, &where};
    if (side == RIGHT) {
        source.from = equals + 1;
        source.to = strlen(text);
    }
    return cli_parse_term(formula, &source, term, error);
}

/* Builds both sides for the rows now in use. */
lehr_status fit_build_sides(fit *self, lehr_error *error) {
    for (int side = 0; side < SIDES; side++) {
        cli_formula *formula = &self->sides[side];
        cli_formula_free(formula);
        formula->rows = self->rows;
        cli_term root;
        lehr_status status = parse_side(self, side, formula, &root, error);
        if (status != LEHR_OK)
            return status;
        if (!cli_formula_finish(formula, root))
            return cli_out_of_memory(error);
    }
    return LEHR_OK;
}

lehr_status fit_build_residual(fit *self, lehr_error *error) {
    cli_formula *formula = &self->residual;
    formula->rows = self->rows;
    cli_term sides[SIDES];
    for (int side = 0; side < SIDES; side++) {
        lehr_status status = parse_side(self, side, formula, &sides[side], error);
        if (status != LEHR_OK)
            return status;
    }
    cli_term root = cli_formula_operate(formula, OP_SUBTRACT, sides[LEFT], sides[RIGHT]);
    if (self->roots)
        root = cli_formula_operate(formula, OP_MULTIPLY, root,
                                   cli_formula_column(formula, self->roots));
    return cli_formula_finish(formula, root) ? LEHR_OK : cli_out_of_memory(error);
}

lehr_status fit_check_equation(fit *self, lehr_error *error) {
    const char *text = self->call->operands[1];
    if (!text[find_equals(text)])
        return lehr_fail(error, LEHR_ERROR_USAGE, "'%s' is no equation: write it as 'y = a*x + b'",
                         text);
    lehr_status status = fit_build_sides(self, error);
    for (size_t i = 0; status == LEHR_OK && i < self->variables.count; i++) {
        const char *name = self->variables.names[i];
        if (!cli_formula_uses(&self->sides[LEFT], i) && !cli_formula_uses(&self->sides[RIGHT], i))
            return lehr_fail(error, LEHR_ERROR_USAGE, "--var %s is not in the equation", name);
        if (is_spelt(self->table, find_column(self->table, name, NULL), name))
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             "'%s' is both a column and a --var; --var is for the parameters",
                             name);
    }
    return status;
}

lehr_status fit_parse_weights(fit *self, cli_formula *formula, lehr_error *error) {
    const char *text = cli_flag(self->call, "weights");
    *formula = (cli_formula){.rows = self->rows};
    cli_source source = {text, 0, strlen(text), resolve, &(scope){self, false}};
    lehr_status status = cli_parse_formula(formula, &source, error);
    if (status == LEHR_OK && formula->input_count > 0)
        return lehr_fail(error, LEHR_ERROR_USAGE, "--weights %s: weights cannot use a --var", text);
    return status;
}
