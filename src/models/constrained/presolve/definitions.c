/* Chooses the equalities that are solved for one of their variables. Within a round no definition
 * uses a variable that another defines, so that all can be put in at once. */
#include "models/constrained/presolve/draft.h"

/* What the choice needs to know of an equality. Fixed variables are not counted. */
typedef struct equality {
    size_t terms;
    double smallest;          /* coefficient, in size */
    double largest;           /* likewise */
    double widest, runner_up; /* the two largest ranges of its terms */
    bool whole;               /* all of it is a multiple of the smallest coefficient */
} equality;

static double range_of(const lehr_constrained *model, size_t entry) {
    int32_t v = model->term[entry];
    return fabs(model->coefficient[entry]) * (v < 0 ? 1 : model->upper[v] - model->lower[v]);
}

/* False if one of its variables is defined already. */
static bool describe(const lehr_draft *draft, int32_t row, equality *found) {
    const lehr_constrained *model = &draft->model;
    *found = (equality){.smallest = INFINITY};
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
        size_t degree;
        const int32_t *factors = lehr_entry_factors(model, entry, &degree);
        for (size_t f = 0; f < degree; f++)
            if (draft->variable[lehr_factor_variable(factors[f])].defined)
                return false;
        if (degree == 1 && lehr_is_fixed(model, factors[0]))
            continue;
        double range = range_of(model, entry), size = fabs(model->coefficient[entry]);
        found->terms++;
        found->smallest = fmin(found->smallest, size);
        found->largest = fmax(found->largest, size);
        found->runner_up = fmax(found->runner_up, fmin(found->widest, range));
        found->widest = fmax(found->widest, range);
    }
    found->whole = found->terms > 0 &&
                   lehr_row_is_multiple(model, row, model->row_lower[row], found->smallest);
    return true;
}

/* Whether a binary variable equals another or a product of others, or 1 less that. */
static bool can_define_binary(const lehr_draft *draft, int32_t row, size_t entry) {
    const lehr_constrained *model = &draft->model;
    if (lehr_row_length(model, row) != 2)
        return false;
    size_t other = entry == model->first_entry[row] ? entry + 1 : entry - 1, degree;
    const int32_t *factors = lehr_entry_factors(model, other, &degree);
    for (size_t f = 0; f < degree; f++)
        if (!lehr_is_binary(model, lehr_factor_variable(factors[f])))
            return false;
    const lehr_draft_variable *variable = &draft->variable[model->term[entry]];
    if (degree > 1 && (variable->rows > 1 || variable->in_product))
        return false;
    double a = model->coefficient[entry], b = model->coefficient[other];
    if (a == -b)
        return model->row_lower[row] == 0;
    /* The search keeps one-hot groups best as they are. This row is one itself. */
    return a == b && model->row_lower[row] == a && variable->groups <= 1;
}

/* An integer is only solved for if it is a slack, or the total of the rest. In a sum of like
 * integers the search's own swaps do better than making one of them take up every change. */
static bool can_define(const lehr_draft *draft, int32_t row, size_t entry, const equality *shape) {
    const lehr_constrained *model = &draft->model;
    int32_t v = model->term[entry];
    if (v < 0 || lehr_is_fixed(model, v) || draft->variable[v].needed)
        return false;
    if (lehr_is_binary(model, v))
        return can_define_binary(draft, row, entry);
    if (draft->variable[v].in_product)
        return false;
    /* Dividing by a smaller coefficient would leave too few digits for the tolerance. */
    const double least_share = 1e-8;
    double size = fabs(model->coefficient[entry]);
    if (!model->integer[v])
        return size >= least_share * shape->largest;
    return shape->whole && size == shape->smallest &&
           (shape->terms == 2 || draft->variable[v].rows == 1 ||
            range_of(model, entry) > shape->runner_up);
}

static void define(lehr_draft *draft, int32_t row, size_t chosen) {
    const lehr_constrained *model = &draft->model;
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
        size_t degree;
        const int32_t *factors = lehr_entry_factors(model, entry, &degree);
        for (size_t f = 0; f < degree; f++)
            draft->variable[lehr_factor_variable(factors[f])].needed = true;
    }
    lehr_draft_variable *variable = &draft->variable[model->term[chosen]];
    variable->defined = true;
    variable->row = row;
    variable->entry = chosen;
    draft->defines[row] = model->term[chosen];
    draft->changes++;
}

/* Returns the entries that the definition adds: none if there is no definition. */
static size_t try_row(lehr_draft *draft, int32_t row, size_t room) {
    const lehr_constrained *model = &draft->model;
    equality shape;
    if (!describe(draft, row, &shape))
        return 0;
    size_t chosen = 0;
    const lehr_draft_variable *best = NULL;
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
        if (!can_define(draft, row, entry, &shape))
            continue;
        const lehr_draft_variable *variable = &draft->variable[model->term[entry]];
        if (!best || variable->rows < best->rows ||
            (variable->rows == best->rows && range_of(model, entry) > range_of(model, chosen))) {
            best = variable;
            chosen = entry;
        }
    }
    if (!best)
        return 0;
    size_t length = lehr_row_length(model, row);
    size_t fill = length > 2 ? (size_t)(best->rows - 1) * (length - 2) : 0;
    if (fill > room)
        return 0;
    define(draft, row, chosen);
    return fill;
}

void lehr_choose_definitions(lehr_draft *draft, size_t room) {
    const lehr_constrained *model = &draft->model;
    /* Those that add no entries go first, so that a long definition does not block them. */
    for (int32_t row = 0; lehr_has_row(draft, row); row++)
        if (model->row_lower[row] == model->row_upper[row])
            try_row(draft, row, 0);
    for (int32_t row = 0; lehr_has_row(draft, row); row++)
        if (model->row_lower[row] == model->row_upper[row])
            room -= try_row(draft, row, room);
}
