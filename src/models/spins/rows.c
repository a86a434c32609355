/* The matrix for the row kernel, and a chain's life around it. */
#include "models/spins/rows.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

#define LARGEST_FIELD 0x1p29
/* Leaves room to add several weights before widening. */
enum { LARGEST_WORD = 8191 };

static int bits_for(int32_t sites, bool exact, double coupling) {
    if (!exact || coupling > INT8_MAX)
        return 16;
    return coupling <= 1 && sites >= 512 ? 2 : 8; /* a smaller matrix is cached anyway */
}

double lehr_row_matrix_bytes(const lehr_graph *graph) {
    int bits = bits_for(graph->sites, graph->integral, lehr_heaviest_coupling(graph));
    return (double)graph->sites * graph->sites * bits / 8;
}

static double cycles(const lehr_graph *graph) {
    double sites = graph->sites;
    double row_bytes =
        sites * fmax(4, bits_for(graph->sites, graph->integral, lehr_heaviest_coupling(graph))) / 8;
    /* About one step in twelve flips. Rows come more slowly once the matrix outgrows the caches. */
    return 2 + (80 + row_bytes / (row_bytes * sites < 3e7 ? 12 : 3)) / 12;
}

static size_t columns_of(const lehr_row_layout *layout) {
    return (size_t)layout->bands * (size_t)lehr_panels_in_band(layout->bits) * LEHR_PANEL;
}

static double bytes(const lehr_graph *graph, int width) {
    return 24.0 * width * (graph->sites + LEHR_PANEL);
}

static void layout_free(void *opaque) {
    lehr_row_layout *layout = opaque;
    free(layout->matrix);
    free(layout->fields);
    free(layout->fine.matrix);
    free(layout);
}

static void choose_unit(lehr_row_layout *layout) {
    const lehr_graph *graph = layout->graph;
    double coupling = lehr_heaviest_coupling(graph), field = lehr_heaviest_field(graph);
    double unit = fmax(coupling / LARGEST_WORD, (field + coupling * graph->sites) / LARGEST_FIELD);
    bool exact = graph->integral && unit <= 1;
    layout->unit = exact ? 1 : unit;
    layout->error = !exact;
    layout->bits = bits_for(graph->sites, exact, coupling);
    double largest = fmax(1, lehr_nearest_whole(coupling / layout->unit));
    layout->run = layout->bits == 2 ? UINT8_MAX / 3 : INT16_MAX / (uint32_t)largest;
    int32_t band = lehr_panels_in_band(layout->bits) * LEHR_PANEL;
    layout->bands = (graph->sites + band - 1) / band;
}

/* Returns the sum of the rounding errors. */
static inline __attribute__((always_inline)) double add_row(lehr_row_layout *layout, int32_t site,
                                                            int bits) {
    const lehr_graph *graph = layout->graph;
    double factor = copysign(1 / layout->unit, graph->scale), error = 0;
    int32_t ghost = graph->sites, total = 0;
    for (size_t e = graph->first[site], end = graph->first[site + 1]; e < end; e++) {
        double exact = factor * graph->weight[e], rounded = lehr_nearest_whole(exact);
        error += fabs(exact - rounded);
        total += (int32_t)rounded;
        uint32_t j = (uint32_t)graph->neighbour[e];
        if (j == (uint32_t)ghost)
            continue;
        uint32_t panel = j / LEHR_PANEL, band = panel / (uint32_t)lehr_panels_in_band(bits);
        size_t at = (band * (size_t)ghost + (size_t)site) * LEHR_PANEL +
                    (size_t)lehr_panel_slot((int)(j % LEHR_PANEL), bits == 16 ? 16 : 8);
        if (bits == 2)
            ((uint8_t *)layout->matrix)[at] += (int)rounded * (1 << panel % 4 * 2);
        else if (bits == 8)
            ((uint8_t *)layout->matrix)[at] += (int)rounded;
        else
            ((int16_t *)layout->matrix)[at] = (int16_t)rounded;
    }
    layout->fields[site] = -total;
    return error;
}

typedef struct filling {
    lehr_row_layout *layout;
    lehr_halt halt;
    bool rounded, halted;
} filling;

static void add_rows(void *argument, size_t first, size_t end) {
    enum { ROWS_PER_CHECK = 256 };
    filling *all = argument;
    lehr_row_layout *layout = all->layout;
    for (int32_t i = (int32_t)first; i < (int32_t)end; i++) {
        double error = layout->bits == 2   ? add_row(layout, i, 2)
                       : layout->bits == 8 ? add_row(layout, i, 8)
                                           : add_row(layout, i, 16);
        if (all->rounded)
            lehr_raise_shared(&layout->error, (int)error + 1);
        if (i % ROWS_PER_CHECK == ROWS_PER_CHECK - 1 && lehr_halted(all->halt)) {
            __atomic_store_n(&all->halted, true, __ATOMIC_RELAXED);
            return;
        }
    }
}

static void *layout_new(const lehr_graph *graph, const lehr_setup *setup, int threads) {
    (void)threads;
    lehr_row_layout *layout = malloc(sizeof *layout);
    if (!layout)
        return NULL;
    *layout = (lehr_row_layout){graph, .kernel = LEHR_PICK_KERNEL(lehr_row_kernel, setup->simd)};
    choose_unit(layout);
    size_t columns = columns_of(layout), row_bytes = columns * (size_t)layout->bits / 8;
    layout->matrix = lehr_alloc((size_t)graph->sites, row_bytes);
    if (layout->matrix && layout->bits < 16)
        memset(layout->matrix, layout->bits == 2 ? 0x55 : 0x80, (size_t)graph->sites * row_bytes);
    layout->fields = lehr_alloc(columns, sizeof *layout->fields);
    bool sound = layout->matrix && layout->fields;
    filling all = {layout, setup->halt, .rounded = layout->error};
    if (sound)
        lehr_share_loop(setup->helpers, graph->sites, lehr_site_grain(graph), add_rows, &all);
    if (sound && !all.halted &&
        (!all.rounded || lehr_fine_weights_init(&layout->fine, graph, setup)))
        return layout;
    layout_free(layout);
    return NULL;
}

