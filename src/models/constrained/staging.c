/* Changes to a walker's variables, and all that must follow them. */
#include "models/constrained/walker.h"

double lehr_sparse_pair(const lehr_form *form, int32_t a, int32_t b) {
    const lehr_lists *pairs = &form->pairs;
    size_t at = pairs->first[a], count = lehr_list_length(pairs, a);
    if (count == 0)
        return 0;
    for (; count > 1; count -= count / 2)
        at += pairs->index[at + count / 2] <= b ? count / 2 : 0;
    return pairs->index[at] == b ? pairs->value[at] : 0;
}

/* ---- Curved entries. ---- */

/* The change in the row of the variable's entry *at, which moves on past that row's entries. */
static double next_curved_change(lehr_mip_walker *walker, int32_t variable, double by, size_t *at) {
    const lehr_form *form = walker->form;
    const lehr_constrained *problem = form->problem;
    const lehr_lists *curved = &form->curved;
    int32_t row = form->entry_row[curved->index[*at]];
    double from = walker->x[variable], change = 0;
    for (; *at < curved->first[variable + 1] && form->entry_row[curved->index[*at]] == row; ++*at) {
        int32_t entry = curved->index[*at];
        walker->x[variable] = from + by;
        double after = lehr_term_value(problem, problem->term[entry], walker->x);
        walker->x[variable] = from;
        change += problem->coefficient[entry] *
                  (after - lehr_term_value(problem, problem->term[entry], walker->x));
        walker->work += 4;
    }
    return change;
}

static int32_t curved_row(const lehr_form *form, size_t at) {
    return form->entry_row[form->curved.index[at]];
}

lehr_effect lehr_curved_change(lehr_mip_walker *walker, int32_t variable, double by) {
    const lehr_form *form = walker->form;
    lehr_effect effect = {0};
    for (size_t at = form->curved.first[variable]; at < form->curved.first[variable + 1];) {
        int32_t number = curved_row(form, at);
        double change = next_curved_change(walker, variable, by, &at);
        if (number == form->rows) {
            effect.objective = form->sign * change;
            continue;
        }
        const lehr_row *row = &walker->row[number];
        effect.penalty +=
            row->weight * (lehr_excess(row, row->sum + change) - lehr_excess(row, row->sum));
    }
    return effect;
}

double lehr_curved_row_change(lehr_mip_walker *walker, int32_t variable, double by, int32_t row) {
    size_t at = walker->form->curved.first[variable];
    while (curved_row(walker->form, at) != row)
        at++;
    return next_curved_change(walker, variable, by, &at);
}

/* ---- Setting one variable. ---- */

static inline void add_to_row(lehr_mip_walker *walker, int32_t number, double change) {
    lehr_row *row = &walker->row[number];
    walker->saved_sum[walker->staged.saved_sums++] = (lehr_saved_sum){number, row->sum};
    double before = lehr_excess(row, row->sum);
    row->sum += change;
    double after = lehr_excess(row, row->sum);
    walker->staged.effect.penalty += row->weight * (after - before);
    walker->crossed[walker->staged.crossings] = number;
    walker->staged.crossings += (before > LEHR_ROW_TOLERANCE) != (after > LEHR_ROW_TOLERANCE);
}

static void follow_curved(lehr_mip_walker *walker, int32_t variable, double by) {
    const lehr_form *form = walker->form;
    for (size_t at = form->curved.first[variable]; at < form->curved.first[variable + 1];) {
        int32_t row = curved_row(form, at);
        double change = next_curved_change(walker, variable, by, &at);
        if (row == form->rows)
            walker->staged.effect.objective += form->sign * change;
        else
            add_to_row(walker, row, change);
    }
}

static inline double sign_of(int32_t literal) {
    return 1 - 2 * (literal & 1);
}

/* The second difference of a cached row's penalty at a count. */
static inline double kink(const lehr_row *row, double count) {
    return row->weight * ((count == row->lower) + (count == row->upper));
}

/* When a count moves between `others` and others + 1, the true literals see the kink at the first,
 * and the false ones that at the second. The flipped variable's own slope is left wrong. */
static inline void follow_cached_row(lehr_mip_walker *walker, int32_t number, double others,
                                     double rise) {
    const lehr_lists *entries = &walker->form->entries;
    const lehr_row *row = &walker->row[number];
    double if_true = rise * kink(row, others), if_false = rise * kink(row, others + 1);
    if (if_false == 0 && (if_true == 0 || others == 0))
        return;
    if (if_false == 0 && others == 1) {
        walker->slope[row->holders >> 1] += sign_of(row->holders) * if_true;
        return;
    }
    const double by_sign_and_value[2][2] = {{if_false, if_true}, {-if_true, -if_false}};
    double *slope = walker->slope;
    const uint8_t *on = walker->on;
    size_t first = entries->first[number], end = entries->first[number + 1];
    for (size_t e = first; e < end; e++) {
        int32_t literal = entries->index[e];
        slope[literal >> 1] += by_sign_and_value[literal & 1][on[literal >> 1]];
    }
    walker->work += (end - first) / 2;
}

