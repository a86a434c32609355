#include "cli/function/formula/evaluate.h"

#include "cli/function/formula/vector_maths.h"

#include <stdlib.h>

enum {
    STACK_TERMS = 1024, /* a longer formula does not notice an allocation */
    BLOCK = 128,        /* rows at a time: a usual formula's terms then fit the first cache */
    CACHE_LINE = 64,
};

/* ---- One point. ---- */

static double run(const cli_formula *formula, const double *x, double *restrict memory) {
    memcpy(memory, formula->constants, formula->leaf_count * sizeof *memory);
    double *values = memory + formula->leaf_count;
    for (size_t i = 0; i < formula->input_count; i++)
        values[formula->inputs[i].term] = x[formula->inputs[i].variable];

    const cli_step *steps = formula->steps;
    for (size_t i = 0, count = formula->step_count; i < count; i++) {
        const cli_step *step = &steps[i];
        double a = values[step->a];
        /* Sums and products are most of any formula, and a test is sooner than a jump table. */
        if (step->operation == OP_ADD)
            values[i] = a + values[step->b];
        else if (step->operation == OP_MULTIPLY)
            values[i] = a * values[step->b];
        else if (step->operation == OP_SUBTRACT)
            values[i] = a - values[step->b];
        else if (step->operation < OP_SKIP_UNLESS)
            values[i] = cli_apply(step->operation, a, values[step->b]);
        else if (step->operation == OP_SELECT)
            values[i] = values[a != 0 ? step->b : step->c];
        else if ((a != 0) == (step->operation == OP_SKIP_IF))
            i = (size_t)step->b - 1;
    }
    return values[formula->root];
}

bool cli_formula_value(const cli_formula *formula, const double *x, double *value) {
    double stack[STACK_TERMS];
    size_t terms = formula->leaf_count + formula->step_count;
    double *memory = terms <= STACK_TERMS ? stack : malloc(terms * sizeof *memory);
    if (!memory)
        return false;
    *value = run(formula, x, memory);
    if (memory != stack)
        free(memory);
    return true;
}

/* ---- Rows, a block at a time, so that each step is a plain loop. ---- */

typedef struct term_block {
    _Alignas(CACHE_LINE) double values[BLOCK]; /* a store across two lines takes twice as long */
    double room[BLOCK];
    /* The formula's derivative by this term: in `room`, in another's, or NULL if not yet known. */
    const double *adjoints;
} term_block;

typedef struct block {
    const cli_formula *formula;
    term_block *terms; /* indexed by term */
    size_t first, count;
    double *jacobian;
    bool by_vectors;
} block;

static const double *values_of(const block *self, cli_term term) {
    const double *column = term < 0 ? cli_formula_leaf(self->formula, term)->column : NULL;
    return column ? column + self->first : self->terms[term].values;
}

