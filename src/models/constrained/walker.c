/* A walker's memory, its computation from scratch, its best state and its snapshot. */
#include "models/constrained/walker.h"

#include <string.h>

static size_t uncached_entries(const lehr_form *form, int32_t v) {
    return lehr_list_length(&form->live, v) + lehr_list_length(&form->curved, v);
}

static size_t row_entries(const lehr_form *form, int32_t v) {
    return uncached_entries(form, v) + lehr_list_length(&form->cached, v) +
           lehr_list_length(&form->conflicts, lehr_literal(v, false)) +
           lehr_list_length(&form->conflicts, lehr_literal(v, true));
}

/* Room for the entries of one move, which changes no variable twice. */
static size_t room_for(const lehr_form *form, size_t (*entries)(const lehr_form *, int32_t)) {
    size_t longest = 0, all = 0;
    for (int32_t v = 0; v < form->variables; v++) {
        size_t length = entries(form, v);
        longest = length > longest ? length : longest;
        all += length;
    }
    return 1 + (all < LEHR_MOST_CHANGES * longest ? all : LEHR_MOST_CHANGES * longest);
}

double lehr_mip_walker_bytes(const lehr_form *form) {
    enum { VARIABLE_BYTES = 64 }; /* with those of an annealer or a breakout */
    size_t bytes = VARIABLE_BYTES * (size_t)form->variables +
                   (sizeof(lehr_row) + 2 * sizeof(int32_t)) * (size_t)form->rows +
                   sizeof(lehr_product) * (size_t)form->products +
                   sizeof(double) * lehr_lists_size(&form->conflicts) +
                   sizeof(int32_t) * room_for(form, row_entries) +
                   sizeof(lehr_saved_sum) * room_for(form, uncached_entries);
    return (double)(bytes + sizeof(lehr_mip_walker));
}

static uint64_t work_between_refreshes(const lehr_form *form) {
    enum { SPACING = 60, LEAST_SPACING = 100000 }; /* the first in refreshes' own work */
    return SPACING * (uint64_t)form->size + LEAST_SPACING;
}

bool lehr_mip_walker_init(lehr_mip_walker *walker, const lehr_form *form, const double *tilt,
                          const double *weights) {
    *walker = (lehr_mip_walker){.form = form, .tilt = tilt, .strictness = 1, .best = LEHR_UNSCORED};
    walker->refresh_at = work_between_refreshes(form);
    lehr_store *store = &walker->store;
    LEHR_TAKE(store, walker->x, form->variables);
    LEHR_TAKE(store, walker->on, form->variables);
    LEHR_TAKE(store, walker->field, form->variables);
    LEHR_TAKE(store, walker->slope, form->variables);
    LEHR_TAKE(store, walker->free_at, form->variables);
    LEHR_TAKE(store, walker->locked, form->variables);
    LEHR_TAKE(store, walker->best_x, form->variables);
    lehr_subset_init(&walker->strayed, form->variables, store);
    LEHR_TAKE(store, walker->holder, form->groups.count);
    LEHR_TAKE(store, walker->row, form->rows);
    lehr_subset_init(&walker->violated, form->rows, store);
    LEHR_TAKE(store, walker->conflict_weight, lehr_lists_size(&form->conflicts));
    LEHR_TAKE(store, walker->product, form->products);
    LEHR_TAKE(store, walker->crossed, room_for(form, row_entries));
    LEHR_TAKE(store, walker->saved_sum, room_for(form, uncached_entries));
    if (store->failed)
        return false;
    for (int32_t r = 0; r < form->rows; r++)
        walker->row[r] = (lehr_row){.lower = form->row_bounds[r].lower,
                                    .upper = form->row_bounds[r].upper,
                                    .weight = weights[r]};
    return true;
}

void lehr_mip_walker_free(lehr_mip_walker *walker) {
    lehr_store_free(&walker->store);
}

