/* Products that a model has spelled out in linear rows, as a linear solver needs them: y >= a + b -
 * 1 for y = a b, or a clause with a costly variable that excuses it. The rows become the one
 * equality, and the next round puts the product into the objective.
 *
 * Call the variable's costly value its output. An optimum has the output true only where a clause
 * forces it: the AND of the negated literals of one clause, or the OR of those of several pairs. */
#include "models/constrained/presolve/draft.h"
#include "support/memory.h"

#include <stdlib.h>

/* In more rows than this, a variable is one of the model's own, such as a vertex in a graph. */
enum { MOST_ROWS = 5 };

typedef struct occurrences {
    int32_t rows[MOST_ROWS];
    int32_t count; /* of its rows that are clauses */
} occurrences;

static bool is_clause(const lehr_constrained *model, int32_t row) {
    bool has_upper = isfinite(model->row_upper[row]);
    if (has_upper == (bool)isfinite(model->row_lower[row]) || !lehr_is_linear_row(model, row))
        return false;
    lehr_activity activity = lehr_row_activity(model, row);
    double excess =
        has_upper ? activity.most - model->row_upper[row] : model->row_lower[row] - activity.least;
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
        int32_t v = model->term[entry];
        if (!lehr_is_binary(model, v) || lehr_is_fixed(model, v) ||
            fabs(model->coefficient[entry]) < excess)
            return false;
    }
    return excess > LEHR_FEASIBILITY_TOLERANCE;
}

static int32_t literal_of(const lehr_constrained *model, int32_t row, size_t entry) {
    bool negated = (model->coefficient[entry] > 0) == (bool)isfinite(model->row_upper[row]);
    return negated ? LEHR_NOT(model->term[entry]) : model->term[entry];
}

static bool has_literal(const lehr_constrained *model, int32_t row, int32_t literal) {
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++)
        if (literal_of(model, row, entry) == literal)
            return true;
    return false;
}

/* The literal beside a variable's in a clause of two. */
static int32_t partner(const lehr_constrained *model, int32_t row, int32_t variable) {
    size_t first = model->first_entry[row];
    return literal_of(model, row, model->term[first] == variable ? first + 1 : first);
}

typedef struct gate {
    int32_t output;
    int32_t forcing[MOST_ROWS], others[MOST_ROWS]; /* the clauses with the output, and without */
    int forcing_count, other_count;
} gate;

/* Whether each clause against the output is a pair that follows from the AND. */
static bool is_and(const lehr_constrained *model, const gate *found) {
    int32_t variable = lehr_factor_variable(found->output);
    for (int i = 0; i < found->other_count; i++)
        if (lehr_row_length(model, found->others[i]) != 2 ||
            !has_literal(model, found->forcing[0], ~partner(model, found->others[i], variable)))
            return false;
    return true;
}

/* Whether the forcing clauses are pairs, and each of the others follows from the OR. */
static bool is_or(const lehr_constrained *model, const gate *found) {
    int32_t variable = lehr_factor_variable(found->output);
    for (int i = 0; i < found->forcing_count; i++) {
        if (lehr_row_length(model, found->forcing[i]) != 2)
            return false;
        for (int j = 0; j < found->other_count; j++)
            if (!has_literal(model, found->others[j], ~partner(model, found->forcing[i], variable)))
                return false;
    }
    return true;
}

static bool add_literal(lehr_draft *draft, int32_t literal) {
    if (!LEHR_RESERVE(draft->gates, draft->gate_capacity, draft->gate_size + 1))
        return false;
    draft->gates[draft->gate_size++] = literal;
    return true;
}

/* An OR's negation is the product of its pairs' other literals. */
static bool add_gate(lehr_draft *draft, const gate *found) {
    const lehr_constrained *model = &draft->model;
    int32_t variable = lehr_factor_variable(found->output), row = found->forcing[0];
    bool single = found->forcing_count == 1;
    int32_t degree = single ? (int32_t)lehr_row_length(model, row) - 1 : found->forcing_count;
    bool added =
        add_literal(draft, single ? found->output : ~found->output) && add_literal(draft, degree);
    for (int i = 0; !single && i < found->forcing_count; i++)
        added = added && add_literal(draft, partner(model, found->forcing[i], variable));
    for (size_t entry = model->first_entry[row]; single && entry < model->first_entry[row + 1];
         entry++)
        if (model->term[entry] != variable)
            added = added && add_literal(draft, ~literal_of(model, row, entry));
    return added;
}

/* False if out of memory. */
static bool try_gate(lehr_draft *draft, int32_t variable, const occurrences *in) {
    lehr_constrained *model = &draft->model;
    gate found = {.output = draft->variable[variable].cost > 0 ? variable : LEHR_NOT(variable)};
    for (int i = 0; i < in->count; i++) {
        int32_t row = in->rows[i];
        if (!lehr_row_has_bounds(model, row)) /* another gate has taken it */
            return true;
        if (has_literal(model, row, found.output))
            found.forcing[found.forcing_count++] = row;
        else
            found.others[found.other_count++] = row;
    }
    if (found.forcing_count == 0 ||
        !(found.forcing_count == 1 ? is_and(model, &found) : is_or(model, &found)))
        return true;
    if (!add_gate(draft, &found))
        return false;
    for (int i = 0; i < in->count; i++) {
        model->row_lower[in->rows[i]] = -INFINITY;
        model->row_upper[in->rows[i]] = INFINITY;
    }
    draft->changes++;
    return true;
}

static bool is_candidate(const lehr_draft *draft, int32_t v) {
    const lehr_draft_variable *variable = &draft->variable[v];
    return variable->cost != 0 && !variable->in_product && variable->rows <= MOST_ROWS;
}

bool lehr_find_gates(lehr_draft *draft) {
    /* Keeps the work linear, since a clause is searched for each of its variables. */
    enum { LONGEST_CLAUSE = 64 };
    const lehr_constrained *model = &draft->model;
    occurrences *in = calloc((size_t)model->variables, sizeof *in);
    if (!in)
        return false;
    for (int32_t row = 0; lehr_has_row(draft, row); row++) {
        if (lehr_row_length(model, row) > LONGEST_CLAUSE || !is_clause(model, row))
            continue;
        for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
            int32_t v = model->term[entry];
            if (is_candidate(draft, v))
                in[v].rows[in[v].count++] = row;
        }
    }
    bool enough_memory = true;
    /* The fewer its rows, the likelier it is that a variable only stands for others. */
    for (int32_t rows = 1; rows <= MOST_ROWS; rows++)
        for (int32_t v = 0; v < model->variables && enough_memory; v++)
            if (in[v].count == rows && draft->variable[v].rows == rows)
                enough_memory = try_gate(draft, v, &in[v]);
    free(in);
    return enough_memory;
}
