/* Cliques that a model has spelled out in pairs, a + b <= 1 for every two of their variables. The
 * pairs become one row, which the search keeps as a group.
 *
 * A clique that chance would give as well is left alone: it is seldom occupied, and the weights of
 * its pairs guide the search better than a group does. */
#include "models/constrained/groups.h"
#include "models/constrained/presolve/draft.h"
#include "support/maths.h"
#include "support/memory.h"

enum {
    LEAST_CLIQUE = 4,
    /* Looks at a neighbour that may be spent in vain: for each pair, and beyond that. */
    WASTE_EACH = 4,
    WASTE = 10000,
    NO_CANDIDATE = -1,
};

typedef struct graph {
    lehr_store store;
    lehr_lists neighbours; /* with the pairs' rows as values */
    bool *grouped;         /* by a longer row, or by a clique */
    int32_t *links;        /* of a candidate, to the other candidates; else NO_CANDIDATE */
    int32_t *joined;       /* a mark: its last neighbour to join a clique, plus 1 */
    int32_t *candidates, candidate_count;
    int32_t *clique, size;
    size_t work;
} graph;

static void add_pairs(graph *g, const lehr_draft *draft) {
    const lehr_constrained *model = &draft->model;
    for (int32_t row = 0; row < model->rows; row++) {
        const int32_t *terms = model->term + model->first_entry[row];
        if (lehr_choice_of(model, row) != LEHR_NOT_BOTH || g->grouped[terms[0]] ||
            g->grouped[terms[1]])
            continue;
        lehr_lists_add(&g->neighbours, terms[0], terms[1], row);
        lehr_lists_add(&g->neighbours, terms[1], terms[0], row);
    }
}

static bool build(graph *g, const lehr_draft *draft) {
    const lehr_constrained *model = &draft->model;
    LEHR_TAKE(&g->store, g->grouped, model->variables);
    LEHR_TAKE(&g->store, g->links, model->variables);
    LEHR_TAKE(&g->store, g->joined, model->variables);
    LEHR_TAKE(&g->store, g->candidates, model->variables);
    LEHR_TAKE(&g->store, g->clique, model->variables);
    lehr_lists_begin(&g->neighbours, model->variables, &g->store);
    if (g->store.failed)
        return false;
    for (int32_t v = 0; v < model->variables; v++)
        g->links[v] = NO_CANDIDATE;
    for (int32_t row = 0; row < model->rows; row++)
        if (lehr_is_exclusive(lehr_choice_of(model, row)))
            for (size_t e = model->first_entry[row]; e < model->first_entry[row + 1]; e++)
                g->grouped[model->term[e]] = true;
    add_pairs(g, draft);
    lehr_lists_allocate(&g->neighbours, true, &g->store);
    if (g->store.failed)
        return false;
    add_pairs(g, draft);
    return true;
}

/* A random graph of n vertices and density p has no clique much above 2 log n / log(1 / p)
 * (Matula, 1972). But for one that is nearly a single clique, that is more than n. */
static double least_size(const graph *g) {
    double vertices = 0;
    for (int32_t v = 0; v < g->neighbours.owners; v++)
        vertices += lehr_list_length(&g->neighbours, v) > 0;
    double density = (double)lehr_lists_size(&g->neighbours) / (vertices * vertices);
    double by_chance = density < 1 ? 2 * lehr_log(vertices) / lehr_log(1 / density) : INFINITY;
    return fmax(LEAST_CLIQUE, fmin(by_chance + 1, vertices / 2));
}

/* Adds `change` to the links of a variable's neighbours among the candidates. */
static void count_links(graph *g, int32_t variable, int32_t change) {
    const lehr_lists *lists = &g->neighbours;
    for (size_t n = lists->first[variable]; n < lists->first[variable + 1]; n++)
        if (g->links[lists->index[n]] != NO_CANDIDATE)
            g->links[lists->index[n]] += change;
    g->work += lehr_list_length(lists, variable);
}

/* The variable joins the clique, and only its neighbours remain candidates. */
static void join(graph *g, int32_t variable) {
    const lehr_lists *lists = &g->neighbours;
    g->clique[g->size++] = variable;
    for (size_t n = lists->first[variable]; n < lists->first[variable + 1]; n++)
        g->joined[lists->index[n]] = variable + 1;
    int32_t kept = 0;
    for (int32_t c = 0; c < g->candidate_count; c++) {
        int32_t candidate = g->candidates[c];
        if (g->joined[candidate] == variable + 1) {
            g->candidates[kept++] = candidate;
            continue;
        }
        g->links[candidate] = NO_CANDIDATE;
        count_links(g, candidate, -1);
    }
    g->candidate_count = kept;
}

/* Greedily, by the candidate that leaves the most others. */
static void grow_clique(graph *g, int32_t seed) {
    const lehr_lists *lists = &g->neighbours;
    for (size_t n = lists->first[seed]; n < lists->first[seed + 1]; n++) {
        int32_t neighbour = lists->index[n];
        if (!g->grouped[neighbour] && g->links[neighbour] == NO_CANDIDATE) {
            g->links[neighbour] = 0;
            g->candidates[g->candidate_count++] = neighbour;
        }
    }
    for (int32_t c = 0; c < g->candidate_count; c++)
        count_links(g, g->candidates[c], 1);
    g->size = 0;
    join(g, seed);
    while (g->candidate_count > 0) {
        int32_t next = g->candidates[0];
        for (int32_t c = 1; c < g->candidate_count; c++)
            if (g->links[g->candidates[c]] > g->links[next])
                next = g->candidates[c];
        join(g, next);
    }
}

static bool replace_pairs(graph *g, lehr_draft *draft) {
    const lehr_lists *lists = &g->neighbours;
    int32_t member = ~g->clique[0]; /* a mark unlike any other */
    if (!LEHR_RESERVE(draft->cliques, draft->clique_capacity, draft->clique_size + 1 + g->size))
        return false;
    draft->cliques[draft->clique_size++] = g->size;
    for (int32_t m = 0; m < g->size; m++) {
        draft->cliques[draft->clique_size++] = g->clique[m];
        g->grouped[g->clique[m]] = true;
        g->joined[g->clique[m]] = member;
    }
    for (int32_t m = 0; m < g->size; m++)
        for (size_t n = lists->first[g->clique[m]]; n < lists->first[g->clique[m] + 1]; n++)
            if (g->joined[lists->index[n]] == member) {
                draft->model.row_lower[(size_t)lists->value[n]] = -INFINITY;
                draft->model.row_upper[(size_t)lists->value[n]] = INFINITY;
            }
    draft->clique_count++;
    return true;
}

static bool merge_cliques(graph *g, lehr_draft *draft) {
    size_t pairs = lehr_lists_size(&g->neighbours) / 2, wasted = 0;
    double least = pairs ? least_size(g) : INFINITY;
    for (int32_t seed = 0; seed < draft->model.variables; seed++) {
        if (wasted > WASTE + WASTE_EACH * pairs || lehr_halted(draft->halt))
            break;
        if (g->grouped[seed] || (double)lehr_list_length(&g->neighbours, seed) + 1 < least)
            continue;
        g->work = 0;
        grow_clique(g, seed);
        if (g->size < least)
            wasted += g->work;
        else if (!replace_pairs(g, draft))
            return false;
    }
    return true;
}

bool lehr_find_cliques(lehr_draft *draft) {
    graph g = {0};
    bool done = build(&g, draft) && merge_cliques(&g, draft);
    lehr_store_free(&g.store);
    return done;
}
