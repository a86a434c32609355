#include "cli/function/formula/formula.h"

#include <stdlib.h>

/* Gives an array room for one more item, by doubling it whenever `count` is a power of two. */
static void *make_room(cli_formula *formula, void *items, size_t count, size_t size) {
    if (formula->starved || (count & (count - 1)) != 0)
        return items;
    void *grown = reallocarray(items, count ? 2 * count : 1, size);
    formula->starved = !grown;
    return grown ? grown : items;
}

static cli_term add_leaf(cli_formula *formula, cli_leaf leaf) {
    formula->leaves = make_room(formula, formula->leaves, formula->leaf_count, sizeof leaf);
    if (formula->starved) {
        free(leaf.owned);
        return 0;
    }
    formula->leaves[formula->leaf_count] = leaf;
    return -1 - (cli_term)formula->leaf_count++;
}

static cli_term add_step(cli_formula *formula, cli_operation operation, cli_term a, cli_term b,
                         cli_term c) {
    formula->steps = make_room(formula, formula->steps, formula->step_count, sizeof(cli_step));
    if (formula->starved)
        return 0;
    cli_step step = {.operation = operation, .a = a, .b = b, .c = c};
    const cli_term operands[] = {a, b, c};
    for (size_t i = 0; i < sizeof operands / sizeof *operands; i++) {
        step.varies |= cli_term_varies(formula, operands[i]);
        step.depends |= cli_term_depends(formula, operands[i]);
    }
    formula->jumps |= cli_jumps(operation);
    formula->steps[formula->step_count] = step;
    return (cli_term)formula->step_count++;
}

cli_term cli_formula_constant(cli_formula *formula, double value) {
    return add_leaf(formula, (cli_leaf){.kind = LEAF_CONSTANT, .constant = value});
}

cli_term cli_formula_column(cli_formula *formula, const double *column) {
    return add_leaf(formula, (cli_leaf){.kind = LEAF_COLUMN, .column = column});
}

static size_t find_variable(const cli_formula *formula, size_t variable) {
    for (size_t i = 0; i < formula->leaf_count; i++)
        if (formula->leaves[i].kind == LEAF_VARIABLE && formula->leaves[i].variable == variable)
            return i;
    return formula->leaf_count;
}

bool cli_formula_uses(const cli_formula *formula, size_t variable) {
    return find_variable(formula, variable) < formula->leaf_count;
}

cli_term cli_formula_variable(cli_formula *formula, size_t variable) {
    size_t known = find_variable(formula, variable);
    if (known < formula->leaf_count)
        return -1 - (cli_term)known;
    return add_leaf(formula, (cli_leaf){.kind = LEAF_VARIABLE, .variable = (uint32_t)variable});
}

static bool is_known(const cli_formula *formula, cli_term term) {
    return term < 0 && !cli_term_depends(formula, term);
}

static void drop_leaf(cli_formula *formula, cli_term term) {
    cli_leaf *leaf = &formula->leaves[-1 - term];
    free(leaf->owned);
    *leaf = (cli_leaf){.kind = LEAF_CONSTANT};
    if (leaf == &formula->leaves[formula->leaf_count - 1])
        formula->leaf_count--;
}

static double value_in_row(const cli_leaf *leaf, size_t row) {
    return leaf->column ? leaf->column[row] : leaf->constant;
}

/* Replaces two known leaves by the operation's result. */
static cli_term fold(cli_formula *formula, cli_operation operation, cli_term a, cli_term b) {
    const cli_leaf *left = cli_formula_leaf(formula, a), *right = cli_formula_leaf(formula, b);
    cli_leaf result = {.kind = LEAF_CONSTANT};
    double *values = &result.constant;
    size_t count = 1;
    if (left->column || right->column) {
        count = formula->rows;
        values = calloc(count, sizeof *values);
        result = (cli_leaf){.kind = LEAF_COLUMN, .column = values, .owned = values};
        formula->starved = !values;
    }
    for (size_t row = 0; values && row < count; row++)
        values[row] = cli_apply(operation, value_in_row(left, row), value_in_row(right, row));
    drop_leaf(formula, b);
    if (a != b)
        drop_leaf(formula, a);
    return add_leaf(formula, result);
}

/* The operation that raises to this power without calling pow, or else OP_POW. */
static cli_operation power_for(const cli_formula *formula, cli_term exponent) {
    static const cli_operation POWERS[] = {OP_SQUARE, OP_CUBE, OP_FOURTH};
    if (!cli_term_is_constant(formula, exponent))
        return OP_POW;
    for (int power = 2; power <= 4; power++)
        if (cli_formula_leaf(formula, exponent)->constant == power)
            return POWERS[power - 2];
    return OP_POW;
}

cli_term cli_formula_operate(cli_formula *formula, cli_operation operation, cli_term a,
                             cli_term b) {
    if (formula->starved)
        return 0;
    if (operation == OP_POW && power_for(formula, b) != OP_POW) {
        operation = power_for(formula, b);
        drop_leaf(formula, b);
        b = a;
    }
    if (is_known(formula, a) && is_known(formula, b))
        return fold(formula, operation, a, b);
    return add_step(formula, operation, a, b, a);
}

cli_term cli_formula_begin_skip(cli_formula *formula, cli_operation skip, cli_term condition) {
    return add_step(formula, skip, condition, condition, condition);
}

void cli_formula_end_skip(cli_formula *formula, cli_term skip) {
    if (!formula->starved)
        formula->steps[skip].b = (cli_term)formula->step_count;
}

cli_term cli_formula_select(cli_formula *formula, cli_term condition, cli_term yes, cli_term no) {
    return add_step(formula, OP_SELECT, condition, yes, no);
}

bool cli_formula_finish(cli_formula *formula, cli_term root) {
    if (formula->starved)
        return false;
    size_t count = formula->leaf_count;
    formula->root = root;
    formula->constants = calloc(count, sizeof *formula->constants);
    formula->inputs = calloc(count, sizeof *formula->inputs);
    if (!formula->constants || !formula->inputs)
        return false;
    for (size_t i = 0; i < count; i++) {
        const cli_leaf *leaf = &formula->leaves[i];
        formula->constants[count - 1 - i] = leaf->constant;
        if (leaf->kind == LEAF_VARIABLE)
            formula->inputs[formula->input_count++] = (cli_input){-1 - (cli_term)i, leaf->variable};
    }
    return true;
}

void cli_formula_free(cli_formula *formula) {
    for (size_t i = 0; i < formula->leaf_count; i++)
        free(formula->leaves[i].owned);
    free(formula->steps);
    free(formula->leaves);
    free(formula->constants);
    free(formula->inputs);
    *formula = (cli_formula){0};
}
