/* The rounds of presolve. */
#include "models/constrained/presolve.h"

#include "models/constrained/presolve/formulas.h"
#include "support/memory.h"

#include <stdlib.h>

enum {
    /* A round halves a chain of equalities, so this many see to any. */
    MOST_ROUNDS = 30,
    PASSES_PER_ROUND = 8,
    /* Rounds go on while they have visited fewer entries than this, which takes about a second. */
    EFFORT = 5000000,
    /* Definitions may double a model's entries, and add this many to a small one. */
    SPARE_ROOM = 1000,
    /* A rewrite is worth its time if there is a change for every so many entries. */
    ENTRIES_PER_CHANGE = 10000,
    /* Up to this size it takes too little time to weigh. */
    SMALL_MODEL = 500000,
};

typedef enum outcome { REDUCED, UNCHANGED, INFEASIBLE, OUT_OF_MEMORY } outcome;

static size_t size_of(const lehr_constrained *problem) {
    return problem->first_entry[problem->rows + 1] + (size_t)problem->variables +
           (size_t)problem->rows;
}

static void count_idle_parts(lehr_draft *draft) {
    const lehr_constrained *model = &draft->model;
    for (int32_t v = 0; v < model->variables && model->variables > 1; v++)
        draft->changes += lehr_is_fixed(model, v);
    for (int32_t row = 0; row < model->rows; row++)
        draft->changes += !lehr_row_has_bounds(model, row);
}

static outcome reduce(lehr_draft *draft, bool keep_all, size_t room) {
    size_t size = size_of(&draft->model);
    size_t negligible = size > SMALL_MODEL ? size / ENTRIES_PER_CHANGE : 0;
    count_idle_parts(draft);
    if (!lehr_merge_rows(draft))
        return OUT_OF_MEMORY;
    for (int pass = 0; pass < PASSES_PER_ROUND; pass++) {
        size_t before = draft->changes;
        lehr_propagate_bounds(draft);
        if (draft->changes - before <= negligible)
            break;
    }
    if (draft->infeasible)
        return INFEASIBLE;
    lehr_draft_survey(draft);
    if (!keep_all) {
        if (!lehr_drop_dear_columns(draft))
            return OUT_OF_MEMORY;
        lehr_follow_costs(draft);
        if (!lehr_find_gates(draft))
            return OUT_OF_MEMORY;
    }
    lehr_tighten_coefficients(draft);
    size_t minor = draft->changes;
    lehr_choose_definitions(draft, room);
    /* Even one definition matters: it may be that of the objective. */
    bool worthwhile = draft->changes > minor || minor > negligible;
    if (!worthwhile && !lehr_find_cliques(draft))
        return OUT_OF_MEMORY;
    worthwhile |= draft->clique_count > 0;
    return worthwhile && !lehr_halted(draft->halt) ? REDUCED : UNCHANGED;
}

/* A definition may use fixed variables, so theirs are the later formulas. */
static bool record(lehr_presolved *result, const lehr_draft *draft, const int32_t *number) {
    int32_t variables = draft->model.variables;
    result->cliques += draft->clique_count;
    for (int32_t v = 0; v < variables; v++) {
        if (!draft->variable[v].defined)
            continue;
        result->defined++;
        if (!lehr_formulas_add(result->formulas, draft, v, result->original))
            return false;
    }
    for (int32_t v = 0; v < variables; v++) {
        if (draft->variable[v].defined || number[v] >= 0)
            continue;
        result->fixed++;
        if (!lehr_formulas_add(result->formulas, draft, v, result->original))
            return false;
    }
    for (int32_t v = 0; v < variables; v++)
        if (number[v] >= 0)
            result->original[number[v]] = result->original[v];
    return true;
}

static void replace_problem(lehr_presolved *result, lehr_constrained *owned) {
    if (result->owned)
        lehr_problem_free(&result->owned->base);
    result->problem = result->owned = owned;
}

/* A rewrite fails for other reasons than memory only at a halt, or if a coefficient overflows. */
static outcome adopt(lehr_presolved *result, const lehr_draft *draft) {
    int32_t *number = lehr_alloc((size_t)draft->model.variables, sizeof *number);
    if (!number)
        return OUT_OF_MEMORY;
    lehr_error error = {0};
    lehr_constrained *next = lehr_rewrite(draft, number, &error);
    outcome end = error.status == LEHR_ERROR_MEMORY ? OUT_OF_MEMORY : UNCHANGED;
    if (next) {
        end = record(result, draft, number) ? REDUCED : OUT_OF_MEMORY;
        replace_problem(result, next);
    }
    free(number);
    return end;
}

static outcome run_rounds(lehr_presolved *result, bool keep_all, lehr_halt halt) {
    size_t most_size = 2 * size_of(result->problem) + SPARE_ROOM, effort = 0;
    outcome end = REDUCED;
    for (int round = 0; round < MOST_ROUNDS && effort < EFFORT && end == REDUCED; round++) {
        size_t size = size_of(result->problem), room = size < most_size ? most_size - size : 0;
        lehr_draft draft;
        end = lehr_draft_new(&draft, result->problem, halt) ? reduce(&draft, keep_all, room)
                                                            : OUT_OF_MEMORY;
        if (end == REDUCED)
            end = adopt(result, &draft);
        if (draft.gate_size == 0) /* gates are only half done until the next round */
            effort += size;
        lehr_draft_free(&draft);
    }
    return end;
}

static void make_identity(lehr_presolved *result, const lehr_constrained *problem) {
    replace_problem(result, NULL);
    lehr_formulas_free(result->formulas);
    result->problem = problem;
    result->fixed = result->defined = result->cliques = 0;
    for (int32_t v = 0; v < problem->variables; v++)
        result->original[v] = v;
}

lehr_presolved *lehr_presolve(const lehr_constrained *problem, bool keep_all, lehr_halt halt) {
    lehr_presolved *result = lehr_alloc(1, sizeof *result);
    if (!result)
        return NULL;
    result->original = lehr_alloc((size_t)problem->variables, sizeof *result->original);
    result->formulas = lehr_alloc(1, sizeof *result->formulas);
    outcome end = OUT_OF_MEMORY;
    if (result->original && result->formulas) {
        make_identity(result, problem);
        end = run_rounds(result, keep_all, halt);
    }
    if (end == OUT_OF_MEMORY) {
        lehr_presolved_free(result);
        return NULL;
    }
    /* The least violating solution is then wanted, which reductions need not keep. */
    if (end == INFEASIBLE)
        make_identity(result, problem);
    result->dropped_rows = problem->rows - result->problem->rows;
    return result;
}

void lehr_presolved_free(lehr_presolved *presolved) {
    if (!presolved)
        return;
    replace_problem(presolved, NULL);
    if (presolved->formulas)
        lehr_formulas_free(presolved->formulas);
    free(presolved->formulas);
    free(presolved->original);
    free(presolved);
}

void lehr_postsolve(const lehr_presolved *presolved, const double *small, double *full) {
    for (int32_t v = 0; v < presolved->problem->variables; v++)
        full[presolved->original[v]] = small[v];
    lehr_formulas_apply(presolved->formulas, full);
}
