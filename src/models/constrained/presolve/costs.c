/* Reductions that follow from the direction in which the objective pushes a variable. */
#include "models/constrained/presolve/draft.h"

static bool has_whole_bounds(const lehr_constrained *model, int32_t v) {
    return model->lower[v] == floor(model->lower[v]) && model->upper[v] == floor(model->upper[v]);
}

/* A real variable whose every limit is whole has a whole optimum too. */
static void make_integer(lehr_draft *draft, int32_t v) {
    lehr_constrained *model = &draft->model;
    if (model->integer[v] || draft->variable[v].fractional || !has_whole_bounds(model, v))
        return;
    model->integer[v] = true;
    draft->changes++;
}

/* A variable need not go further against its cost than any row can ask. If none asks anything, that
 * fixes it. */
static void cut_dear_side(lehr_draft *draft, int32_t v) {
    const lehr_draft_variable *variable = &draft->variable[v];
    bool integer = draft->model.integer[v];
    double *lower = &draft->model.lower[v], *upper = &draft->model.upper[v];
    double high = fmax(*lower, integer ? ceil(variable->enough) : variable->enough) + 0;
    double low = fmin(*upper, integer ? floor(variable->little_enough) : variable->little_enough);
    if (variable->cost >= 0 && isfinite(high) && high < *upper &&
        (integer || lehr_is_real_cut(*upper - *lower, high - *lower))) {
        *upper = high;
        draft->changes++;
    } else if (variable->cost <= 0 && isfinite(low) && low > *lower &&
               (integer || lehr_is_real_cut(*upper - *lower, *upper - low))) {
        *lower = low + 0;
        draft->changes++;
    }
}

/* Whether the variable's own bound never stops it before the row has reached `side`. */
static bool row_stops_first(const lehr_constrained *model, int32_t row, size_t entry, double side,
                            bool sum_rises) {
    double coefficient = model->coefficient[entry];
    const double *bounds = (coefficient > 0) == sum_rises ? model->upper : model->lower;
    double reach = coefficient * bounds[model->term[entry]];
    if (isinf(reach))
        return true;
    if (!lehr_is_linear_row(model, row))
        return false;
    lehr_activity activity = lehr_row_activity(model, row);
    reach += lehr_activity_without(model, &activity, entry, !sum_rises);
    return sum_rises ? reach >= side - activity.rounding : reach <= side + activity.rounding;
}

/* Only the first likely variable is tried, which keeps the work linear. */
static size_t find_pushed_entry(const lehr_draft *draft, int32_t row) {
    const lehr_constrained *model = &draft->model;
    size_t entry = model->first_entry[row];
    for (; entry < model->first_entry[row + 1]; entry++) {
        int32_t v = model->term[entry];
        if (v >= 0 && draft->variable[v].rows == 1 && draft->variable[v].cost != 0 &&
            !draft->variable[v].in_product && !lehr_is_binary(model, v) && !lehr_is_fixed(model, v))
            break;
    }
    return entry;
}

/* In "minimise z where z >= f(x)", with z in no other row, the row is an equality. */
static void make_tight(lehr_draft *draft, int32_t row) {
    lehr_constrained *model = &draft->model;
    size_t entry = find_pushed_entry(draft, row);
    if (entry == model->first_entry[row + 1])
        return;
    int32_t v = model->term[entry];
    double coefficient = model->coefficient[entry];
    bool sum_rises = (draft->variable[v].cost < 0) == (coefficient > 0);
    double side = sum_rises ? model->row_upper[row] : model->row_lower[row];
    if (isinf(side) || !row_stops_first(model, row, entry, side, sum_rises) ||
        (model->integer[v] && !lehr_row_is_multiple(model, row, side, coefficient)))
        return;
    model->row_lower[row] = model->row_upper[row] = side;
    draft->changes++;
}

void lehr_follow_costs(lehr_draft *draft) {
    const lehr_constrained *model = &draft->model;
    for (int32_t v = 0; v < model->variables; v++) {
        if (draft->variable[v].in_product)
            continue;
        make_integer(draft, v);
        cut_dear_side(draft, v);
    }
    for (int32_t row = 0; lehr_has_row(draft, row); row++)
        if (model->row_lower[row] < model->row_upper[row])
            make_tight(draft, row);
}