static void fill(double *values, size_t count, double value) {
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

static bool is_skip(const cli_step *step) {
    return step->operation == OP_SKIP_UNLESS || step->operation == OP_SKIP_IF;
}

/* Whether the condition is true, or else false, in any row. */
static bool holds_anywhere(const block *self, cli_term condition, bool truth) {
    const double *values = values_of(self, condition);
    for (size_t i = 0; i < self->count; i++)
        if ((values[i] != 0) == truth)
            return true;
    return false;
}

/* A step that is the same in every row needs only the first. */
static cli_operands operands_of(const block *self, cli_term term) {
    const cli_step *step = &self->formula->steps[term];
    return (cli_operands){values_of(self, step->a), values_of(self, step->b),
                          self->terms[term].values, step->varies ? self->count : 1};
}

static void take_step(const block *self, cli_term term) {
    const cli_step *step = &self->formula->steps[term];
    cli_operands at = operands_of(self, term);
    if (step->operation != OP_SELECT) {
        if (!self->by_vectors || !cli_apply_by_vectors(step->operation, &at))
            cli_apply_to_rows(step->operation, &at);
        return;
    }
    const double *otherwise = values_of(self, step->c);
    for (size_t i = 0; i < at.count; i++)
        at.values[i] = at.a[i] != 0 ? at.b[i] : otherwise[i];
}

/* Sets the terms that are the same in every row, once for all blocks. */
static void set_uniform_terms(const block *self, const double *x) {
    const cli_formula *formula = self->formula;
    for (cli_term term = -(cli_term)formula->leaf_count; term < 0; term++) {
        const cli_leaf *leaf = cli_formula_leaf(formula, term);
        if (leaf->kind != LEAF_COLUMN)
            fill(self->terms[term].values, self->count,
                 leaf->kind == LEAF_VARIABLE ? x[leaf->variable] : leaf->constant);
    }
    for (cli_term term = 0; term < (cli_term)formula->step_count; term++) {
        self->terms[term].adjoints = NULL;
        if (formula->steps[term].varies || is_skip(&formula->steps[term]))
            continue;
        take_step(self, term);
        fill(self->terms[term].values, self->count, self->terms[term].values[0]);
    }
}

static void set_varying_terms(const block *self) {
    for (cli_term term = 0; term < (cli_term)self->formula->step_count; term++) {
        const cli_step *step = &self->formula->steps[term];
        if (!is_skip(step)) {
            if (step->varies)
                take_step(self, term);
        } else if (!holds_anywhere(self, step->a, step->operation == OP_SKIP_UNLESS)) {
            term = step->b - 1;
        }
    }
}

/* ---- Derivatives, by reverse accumulation (Griewank and Walther, Evaluating Derivatives, ch. 3).
 * They cost about as much again as the values, however many variables there are. ---- */

/* The chain rule's product, in which zero outweighs infinity and NaN. So sqrt(a*x) has the slope 0
 * in a row where x is 0, and a branch that is not taken has no effect. */
static inline double chain(double adjoint, double slope) {
    double guarded_slope = adjoint == 0 ? 0 : slope;
    double guarded_adjoint = slope == 0 ? 0 : adjoint;
    return guarded_adjoint * guarded_slope;
}

static void add_to_jacobian(const block *self, size_t variable, const double *adjoints,
                            const double *slopes) {
    double *restrict column = self->jacobian + variable * self->formula->rows + self->first;
    for (size_t i = 0, count = self->count; i < count; i++)
        column[i] += slopes ? chain(adjoints[i], slopes[i]) : adjoints[i];
}

/* Hands adjoints on to an operand that depends on a variable. NULL slopes are all 1. */
static void hand_on(const block *self, cli_term operand, const double *adjoints,
                    const double *slopes) {
    if (operand < 0) {
        add_to_jacobian(self, cli_formula_leaf(self->formula, operand)->variable, adjoints, slopes);
        return;
    }
    double *restrict room = self->terms[operand].room;
    for (size_t i = 0, count = self->count; slopes && i < count; i++)
        room[i] = chain(adjoints[i], slopes[i]);
    self->terms[operand].adjoints = slopes ? room : adjoints;
}

static void differentiate_branch(const block *self, cli_term term, bool truth) {
    const cli_step *step = &self->formula->steps[term];
    cli_term branch = truth ? step->b : step->c;
    if (!cli_term_depends(self->formula, branch) || !holds_anywhere(self, step->a, truth))
        return;
    const double *condition = values_of(self, step->a);
    double slopes[BLOCK];
    for (size_t i = 0; i < self->count; i++)
        slopes[i] = (condition[i] != 0) == truth;
    hand_on(self, branch, self->terms[term].adjoints, slopes);
}

/* The slopes of sin and cos cost as much as their values, and need not be right to the last bit. */
static bool wave_slopes(cli_operation operation, cli_operands at, double *slopes) {
    at.values = slopes;
    if (operation == OP_SIN)
        return cli_apply_by_vectors(OP_COS, &at);
    if (operation != OP_COS || !cli_apply_by_vectors(OP_SIN, &at))
        return false;
    for (size_t i = 0; i < at.count; i++)
        slopes[i] = -slopes[i];
    return true;
}

static void differentiate_operand(const block *self, cli_term term, bool second) {
    const cli_step *step = &self->formula->steps[term];
    cli_term operand = second ? step->b : step->a;
    if (!cli_term_depends(self->formula, operand))
        return;
    cli_operands at = operands_of(self, term);
    double room[BLOCK];
    const double *slopes = wave_slopes(step->operation, at, room)
                               ? room
                               : cli_slopes(step->operation, second, &at, room);
    if (!step->varies && slopes == room)
        fill(room, self->count, room[0]);
    hand_on(self, operand, self->terms[term].adjoints, slopes);
}

static void differentiate(const block *self) {
    const cli_formula *formula = self->formula;
    if (!cli_term_depends(formula, formula->root))
        return;
    double ones[BLOCK];
    fill(ones, BLOCK, 1);
    hand_on(self, formula->root, ones, NULL);
    for (cli_term term = formula->root; term >= 0; term--) {
        if (!self->terms[term].adjoints)
            continue;
        cli_operation operation = formula->steps[term].operation;
        if (operation == OP_SELECT) {
            differentiate_branch(self, term, true);
            differentiate_branch(self, term, false);
        } else {
            differentiate_operand(self, term, false);
            if (cli_takes_two(operation))
                differentiate_operand(self, term, true);
        }
        self->terms[term].adjoints = NULL;
    }
}

static bool run_blocks(block self, const double *x, double *values) {
    const cli_formula *formula = self.formula;
    size_t terms = formula->leaf_count + formula->step_count;
    term_block *memory = aligned_alloc(CACHE_LINE, terms * sizeof *memory);
    if (!memory)
        return false;
    self.terms = memory + formula->leaf_count;
    for (; self.first < formula->rows; self.first += BLOCK) {
        size_t left = formula->rows - self.first;
        self.count = left < BLOCK ? left : BLOCK;
        if (self.first == 0)
            set_uniform_terms(&self, x);
        set_varying_terms(&self);
        memcpy(values + self.first, values_of(&self, formula->root), self.count * sizeof *values);
        if (self.jacobian)
            differentiate(&self);
    }
    free(memory);
    return true;
}

bool cli_formula_rows(const cli_formula *formula, const double *x, double *values,
                      double *jacobian) {
    return run_blocks((block){.formula = formula, .jacobian = jacobian}, x, values);
}

bool cli_formula_rows_by_vectors(const cli_formula *formula, const double *x, double *values,
                                 double *jacobian) {
    return run_blocks((block){.formula = formula, .jacobian = jacobian, .by_vectors = true}, x,
                      values);
}
