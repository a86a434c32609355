/* Rows that say more together than apart. OPB and CNF files often state an equality as two rows,
 * and "exactly one" as a clause with a row for each pair of its variables. */
#include "models/constrained/presolve/draft.h"
#include "support/hash.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* A linear row with its sign turned, if need be, so that its lowest variable counts positively. */
typedef struct signed_row {
    uint32_t hash;
    int32_t row;
    int32_t sign; /* 0 in an empty slot */
} signed_row;

typedef struct row_table {
    lehr_draft *draft;
    signed_row *slots;
    size_t mask;
    double *dense; /* per variable: zeros between comparisons */
} row_table;

/* Summed over a row's entries, so that their order does not matter. */
static uint32_t hash_entry(int32_t variable, double coefficient) {
    uint64_t bits;
    memcpy(&bits, &coefficient, sizeof bits);
    return (uint32_t)(lehr_hash_step(lehr_hash_step(0, (uint64_t)variable), bits) >> 32);
}

static signed_row sign_row(const lehr_constrained *model, int32_t row) {
    size_t first = model->first_entry[row], end = model->first_entry[row + 1], lowest = first;
    for (size_t entry = first; entry < end; entry++)
        if (model->term[entry] < model->term[lowest])
            lowest = entry;
    signed_row result = {0, row, model->coefficient[lowest] > 0 ? 1 : -1};
    for (size_t entry = first; entry < end; entry++)
        result.hash += hash_entry(model->term[entry], result.sign * model->coefficient[entry]);
    return result;
}

static double lower_of(const lehr_constrained *model, signed_row row) {
    return row.sign > 0 ? model->row_lower[row.row] : -model->row_upper[row.row];
}

static double upper_of(const lehr_constrained *model, signed_row row) {
    return row.sign > 0 ? model->row_upper[row.row] : -model->row_lower[row.row];
}

static void set_bounds(lehr_draft *draft, signed_row row, double lower, double upper) {
    draft->model.row_lower[row.row] = row.sign > 0 ? lower : -upper;
    draft->model.row_upper[row.row] = row.sign > 0 ? upper : -lower;
    draft->changes++;
}

static bool are_equal(const row_table *table, signed_row a, signed_row b) {
    const lehr_constrained *model = &table->draft->model;
    size_t length = lehr_row_length(model, a.row);
    if (a.hash != b.hash || length != lehr_row_length(model, b.row))
        return false;
    size_t first_a = model->first_entry[a.row], first_b = model->first_entry[b.row];
    bool equal = true;
    for (size_t entry = first_a; entry < first_a + length; entry++)
        table->dense[model->term[entry]] = a.sign * model->coefficient[entry];
    for (size_t entry = first_b; entry < first_b + length; entry++)
        equal &= table->dense[model->term[entry]] == b.sign * model->coefficient[entry];
    for (size_t entry = first_a; entry < first_a + length; entry++)
        table->dense[model->term[entry]] = 0;
    return equal;
}

static void merge_or_insert(row_table *table, signed_row row) {
    lehr_draft *draft = table->draft;
    size_t at = row.hash & table->mask;
    while (table->slots[at].sign && !are_equal(table, table->slots[at], row))
        at = (at + 1) & table->mask;
    signed_row twin = table->slots[at];
    if (!twin.sign) {
        table->slots[at] = row;
        return;
    }
    double lower = fmax(lower_of(&draft->model, twin), lower_of(&draft->model, row));
    double upper = fmin(upper_of(&draft->model, twin), upper_of(&draft->model, row));
    draft->infeasible |= lower > upper;
    set_bounds(draft, twin, lower, upper);
    set_bounds(draft, row, -INFINITY, INFINITY);
}

static bool counts_binaries(const lehr_constrained *model, signed_row row) {
    for (size_t entry = model->first_entry[row.row]; entry < model->first_entry[row.row + 1];
         entry++)
        if (model->coefficient[entry] != row.sign || !lehr_is_binary(model, model->term[entry]))
            return false;
    return true;
}

/* The row x + y <= 1, or NULL. */
static const signed_row *find_conflict(const row_table *table, int32_t x, int32_t y) {
    const lehr_constrained *model = &table->draft->model;
    uint32_t hash = hash_entry(x, 1) + hash_entry(y, 1);
    for (size_t at = hash & table->mask; table->slots[at].sign; at = (at + 1) & table->mask) {
        const signed_row *row = &table->slots[at];
        if (row->hash != hash || lehr_row_length(model, row->row) != 2)
            continue;
        const int32_t *pair = &model->term[model->first_entry[row->row]];
        if (((pair[0] == x && pair[1] == y) || (pair[0] == y && pair[1] == x)) &&
            counts_binaries(model, *row))
            return upper_of(model, *row) == 1 ? row : NULL;
    }
    return NULL;
}

/* Whether every two of the clause's variables conflict; their rows are marked if `implied` is
 * given. Each look-up is paid for from `effort`. */
static bool is_clique(const row_table *table, int32_t clause, size_t *effort, bool *implied) {
    const lehr_constrained *model = &table->draft->model;
    const int32_t *variables = &model->term[model->first_entry[clause]];
    for (size_t i = 1; i < lehr_row_length(model, clause); i++) {
        for (size_t j = 0; j < i; j++) {
            const signed_row *conflict = find_conflict(table, variables[i], variables[j]);
            *effort -= *effort > 0;
            if (!conflict)
                return false;
            if (implied)
                implied[conflict->row] = true;
        }
    }
    return true;
}

/* A pair may belong to several groups, as in sudoku, so its row is dropped only at the end. */
static void find_one_hot_clauses(row_table *table, bool *implied) {
    enum { LOOK_UPS_PER_ENTRY = 4 };
    lehr_draft *draft = table->draft;
    lehr_constrained *model = &draft->model;
    size_t effort = LOOK_UPS_PER_ENTRY * model->first_entry[model->rows];
    for (int32_t row = 0; lehr_has_row(draft, row) && effort > 0; row++) {
        if (lehr_row_length(model, row) < 3 || !lehr_is_linear_row(model, row))
            continue;
        signed_row clause = {0, row, model->coefficient[model->first_entry[row]] > 0 ? 1 : -1};
        if (lower_of(model, clause) != 1 || upper_of(model, clause) <= 1 ||
            !counts_binaries(model, clause) || !is_clique(table, row, &effort, NULL))
            continue;
        is_clique(table, row, &effort, implied);
        set_bounds(draft, clause, 1, 1);
    }
    for (size_t at = 0; at <= table->mask; at++) {
        signed_row pair = table->slots[at];
        if (pair.sign && implied[pair.row])
            set_bounds(draft, pair, lower_of(model, pair), INFINITY);
    }
}

bool lehr_merge_rows(lehr_draft *draft) {
    const lehr_constrained *model = &draft->model;
    size_t slots = 2;
    while (slots < 2 * (size_t)model->rows)
        slots *= 2;
    row_table table = {.draft = draft, .mask = slots - 1};
    table.slots = calloc(slots, sizeof *table.slots);
    table.dense = calloc((size_t)model->variables, sizeof *table.dense);
    bool *implied = lehr_alloc((size_t)model->rows, sizeof *implied);
    bool allocated = table.slots && table.dense && implied;
    for (int32_t row = 0; allocated && lehr_has_row(draft, row); row++)
        if (lehr_row_length(model, row) > 1 && lehr_is_linear_row(model, row))
            merge_or_insert(&table, sign_row(model, row));
    if (allocated)
        find_one_hot_clauses(&table, implied);
    free(table.slots);
    free(table.dense);
    free(implied);
    return allocated;
}
