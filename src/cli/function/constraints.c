#include "cli/function/constraints.h"

#include "cli/function/failure.h"
#include "cli/function/flags.h"
#include "cli/function/formula/evaluate.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_SIDES = 3, MOST_OUTPUTS = 10000 };

/* Two sides with a relation between them, or three with the same inequality twice. */
typedef struct relation {
    char sign; /* '<', '>' or '=' */
    int count;
    cli_source sides[MOST_SIDES];
} relation;

/* The number in g1, g2 and so on; or 0. */
static size_t output_named(const char *name) {
    if (name[0] != 'g' || !isdigit((unsigned char)name[1]))
        return 0;
    char *end;
    size_t number = strtoul(name + 1, &end, 10);
    return !*end && number <= MOST_OUTPUTS ? number : 0;
}

static lehr_status resolve(cli_formula *formula, const char *name, bool reserved, void *user,
                           cli_term *term, lehr_error *reason) {
    cli_constraints *self = user;
    lehr_status status =
        cli_variables_resolve(formula, name, reserved, self->variables, term, reason);
    if (status == LEHR_OK || !self->takes_outputs)
        return status;
    size_t output = output_named(name);
    if (output == 0)
        return lehr_fail(reason, LEHR_ERROR_USAGE,
                         "is not declared with --var, and the numbers that the program prints "
                         "after its value are g1, g2 and so on");
    if (output > self->outputs)
        self->outputs = output;
    *term = cli_formula_variable(formula, self->variables->count + output - 1);
    return LEHR_OK;
}

static lehr_status split(cli_constraints *self, const char *text, relation *parts,
                         lehr_error *error) {
    size_t logic = cli_find_outside_brackets(text, 0, "&|?");
    if (text[logic])
        return cli_point_at(text, logic, "a constraint is one comparison; repeat --subject-to",
                            error);
    for (size_t from = 0, length;; parts->count++) {
        size_t at = cli_find_relation(text, from, &length);
        parts->sides[parts->count] = (cli_source){text, from, at, resolve, self};
        if (!text[at])
            break;
        if (text[at] == '!' || (text[at] != '=' && length == 1))
            return cli_point_at(text, at, "a constraint takes <=, >= or =", error);
        if (parts->count > 0 && (parts->count == 2 || text[at] != parts->sign || text[at] == '='))
            return cli_point_at(text, at, "a range is written as 0 <= x + y <= 1", error);
        parts->sign = text[at];
        from = at + length;
    }
    if (++parts->count == 1)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "--subject-to '%s' compares nothing: write it as 'x + y <= 1'", text);
    return LEHR_OK;
}

/* Bounds constraint i by a constant on its right, or else on its left. */
static void bound(cli_constraints *self, size_t i, char sign, bool on_right, double limit) {
    if (sign == '=' || (sign == '<') == on_right)
        self->upper[i] = limit;
    if (sign == '=' || (sign == '<') != on_right)
        self->lower[i] = limit;
}

/* The value is the side that has variables, and the others are its bounds. If both sides have
 * variables, it is the left less the right. */
static lehr_status read_constraint(cli_constraints *self, size_t i, lehr_error *error) {
    cli_constraint *item = &self->items[i];
    cli_formula *formula = &item->formula;
    relation parts = {0};
    lehr_status status = split(self, item->text, &parts, error);
    cli_term terms[MOST_SIDES] = {0};
    int varying = 0, valued = 0;
    for (int side = 0; status == LEHR_OK && side < parts.count; side++) {
        status = cli_parse_term(formula, &parts.sides[side], &terms[side], error);
        if (status == LEHR_OK && !cli_term_is_constant(formula, terms[side])) {
            varying++;
            valued = side;
        }
    }
    if (status != LEHR_OK)
        return status;
    if (varying == 0)
        return lehr_fail(error, LEHR_ERROR_USAGE, "--subject-to '%s' has no variable", item->text);
    if (parts.count == 3 && (varying > 1 || valued != 1))
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "--subject-to '%s': a range has constants at both ends; give these two "
                         "comparisons a --subject-to each",
                         item->text);
    self->lower[i] = -INFINITY;
    self->upper[i] = INFINITY;
    item->from = varying == 1 ? parts.sides[valued].from : 0;
    item->to = parts.sides[valued].to;
    cli_term root = terms[valued];
    if (varying == 2) {
        root = cli_formula_operate(formula, OP_SUBTRACT, terms[0], terms[1]);
        bound(self, i, parts.sign, true, 0);
    }
    for (int side = 0; varying == 1 && side < parts.count; side++)
        if (side != valued)
            bound(self, i, parts.sign, side > valued,
                  cli_formula_leaf(formula, terms[side])->constant);
    return cli_formula_finish(formula, root) ? LEHR_OK : cli_out_of_memory(error);
}

