/* Proofs, each in linear time, that a graph has no Hamiltonian cycle. */
#include "models/tour/problem.h"

#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const FIELD = "impossible";

typedef struct label {
    char text[96];
} label;

static label label_of(const lehr_tour_problem *problem, int32_t a) {
    label made;
    if (problem->names.count == 0 ||
        snprintf(made.text, sizeof made.text, "\"%s\"", problem->names.items[0].texts[a]) >=
            (int)sizeof made.text)
        snprintf(made.text, sizeof made.text, "%d", lehr_city_number(problem, a));
    return made;
}

static size_t degree(const lehr_space *graph, int32_t a) {
    return graph->first[a + 1] - graph->first[a];
}

static bool degrees_forbid(lehr_tour_problem *problem) {
    const lehr_space *graph = &problem->space;
    for (int32_t a = 0; a < graph->size; a++) {
        int forced = 0;
        for (size_t i = graph->first[a]; i < graph->first[a + 1]; i++)
            forced += degree(graph, graph->adjacent[i]) == 2;
        if (degree(graph, a) < 2)
            lehr_add_text(&problem->base.fields, FIELD, "node %s has degree %zu",
                          label_of(problem, a).text, degree(graph, a));
        else if (forced > 2)
            lehr_add_text(&problem->base.fields, FIELD,
                          "node %s has %d neighbours of degree 2, and a cycle needs its edge to "
                          "each",
                          label_of(problem, a).text, forced);
        else
            continue;
        return true;
    }
    return false;
}

typedef struct visit {
    int32_t depth; /* in the search tree, from 1; 0 if not reached */
    int32_t low;   /* the least depth that an edge from its subtree reaches */
    int32_t parent;
    size_t next; /* the edge to try next */
} visit;

typedef struct survey {
    int32_t reached, even; /* nodes found, and those at an even depth */
    int32_t cut;           /* a node whose removal splits the graph, or -1 */
    bool odd_cycle;
} survey;

/* Depth-first search from node 0, with Hopcroft and Tarjan's test for cut nodes. */
static survey explore(const lehr_space *graph, visit *visits) {
    survey found = {.reached = 1, .cut = -1};
    int root_children = 0;
    visits[0] = (visit){1, 1, -1, 0};
    for (int32_t a = 0; a >= 0;) {
        visit *here = &visits[a];
        if (here->next == graph->first[a + 1]) {
            a = here->parent;
            if (a < 0)
                break;
            if (a == 0 ? ++root_children > 1 : here->low >= visits[a].depth)
                found.cut = a;
            if (here->low < visits[a].low)
                visits[a].low = here->low;
            continue;
        }
        int32_t b = graph->adjacent[here->next++], depth = visits[b].depth;
        if (depth == 0) {
            visits[b] = (visit){here->depth + 1, here->depth + 1, a, graph->first[b]};
            found.reached++;
            found.even += here->depth % 2;
            a = b;
        } else {
            found.odd_cycle |= (depth - here->depth) % 2 == 0;
            if (depth < here->low)
                here->low = depth;
        }
    }
    return found;
}

lehr_status lehr_seek_obstacle(lehr_tour_problem *problem, lehr_error *error) {
    problem->impossible = true;
    if (degrees_forbid(problem))
        return LEHR_OK;
    int32_t size = problem->space.size;
    visit *visits = lehr_alloc(size, sizeof *visits);
    if (!visits)
        return lehr_out_of_memory(error);
    survey found = explore(&problem->space, visits);
    free(visits);
    lehr_fields *fields = &problem->base.fields;
    if (found.reached < size)
        lehr_add_text(fields, FIELD,
                      "the graph is disconnected: node %s reaches %d of its %d nodes",
                      label_of(problem, 0).text, found.reached, size);
    else if (found.cut >= 0)
        lehr_add_text(fields, FIELD, "removing node %s disconnects the graph",
                      label_of(problem, found.cut).text);
    else if (!found.odd_cycle && 2 * found.even != size)
        lehr_add_text(fields, FIELD,
                      "the graph is bipartite, with unequal sides of %d and %d nodes",
                      size - found.even, found.even);
    else
        problem->impossible = false;
    return LEHR_OK;
}
