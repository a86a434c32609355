/* A formula: a tree of operations on constants, variables and a table's columns.
 *
 * Nothing is reordered or simplified, so a formula gives the same bits as the expression in C.
 * Once built it never changes, and any number of threads may evaluate it. */
#ifndef LEHR_CLI_FORMULA_H
#define LEHR_CLI_FORMULA_H

#include "cli/function/formula/operation.h"

/* Step i is the term i, and leaf i is the term -1 - i. So one array can hold the values of both. */
typedef int32_t cli_term;

typedef struct cli_step {
    cli_operation operation;
    /* An operation of one operand has b = a. A skip tests a, and goes on at step b. */
    cli_term a, b, c;
    bool varies;  /* from row to row */
    bool depends; /* on a variable */
} cli_step;

typedef struct cli_input {
    cli_term term;
    uint32_t variable;
} cli_input;

typedef struct cli_leaf {
    enum { LEAF_CONSTANT, LEAF_VARIABLE, LEAF_COLUMN } kind;
    double constant;
    uint32_t variable;
    const double *column;
    double *owned; /* the column, if it was worked out from others */
} cli_leaf;

/* Start from zeros and the number of rows. */
typedef struct cli_formula {
    size_t rows;
    cli_step *steps; /* each after its operands */
    cli_leaf *leaves;
    size_t step_count, leaf_count;
    bool jumps;   /* one of its steps does */
    bool starved; /* of memory; terms are meaningless from then on */

    /* Set by cli_formula_finish. */
    cli_term root;
    double *constants; /* the leaves' values, in the order of their terms */
    cli_input *inputs;
    size_t input_count;
} cli_formula;

/* ---- Building. A term other than a variable may be used once. ---- */

cli_term cli_formula_constant(cli_formula *formula, double value);
cli_term cli_formula_variable(cli_formula *formula, size_t variable);
/* The column must outlive the formula. */
cli_term cli_formula_column(cli_formula *formula, const double *column);
/* What depends on no variable is worked out at once. */
cli_term cli_formula_operate(cli_formula *formula, cli_operation operation, cli_term a, cli_term b);

/* `condition ? yes : no` is built as a skip, yes, a skip, no, and then the selection. */
cli_term cli_formula_begin_skip(cli_formula *formula, cli_operation skip, cli_term condition);
void cli_formula_end_skip(cli_formula *formula, cli_term skip);
cli_term cli_formula_select(cli_formula *formula, cli_term condition, cli_term yes, cli_term no);

/* False if memory ran out at any point. */
bool cli_formula_finish(cli_formula *formula, cli_term root);
void cli_formula_free(cli_formula *formula);

/* ---- Looking at it. ---- */

static inline const cli_leaf *cli_formula_leaf(const cli_formula *formula, cli_term term) {
    return &formula->leaves[-1 - term];
}

static inline bool cli_term_varies(const cli_formula *formula, cli_term term) {
    return term < 0 ? cli_formula_leaf(formula, term)->kind == LEAF_COLUMN
                    : formula->steps[term].varies;
}

static inline bool cli_term_depends(const cli_formula *formula, cli_term term) {
    return term < 0 ? cli_formula_leaf(formula, term)->kind == LEAF_VARIABLE
                    : formula->steps[term].depends;
}

static inline bool cli_term_is_constant(const cli_formula *formula, cli_term term) {
    return term < 0 && cli_formula_leaf(formula, term)->kind == LEAF_CONSTANT;
}

bool cli_formula_uses(const cli_formula *formula, size_t variable);

#endif
