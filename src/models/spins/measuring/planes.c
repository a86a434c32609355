/* Lays a graph out in bit planes. */
#include "models/spins/measuring/planes.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* A greedy colouring needs no more colours than this, and sites have as many degrees. */
enum { KINDS = LEHR_PLANE_DEGREE + 1 };

static bool is_uniform(const lehr_graph *graph) {
    bool uniform = graph->integral && graph->heaviest <= 1;
    for (int32_t site = 0; site < graph->sites && uniform; site++)
        uniform = lehr_degree(graph, site) <= LEHR_PLANE_DEGREE;
    return uniform;
}

static uint64_t sign_of(const lehr_graph *graph, size_t edge) {
    return graph->scale * graph->weight[edge] > 0 ? UINT64_MAX : 0;
}

/* Leaves each site's group, by colour and then degree, in `group_of`. */
static void colour(const lehr_graph *graph, int32_t *group_of) {
    for (int32_t site = 0; site < graph->sites; site++) {
        unsigned taken = 0;
        for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++)
            if (graph->neighbour[e] < site)
                taken |= 1U << group_of[graph->neighbour[e]] / KINDS;
        group_of[site] = __builtin_ctz(~taken) * KINDS + (int32_t)lehr_degree(graph, site);
    }
}

/* Returns the number of entries that sweeps need for their neighbours. */
static size_t place_by_colour(lehr_plane_layout *layout) {
    const lehr_graph *graph = layout->graph;
    int32_t sizes[KINDS * KINDS] = {0}, next[KINDS * KINDS], places = 0;
    size_t edges = 0;
    colour(graph, layout->place_of);
    for (int32_t site = 0; site < graph->sites; site++)
        sizes[layout->place_of[site]]++;
    for (int g = 0; g < KINDS * KINDS; g++) {
        lehr_plane_group group = {places, (int32_t)lehr_in_blocks((size_t)sizes[g]), g % KINDS,
                                  edges};
        if (group.places)
            layout->groups[layout->group_count++] = group;
        next[g] = places;
        places += group.places;
        edges += (size_t)group.places * (size_t)group.degree;
    }
    for (int32_t site = 0; site < graph->sites; site++)
        layout->place_of[site] = next[layout->place_of[site]]++;
    layout->place_of[graph->sites] = places;
    layout->places = places + LEHR_PLANE_BLOCK;
    return edges;
}

static void list_site(lehr_plane_layout *layout, int32_t site) {
    const lehr_graph *graph = layout->graph;
    int32_t place = layout->place_of[site];
    const lehr_plane_group *group = layout->groups;
    while (place >= group->first + group->places)
        group++;
    size_t within = (size_t)(place - group->first), word = within % LEHR_PLANE_BLOCK;
    size_t entry = group->first_edge + (within - word) * (size_t)group->degree + word;
    for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++) {
        layout->neighbours[entry] = layout->place_of[graph->neighbour[e]];
        layout->neighbour_signs[entry] = sign_of(graph, e);
        entry += LEHR_PLANE_BLOCK;
    }
}

static bool lay_out_sweeps(lehr_plane_layout *layout) {
    size_t entries = place_by_colour(layout);
    layout->neighbours = lehr_alloc(entries, sizeof *layout->neighbours);
    layout->neighbour_signs = lehr_alloc(entries, sizeof *layout->neighbour_signs);
    if (!layout->neighbours || !layout->neighbour_signs)
        return false;
    for (int32_t site = 0; site < layout->graph->sites; site++)
        list_site(layout, site);
    return true;
}

/* Padding joins place 0 to itself, and so is never broken. */
static bool list_edges(lehr_plane_layout *layout) {
    const lehr_graph *graph = layout->graph;
    size_t fields = lehr_degree(graph, graph->sites);
    layout->links = (graph->first[graph->sites] - fields) / 2;
    layout->link_slots = lehr_in_blocks(layout->links);
    layout->slots = layout->link_slots + lehr_in_blocks(fields);
    layout->from = lehr_alloc(layout->slots, sizeof *layout->from);
    layout->to = lehr_alloc(layout->slots, sizeof *layout->to);
    layout->signs = lehr_alloc(layout->slots, sizeof *layout->signs);
    layout->costs = layout->uniform ? NULL : lehr_alloc(layout->slots, sizeof *layout->costs);
    if (!layout->from || !layout->to || !layout->signs || (!layout->uniform && !layout->costs))
        return false;
    size_t slot = 0;
    for (int32_t site = 0; site <= graph->sites; site++) {
        if (site == graph->sites)
            slot = layout->link_slots;
        for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++) {
            if (graph->neighbour[e] > site)
                continue;
            layout->from[slot] = layout->place_of[site];
            layout->to[slot] = layout->place_of[graph->neighbour[e]];
            if (layout->costs)
                layout->costs[slot] = 2 * fabs(graph->scale * graph->weight[e]);
            layout->signs[slot++] = sign_of(graph, e);
        }
    }
    return true;
}

bool lehr_plane_layout_init(lehr_plane_layout *layout, const lehr_graph *graph) {
    *layout = (lehr_plane_layout){.graph = graph,
                                  .uniform = is_uniform(graph),
                                  .places = (int32_t)(64 * lehr_state_words(graph))};
    layout->place_of = lehr_alloc((size_t)graph->sites + 1, sizeof *layout->place_of);
    if (!layout->place_of)
        return false;
    for (int32_t site = 0; site <= graph->sites; site++)
        layout->place_of[site] = site;
    if (layout->uniform && !lay_out_sweeps(layout))
        return false;
    layout->real = lehr_alloc((size_t)layout->places + LEHR_PLANE_BLOCK, sizeof *layout->real);
    for (int32_t site = 0; layout->real && site < graph->sites; site++)
        layout->real[layout->place_of[site]] = UINT64_MAX;
    return layout->real && list_edges(layout);
}

void lehr_plane_layout_free(lehr_plane_layout *layout) {
    free(layout->place_of);
    free(layout->real);
    free(layout->from);
    free(layout->to);
    free(layout->signs);
    free(layout->costs);
    free(layout->neighbours);
    free(layout->neighbour_signs);
}
