/* It wraps the usual model's context, and keeps its states. The figures come from
 * `./dev bench measure`. */
#include "models/spins/measuring/model.h"

#include "engine/exchanges/rungs.h"
#include "models/spins/measuring/pack.h"
#include "models/spins/measuring/sheet.h"
#include "support/memory.h"

#include <stdlib.h>

/* Processor cycles for 64 lanes, for each site: a sweep on the planes, a sample, its waves, and a
 * cluster move. A sample also has a cost of its own. */
static const double SWEEP_CYCLES = 16, SAMPLE_CYCLES = 12, WAVE_CYCLES = 20, CLUSTER_CYCLES = 200;
static const double FIXED_SAMPLE_CYCLES = 2000;
static const double BOND_CYCLES = 400; /* for each edge, where weights differ in size */
/* Sweeps between samples, so that these take a third of the time or less; and between cluster
 * moves. */
enum { INTERVAL = 2, LONG_INTERVAL = 4 };
enum { WOLFF_INTERVAL = 8, WEIGHTED_WOLFF_INTERVAL = 16, HOUDAYER_INTERVAL = 16 };
/* Where balls of sites are less compact than in a plane, one of Houdayer's clusters holds nearly
 * all sites of its overlap, and the move only exchanges the two chains. A small square lattice has
 * smaller balls, but its few edges tell it from a cubic one. */
static const double PLANAR = 0.7, PLANAR_WITH_FEW_EDGES = 0.55, FEW_EDGES = 4;

/* Of hot to cold. It takes in the honeycomb's transition, at half the mean field's. */
static const double FERROMAGNET_RANGE = 3;

/* With no budget, a run takes about this many cycles, within these limits of sweeps. */
static const double DEFAULT_CYCLES = 1e10, LEAST_SWEEPS = 200;
static const double MOST_LADDER_SWEEPS = 2e5, MOST_POPULATION_SWEEPS = 1000;

static const char *const NAMES[LEHR_SPIN_QUANTITIES] = {
    "energy", "m2_k", "m", "m_abs", "m2", "m4", "q", "q2", "q4", "link_overlap", "q2_k"};

static void release(void *opaque) {
    lehr_measuring_context *context = opaque;
    if (context->lanes)
        lehr_lane_sweeper.layout_free(context->lanes);
    lehr_cluster_graph_free(&context->cluster_graph);
    lehr_waves_free(&context->waves);
    lehr_plane_layout_free(&context->layout);
    context->usual.problem->base.model->release(context->original);
    free(context);
}

/* False if out of memory. */
static bool choose_clusters(lehr_measuring_context *context) {
    const lehr_plane_layout *layout = &context->layout;
    bool few_edges = 2.0 * (double)layout->links <= FEW_EDGES * layout->graph->sites;
    bool planar =
        context->tempers && context->usual.locality > (few_edges ? PLANAR_WITH_FEW_EDGES : PLANAR);
    if (context->usual.setup.moves == LEHR_MOVES_PLAIN || layout->links == 0 ||
        layout->slots > UINT32_MAX)
        return true;
    lehr_flood flood = {0};
    bool made =
        lehr_cluster_graph_init(&context->cluster_graph, layout) && lehr_flood_init(&flood, layout);
    if (made && lehr_is_unfrustrated(&context->cluster_graph, &flood)) {
        context->clusters = LEHR_WOLFF;
        context->cluster_interval = layout->uniform ? WOLFF_INTERVAL : WEIGHTED_WOLFF_INTERVAL;
    } else if (planar) {
        context->clusters = LEHR_HOUDAYER;
        context->cluster_interval = HOUDAYER_INTERVAL;
    } else {
        lehr_cluster_graph_free(&context->cluster_graph);
        context->cluster_graph = (lehr_cluster_graph){0};
    }
    lehr_flood_free(&flood);
    return made;
}