lehr_status cli_constraints_read(cli_constraints *self, cli_call *call, cli_variables *variables,
                                 lehr_function_spec *spec, lehr_error *error) {
    size_t count = cli_flag_count(call, "subject_to");
    if (count == 0 && cli_flag(call, "tolerance"))
        return lehr_fail(error, LEHR_ERROR_USAGE, "--tolerance needs --subject-to");
    if (count == 0)
        return LEHR_OK;
    *self = (cli_constraints){.call = call,
                              .variables = variables,
                              .items = calloc(count, sizeof *self->items),
                              .lower = calloc(count, sizeof *self->lower),
                              .upper = calloc(count, sizeof *self->upper),
                              .takes_outputs = cli_flag(call, "command") != NULL};
    if (!self->items || !self->lower || !self->upper)
        return cli_out_of_memory(error);
    self->count = spec->constraint_count = count;
    spec->constraint_lower = self->lower;
    spec->constraint_upper = self->upper;
    lehr_status status = cli_positive_flag(call, "tolerance", &spec->constraint_tolerance, error);
    for (size_t i = 0; status == LEHR_OK && i < count; i++) {
        self->items[i] = (cli_constraint){.text = cli_flag_at(call, "subject_to", (int)i),
                                          .formula = {.rows = 1}};
        status = read_constraint(self, i, error);
        if (status == LEHR_OK && !(self->lower[i] <= self->upper[i]))
            return lehr_fail(error, LEHR_ERROR_USAGE, "--subject-to '%s' can never hold",
                             self->items[i].text);
    }
    return status;
}

void cli_constraints_free(cli_constraints *self) {
    for (size_t i = 0; i < self->count; i++)
        cli_formula_free(&self->items[i].formula);
    free(self->items);
    free(self->lower);
    free(self->upper);
}

void cli_constraints_evaluate(const cli_constraints *self, const double *x, double *values) {
    for (size_t i = 0; i < self->count; i++) {
        values[i] = NAN;
        if (!cli_formula_value(&self->items[i].formula, x, &values[i]))
            cli_cancel_for_memory(self->call);
    }
}

void cli_constraints_differentiate(const cli_constraints *self, const double *x, double *values,
                                   double *jacobian) {
    size_t n = self->variables->count;
    for (size_t i = 0; i < self->count; i++) {
        double *gradient = calloc(n, sizeof *gradient);
        values[i] = NAN;
        if (!gradient || !cli_formula_rows(&self->items[i].formula, x, &values[i], gradient))
            cli_cancel_for_memory(self->call);
        for (size_t j = 0; j < n; j++)
            jacobian[j * self->count + i] = gradient ? gradient[j] : NAN;
        free(gradient);
    }
}

/* The bounds are left out, so that a log still serves when they change. */
void cli_constraints_fingerprint(const cli_constraints *self, FILE *text) {
    for (size_t i = 0; i < self->count; i++) {
        const cli_constraint *item = &self->items[i];
        fputc('\n', text);
        for (size_t at = item->from; at < item->to; at++)
            if (!isspace((unsigned char)item->text[at]))
                fputc(item->text[at], text);
    }
}

static bool lists(const lehr_field *field, size_t index) {
    for (size_t i = 0; field && i < field->count; i++)
        if (field->numbers[i] == (double)index)
            return true;
    return false;
}

void cli_constraints_print(const cli_constraints *self, const lehr_result *result, FILE *out) {
    const lehr_field *values = lehr_result_field(result, "constraints");
    const lehr_field *violated = lehr_result_field(result, "violated");
    for (size_t i = 0; values && i < self->count; i++)
        fprintf(out, "  %s %s, at %.10g\n", self->items[i].text,
                lists(violated, i) ? "is violated" : "holds", values->numbers[i]);
}
