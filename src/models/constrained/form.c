#include "models/constrained/form.h"

#include "support/maths.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Keeping a row's effect costs a pass over it, and saves one over each column that is weighed.
     * That pays for rows up to this many times as long as their columns. */
    CACHED_ROW_RATIO = 12,
    MOST_MATRIX_VARIABLES = 1500, /* 18 MB, shared by all chains */
};

static bool gives_up(const lehr_form *form) {
    return form->store.failed || lehr_halted(form->halt);
}

static void describe_variables(lehr_form *form) {
    const lehr_constrained *problem = form->problem;
    for (int32_t v = 0; v < form->variables; v++) {
        bool slack = v >= problem->variables;
        form->variable[v] = (lehr_variable){.group = form->groups.group[v],
                                            .binary = slack || lehr_is_free_binary(problem, v),
                                            .integer = slack || problem->integer[v]};
        lehr_span bounds = {0, 1};
        if (!slack)
            bounds = (lehr_span){problem->lower[v], problem->upper[v]};
        if (isinf(bounds.lower))
            bounds.lower = fmin(-LEHR_LARGEST_VALUE, 2 * bounds.upper);
        if (isinf(bounds.upper))
            bounds.upper = fmax(LEHR_LARGEST_VALUE, 2 * bounds.lower);
        form->bounds[v] = bounds;
    }
}

static bool worth_caching(const lehr_form *form, int32_t row, const int32_t *column_length) {
    const lehr_constrained *problem = form->problem;
    double length = (double)(problem->first_entry[row + 1] - problem->first_entry[row]);
    double columns = 0;
    for (size_t e = problem->first_entry[row]; e < problem->first_entry[row + 1]; e++)
        columns += column_length[problem->term[e]];
    return !form->groups.entangling[row] && length * length <= CACHED_ROW_RATIO * columns;
}

static void describe_row(lehr_form *form, int32_t row, const int32_t *column_length) {
    const lehr_constrained *problem = form->problem;
    form->row_unit[row] = 1;
    form->row_bounds[row] = (lehr_span){-INFINITY, INFINITY};
    if (!lehr_row_is_weighted(form, row))
        return;
    form->weighted_rows++;
    lehr_counting_row counting;
    if (lehr_row_counts(problem, row, &counting) && worth_caching(form, row, column_length)) {
        bool conflict = counting.length == 2 && ((counting.lower == 1 && isinf(counting.upper)) ||
                                                 (counting.upper == 1 && isinf(counting.lower)));
        form->row_kind[row] = conflict ? LEHR_ROW_CONFLICT : LEHR_ROW_CACHED;
        form->row_bounds[row] =
            conflict ? (lehr_span){-INFINITY, 0} : (lehr_span){counting.lower, counting.upper};
        return;
    }
    form->row_bounds[row] = (lehr_span){problem->row_lower[row], problem->row_upper[row]};
    size_t first = problem->first_entry[row], end = problem->first_entry[row + 1];
    double total = 0;
    for (size_t e = first; e < end; e++)
        total += lehr_log(fabs(problem->coefficient[e]));
    if (first < end)
        form->row_unit[row] = lehr_exp(total / (double)(end - first));
}

static void describe_rows(lehr_form *form, int32_t *column_length) {
    const lehr_constrained *problem = form->problem;
    for (int32_t row = 0; row < form->rows; row++)
        for (size_t e = problem->first_entry[row]; e < problem->first_entry[row + 1]; e++)
            if (problem->term[e] >= 0 && !form->groups.kept[row])
                column_length[problem->term[e]]++;
    for (int32_t row = 0; row < form->rows && !gives_up(form); row++)
        describe_row(form, row, column_length);
}

/* ---- Filing the entries. Each function runs twice: to count, and to fill. ---- */

