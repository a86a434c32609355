#include "models/constrained/presolve/formulas.h"

#include "support/memory.h"

#include <stdlib.h>

/* variable = (side - the sum of its terms) / pivot, kept within its bounds. */
struct lehr_formula {
    int32_t variable;
    bool integer;
    double side, pivot, lower, upper;
    size_t first_term, terms;
};

struct lehr_formula_term {
    double coefficient;
    size_t first_factor, degree;
};

static bool add_term(lehr_formulas *list, const lehr_constrained *model, size_t entry,
                     const int32_t *original) {
    size_t degree;
    const int32_t *factors = lehr_entry_factors(model, entry, &degree);
    if (!LEHR_RESERVE(list->terms, list->term_capacity, list->term_count + 1) ||
        !LEHR_RESERVE(list->factors, list->factor_capacity, list->factor_count + degree))
        return false;
    list->terms[list->term_count++] =
        (struct lehr_formula_term){model->coefficient[entry], list->factor_count, degree};
    for (size_t f = 0; f < degree; f++) {
        int32_t variable = original[lehr_factor_variable(factors[f])];
        list->factors[list->factor_count++] = factors[f] < 0 ? LEHR_NOT(variable) : variable;
    }
    return true;
}

bool lehr_formulas_add(lehr_formulas *list, const lehr_draft *draft, int32_t variable,
                       const int32_t *original) {
    const lehr_constrained *model = &draft->model;
    const lehr_draft_variable *definition = &draft->variable[variable];
    struct lehr_formula formula = {.variable = original[variable],
                                   .integer = model->integer[variable],
                                   .side = model->lower[variable],
                                   .pivot = 1,
                                   .lower = model->lower[variable],
                                   .upper = model->upper[variable],
                                   .first_term = list->term_count};
    if (definition->defined) {
        formula.side = model->row_lower[definition->row];
        formula.pivot = model->coefficient[definition->entry];
        const size_t *first = &model->first_entry[definition->row];
        for (size_t entry = first[0]; entry < first[1]; entry++)
            if (entry != definition->entry && !add_term(list, model, entry, original))
                return false;
        formula.terms = list->term_count - formula.first_term;
    }
    if (!LEHR_RESERVE(list->formulas, list->capacity, list->count + 1))
        return false;
    list->formulas[list->count++] = formula;
    return true;
}

static double term_value(const lehr_formulas *list, const struct lehr_formula_term *term,
                         const double *x) {
    double value = term->coefficient;
    for (size_t f = 0; f < term->degree; f++) {
        int32_t factor = list->factors[term->first_factor + f];
        value *= factor < 0 ? 1 - x[~factor] : x[factor];
    }
    return value;
}

void lehr_formulas_apply(const lehr_formulas *list, double *x) {
    for (size_t i = list->count; i-- > 0;) {
        const struct lehr_formula *formula = &list->formulas[i];
        double value = formula->side;
        for (size_t t = 0; t < formula->terms; t++)
            value -= term_value(list, &list->terms[formula->first_term + t], x);
        value /= formula->pivot;
        if (formula->integer)
            value = round(value);
        /* Adding 0 turns -0 into 0. */
        x[formula->variable] = fmin(fmax(value, formula->lower), formula->upper) + 0;
    }
}

void lehr_formulas_free(lehr_formulas *list) {
    free(list->formulas);
    free(list->terms);
    free(list->factors);
    *list = (lehr_formulas){0};
}
