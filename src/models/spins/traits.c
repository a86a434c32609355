/* What the planner should know of a graph.
 *
 * Most graphs do best by population annealing. In planar lattices and their like, many short
 * independent anneals that then merge round after round at zero temperature do far better.
 * The figures come from `./dev bench spins`. */
#include "engine/headcount.h"
#include "models/spins/context.h"
#include "models/spins/rows.h"
#include "models/spins/shape.h"

enum {
    LANES = 32,
    LEAST_ROWS = 8, /* chains, where each runs by itself */
    USEFUL_CHAINS = 1024,
    QUENCH_SWEEPS = 4, /* by then hardly a flip is left */
};

/* Above the first locality merging is the main search; above the second it is worth a share. */
static const double PLANAR = 0.7, LOCAL = 0.35;
/* Below this mean degree, a graph is mostly chains and trees. */
static const double THIN = 2.5;
/* Processor cycles for a merge to visit an edge from one end. */
static const double MERGE_CYCLES = 16;
/* What merging is worth, against the anneal before it. */
static const double PLANAR_WORTH = 2, PLANAR_WORTH_FOR_A_TARGET = 8, TWO_SCALES_WORTH = 1,
                    LOCAL_WORTH = 0.3, RANDOM_WORTH = 0.05;

/* With no budget, a chain gets this many sweeps a site; fewer if all that would take more cycles
 * than this, down to the least. */
static const double DEFAULT_SWEEPS_A_SITE = 50, DEFAULT_CYCLES = 1e10, LEAST_DEFAULT_SWEEPS = 100;

/* Lengths in sweeps. A population pays once each chain has the longer of the first two. */
static const double POPULATION_SWEEPS = 3000, POPULATION_SWEEPS_A_SITE = 3;
static const double SHORTEST = 32, PLANAR_SWEEPS = 1500, PLANAR_SWEEPS_FOR_A_TARGET = 200;
static const double AMPLE_A_SITE = 30, AMPLE_A_SITE_FOR_A_TARGET = 10, LEAST_SITES = 30;
/* By the clock a planar chain should last this many merges, so that there is time for them all. */
static const double PLANAR_MERGES = 60;
/* A round's end costs about a sweep, and the steps of some microseconds. */
static const double ROUND_SWEEPS = 8, ROUND_STEPS = 2000;
/* Few chains soon become one under the full weights. */
static const double ROW_SELECTION = 0.4;

/* Flips solve a smaller glass about as soon as bifurcation does. In a larger graph the positions
 * outgrow the caches, and a pack's threads would stand idle. */
enum { LEAST_BIFURCATING_SITES = 900, MOST_BIFURCATING_SITES = 250000 };
/* Flips in rows are as quick until their matrix outgrows a core's own cache. */
static const double BREEDING_MATRIX_BYTES = 2e6;
/* Stronger fields, as in most QUBOs, decide much by themselves, and make flips enough. */
static const double WEAK_FIELD_SHARE = 0.1;
/* Short sparse trajectories still win up to here. A random QUBO has a half, and they lose. */
static const double MODERATE_FIELD_SHARE = 0.35;
/* In sweeps of the chain, which its 16 trajectories share. Past `ample` more of them pay better
 * than slower ones. */
static const double BREEDING_SHORTEST = 4000, BREEDING_AMPLE_A_SITE = 8, BREEDING_ROUND = 128;

static bool in_rows(const lehr_spin_context *context) {
    return context->sweeper == &lehr_row_sweeper;
}

static double sites_of(const lehr_spin_context *context) {
    return fmax(1, context->graph->sites);
}

/* Each chain then stands for a population of trajectories, which recombine among themselves. */
static bool breeds(const lehr_spin_context *context) {
    return context->bifurcation == &lehr_dense_bifurcation;
}

static bool merges(const lehr_spin_context *context) {
    const lehr_setup *setup = &context->setup;
    return setup->recombine && !setup->plain && setup->chains != 1 && !breeds(context);
}

static bool planar(const lehr_spin_context *context) {
    return context->locality > PLANAR && merges(context);
}

/* Options that speak of flips, temperatures or the chains' own states keep their meaning. */
static bool leaves_moves_open(const lehr_setup *setup) {
    return !setup->plain && !setup->sampling && !setup->scheduled && !setup->has_start &&
           setup->sweeps == 0 && setup->exchange == LEHR_EXCHANGE_AUTO;
}