static void file_curved_variable(lehr_form *form, int32_t row, size_t entry, int32_t variable,
                                 int32_t *last_row) {
    form->variable[variable].curved = true;
    lehr_lists_add(&form->curved, variable, (int32_t)entry, 0);
    if (row < form->rows && last_row[variable] != row)
        lehr_lists_add(&form->entries, row, lehr_literal(variable, false), 0);
    last_row[variable] = row;
}

static void file_curved(lehr_form *form, int32_t row, size_t entry, int32_t *last_row) {
    const lehr_constrained *problem = form->problem;
    int32_t term = problem->term[entry];
    if (form->entry_row)
        form->entry_row[entry] = row;
    if (term >= 0) {
        file_curved_variable(form, row, entry, term, last_row);
        return;
    }
    int32_t previous = LEHR_NONE;
    for (size_t f = problem->first_factor[~term]; f < problem->first_factor[~term + 1]; f++) {
        int32_t variable = lehr_factor_variable(problem->factor[f]);
        if (variable != previous)
            file_curved_variable(form, row, entry, variable, last_row);
        previous = variable;
    }
}

static void file_conflict(lehr_form *form, int32_t row) {
    const lehr_constrained *problem = form->problem;
    lehr_counting_row counting;
    lehr_row_counts(problem, row, &counting);
    bool clause = counting.lower == 1; /* which forbids the literals' negations */
    int32_t literal[2];
    for (size_t k = 0, e = problem->first_entry[row]; k < 2; k++, e++)
        literal[k] = lehr_literal(problem->term[e], (problem->coefficient[e] < 0) != clause);
    for (int k = 0; k < 2; k++) {
        if (form->conflict_row) {
            form->row_conflicts[row][k] = lehr_next_item(&form->conflicts, literal[k]);
            form->conflict_row[form->row_conflicts[row][k]] = row;
        }
        lehr_lists_add(&form->conflicts, literal[k], literal[1 - k], 0);
        lehr_lists_add(&form->entries, row, literal[k], 1);
    }
}

static void file_row(lehr_form *form, int32_t row, int32_t *last_row) {
    const lehr_constrained *problem = form->problem;
    size_t first = problem->first_entry[row], end = problem->first_entry[row + 1];
    bool curved = false;
    for (size_t e = first; e < end; e++)
        curved |= problem->term[e] < 0;
    for (size_t e = first; e < end; e++) {
        if (curved) {
            file_curved(form, row, e, last_row);
            continue;
        }
        int32_t variable = problem->term[e];
        double coefficient = problem->coefficient[e];
        bool negative = coefficient < 0;
        lehr_lists_add(&form->entries, row, lehr_literal(variable, negative), fabs(coefficient));
        if (form->row_kind[row] == LEHR_ROW_CACHED) {
            lehr_lists_add(&form->cached, variable, lehr_literal(row, negative), 0);
        } else {
            lehr_lists_add(&form->live, variable, row, coefficient);
            form->variable[variable].live = true;
        }
    }
}

/* A negated factor is 1 - x, and is multiplied out. */
static void file_pair(lehr_form *form, const int32_t *factor, double coefficient) {
    int32_t a = lehr_factor_variable(factor[0]), b = lehr_factor_variable(factor[1]);
    double a_sign = factor[0] < 0 ? -1 : 1, b_sign = factor[1] < 0 ? -1 : 1;
    if (factor[0] < 0)
        form->linear[b] += b_sign * coefficient;
    if (factor[1] < 0)
        form->linear[a] += a_sign * coefficient;
    if (factor[0] < 0 && factor[1] < 0)
        form->constant += coefficient;
    int32_t group = form->variable[a].group;
    if (a == b) {
        form->square[a] += coefficient;
    } else if (group == LEHR_NONE || group != form->variable[b].group) {
        lehr_lists_add(&form->pairs, a, b, a_sign * b_sign * coefficient);
        lehr_lists_add(&form->pairs, b, a, a_sign * b_sign * coefficient);
    }
}

static bool all_binary(const lehr_form *form, const int32_t *factor, size_t degree) {
    for (size_t f = 0; f < degree; f++)
        if (!form->variable[lehr_factor_variable(factor[f])].binary)
            return false;
    return true;
}