static inline void follow_cached(lehr_mip_walker *walker, int32_t variable, bool to, bool noting) {
    const lehr_lists *cached = &walker->form->cached;
    double own_slope = walker->slope[variable];
    size_t first = cached->first[variable], end = cached->first[variable + 1];
    for (size_t e = first; e < end; e++) {
        int32_t number = cached->index[e] >> 1, negative = cached->index[e] & 1;
        int32_t literal = lehr_literal(variable, negative);
        lehr_row *row = &walker->row[number];
        double others;
        if (to != negative) {
            others = row->sum++;
            follow_cached_row(walker, number, others, 1);
            row->holders ^= literal;
        } else {
            others = --row->sum;
            row->holders ^= literal;
            follow_cached_row(walker, number, others, -1);
        }
        if (noting && (others == row->upper || others + 1 == row->lower))
            walker->crossed[walker->staged.crossings++] = number;
    }
    walker->slope[variable] = own_slope;
    walker->work += 2 * (end - first);
}

/* The literal has become true, or with a `rise` of -1 false. */
static inline void follow_conflicts(lehr_mip_walker *walker, int32_t literal, double rise,
                                    bool noting) {
    const lehr_form *form = walker->form;
    const int32_t *others = form->conflicts.index;
    const double *weight = walker->conflict_weight, by_sign[2] = {rise, -rise};
    const uint8_t *on = walker->on;
    double *slope = walker->slope;
    size_t first = form->conflicts.first[literal], end = form->conflicts.first[literal + 1];
    for (size_t e = first; e < end; e++) {
        int32_t other = others[e];
        slope[other >> 1] += by_sign[other & 1] * weight[e];
        if (on[other >> 1] != (other & 1)) {
            walker->row[form->conflict_row[e]].sum = rise > 0;
            if (noting)
                walker->crossed[walker->staged.crossings++] = form->conflict_row[e];
        }
    }
    walker->work += (end - first) / 2;
}

/* A factor's field holds the coefficient while all the other factors are true. */
static void follow_products(lehr_mip_walker *walker, int32_t variable, bool to) {
    const lehr_form *form = walker->form;
    const lehr_lists *occurrences = &form->occurrences, *factors = &form->factors;
    double own_field = walker->field[variable];
    size_t first = occurrences->first[variable], end = occurrences->first[variable + 1];
    for (size_t e = first; e < end; e++) {
        int32_t number = occurrences->index[e] >> 1, negative = occurrences->index[e] & 1;
        int32_t literal = lehr_literal(variable, negative), arrives = to != negative;
        lehr_product *product = &walker->product[number];
        int32_t others_missing = product->missing - arrives;
        int32_t other = product->absent ^ (literal & -arrives);
        product->missing = others_missing + !arrives;
        product->absent ^= literal;
        /* Whether just one other factor is false is too random for a branch. If not, the change
         * goes to the variable's own field, which is restored. */
        double change = (2 * arrives - 1) * form->product_coefficient[number];
        int32_t alone = -(others_missing == 1), seen = (other & alone) | (literal & ~alone);
        walker->field[seen >> 1] += sign_of(seen) * change;
        if (others_missing == 0)
            for (size_t f = factors->first[number]; f < factors->first[number + 1]; f++)
                walker->field[factors->index[f] >> 1] += sign_of(factors->index[f]) * change;
    }
    walker->field[variable] = own_field;
    walker->work += 3 * (end - first);
}

/* Sets a variable, and follows all but its live and curved entries. */
static inline void set_variable(lehr_mip_walker *walker, int32_t variable, double value,
                                bool noting) {
    const lehr_form *form = walker->form;
    lehr_variable kind = form->variable[variable];
    walker->work += 4;
    walker->x[variable] = value;
    if (!kind.binary)
        return;
    bool to = value != 0;
    walker->on[variable] = to;
    if (to && kind.group != LEHR_NONE)
        walker->holder[kind.group] = variable;
    follow_cached(walker, variable, to, noting);
    if (form->conflict_row) {
        follow_conflicts(walker, lehr_literal(variable, !to), 1, noting);
        follow_conflicts(walker, lehr_literal(variable, to), -1, noting);
    }
    if (form->products)
        follow_products(walker, variable, to);
}

/* ---- Moves. ---- */

