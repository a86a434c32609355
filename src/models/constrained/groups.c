#include "models/constrained/groups.h"

#include <math.h>

enum { CROWDED = 3 }; /* exclusive rows of a variable, on average over a row */

bool lehr_row_counts(const lehr_constrained *problem, int32_t row, lehr_counting_row *counting) {
    size_t first = problem->first_entry[row], end = problem->first_entry[row + 1];
    if (first == end)
        return false;
    double size = fabs(problem->coefficient[first]);
    int32_t negated = 0, length = (int32_t)(end - first);
    for (size_t entry = first; entry < end; entry++) {
        int32_t term = problem->term[entry];
        if (term < 0 || !lehr_is_free_binary(problem, term) ||
            fabs(problem->coefficient[entry]) != size)
            return false;
        negated += problem->coefficient[entry] < 0;
    }
    double give = LEHR_ROW_TOLERANCE;
    double lower = ceil((problem->row_lower[row] - give) / size) + negated;
    double upper = floor((problem->row_upper[row] + give) / size) + negated;
    *counting = (lehr_counting_row){lower > 0 ? lower : -INFINITY,
                                    upper < length ? upper : INFINITY, size, length, negated};
    return lower <= upper && lower <= length && upper >= 0;
}

lehr_choice lehr_choice_of(const lehr_constrained *problem, int32_t row) {
    lehr_counting_row counting;
    if (!lehr_row_counts(problem, row, &counting))
        return LEHR_NO_CHOICE;
    double lower = counting.lower, upper = counting.upper;
    if (counting.negated == counting.length) {
        lower = counting.length - counting.upper;
        upper = counting.length - counting.lower;
    } else if (counting.negated) {
        return LEHR_NO_CHOICE;
    }
    if (upper == 1 && lower == 1)
        return LEHR_EXACTLY_ONE;
    if (upper == 1)
        return counting.length > 2 ? LEHR_AT_MOST_ONE : LEHR_NOT_BOTH;
    return upper > 1 && isfinite(upper) ? LEHR_CARDINALITY : LEHR_NO_CHOICE;
}

static bool claim(lehr_groups *groups, const lehr_constrained *problem, int32_t row) {
    size_t first = problem->first_entry[row], end = problem->first_entry[row + 1];
    for (size_t entry = first; entry < end; entry++)
        if (groups->group[problem->term[entry]] != LEHR_NONE)
            return false;
    for (size_t entry = first; entry < end; entry++)
        groups->group[problem->term[entry]] = groups->count;
    groups->kept[row] = true;
    groups->count++;
    return true;
}

/* In an assignment or a permutation, a variable is in one or two such rows. Where it is in more, as
 * in set partitioning and packing, a shift breaks the others anyway, and keeping a few only
 * hinders.
 */
static bool is_crowded(const lehr_constrained *problem, int32_t row, const int32_t *memberships) {
    int64_t surplus = 0;
    for (size_t entry = problem->first_entry[row]; entry < problem->first_entry[row + 1]; entry++)
        surplus += memberships[problem->term[entry]] - CROWDED;
    return surplus > 0;
}

/* Rows are taken in their order, in which modellers write one family after another. `memberships`
 * counts each variable's rows of this kind and of earlier ones. */
static void claim_groups(lehr_groups *groups, const lehr_constrained *problem,
                         const lehr_choice *choices, lehr_choice kind, int32_t *memberships) {
    for (int32_t row = 0; row < problem->rows; row++)
        if (choices[row] == kind)
            for (size_t e = problem->first_entry[row]; e < problem->first_entry[row + 1]; e++)
                memberships[problem->term[e]]++;
    for (int32_t row = 0; row < problem->rows; row++) {
        if (choices[row] != kind || is_crowded(problem, row, memberships))
            continue;
        if (claim(groups, problem, row) && kind == LEHR_AT_MOST_ONE)
            groups->group[problem->variables + groups->slacks++] = groups->count - 1;
    }
}

static void add_members(lehr_groups *groups, int32_t variables) {
    for (int32_t variable = 0; variable < variables; variable++)
        if (groups->group[variable] != LEHR_NONE)
            lehr_lists_add(&groups->members, groups->group[variable], variable, 0);
}

/* For finding a group's second member in a row or a product. */
typedef struct sighting {
    int64_t place;
    int32_t variable;
} sighting;

static bool entangles(lehr_groups *groups, sighting *seen, int64_t place, int32_t variable) {
    int32_t group = groups->group[variable];
    if (group == LEHR_NONE)
        return false;
    bool second = seen[group].place == place && seen[group].variable != variable;
    seen[group] = (sighting){place, variable};
    groups->entangled[group] |= second;
    return second;
}