static lehr_status lay_out(lehr_measuring_context *context, lehr_error *error) {
    static const int never = 0;
    const lehr_setup *setup = &context->usual.setup;
    const lehr_graph *graph = context->usual.graph;
    if (graph->sites == 0)
        return lehr_fail(error, LEHR_ERROR_USAGE, "there are no spins to measure");
    if (!lehr_plane_layout_init(&context->layout, graph) || !choose_clusters(context))
        return lehr_out_of_memory(error);
    if (!context->layout.uniform) {
        lehr_setup unhalted = *setup;
        unhalted.halt = (lehr_halt){&never, &never};
        context->lanes = lehr_lane_sweeper.layout_new(graph, &unhalted, 1);
        if (!context->lanes)
            return lehr_out_of_memory(error);
    }
    if (!setup->coordinates)
        return LEHR_OK;
    return lehr_waves_init(&context->waves, &context->layout, setup->coordinates,
                           setup->coordinate_count, error);
}

/* Each bin holds as many of the values that the overlap can take, and they lie evenly about 0. */
static void describe_overlaps(int32_t sites, lehr_measuring_traits *measuring) {
    int32_t values = sites + 1, each = ((values - 1) / (LEHR_BINS - 1) + 1) | 1;
    measuring->overlap_bins = (values + each - 1) / each;
    measuring->overlap_bins += (measuring->overlap_bins + values) % 2;
    measuring->overlap_range =
        (lehr_bin_range){-(double)measuring->overlap_bins * each / sites, 2.0 * each / sites};
}

static void describe_quantities(lehr_measuring_context *context, lehr_measuring_traits *measuring) {
    const lehr_graph *graph = context->usual.graph;
    bool waves = context->waves.axes > 0;
    lehr_spin_quantity first = waves ? LEHR_SPIN_M2_K : LEHR_SPIN_M;
    lehr_spin_quantity end = waves ? LEHR_SPIN_QUANTITIES : LEHR_SPIN_Q2_K;
    context->quantities[context->quantity_count++] = LEHR_SPIN_ENERGY;
    for (lehr_spin_quantity quantity = first; quantity < end; quantity++)
        context->quantities[context->quantity_count++] = quantity;
    *measuring = (lehr_measuring_traits){.names = NAMES + first,
                                         .count = end - first,
                                         .paired = end - LEHR_SPIN_Q,
                                         .clusters_suffice = context->clusters == LEHR_WOLFF,
                                         .quantum = graph->integral ? 2 * fabs(graph->scale) : 0,
                                         .log_states = graph->sites * M_LN2,
                                         .wavenumber = context->waves.wavenumber};
    if (context->clusters)
        measuring->clusters = context->clusters == LEHR_WOLFF ? "wolff" : "houdayer";
    describe_overlaps(graph->sites, measuring);
}

/* An anneal starts where a glass melts, but a ferromagnet stays ordered up to nearly the sum of a
 * site's weights, which is its transition in mean-field theory. */
static void widen_range(const lehr_measuring_context *context, double *hot, double *cold) {
    const lehr_graph *graph = context->usual.graph;
    if (context->clusters != LEHR_WOLFF)
        return;
    double mean_field = 2 * fabs(graph->scale) * graph->total / graph->sites;
    *hot = fmax(*hot, mean_field);
    if (context->layout.uniform)
        *cold = *hot / FERROMAGNET_RANGE;
}

static lehr_status calibrate(const void *opaque, const void *start, lehr_slice *slice, double *hot,
                             double *cold) {
    const lehr_measuring_context *context = opaque;
    const lehr_model *usual = context->usual.problem->base.model;
    lehr_status status = usual->calibrate(context->original, start, slice, hot, cold);
    widen_range(context, hot, cold);
    return status;
}