void lehr_stage_change(lehr_mip_walker *walker, int32_t variable, double value) {
    double from = walker->x[variable], by = value - from;
    walker->staged.effect.objective += lehr_objective_change(walker, variable, by);
    walker->staged.effect.penalty += by * walker->slope[variable];
    walker->change[walker->staged.changes++] = (lehr_change){variable, from, by};
    walker->locked[variable] = true;
    const lehr_lists *live = &walker->form->live;
    for (size_t e = live->first[variable]; e < live->first[variable + 1]; e++)
        add_to_row(walker, live->index[e], by * live->value[e]);
    walker->work += lehr_list_length(live, variable);
    if (walker->form->variable[variable].curved)
        follow_curved(walker, variable, by);
    set_variable(walker, variable, value, true);
}

void lehr_roll_back_to(lehr_mip_walker *walker, lehr_staging earlier) {
    while (walker->staged.changes > earlier.changes) {
        const lehr_change *change = &walker->change[--walker->staged.changes];
        walker->locked[change->variable] = false;
        set_variable(walker, change->variable, change->from, false);
    }
    for (size_t s = walker->staged.saved_sums; s-- > earlier.saved_sums;)
        walker->row[walker->saved_sum[s].row].sum = walker->saved_sum[s].sum;
    walker->staged = earlier;
}

static void follow_pairs(lehr_mip_walker *walker, int32_t variable, double by) {
    enum { DENSE_SHARE = 4 }; /* a full row costs about a quarter as much for each entry */
    const lehr_form *form = walker->form;
    const lehr_lists *pairs = &form->pairs;
    size_t n = (size_t)form->variables, length = lehr_list_length(pairs, variable);
    double *restrict field = walker->field;
    if (form->pair_matrix && DENSE_SHARE * length > n) {
        const double *restrict pair = form->pair_matrix + (size_t)variable * n;
        for (size_t v = 0; v < n; v++)
            field[v] += by * pair[v];
        length = n / DENSE_SHARE;
    } else {
        for (size_t p = pairs->first[variable]; p < pairs->first[variable + 1]; p++)
            field[pairs->index[p]] += by * pairs->value[p];
    }
    walker->work += length / 3;
}

void lehr_commit(lehr_mip_walker *walker) {
    for (int c = 0; c < walker->staged.changes; c++) {
        int32_t variable = walker->change[c].variable;
        follow_pairs(walker, variable, walker->change[c].by);
        walker->locked[variable] = false;
        lehr_subset_include(&walker->strayed, variable, true);
    }
    for (size_t c = 0; c < walker->staged.crossings; c++)
        lehr_subset_include(&walker->violated, walker->crossed[c],
                            lehr_is_broken(&walker->row[walker->crossed[c]]));
    walker->work += 4 + 2 * walker->staged.crossings;
    walker->objective += walker->staged.effect.objective;
    walker->penalty += walker->staged.effect.penalty;
    walker->moves++;
    walker->staged = (lehr_staging){0};
    if (walker->violated.count == 0) {
        walker->penalty = 0;
        if (walker->objective < walker->best.energy || walker->best.violation > 0)
            lehr_note_best(walker);
    }
}

/* How the violation of a cached row grows as its count rises from here. */
static double violation_slope(const lehr_row *row, double count) {
    return (count >= row->upper) - (count < row->lower);
}

static void add_conflict_weight(lehr_mip_walker *walker, int32_t row, double added) {
    const lehr_form *form = walker->form;
    const int32_t *literal = form->entries.index + form->entries.first[row];
    for (int k = 0; k < 2; k++) {
        walker->conflict_weight[form->row_conflicts[row][k]] = walker->row[row].weight;
        if (lehr_is_true(walker, literal[1 - k]))
            walker->slope[literal[k] >> 1] += sign_of(literal[k]) * added;
    }
}

void lehr_add_weight(lehr_mip_walker *walker, int32_t number, double added) {
    const lehr_lists *entries = &walker->form->entries;
    lehr_row *row = &walker->row[number];
    row->weight += added;
    walker->penalty += added * lehr_excess(row, row->sum);
    walker->work += 2;
    if (walker->form->row_kind[number] == LEHR_ROW_CONFLICT)
        add_conflict_weight(walker, number, added);
    if (walker->form->row_kind[number] != LEHR_ROW_CACHED)
        return;
    double if_true = added * violation_slope(row, row->sum - 1);
    double if_false = added * violation_slope(row, row->sum);
    const double by_sign_and_value[2][2] = {{if_false, if_true}, {-if_true, -if_false}};
    for (size_t e = entries->first[number]; e < entries->first[number + 1]; e++) {
        int32_t literal = entries->index[e];
        walker->slope[literal >> 1] += by_sign_and_value[literal & 1][walker->on[literal >> 1]];
    }
    walker->work += lehr_list_length(entries, number) / 2;
}