static void find_entanglements(lehr_groups *groups, const lehr_constrained *problem,
                               sighting *seen) {
    for (int32_t row = 0; row <= problem->rows; row++) {
        if (groups->kept[row])
            continue;
        bool objective = row == problem->rows;
        for (size_t e = problem->first_entry[row]; e < problem->first_entry[row + 1]; e++) {
            int32_t term = problem->term[e];
            if (term >= 0) {
                if (!objective)
                    groups->entangling[row] |= entangles(groups, seen, row + 1, term);
                continue;
            }
            size_t first = problem->first_factor[~term], end = problem->first_factor[~term + 1];
            /* The objective's pairs within a group are always 0, and are left out. */
            if (objective && end - first == 2)
                continue;
            for (size_t f = first; f < end; f++)
                entangles(groups, seen, objective ? term : row + 1,
                          lehr_factor_variable(problem->factor[f]));
        }
    }
}

static size_t row_length(const lehr_constrained *problem, int32_t row) {
    return problem->first_entry[row + 1] - problem->first_entry[row];
}

static bool is_equality(const lehr_constrained *problem, int32_t row) {
    return problem->row_lower[row] == problem->row_upper[row];
}

/* An exchange keeps its labels' rows, which matters most for equalities. Long rows offer it the
 * most partners. */
static bool better_label(const lehr_constrained *problem, int32_t row, int32_t label) {
    if (label == LEHR_NONE)
        return true;
    if (is_equality(problem, row) != is_equality(problem, label))
        return is_equality(problem, row);
    return row_length(problem, row) > row_length(problem, label);
}

static void find_labels(lehr_groups *groups, const lehr_constrained *problem) {
    for (int32_t row = 0; row < problem->rows; row++) {
        if (groups->kept[row] || groups->entangling[row])
            continue;
        for (size_t e = problem->first_entry[row]; e < problem->first_entry[row + 1]; e++) {
            int32_t term = problem->term[e];
            if (term >= 0 && groups->group[term] != LEHR_NONE &&
                better_label(problem, row, groups->label[term]))
                groups->label[term] = row;
        }
    }
}

/* A permutation is counted at its first group: one whose labels are all one-hot rows as long as
 * the group, and which no earlier group has. `taken` is per row. */
static void count_permutations(lehr_groups *groups, const lehr_constrained *problem,
                               const lehr_choice *choices, bool *taken) {
    const lehr_lists *members = &groups->members;
    for (int32_t group = 0; group < groups->count; group++) {
        bool first = true;
        for (size_t m = members->first[group]; first && m < members->first[group + 1]; m++) {
            int32_t label = groups->label[members->index[m]];
            first = label != LEHR_NONE && choices[label] == LEHR_EXACTLY_ONE && !taken[label] &&
                    row_length(problem, label) == lehr_list_length(members, group);
            if (first)
                taken[label] = true;
        }
        groups->permutations += first;
    }
}

void lehr_find_groups(lehr_groups *groups, const lehr_constrained *problem, lehr_store *store) {
    size_t rows = (size_t)problem->rows + 1;
    size_t room = (size_t)problem->variables + (size_t)problem->variables / 3; /* with slacks */
    lehr_choice *choices;
    sighting *seen;
    bool *taken;
    int32_t *memberships;
    LEHR_TAKE(store, memberships, problem->variables);
    LEHR_TAKE(store, choices, rows);
    LEHR_TAKE(store, taken, rows);
    LEHR_TAKE(store, groups->kept, rows);
    LEHR_TAKE(store, groups->entangling, rows);
    LEHR_TAKE(store, groups->group, room);
    LEHR_TAKE(store, groups->label, room);
    if (store->failed)
        return;
    for (size_t variable = 0; variable < room; variable++)
        groups->group[variable] = groups->label[variable] = LEHR_NONE;
    for (int32_t row = 0; row < problem->rows; row++) {
        choices[row] = lehr_choice_of(problem, row);
        groups->cardinalities += choices[row] == LEHR_CARDINALITY;
    }
    claim_groups(groups, problem, choices, LEHR_EXACTLY_ONE, memberships);
    claim_groups(groups, problem, choices, LEHR_AT_MOST_ONE, memberships);

    LEHR_TAKE(store, seen, groups->count);
    LEHR_TAKE(store, groups->entangled, groups->count);
    lehr_lists_begin(&groups->members, groups->count, store);
    if (store->failed)
        return;
    add_members(groups, problem->variables + groups->slacks);
    lehr_lists_allocate(&groups->members, false, store);
    if (store->failed)
        return;
    add_members(groups, problem->variables + groups->slacks);
    find_entanglements(groups, problem, seen);
    find_labels(groups, problem);
    count_permutations(groups, problem, choices, taken);
}