static void refresh_variable(lehr_mip_walker *walker, int32_t variable) {
    const lehr_form *form = walker->form;
    const lehr_lists *pairs = &form->pairs;
    walker->on[variable] =
        form->variable[variable].binary ? walker->x[variable] == 1 : LEHR_NOT_BINARY;
    if (walker->on[variable] && form->variable[variable].group != LEHR_NONE)
        walker->holder[form->variable[variable].group] = variable;
    double field = form->linear[variable];
    for (size_t p = pairs->first[variable]; p < pairs->first[variable + 1]; p++)
        field += pairs->value[p] * walker->x[pairs->index[p]];
    walker->field[variable] = field;
    walker->slope[variable] = 0;
    lehr_subset_include(&walker->strayed, variable,
                        walker->x[variable] != walker->best_x[variable]);
}

static void refresh_product(lehr_mip_walker *walker, int32_t number) {
    const lehr_lists *factors = &walker->form->factors;
    lehr_product product = {0};
    for (size_t f = factors->first[number]; f < factors->first[number + 1]; f++)
        if (!lehr_is_true(walker, factors->index[f])) {
            product.missing++;
            product.absent ^= factors->index[f];
        }
    walker->product[number] = product;
    double coefficient = walker->form->product_coefficient[number];
    for (size_t f = factors->first[number]; f < factors->first[number + 1]; f++) {
        int32_t literal = factors->index[f];
        if (product.missing == !lehr_is_true(walker, literal))
            walker->field[literal >> 1] += literal & 1 ? -coefficient : coefficient;
    }
}

static void refresh_row(lehr_mip_walker *walker, int32_t number) {
    const lehr_form *form = walker->form;
    lehr_row *row = &walker->row[number];
    row->sum = 0;
    row->holders = 0;
    if (form->row_kind[number] == LEHR_ROW_LIVE)
        row->sum = lehr_row_sum(form->problem, number, walker->x);
    else
        for (size_t e = form->entries.first[number]; e < form->entries.first[number + 1]; e++)
            if (lehr_is_true(walker, form->entries.index[e])) {
                row->sum++;
                row->holders ^= form->entries.index[e];
            }
    if (form->row_kind[number] == LEHR_ROW_CONFLICT)
        row->sum = row->sum == 2;
    double weight = row->weight;
    row->weight = 0;
    lehr_add_weight(walker, number, weight);
    lehr_subset_include(&walker->violated, number, lehr_is_broken(row));
}

void lehr_refresh(lehr_mip_walker *walker) {
    const lehr_form *form = walker->form;
    const lehr_constrained *problem = form->problem;
    uint64_t work = walker->work;
    walker->penalty = 0;
    for (int32_t v = 0; v < form->variables; v++)
        refresh_variable(walker, v);
    for (int32_t p = 0; p < form->products; p++)
        refresh_product(walker, p);
    for (int32_t r = 0; r < form->rows; r++)
        refresh_row(walker, r);
    walker->objective =
        form->sign * (lehr_row_sum(problem, problem->rows, walker->x) + problem->constant);
    lehr_note_best(walker);
    walker->work = work;
}

void lehr_go_to(lehr_mip_walker *walker, const double *x) {
    memmove(walker->x, x, (size_t)walker->form->variables * sizeof *x);
    lehr_refresh(walker);
    walker->work += (uint64_t)walker->form->size;
    walker->refresh_at = walker->work + work_between_refreshes(walker->form);
}

lehr_score lehr_present_score(const lehr_mip_walker *walker) {
    lehr_score score = {.energy = isnan(walker->objective) ? INFINITY : walker->objective};
    for (int32_t i = 0; i < walker->violated.count; i++) {
        const lehr_row *row = &walker->row[walker->violated.item[i]];
        double excess = lehr_excess(row, row->sum);
        score.violation += excess;
        score.penalty += walker->strictness * row->weight * excess;
    }
    return score;
}

/* The rows' tolerance is there for rounding. A walk would use it to creep past an optimal vertex,
 * and answer 1.19999991 for 1.2. */