static void chains_free(void *opaque) {
    lehr_row_chain *chain = opaque;
    free(chain->state);
    free(chain->measured);
    free(chain->fields);
    free(chain->flips);
    free(chain->seen);
    free(chain);
}

static void *chains_new(const void *opaque, uint64_t seed, int first, int count,
                        lehr_random *random) {
    (void)count;
    const lehr_row_layout *layout = opaque;
    lehr_row_chain *chain = lehr_alloc(1, sizeof *chain);
    if (!chain)
        return NULL;
    /* No band falls more than a sweep and a panel behind. */
    size_t columns = columns_of(layout), ring = LEHR_PANEL;
    while (ring < columns + LEHR_PANEL)
        ring *= 2;
    chain->layout = layout;
    chain->tiebreak = random;
    chain->last = (uint32_t)ring - 1;
    chain->state = lehr_alloc(lehr_state_words(layout->graph), sizeof *chain->state);
    chain->measured = lehr_alloc(lehr_state_words(layout->graph), sizeof *chain->measured);
    chain->fine_sum = layout->fine.sum;
    chain->fields = lehr_alloc(columns, sizeof *chain->fields);
    chain->flips = lehr_alloc(ring, sizeof *chain->flips);
    chain->seen = lehr_alloc((size_t)layout->bands, sizeof *chain->seen);
    if (!chain->state || !chain->measured || !chain->fields || !chain->flips || !chain->seen) {
        chains_free(chain);
        return NULL;
    }
    memcpy(chain->fields, layout->fields, columns * sizeof *chain->fields);
    lehr_random source;
    lehr_random_seed(&source, seed, LEHR_SWEEPER_STREAM + (uint64_t)first);
    for (int k = 0; k < 8; k++)
        lehr_stream_seed(&chain->streams, k, &source);
    return chain;
}

static void load(void *opaque, const uint64_t *state) {
    lehr_row_chain *chain = opaque;
    const lehr_row_layout *layout = chain->layout;
    layout->kernel->catch_up(chain);
    for (int32_t panel = 0; LEHR_PANEL * panel < layout->graph->sites; panel++)
        for (uint64_t unlike = state[panel] ^ chain->state[panel]; unlike; unlike &= unlike - 1)
            lehr_record_flip(chain, LEHR_PANEL * panel + __builtin_ctzll(unlike));
    layout->kernel->catch_up(chain);
}

static void store(void *opaque, uint64_t *state) {
    const lehr_row_chain *chain = opaque;
    memcpy(state, chain->state, lehr_state_words(chain->layout->graph) * sizeof *state);
}

static void set_temperatures(void *opaque, const double *temperatures) {
    ((lehr_row_chain *)opaque)->temperature = temperatures[0];
}

static void sweep(void *opaque, int32_t position, int32_t steps, uint64_t *accepted) {
    lehr_row_chain *chain = opaque;
    uint32_t before = chain->made;
    chain->layout->kernel->sweep(chain, position, steps);
    *accepted += chain->made - before;
}

static double sum_from_changes(lehr_row_chain *chain) {
    const lehr_row_layout *layout = chain->layout;
    for (int32_t w = 0; 64 * w < layout->graph->sites; w++)
        while (chain->measured[w] != chain->state[w]) {
            int32_t site = 64 * w + __builtin_ctzll(chain->measured[w] ^ chain->state[w]);
            chain->fine_sum -= 2 * lehr_fine_site_sum(&layout->fine, chain->measured, site,
                                                      layout->kernel->row_sum);
            lehr_toggle(chain->measured, site, true);
        }
    return (double)chain->fine_sum / layout->fine.units;
}

static double sum_from_fields(lehr_row_chain *chain) {
    const lehr_graph *graph = chain->layout->graph;
    chain->layout->kernel->catch_up(chain);
    int64_t costs = 0;
    for (int32_t i = 0; i < graph->sites; i++)
        costs += (int64_t)chain->fields[i] * (1 - 2 * lehr_bit(chain->state, i));
    return (lehr_site_sum(graph, chain->state, graph->sites) -
            copysign(1, graph->scale) * (double)costs) /
           2;
}

static void energies(void *opaque, double *energy) {
    lehr_row_chain *chain = opaque;
    const lehr_graph *graph = chain->layout->graph;
    double sum = chain->layout->error ? sum_from_changes(chain) : sum_from_fields(chain);
    *energy = graph->offset + graph->scale * sum;
}

static void archive_chain(void *opaque, lehr_archive *archive) {
    lehr_row_chain *chain = opaque;
    for (int k = 0; k < 8; k++)
        lehr_archive_stream(archive, &chain->streams, k);
    LEHR_ARCHIVE_ARRAY(archive, chain->draws, LEHR_PANEL);
}

const lehr_sweeper lehr_row_sweeper = {
    .name = "rows",
    .cycles = cycles,
    .bytes = bytes,
    .layout_new = layout_new,
    .layout_free = layout_free,
    .chains_new = chains_new,
    .chains_free = chains_free,
    .load = load,
    .store = store,
    .set_temperatures = set_temperatures,
    .sweep = sweep,
    .energies = energies,
    .archive = archive_chain,
};
