/* In set covering, a column is needless if its rows can be covered one by one for no more than it
 * costs (Beasley 1987). */
#include "models/constrained/presolve/draft.h"

#include <stdlib.h>

typedef struct column {
    double replacement; /* the cost of covering its rows with others */
    int32_t rows;       /* for which there is another */
    bool replaces;      /* others rely on it */
} column;

static bool is_cover(const lehr_constrained *model, int32_t row) {
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++)
        if (model->term[entry] < 0 || !lehr_is_binary(model, model->term[entry]) ||
            model->coefficient[entry] != 1)
            return false;
    return model->row_lower[row] == 1 && isinf(model->row_upper[row]);
}

/* The row's cheapest column that can always be added, or -1. */
static int32_t cheapest_in(const lehr_draft *draft, int32_t row) {
    const lehr_constrained *model = &draft->model;
    int32_t cheapest = -1;
    for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
        int32_t v = model->term[entry];
        const lehr_draft_variable *variable = &draft->variable[v];
        if (!variable->blocked_up && !variable->in_product && model->upper[v] == 1 &&
            (cheapest < 0 || variable->cost < draft->variable[cheapest].cost))
            cheapest = v;
    }
    return cheapest;
}

bool lehr_drop_dear_columns(lehr_draft *draft) {
    lehr_constrained *model = &draft->model;
    column *columns = calloc((size_t)model->variables, sizeof *columns);
    if (!columns)
        return false;
    for (int32_t row = 0; lehr_has_row(draft, row); row++) {
        int32_t cheapest = is_cover(model, row) ? cheapest_in(draft, row) : -1;
        if (cheapest < 0)
            continue;
        columns[cheapest].replaces = true;
        for (size_t entry = model->first_entry[row]; entry < model->first_entry[row + 1]; entry++) {
            columns[model->term[entry]].replacement += fmax(draft->variable[cheapest].cost, 0);
            columns[model->term[entry]].rows++;
        }
    }
    for (int32_t v = 0; v < model->variables; v++) {
        const lehr_draft_variable *variable = &draft->variable[v];
        if (columns[v].rows == 0 || columns[v].rows < variable->rows || columns[v].replaces ||
            variable->in_product || variable->cost < columns[v].replacement ||
            lehr_is_fixed(model, v))
            continue;
        model->upper[v] = 0;
        draft->changes++;
    }
    free(columns);
    return true;
}