bool lehr_choose_bifurcation(const lehr_spin_context *context, const lehr_bifurcation **chosen) {
    const lehr_graph *graph = context->graph;
    *chosen = NULL;
    if (!leaves_moves_open(&context->setup) || graph->sites < LEAST_BIFURCATING_SITES ||
        context->weak > 0 || !lehr_has_one_scale(graph))
        return true;
    if (!in_rows(context)) {
        if (context->locality <= PLANAR && graph->sites <= MOST_BIFURCATING_SITES &&
            lehr_field_share(graph) < MODERATE_FIELD_SHARE)
            *chosen = &lehr_sparse_bifurcation;
        return true;
    }
    /* It will take every anneal, so the graph must be of the kind on which it is known to win. */
    bool random = false;
    bool hard = lehr_row_matrix_bytes(graph) >= BREEDING_MATRIX_BYTES &&
                lehr_field_share(graph) < WEAK_FIELD_SHARE;
    if (hard && !lehr_looks_random(graph, &random))
        return false;
    *chosen = random ? &lehr_dense_bifurcation : NULL;
    return true;
}

/* It suits the graphs that sparse bifurcation does, unless fields decide their hubs, or elimination
 * has taken most of the sites, and so has made the degrees. */
bool lehr_warms_hubs(const lehr_spin_context *context) {
    return context->bifurcation == &lehr_sparse_bifurcation &&
           2 * context->graph->sites > context->problem->graph.sites &&
           lehr_field_share(context->graph) < WEAK_FIELD_SHARE;
}

static double merging_worth(const lehr_spin_context *context) {
    if (planar(context))
        return context->setup.has_target ? PLANAR_WORTH_FOR_A_TARGET : PLANAR_WORTH;
    if (context->weak > 0)
        return TWO_SCALES_WORTH;
    return context->locality > LOCAL ? LOCAL_WORTH : RANDOM_WORTH;
}

static void describe_merging(const lehr_spin_context *context, lehr_traits *traits) {
    const lehr_graph *graph = context->graph;
    double visits = sites_of(context) + (double)graph->first[graph->sites];
    if (merges(context))
        traits->recombination = (lehr_recombination_traits){.name = "merging",
                                                            .cost = traits->lanes * MERGE_CYCLES *
                                                                    visits / context->cycles,
                                                            .worth = merging_worth(context)};
}

static void describe_population(const lehr_spin_context *context, lehr_traits *traits) {
    const lehr_setup *setup = &context->setup;
    lehr_population_traits *population = &traits->population;
    double sites = sites_of(context);
    population->least = setup->seconds > 0 ? LANES : 2 * LANES;
    if (in_rows(context)) {
        population->least = LEAST_ROWS;
        population->selection = ROW_SELECTION;
    }
    /* Merging needs varied chains, which resampling would take away. */
    bool varied = planar(context) || (context->weak > 0 && merges(context));
    population->exchange = varied ? LEHR_EXCHANGE_NONE : LEHR_EXCHANGE_POPULATION;

    bool cooperate =
        setup->exchange != LEHR_EXCHANGE_TEMPERING && setup->exchange != LEHR_EXCHANGE_NONE;
    if (cooperate && setup->sweeps == 0)
        population->useful = USEFUL_CHAINS;
    population->steps_each = sites * fmax(POPULATION_SWEEPS, POPULATION_SWEEPS_A_SITE * sites);
    population->grows_after = population->steps_each;
    if (!planar(context))
        return;
    population->grows_after = PLANAR_SWEEPS * sites;
    population->steps_each =
        setup->seconds > 0 ? PLANAR_MERGES * traits->recombination.cost : PLANAR_SWEEPS * sites;
}

static void describe_anneals(const lehr_spin_context *context, lehr_traits *traits) {
    const lehr_setup *setup = &context->setup;
    double sites = sites_of(context), shortest = SHORTEST;
    if (planar(context))
        shortest = setup->has_target ? PLANAR_SWEEPS_FOR_A_TARGET : PLANAR_SWEEPS;
    double ample = setup->has_target ? AMPLE_A_SITE_FOR_A_TARGET : AMPLE_A_SITE;
    traits->anneal.shortest = shortest * sites;
    traits->anneal.ample = ample * fmax(LEAST_SITES, sites) * sites;
    traits->anneal.quench_steps = QUENCH_SWEEPS * sites;
    if (!setup->sampling) /* samples are taken at the ends of rounds */
        traits->anneal.least_round = fmax(ROUND_SWEEPS, ceil(ROUND_STEPS / sites)) * sites;
}

static void describe_temperatures(const lehr_spin_context *context, lehr_traits *traits) {
    const lehr_graph *graph = context->graph;
    lehr_temperature_traits *temperature = &traits->temperature;
    /* Cold steps are cheap in rows, so there they may have more of the anneal. */
    temperature->linear = !in_rows(context);
    if (!context->layout || breeds(context))
        return;
    temperature->range = LEHR_RANGE_LIKELY;
    temperature->hottest = lehr_melting_temperature(graph);
    /* Domain walls in a thin graph wander freely, and meet only far below where flips stop. */
    size_t fields = lehr_degree(graph, graph->sites);
    temperature->doubtful = (double)(graph->first[graph->sites] - fields) < THIN * graph->sites;
}