static void file_product(lehr_form *form, const int32_t *factor, size_t degree,
                         double coefficient) {
    int32_t product = form->products++;
    form->product_coefficient[product] = coefficient;
    for (size_t f = 0; f < degree; f++) {
        int32_t variable = lehr_factor_variable(factor[f]);
        lehr_lists_add(&form->factors, product, lehr_literal(variable, factor[f] < 0), 0);
        lehr_lists_add(&form->occurrences, variable, lehr_literal(product, factor[f] < 0), 0);
    }
}

static void file_objective(lehr_form *form, int32_t *last_row) {
    const lehr_constrained *problem = form->problem;
    for (size_t e = problem->first_entry[form->rows]; e < problem->first_entry[form->rows + 1];
         e++) {
        int32_t term = problem->term[e];
        double coefficient = form->sign * problem->coefficient[e];
        if (term >= 0) {
            form->linear[term] += coefficient;
            continue;
        }
        const int32_t *factor = problem->factor + problem->first_factor[~term];
        size_t degree = problem->first_factor[~term + 1] - problem->first_factor[~term];
        if (degree == 2)
            file_pair(form, factor, coefficient);
        else if (all_binary(form, factor, degree))
            file_product(form, factor, degree, coefficient);
        else
            file_curved(form, form->rows, e, last_row);
    }
}

static void file_entries(lehr_form *form, int32_t *last_row) {
    form->constant = form->sign * form->problem->constant;
    form->products = 0;
    for (int32_t v = 0; v < form->variables; v++) {
        form->linear[v] = form->square[v] = 0;
        last_row[v] = LEHR_NONE;
    }
    for (int32_t row = 0; row < form->rows && !gives_up(form); row++)
        if (form->row_kind[row] == LEHR_ROW_CONFLICT)
            file_conflict(form, row);
        else if (lehr_row_is_weighted(form, row))
            file_row(form, row, last_row);
    file_objective(form, last_row);
}

static size_t higher_terms(const lehr_constrained *problem) {
    size_t count = 0;
    for (int32_t p = 0; p < problem->products; p++)
        count += problem->first_factor[p + 1] - problem->first_factor[p] > 2;
    return count;
}

static void build_lists(lehr_form *form, int32_t *last_row) {
    lehr_store *store = &form->store;
    const struct {
        lehr_lists *lists;
        int32_t owners;
        bool with_values;
    } all[] = {
        {&form->entries, form->rows, true},
        {&form->cached, form->variables, false},
        {&form->conflicts, 2 * form->variables, false},
        {&form->live, form->variables, true},
        {&form->curved, form->variables, false},
        {&form->pairs, form->variables, true},
        {&form->factors, (int32_t)higher_terms(form->problem), false},
        {&form->occurrences, form->variables, false},
    };
    size_t kinds = sizeof all / sizeof *all;
    for (size_t k = 0; k < kinds; k++)
        lehr_lists_begin(all[k].lists, all[k].owners, store);
    LEHR_TAKE(store, form->product_coefficient, form->factors.owners);
    if (gives_up(form))
        return;
    file_entries(form, last_row);
    for (size_t k = 0; k < kinds; k++)
        lehr_lists_allocate(all[k].lists, all[k].with_values, store);
    if (lehr_next_item(&form->conflicts, form->conflicts.owners) > 0) {
        LEHR_TAKE(store, form->conflict_row,
                  lehr_next_item(&form->conflicts, form->conflicts.owners));
        LEHR_TAKE(store, form->row_conflicts, form->rows);
    }
    if (lehr_next_item(&form->curved, form->curved.owners) > 0)
        LEHR_TAKE(store, form->entry_row, form->problem->first_entry[form->rows + 1]);
    if (gives_up(form))
        return;
    file_entries(form, last_row);
    if (gives_up(form))
        return;
    lehr_lists_merge(&form->pairs, store);
    form->size = (double)form->variables + form->rows;
    for (size_t k = 0; k < kinds; k++)
        form->size += (double)lehr_lists_size(all[k].lists);
}

