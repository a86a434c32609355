#include "models/constrained/presolve/draft.h"

#include "support/memory.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static void *copy_of(const void *values, size_t bytes) {
    void *copy = malloc(bytes + 1);
    if (copy && bytes)
        memcpy(copy, values, bytes);
    return copy;
}

bool lehr_draft_new(lehr_draft *draft, const lehr_constrained *problem, lehr_halt halt) {
    size_t variables = (size_t)problem->variables, rows = (size_t)problem->rows;
    *draft = (lehr_draft){.model = *problem, .halt = halt};
    lehr_constrained *model = &draft->model;
    model->lower = copy_of(problem->lower, variables * sizeof(double));
    model->upper = copy_of(problem->upper, variables * sizeof(double));
    model->row_lower = copy_of(problem->row_lower, rows * sizeof(double));
    model->row_upper = copy_of(problem->row_upper, rows * sizeof(double));
    model->coefficient =
        copy_of(problem->coefficient, problem->first_entry[rows + 1] * sizeof(double));
    model->integer = copy_of(problem->integer, variables * sizeof(bool));
    draft->variable = lehr_alloc(variables, sizeof *draft->variable);
    draft->defines = lehr_alloc(rows, sizeof *draft->defines);
    for (size_t row = 0; draft->defines && row < rows; row++)
        draft->defines[row] = -1;
    return model->lower && model->upper && model->row_lower && model->row_upper &&
           model->coefficient && model->integer && draft->variable && draft->defines;
}

void lehr_draft_free(lehr_draft *draft) {
    free(draft->model.lower);
    free(draft->model.upper);
    free(draft->model.row_lower);
    free(draft->model.row_upper);
    free(draft->model.coefficient);
    free(draft->model.integer);
    free(draft->gates);
    free(draft->cliques);
    free(draft->variable);
    free(draft->defines);
}

bool lehr_is_linear_row(const lehr_constrained *model, int32_t row) {
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++)
        if (model->term[entry] < 0)
            return false;
    return true;
}

static double extreme_of(const lehr_constrained *model, size_t entry, bool most) {
    double coefficient = model->coefficient[entry];
    const double *bound = (coefficient > 0) == most ? model->upper : model->lower;
    return coefficient * bound[model->term[entry]];
}

lehr_activity lehr_row_activity(const lehr_constrained *model, int32_t row) {
    lehr_activity activity = {0};
    double size = 0;
    size_t first = model->first_entry[row], end = model->first_entry[row + 1];
    for (size_t entry = first; entry < end; entry++) {
        double least = extreme_of(model, entry, false), most = extreme_of(model, entry, true);
        activity.infinite_least += isinf(least) != 0;
        activity.infinite_most += isinf(most) != 0;
        least = isinf(least) ? 0 : least;
        most = isinf(most) ? 0 : most;
        activity.least += least;
        activity.most += most;
        size += fabs(least) + fabs(most);
    }
    activity.rounding = size * DBL_EPSILON * sqrt((double)(end - first));
    return activity;
}

double lehr_activity_without(const lehr_constrained *model, const lehr_activity *activity,
                             size_t entry, bool most) {
    double own = extreme_of(model, entry, most), sum = most ? activity->most : activity->least;
    int32_t infinite = most ? activity->infinite_most : activity->infinite_least;
    if (infinite > (isinf(own) != 0))
        return most ? INFINITY : -INFINITY;
    return isinf(own) ? sum : sum - own;
}

static bool is_multiple(double value, double unit) {
    return fmod(value, unit) == 0;
}

bool lehr_row_is_multiple(const lehr_constrained *model, int32_t row, double side, double unit) {
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
        size_t degree;
        const int32_t *factors = lehr_entry_factors(model, entry, &degree);
        for (size_t f = 0; f < degree; f++)
            if (!model->integer[lehr_factor_variable(factors[f])])
                return false;
        if (!is_multiple(model->coefficient[entry], unit))
            return false;
    }
    return is_multiple(side, unit);
}