static void describe_breeding(const lehr_spin_context *context, lehr_traits *traits) {
    const lehr_setup *setup = &context->setup;
    double sites = sites_of(context);
    /* Further chains only share the work among threads. Steps do not know how many there are. */
    traits->population.least = setup->workers ? 1 : setup->has_target ? 2 : LEAST_ROWS;
    traits->population.useful = 0;
    traits->population.exchange = LEHR_EXCHANGE_NONE;
    traits->anneal.shortest = BREEDING_SHORTEST * sites;
    traits->anneal.ample = BREEDING_AMPLE_A_SITE * sites * sites;
    traits->anneal.least_round = BREEDING_ROUND * sites;
}

static uint64_t default_steps(const lehr_spin_context *context, const lehr_traits *traits) {
    double sites = sites_of(context), chains = traits->population.least;
    double affordable = DEFAULT_CYCLES / (chains / traits->lanes * sites * context->cycles);
    double sweeps = fmax(LEAST_DEFAULT_SWEEPS, fmin(DEFAULT_SWEEPS_A_SITE * sites, affordable));
    return (uint64_t)(chains * sweeps * sites);
}

static int pack_width(const lehr_spin_context *context, const lehr_traits *traits) {
    const lehr_setup *setup = &context->setup;
    if (in_rows(context))
        return 1;
    if (setup->width == LANES || setup->width == 2 * LANES)
        return setup->width;
    /* Merging works a chain at a time, so one wide pack would leave it all to one thread. */
    int chains = setup->chains ? setup->chains : lehr_affordable_chains(setup, traits);
    if (planar(context) && !setup->workers && chains < 4 * LANES)
        return LANES;
    return setup->simd == LEHR_SIMD_AVX512 ? 2 * LANES : LANES;
}

void lehr_spin_traits(const lehr_spin_context *context, lehr_traits *traits) {
    traits->lanes = in_rows(context) ? 1 : LANES;
    describe_merging(context, traits);
    describe_population(context, traits);
    describe_anneals(context, traits);
    describe_temperatures(context, traits);
    if (breeds(context))
        describe_breeding(context, traits);
    traits->steps = default_steps(context, traits);
    traits->width = pack_width(context, traits);
    traits->pack_bytes = context->sweeper->bytes(context->graph, traits->width) +
                         2.0 * traits->width * (double)traits->state_size;
    if (context->bifurcation)
        traits->pack_bytes += context->bifurcation->bytes(context->graph, traits->width);
}

/* A glass in a field freezes at a lower temperature (de Almeida and Thouless): by this much for
 * each share of the field, up to the most. */
static const double FIELD_COOLING = 0.75, MOST_FIELD_SHARE = 0.5;
/* Merging settles the large scales, and wants the small ones right. */
static const double PLANAR_HOT = 0.8, PLANAR_COLD = 0.7;
/* Rows have few chains, which must each shed their last small excitations. */
static const double ROW_COLD = 0.4;

void lehr_spin_adjust_ends(const lehr_spin_context *context, double *hot, double *cold) {
    if (context->setup.exchange == LEHR_EXCHANGE_TEMPERING)
        return;
    double later = 1 - FIELD_COOLING * fmin(MOST_FIELD_SHARE, lehr_field_share(context->graph));
    *hot *= later;
    *cold *= later;
    if (planar(context)) {
        *hot *= PLANAR_HOT;
        *cold *= PLANAR_COLD;
    }
    if (in_rows(context))
        *cold *= ROW_COLD;
}

/* Beyond this the threads of a pack mostly wait for each other. Some packs must remain, too. */
static const double MOST_PACK_THREADS = 16, LEAST_PACKS = 4;

int lehr_spin_pack_threads(const lehr_spin_context *context) {
    const lehr_setup *setup = &context->setup;
    if (!setup->workers || setup->chains || in_rows(context) || !planar(context))
        return 1;
    double visits = sites_of(context) + (double)context->graph->first[context->graph->sites];
    double alone = 2 * LANES * PLANAR_MERGES * MERGE_CYCLES * visits / LEHR_CYCLES_A_SECOND;
    double threads = fmin(MOST_PACK_THREADS, setup->workers / LEAST_PACKS);
    if (!setup->has_target)
        threads = fmin(threads, alone / setup->seconds);
    return threads < 2 ? 1 : 1 << ilogb(threads);
}
