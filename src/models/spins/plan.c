/* How a budget is spent: the population, the lengths of anneals, and the exchange within each.
 *
 * Most graphs do best by population annealing. In planar lattices and their like, many short
 * independent anneals that then merge round after round at zero temperature do far better.
 * Work is counted here in sweeps of one pack. */
#include "models/spins/context.h"
#include "models/spins/shape.h"
#include "support/maths.h"

#include <math.h>

enum { LANES = 32, MOST_CHAINS = 1024, MOST_ROUNDS = 100, QUENCH_SWEEPS = 4 };

/* Above the first locality merging is the main search; above the second it is worth a share. */
#define PLANAR 0.7
#define LOCAL 0.35
/* Processor cycles: for a default run, and for a merge to visit an edge from one end. */
#define DEFAULT_CYCLES 1e10
#define MERGE_CYCLES 16
/* A default population's spins take no more memory than this, unless it is the smallest. */
#define POPULATION_BYTES 1.5e9

static bool in_rows(const lehr_spin_context *context) {
    return context->sweeper == &lehr_row_sweeper;
}

static double pack_size(const lehr_spin_context *context) {
    return in_rows(context) ? 1 : LANES;
}

static double sites_of(const lehr_spin_context *context) {
    return fmax(1, context->graph->sites);
}

static bool merges(const lehr_spin_context *context) {
    const lehr_setup *setup = &context->setup;
    return !setup->plain && setup->exchange != LEHR_EXCHANGE_NONE;
}

static bool planar(const lehr_spin_context *context) {
    return context->locality > PLANAR && merges(context);
}

/* The work of one round in which every chain merges. */
static double merge_work(const lehr_spin_context *context) {
    double degree = (double)context->graph->first[context->graph->sites] / sites_of(context);
    return pack_size(context) * MERGE_CYCLES * (1 + degree) / context->cycles;
}

/* Each round doubles a chain's ancestors, and good parts need some more to spread. */
static double rounds_to_converge(double chains) {
    return floor(3 * lehr_log(chains) / M_LN2) - 2;
}

/* The population that leaves each chain a long enough anneal. */
static double population(const lehr_spin_context *context, double work) {
    double each = fmax(3000, 3 * sites_of(context));
    if (planar(context))
        each = context->setup.seconds > 0 ? 60 * merge_work(context) : 1500;
    double packs = floor(work / each);
    if (packs > 4) /* so that they share evenly among the usual numbers of threads */
        packs = ldexp(1, ilogb(packs));
    return fmin(MOST_CHAINS, packs * pack_size(context));
}

static int pack_width(const lehr_spin_context *context, int chains) {
    const lehr_setup *setup = &context->setup;
    if (in_rows(context))
        return 1;
    if (setup->width)
        return setup->width;
    /* Merging works a chain at a time, so one wide pack would leave it all to one thread. */
    if (planar(context) && !setup->workers && chains < 4 * LANES)
        return LANES;
    return setup->simd == LEHR_SIMD_AVX512 ? 2 * LANES : LANES;
}

static void size_packs(const lehr_spin_context *context, lehr_traits *traits) {
    int given = context->setup.chains;
    traits->width = pack_width(context, given ? given : traits->chains);
    traits->pack_bytes = context->sweeper->bytes(context->graph, traits->width) +
                         2.0 * traits->width * (double)traits->state_size;
    double packs_that_fit = fmax(1, floor(POPULATION_BYTES / traits->pack_bytes));
    traits->most_chains = (int)fmin(1e6, packs_that_fit * traits->width);
}

void lehr_spin_defaults(const lehr_spin_context *context, lehr_traits *traits) {
    const lehr_setup *setup = &context->setup;
    double sites = sites_of(context), sweep_cycles = sites * context->cycles;
    double least = in_rows(context) ? 8 : setup->seconds > 0 ? LANES : 2 * LANES;
    double work =
        least / pack_size(context) *
        fmax(100, fmin(50 * sites, DEFAULT_CYCLES * pack_size(context) / least / sweep_cycles));
    traits->steps = (uint64_t)(work * sites * pack_size(context));
    if (setup->steps)
        work = (double)setup->steps / sites / pack_size(context);
    else if (setup->seconds > 0)
        work = setup->seconds * setup->workers * LEHR_CYCLES_A_SECOND / sweep_cycles;
    traits->exchange = LEHR_EXCHANGE_POPULATION;
    /* With a target the budget is only a limit, and the smallest population gets there first. */
    bool sized = setup->sweeps == 0 && !setup->has_target &&
                 setup->exchange != LEHR_EXCHANGE_TEMPERING &&
                 setup->exchange != LEHR_EXCHANGE_NONE;
    double most =
        floor(POPULATION_BYTES / context->sweeper->bytes(context->graph, (int)pack_size(context)));
    traits->chains =
        (int)fmax(least, sized ? fmin(population(context, work), most * pack_size(context)) : 0);
    size_packs(context, traits);
}