static bool gains_by_overstepping(lehr_mip_walker *walker, double gain) {
    const lehr_form *form = walker->form;
    if (!(gain < form->overstep_price * LEHR_FEASIBILITY_TOLERANCE))
        return false;
    double oversteps = 0;
    for (int32_t r = 0; r < form->rows; r++)
        oversteps += lehr_excess(&walker->row[r], walker->row[r].sum) / form->row_unit[r];
    walker->work += (uint64_t)form->rows;
    return gain < form->overstep_price * oversteps;
}

void lehr_note_best(lehr_mip_walker *walker) {
    if (walker->violated.count > 0 && walker->best.violation == 0)
        return;
    lehr_score score = lehr_present_score(walker);
    walker->work += (uint64_t)walker->violated.count;
    if (!lehr_better(score, walker->best))
        return;
    if (walker->best.violation == 0 &&
        gains_by_overstepping(walker, walker->best.energy - score.energy))
        return;
    walker->best = (lehr_score){.energy = score.energy, .violation = score.violation};
    for (int32_t i = 0; i < walker->strayed.count; i++)
        walker->best_x[walker->strayed.item[i]] = walker->x[walker->strayed.item[i]];
    lehr_subset_clear(&walker->strayed);
}

/* ---- The snapshot. Running sums are stored, since their rounding affects later steps. ---- */

static bool is_state(const lehr_form *form, const double *x) {
    for (int32_t v = 0; v < form->variables; v++)
        if (!(x[v] >= form->bounds[v].lower && x[v] <= form->bounds[v].upper) ||
            (form->variable[v].integer && x[v] != floor(x[v])))
            return false;
    const lehr_lists *members = &form->groups.members;
    for (int32_t group = 0; group < form->groups.count; group++) {
        double ones = 0;
        for (size_t m = members->first[group]; m < members->first[group + 1]; m++)
            ones += x[members->index[m]];
        if (ones != 1)
            return false;
    }
    return true;
}

void lehr_mip_walker_archive(lehr_mip_walker *walker, lehr_archive *archive) {
    const lehr_form *form = walker->form;
    size_t n = (size_t)form->variables;
    for (int32_t r = 0; r < form->rows; r++)
        LEHR_ARCHIVE(archive, walker->row[r].weight);
    LEHR_ARCHIVE_ARRAY(archive, walker->x, n);
    if (lehr_loading(archive)) {
        if (!lehr_archive_require(archive, is_state(form, walker->x)))
            return;
        lehr_refresh(walker);
    }
    LEHR_ARCHIVE_ARRAY(archive, walker->best_x, n);
    if (lehr_loading(archive)) {
        lehr_archive_require(archive, is_state(form, walker->best_x));
        for (int32_t v = 0; v < form->variables; v++)
            lehr_subset_include(&walker->strayed, v, true);
    }
    lehr_archive_score(archive, &walker->best);
    LEHR_ARCHIVE_ARRAY(archive, walker->field, n);
    LEHR_ARCHIVE_ARRAY(archive, walker->slope, n);
    LEHR_ARCHIVE_ARRAY(archive, walker->free_at, n);
    for (int32_t r = 0; r < form->rows; r++)
        if (form->row_kind[r] == LEHR_ROW_LIVE)
            LEHR_ARCHIVE(archive, walker->row[r].sum);
    lehr_subset_archive(&walker->violated, archive);
    LEHR_ARCHIVE(archive, walker->strictness);
    LEHR_ARCHIVE(archive, walker->objective);
    LEHR_ARCHIVE(archive, walker->penalty);
    LEHR_ARCHIVE(archive, walker->work);
    LEHR_ARCHIVE(archive, walker->refresh_at);
    LEHR_ARCHIVE(archive, walker->moves);
    lehr_archive_require(archive, walker->moves >= 0 && walker->moves < INT64_MAX / 2 &&
                                      walker->work < INT64_MAX / 2);
}
