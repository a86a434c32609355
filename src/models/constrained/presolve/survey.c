/* What a draft's rows and objective ask of each variable. */
#include "models/constrained/presolve/draft.h"

typedef struct row_facts {
    bool linear, is_group;
    lehr_activity activity; /* if it is linear */
    int32_t reals;          /* terms that need not be whole; a product counts as one */
    bool whole;             /* its bounds and coefficients are */
} row_facts;

static bool is_whole(double value) {
    return value == floor(value);
}

static row_facts facts_of(const lehr_constrained *model, int32_t row) {
    double lower = model->row_lower[row], upper = model->row_upper[row];
    row_facts facts = {.linear = true, .whole = is_whole(lower) && is_whole(upper)};
    bool ones = upper == 1, minus_ones = lower == -1;
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
        int32_t term = model->term[entry];
        facts.linear &= term >= 0;
        facts.reals += term < 0 || !model->integer[term];
        facts.whole &= is_whole(model->coefficient[entry]);
        ones &= model->coefficient[entry] == 1;
        minus_ones &= model->coefficient[entry] == -1;
    }
    facts.is_group = ones || minus_ones;
    if (facts.linear)
        facts.activity = lehr_row_activity(model, row);
    return facts;
}

/* Notes the value from which one side of the row holds, whatever its other variables are. */
static void survey_side(lehr_draft *draft, const row_facts *facts, size_t entry, double side,
                        bool upper) {
    const lehr_constrained *model = &draft->model;
    if (isinf(side))
        return;
    lehr_draft_variable *variable = &draft->variable[model->term[entry]];
    double rest = upper ? INFINITY : -INFINITY, coefficient = model->coefficient[entry];
    if (facts->linear)
        rest = lehr_activity_without(model, &facts->activity, entry, upper);
    double safe = (side - rest) / coefficient;
    if ((coefficient > 0) == upper) {
        variable->blocked_up = true;
        variable->little_enough = fmin(variable->little_enough, safe);
    } else {
        variable->enough = fmax(variable->enough, safe);
    }
}

static void mark_factors(lehr_draft *draft, size_t entry) {
    size_t degree;
    const int32_t *factors = lehr_entry_factors(&draft->model, entry, &degree);
    for (size_t f = 0; f < degree; f++)
        draft->variable[lehr_factor_variable(factors[f])].in_product = true;
}

static void survey_row(lehr_draft *draft, int32_t row) {
    const lehr_constrained *model = &draft->model;
    row_facts facts = facts_of(model, row);
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
        if (model->term[entry] < 0) {
            mark_factors(draft, entry);
            continue;
        }
        lehr_draft_variable *variable = &draft->variable[model->term[entry]];
        variable->rows++;
        variable->groups += facts.is_group;
        variable->fractional |=
            facts.reals > 1 || !facts.whole || fabs(model->coefficient[entry]) != 1;
        survey_side(draft, &facts, entry, model->row_lower[row], false);
        survey_side(draft, &facts, entry, model->row_upper[row], true);
    }
}

void lehr_draft_survey(lehr_draft *draft) {
    const lehr_constrained *model = &draft->model;
    for (int32_t v = 0; v < model->variables; v++)
        draft->variable[v] = (lehr_draft_variable){.enough = -INFINITY, .little_enough = INFINITY};
    for (int32_t row = 0; lehr_has_row(draft, row); row++)
        if (lehr_row_has_bounds(model, row))
            survey_row(draft, row);
    const size_t *first = &model->first_entry[model->rows];
    double sign = model->base.maximize ? -1 : 1;
    for (size_t entry = first[0]; entry < first[1]; entry++) {
        if (model->term[entry] < 0)
            mark_factors(draft, entry);
        else
            draft->variable[model->term[entry]].cost = sign * model->coefficient[entry];
    }
}