/* Past this length a fresh start is worth more than a slower anneal. */
static double ample_sweeps(const lehr_spin_context *context) {
    return (context->setup.has_target ? 10 : 30) * fmax(30, sites_of(context));
}

/* Anneals grow, so that a good answer comes early and most of the budget goes to the last. Ample
 * ones grow slowly. */
static double sweeps_in(const lehr_spin_context *context, uint64_t index) {
    bool hurried = context->setup.has_target;
    double sweeps = !planar(context) ? 32 : hurried ? 200 : 1500, ample = ample_sweeps(context);
    for (; index > 0 && sweeps < 1e15; index--)
        sweeps = sweeps < ample ? fmin(ample, sweeps * (hurried ? 2 : 5)) : floor(sweeps * 1.1);
    return sweeps;
}

/* The most work that merging deserves, against that of the anneal before it. */
static double merge_share(const lehr_spin_context *context) {
    if (planar(context))
        return context->setup.has_target ? 8 : 2;
    return context->weak > 0 ? 1 : context->locality > LOCAL ? 0.3 : 0.05;
}

/* As many as the chains need, within that share. */
static double merge_rounds(const lehr_spin_context *context, double sweeps, int chains) {
    double share = merge_share(context);
    double rounds = fmin(rounds_to_converge(chains), floor(share * sweeps / merge_work(context)));
    return merges(context) ? fmax(0, rounds) : 0;
}

static void plan_quench(const lehr_spin_context *context, double sweeps, lehr_anneal *anneal) {
    double rounds = merge_rounds(context, sweeps, anneal->chains);
    double quench = rounds > 0 ? fmax(rounds + 1, QUENCH_SWEEPS) : QUENCH_SWEEPS;
    anneal->quench = fmin(0.2, (quench + 0.5) / sweeps);
    anneal->absorb_from = 2;
    if (rounds == 0)
        return;
    /* By the clock the share is one of time, with room for the estimate to be wrong. */
    if (anneal->steps == 0 && context->setup.seconds > 0)
        anneal->quench = fmin(0.65, 2 * rounds * merge_work(context) / sweeps);
    anneal->quench_interval = (uint64_t)(floor(quench / (rounds + 1)) * sites_of(context));
    anneal->absorb_from = 1 - anneal->quench;
    anneal->until_alike = anneal->chains >= LANES;
}

void lehr_spin_plan(const void *opaque, lehr_anneal *anneal) {
    const lehr_spin_context *context = opaque;
    const lehr_setup *setup = &context->setup;
    double sites = sites_of(context), left = (double)anneal->left / sites;
    double sweeps = sweeps_in(context, anneal->index), next = sweeps_in(context, anneal->index + 1);
    double merging =
        setup->seconds > 0 ? merge_work(context) * merge_rounds(context, next, anneal->chains) : 0;
    if (setup->sweeps > 0 || setup->scheduled || sweeps + next + 2 * merging > left)
        sweeps = left;
    else
        anneal->steps = (uint64_t)(sweeps * sites);

    /* A round's end costs about a sweep, and some microseconds. Samples are taken there. */
    double shortest = setup->sampling ? 1 : fmax(8, 2000 / sites);
    double interval = ceil(fmax(sweeps / MOST_ROUNDS, shortest));
    if (sweeps < left || interval * MOST_ROUNDS > 2 * sweeps)
        anneal->interval = (uint64_t)(interval * sites);
    plan_quench(context, sweeps, anneal);
    /* Merging needs varied chains, which resampling would take away. */
    anneal->selection = planar(context) || (context->weak > 0 && merges(context)) ? 0
                        : in_rows(context)                                        ? 0.4
                                                                                  : 1;
    /* Cold steps are cheap in rows, and weights of many scales need each to have its turn. */
    anneal->linear = !in_rows(context) && anneal->hot < 30 * anneal->cold;
    /* Every other ample anneal is hotter and looser, in case the rest are caught by what freezes
     * first, or by a wide valley that is not the deepest. */
    if (anneal->steps && sweeps > ample_sweeps(context) && anneal->index % 2) {
        anneal->hot *= 2;
        anneal->selection /= 5;
    } else if (anneal->steps && setup->sampling && setup->exchange != LEHR_EXCHANGE_NONE) {
        anneal->hot *= 3; /* a search for samples must meet excited states too */
    }
}

void lehr_spin_adjust_ends(const lehr_spin_context *context, double *hot, double *cold) {
    if (context->setup.exchange == LEHR_EXCHANGE_TEMPERING)
        return;
    /* A glass in a field freezes at a lower temperature (de Almeida and Thouless). */
    double later = 1 - 0.75 * fmin(0.5, lehr_field_share(context->graph));
    *hot *= later;
    *cold *= later;
    if (planar(context)) { /* merging settles the large scales, and wants the small ones right */
        *hot *= 0.8;
        *cold *= 0.7;
    }
    if (in_rows(context)) /* few chains, which must each shed their last small excitations */
        *cold *= 0.4;
}