static void build_pair_matrix(lehr_form *form) {
    size_t n = (size_t)form->variables;
    const lehr_lists *pairs = &form->pairs;
    if (n > MOST_MATRIX_VARIABLES || lehr_lists_size(pairs) == 0 ||
        !LEHR_TAKE(&form->store, form->pair_matrix, n * n))
        return;
    for (size_t v = 0; v < n; v++)
        for (size_t p = pairs->first[v]; p < pairs->first[v + 1]; p++)
            form->pair_matrix[v * n + (size_t)pairs->index[p]] = pairs->value[p];
}

/* The range, or where that is vast, the value at which the variable alone would fill a row. */
static double reach_of(const lehr_form *form, int32_t variable) {
    double reach = 1;
    for (size_t e = form->live.first[variable]; e < form->live.first[variable + 1]; e++) {
        lehr_span bounds = form->row_bounds[form->live.index[e]];
        if (isfinite(bounds.lower))
            reach = fmax(reach, fabs(bounds.lower / form->live.value[e]));
        if (isfinite(bounds.upper))
            reach = fmax(reach, fabs(bounds.upper / form->live.value[e]));
    }
    double range = form->bounds[variable].upper - form->bounds[variable].lower;
    return range < LEHR_LARGEST_VALUE / 2 ? range : fmin(reach, range);
}

bool lehr_form_init(lehr_form *form, const lehr_constrained *problem, double sign, lehr_halt halt) {
    *form = (lehr_form){.problem = problem, .sign = sign, .halt = halt, .rows = problem->rows};
    lehr_store *store = &form->store;
    lehr_find_groups(&form->groups, problem, store);
    form->variables = problem->variables + form->groups.slacks;
    int32_t *scratch;
    LEHR_TAKE(store, scratch, form->variables);
    LEHR_TAKE(store, form->variable, form->variables);
    LEHR_TAKE(store, form->bounds, form->variables);
    LEHR_TAKE(store, form->reach, form->variables);
    LEHR_TAKE(store, form->linear, form->variables);
    LEHR_TAKE(store, form->square, form->variables);
    LEHR_TAKE(store, form->row_bounds, form->rows);
    LEHR_TAKE(store, form->row_kind, form->rows);
    LEHR_TAKE(store, form->row_unit, form->rows);
    if (gives_up(form))
        return false;
    describe_variables(form);
    describe_rows(form, scratch);
    build_lists(form, scratch);
    if (gives_up(form))
        return false;
    for (int32_t v = 0; v < form->variables; v++)
        form->reach[v] = reach_of(form, v);
    build_pair_matrix(form);
    return !gives_up(form);
}

typedef struct ranked_entry {
    double key, size;
    int32_t literal;
} ranked_entry;

static int compare_ranks(const void *first, const void *second) {
    const ranked_entry *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->literal - b->literal;
}

void lehr_form_rank(lehr_form *form, const double *key) {
    lehr_lists *entries = &form->entries;
    ranked_entry *ranks;
    if (!LEHR_TAKE(&form->store, ranks, form->variables))
        return;
    for (int32_t row = 0; row < form->rows && !gives_up(form); row++) {
        size_t length = lehr_list_length(entries, row);
        if (length <= LEHR_SHORT_ROW)
            continue;
        int32_t *literal = entries->index + entries->first[row];
        double *size = entries->value + entries->first[row];
        for (size_t e = 0; e < length; e++)
            ranks[e] = (ranked_entry){key[literal[e] >> 1], size[e], literal[e]};
        qsort(ranks, length, sizeof *ranks, compare_ranks);
        for (size_t e = 0; e < length; e++) {
            literal[e] = ranks[e].literal;
            size[e] = ranks[e].size;
        }
    }
    form->ranked = true;
}

void lehr_form_free(lehr_form *form) {
    lehr_store_free(&form->store);
}