static void describe_packs(lehr_measuring_context *context, lehr_traits *traits) {
    const lehr_setup *setup = &context->usual.setup;
    bool cheap = context->layout.uniform && !context->waves.axes;
    traits->lanes = LEHR_PLANE_PAIRS;
    traits->crew = 1;
    context->rungs = 1;
    context->interval = 1;
    if (context->tempers) {
        context->rungs = traits->measuring.rungs = lehr_count_rungs(setup, traits, setup->chains);
        context->interval = cheap ? INTERVAL : LONG_INTERVAL;
        if (setup->interval > 0)
            context->interval = (uint64_t)fmax(1, fmin(round(setup->interval), INT32_MAX));
    }
    int ladders = LEHR_PLANE_PAIRS / context->rungs;
    traits->width = 2 * context->rungs * (ladders ? ladders : 1);
}

static void describe_costs(const lehr_measuring_context *context, lehr_traits *traits) {
    const lehr_setup *setup = &context->usual.setup;
    const lehr_plane_layout *layout = &context->layout;
    double sites = layout->graph->sites, sheets = ceil(traits->width / (double)LEHR_PLANE_LANES);
    double sweep = layout->uniform ? SWEEP_CYCLES : 2 * lehr_lane_sweeper.cycles(layout->graph);
    double sample = (layout->uniform ? SAMPLE_CYCLES : sweep) + FIXED_SAMPLE_CYCLES / sites +
                    (context->waves.axes ? WAVE_CYCLES : 0);
    double cycles = sweep + sample / (double)context->interval;
    if (context->clusters)
        cycles += CLUSTER_CYCLES / (double)context->cluster_interval;
    if (context->clusters == LEHR_WOLFF && !layout->uniform)
        cycles += BOND_CYCLES * (double)layout->slots / sites / (double)context->cluster_interval;
    traits->step_seconds = sheets * cycles / LEHR_CYCLES_A_SECOND;
    double words = 5.0 * layout->places + (double)layout->slots;
    traits->pack_bytes = sheets * (sizeof(lehr_sheet) + words * sizeof(uint64_t));
    if (!layout->uniform)
        traits->pack_bytes += sheets * lehr_lane_sweeper.bytes(layout->graph, LEHR_PLANE_LANES);

    double chains = setup->chains ? setup->chains : lehr_least_steady_chains(setup, traits, 0);
    double sweeps = DEFAULT_CYCLES / (ceil(chains / traits->width) * sheets * cycles * sites);
    sweeps = fmin(sweeps, context->tempers ? MOST_LADDER_SWEEPS : MOST_POPULATION_SWEEPS);
    traits->steps = (uint64_t)(chains * sites * floor(fmax(LEAST_SWEEPS, sweeps)));
}

static void *prepare(const lehr_problem *problem, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error) {
    lehr_spin_context *original = problem->model->prepare(problem, setup, traits, error);
    if (!original)
        return NULL;
    lehr_measuring_context *context = lehr_alloc(1, sizeof *context);
    if (!context) {
        problem->model->release(original);
        lehr_out_of_memory(error);
        return NULL;
    }
    context->usual = *original;
    context->original = original;
    context->kernel = LEHR_PICK_KERNEL(lehr_plane_kernel, setup->simd);
    context->tempers = setup->exchange == LEHR_EXCHANGE_TEMPERING;
    if (lay_out(context, error)) {
        release(context);
        return NULL;
    }
    describe_quantities(context, &traits->measuring);
    widen_range(context, &traits->temperature.hot, &traits->temperature.cold);
    describe_packs(context, traits);
    describe_costs(context, traits);
    return context;
}

static void report(const void *opaque, const void *best, lehr_fields *fields) {
    const lehr_measuring_context *context = opaque;
    context->usual.problem->base.model->report(context->original, best, fields);
    lehr_add_text(fields, "kernel", "%s", context->lanes ? lehr_lane_sweeper.name : "planes");
}

void lehr_spin_measuring(lehr_model *model) {
    model->prepare = prepare;
    model->release = release;
    model->calibrate = calibrate;
    model->report = report;
    lehr_use_measuring_packs(model);
}
