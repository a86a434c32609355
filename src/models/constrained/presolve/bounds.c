/* What a linear row and its variables' bounds imply for each other (Savelsbergh 1994). */
#include "models/constrained/presolve/draft.h"

/* An implied bound beyond this is of no use to a search, and would only cost sums their digits. */
static const double LARGEST_BOUND = 1e12;

/* Applies `coefficient x <= limit`, where the limit may be off by `allowance`. A variable that is
 * `alone` in its row takes any bound, which ends the row. */
static void limit_term(lehr_draft *draft, int32_t variable, double coefficient, double limit,
                       double allowance, bool alone) {
    lehr_constrained *model = &draft->model;
    /* With the variable's sign turned, a lower bound is an upper one. */
    double sign = coefficient > 0 ? 1 : -1, size = fabs(coefficient);
    double *bound = coefficient > 0 ? &model->upper[variable] : &model->lower[variable];
    double old = sign * *bound;
    if (limit >= size * old)
        return;
    double opposite = coefficient > 0 ? model->lower[variable] : -model->upper[variable];
    double implied = model->integer[variable] ? floor((limit + allowance) / size) : limit / size;
    if (fabs(implied) > LARGEST_BOUND || !(implied < old))
        return;
    if (!model->integer[variable] && !alone &&
        !lehr_is_real_cut(old - opposite, implied - opposite))
        return;
    implied = fmax(implied, opposite);
    draft->changes += implied < old;
    *bound = sign * implied + 0; /* -0 becomes 0 */
}

/* One side of a row, written as `sign` times its sum <= `sign` times the side. */
static void propagate_side(lehr_draft *draft, int32_t row, double sign) {
    lehr_constrained *model = &draft->model;
    double *side = sign > 0 ? &model->row_upper[row] : &model->row_lower[row];
    if (isinf(*side))
        return;
    lehr_activity activity = lehr_row_activity(model, row);
    double least = activity.infinite_least ? -INFINITY : activity.least;
    double most = activity.infinite_most ? INFINITY : activity.most;
    double limit = sign * *side, allowance = LEHR_FEASIBILITY_TOLERANCE + activity.rounding;
    if ((sign > 0 ? least : -most) > limit + allowance) {
        draft->infeasible = true;
        return;
    }
    if ((sign > 0 ? most : -least) + activity.rounding <= limit + LEHR_PRESOLVE_TOLERANCE) {
        *side = sign * INFINITY;
        draft->changes++;
        return;
    }
    /* Only the bounds that the sum of the rest does not use change here, so it stays right. */
    size_t first = model->first_entry[row], end = model->first_entry[row + 1];
    for (size_t entry = first; entry < end; entry++) {
        double rest = sign * lehr_activity_without(model, &activity, entry, sign < 0);
        limit_term(draft, model->term[entry], sign * model->coefficient[entry], limit - rest,
                   allowance, end - first == 1);
    }
}

void lehr_propagate_bounds(lehr_draft *draft) {
    for (int32_t row = 0; lehr_has_row(draft, row) && !draft->infeasible; row++) {
        if (!lehr_is_linear_row(&draft->model, row))
            continue;
        propagate_side(draft, row, 1);
        propagate_side(draft, row, -1);
    }
}

/* If a row's sum can pass its only bound by no more than some excess, then one step of an integer
 * variable need not take off more than that. So 1000 y - x >= 0 with x <= 5 is 5 y - x >= 0. */
static void tighten_row(lehr_draft *draft, int32_t row) {
    lehr_constrained *model = &draft->model;
    bool has_upper = isfinite(model->row_upper[row]);
    double *side = has_upper ? &model->row_upper[row] : &model->row_lower[row];
    lehr_activity activity = lehr_row_activity(model, row);
    double excess = has_upper ? activity.most - *side : *side - activity.least;
    /* The new coefficients are only as exact as the excess is, and must not come near zero. */
    if ((has_upper ? activity.infinite_most : activity.infinite_least) || excess < 1 ||
        activity.rounding > LEHR_FEASIBILITY_TOLERANCE - LEHR_PRESOLVE_TOLERANCE)
        return;
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
        int32_t variable = model->term[entry];
        double old = model->coefficient[entry];
        if (!model->integer[variable] || fabs(old) <= excess + LEHR_PRESOLVE_TOLERANCE)
            continue;
        double worst = (old > 0) == has_upper ? model->upper[variable] : model->lower[variable];
        model->coefficient[entry] = copysign(excess, old);
        *side -= (old - model->coefficient[entry]) * worst;
        draft->changes++;
    }
}

void lehr_tighten_coefficients(lehr_draft *draft) {
    const lehr_constrained *model = &draft->model;
    for (int32_t row = 0; lehr_has_row(draft, row); row++)
        if (!isfinite(model->row_lower[row]) != !isfinite(model->row_upper[row]) &&
            lehr_is_linear_row(model, row))
            tighten_row(draft, row);
}
