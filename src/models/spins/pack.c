/* A pack holds its chains twice: as plain states, for exchanges and merging, and in the sweeper's
 * form. Each copy is refreshed from the other only when it is needed. */
#include "models/spins/context.h"
#include "models/spins/merge.h"
#include "support/memory.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* What each thread sweeps between looks at the alarm: about a millisecond. */
static const double STRETCH_CYCLES = 3e6;

/* Once bifurcation has found a deep valley, the chain searches its floor by thermal cycling
 * (Moebius et al., 1997): again and again it warms its state to a share of the freezing
 * temperature, and cools it quickly. Quick cooling finds narrow minima that slow cooling would pass
 * by. */
enum { CYCLE_SWEEPS = 150, QUENCH_SWEEPS = 2 };
static const double CYCLE_WARMTH = 0.32;
/* It goes back to its best state if it ends this many freezing temperatures higher. */
static const double CYCLE_LEASH = 1.5;

typedef enum spin_phase { UNDECIDED, BIFURCATING, CYCLING, FLIPPING } spin_phase;

typedef struct spin_pack {
    const lehr_spin_context *context;
    const lehr_sweeper *sweeper;
    void *chains; /* the sweeper's; NULL if the context has no layout */
    uint64_t *states, *donors;
    lehr_merger *mergers[LEHR_MOST_LANES]; /* for as many threads as have merged at once */
    size_t words;
    int count;
    int32_t position;              /* how far the sweep has come */
    bool stored, loaded, measured; /* whether the states, chains and energies are up to date */
    struct {
        double energy;
        int32_t unmerged; /* sites, from the last backwards, still to be merged with a donor */
    } * chain;
    lehr_random *random;

    void *trajectories; /* the bifurcation's; NULL if the context has none */
    uint8_t phase;
    bool first_anneal;
    bool lagging; /* the states should show where the trajectories are */

    /* A lone chain's best state in this anneal, once one has ripened; until then, infinity. */
    uint64_t *kept;
    double kept_energy;
    int32_t cycled; /* sweeps of the cycle under way */
} spin_pack;

static uint64_t *state_of(const spin_pack *pack, int chain) {
    return pack->states + pack->words * (size_t)chain;
}

static uint64_t *donor_of(const spin_pack *pack, int chain) {
    return pack->donors + pack->words * (size_t)chain;
}

static void store(spin_pack *pack) {
    if (!pack->stored)
        pack->sweeper->store(pack->chains, pack->states);
    pack->stored = true;
}

static void load(spin_pack *pack) {
    if (!pack->loaded)
        pack->sweeper->load(pack->chains, pack->states);
    pack->loaded = true;
}

static void states_replaced(spin_pack *pack) {
    pack->stored = true;
    pack->loaded = pack->measured = false;
}

void *lehr_spin_pack_new(const void *opaque, int first, int count) {
    const lehr_spin_context *context = opaque;
    spin_pack *pack = lehr_alloc(1, sizeof *pack);
    if (!pack)
        return NULL;
    *pack = (spin_pack){.context = context,
                        .sweeper = context->sweeper,
                        .words = lehr_state_words(context->graph),
                        .count = count,
                        .stored = true};
    pack->states = lehr_alloc(pack->words * (size_t)count, sizeof *pack->states);
    pack->donors = calloc(pack->words * (size_t)count, sizeof *pack->donors);
    pack->chain = lehr_alloc((size_t)count, sizeof *pack->chain);
    pack->random = lehr_alloc((size_t)count, sizeof *pack->random);
    bool sound = pack->states && pack->donors && pack->chain && pack->random;
    for (int c = 0; sound && c < count; c++)
        lehr_random_seed(&pack->random[c], context->setup.seed, (uint64_t)first + (uint64_t)c);
    if (sound && context->layout) {
        pack->chains = pack->sweeper->chains_new(context->layout, context->setup.seed, first, count,
                                                 pack->random);
        sound = pack->chains;
    }
    if (sound && context->bifurcation) {
        pack->trajectories = context->bifurcation->trajectories_new(context->bifurcation_layout,
                                                                    count, pack->random);
        pack->kept = lehr_alloc(pack->words, sizeof *pack->kept);
        sound = pack->trajectories && pack->kept;
    }
    if (sound)
        return pack;
    lehr_spin_pack_free(pack);
    return NULL;
}

void lehr_spin_pack_free(void *opaque) {
    spin_pack *pack = opaque;
    if (pack->chains)
        pack->sweeper->chains_free(pack->chains);
    if (pack->trajectories)
        pack->context->bifurcation->trajectories_free(pack->trajectories);
    free(pack->kept);
    for (int i = 0; i < pack->count; i++)
        lehr_merger_free(pack->mergers[i]);
    free(pack->states);
    free(pack->donors);
    free(pack->chain);
    free(pack->random);
    free(pack);
}

void lehr_spin_start(void *opaque, uint64_t anneal, const void *start) {
    spin_pack *pack = opaque;
    for (int c = 0; c < pack->count; c++) {
        uint64_t *state = state_of(pack, c);
        if (start && anneal == 0)
            memcpy(state, start, pack->words * sizeof *state);
        else if (c > 0 && !pack->chains)
            memcpy(state, pack->states, pack->words * sizeof *state);
        else
            lehr_random_state(pack->context->graph, &pack->random[c], state);
        pack->chain[c].unmerged = 0;
    }
    pack->position = 0;
    pack->phase = pack->trajectories ? UNDECIDED : FLIPPING;
    pack->first_anneal = anneal == 0;
    pack->lagging = false;
    pack->kept_energy = INFINITY;
    pack->cycled = 0;
    states_replaced(pack);
}

typedef struct merging {
    spin_pack *pack;
    lehr_halt halt;
    int shares;
    atomic_bool starved;
} merging;

static bool merge_window(spin_pack *pack, int chain, lehr_merger **merger) {
    if (!*merger)
        *merger = lehr_merger_new(pack->context->graph, pack->context->weak);
    int32_t from = (pack->chain[chain].unmerged - 1) / LEHR_MERGE_WINDOW * LEHR_MERGE_WINDOW;
    pack->chain[chain].unmerged = from;
    return *merger && lehr_merge(*merger, state_of(pack, chain), donor_of(pack, chain), from,
                                 &pack->random[chain]);
}

static void merge_share(void *argument, int share) {
    merging *job = argument;
    spin_pack *pack = job->pack;
    for (int c = share; c < pack->count; c += job->shares)
        while (pack->chain[c].unmerged > 0) {
            if (!merge_window(pack, c, &pack->mergers[share]))
                job->starved = true;
            if (job->starved || lehr_halted(job->halt))
                return;
        }
}

static bool has_donors(const spin_pack *pack) {
    for (int c = 0; c < pack->count; c++)
        if (pack->chain[c].unmerged > 0)
            return true;
    return false;
}

static lehr_outcome merge_donors(spin_pack *pack, lehr_slice *slice) {
    if (!has_donors(pack))
        return LEHR_DONE;
    store(pack);
    states_replaced(pack);
    int threads = lehr_crew_threads(slice->crew);
    merging job = {pack, slice->halt, threads < pack->count ? threads : pack->count, false};
    lehr_crew_each(slice->crew, job.shares, merge_share, &job);
    if (job.starved) {
        lehr_out_of_memory(slice->error);
        return LEHR_FAILED;
    }
    return has_donors(pack) || lehr_halted(slice->halt) ? LEHR_HALTED : LEHR_DONE;
}

static void measure(spin_pack *pack) {
    if (pack->measured)
        return;
    double energies[LEHR_MOST_LANES];
    if (pack->chains) {
        load(pack);
        pack->sweeper->energies(pack->chains, energies);
    } else {
        energies[0] = lehr_graph_energy(pack->context->graph, pack->states);
    }
    for (int c = 0; c < pack->count; c++)
        pack->chain[c].energy = energies[pack->chains ? c : 0];
    pack->measured = true;
}

static void put(spin_pack *pack, int chain, const uint64_t *state, double energy) {
    store(pack);
    memcpy(state_of(pack, chain), state, pack->words * sizeof *pack->states);
    pack->chain[chain].energy = energy;
    pack->chain[chain].unmerged = 0;
    pack->loaded = false;
}

static void prepare_to_sweep(spin_pack *pack, const double *temperatures) {
    load(pack);
    pack->stored = pack->measured = false;
    pack->sweeper->set_temperatures(pack->chains, temperatures);
}

static void take_offer(spin_pack *pack) {
    pack->context->bifurcation->offer(pack->trajectories, pack->states);
    states_replaced(pack);
}

static void catch_up(spin_pack *pack) {
    if (pack->lagging)
        take_offer(pack);
    pack->lagging = false;
}

static bool has_kept(const spin_pack *pack) {
    return pack->kept_energy < INFINITY;
}

static void keep_if_better(spin_pack *pack) {
    measure(pack);
    if (pack->chain[0].energy > pack->kept_energy)
        return;
    store(pack);
    memcpy(pack->kept, pack->states, pack->words * sizeof *pack->kept);
    pack->kept_energy = pack->chain[0].energy;
}

static int32_t flip(spin_pack *pack, uint64_t *accepted, int32_t steps) {
    pack->sweeper->sweep(pack->chains, pack->position, steps, accepted);
    pack->position = (pack->position + steps) % pack->context->graph->sites;
    return steps;
}

/* Ripe states are quenched and judged by the exact weights. */
static int32_t bifurcate(spin_pack *pack, const lehr_slice *slice, int32_t steps) {
    const lehr_bifurcation *bifurcation = pack->context->bifurcation;
    steps = bifurcation->advance(pack->trajectories, slice->fraction / bifurcation->share, steps);
    for (int c = 0; c < pack->count; c++)
        slice->accepted[c] += (uint64_t)steps; /* it refuses nothing */
    while (bifurcation->harvest && bifurcation->harvest(pack->trajectories, pack->states)) {
        uint64_t flips = 0;
        states_replaced(pack);
        prepare_to_sweep(pack, &(double){0});
        flip(pack, &flips, QUENCH_SWEEPS * pack->context->graph->sites);
        keep_if_better(pack);
    }
    return steps;
}

/* Goes no further than the end of a sweep. */
static int32_t cycle(spin_pack *pack, const lehr_slice *slice, int32_t steps) {
    const lehr_spin_context *context = pack->context;
    double freezing = context->bifurcation->freezing_temperature(context->bifurcation_layout);
    double warmest = CYCLE_WARMTH * freezing;
    double temperature =
        warmest * fmax(0, 1 - (double)pack->cycled / (CYCLE_SWEEPS - QUENCH_SWEEPS));
    prepare_to_sweep(pack, &temperature);
    int32_t rest = context->graph->sites - pack->position;
    steps = flip(pack, slice->accepted, steps < rest ? steps : rest);
    if (pack->position == 0 && ++pack->cycled == CYCLE_SWEEPS) {
        keep_if_better(pack);
        pack->cycled = 0;
        if (pack->chain[0].energy > pack->kept_energy + CYCLE_LEASH * freezing)
            put(pack, 0, pack->kept, pack->kept_energy);
    }
    return steps;
}

/* A pack that joins an anneal under way has been given states, and goes on from those. */
static void choose_phase(spin_pack *pack, const lehr_slice *slice) {
    const lehr_bifurcation *bifurcation = pack->context->bifurcation;
    bool quench = slice->temperature[0] == 0;
    if (pack->phase == UNDECIDED) {
        double steps = (double)slice->anneal_steps;
        bool suits = slice->fraction == 0 && steps > 0 &&
                     steps <= bifurcation->longest * pack->context->graph->sites;
        pack->phase = suits ? BIFURCATING : FLIPPING;
        if (suits)
            bifurcation->start(pack->trajectories, bifurcation->share * steps);
    }
    if (pack->phase == BIFURCATING && (slice->fraction >= bifurcation->share || quench)) {
        pack->phase = has_kept(pack) ? CYCLING : FLIPPING;
        if (has_kept(pack))
            put(pack, 0, pack->kept, pack->kept_energy);
        else
            take_offer(pack);
    }
    if (pack->phase == CYCLING && quench) {
        pack->phase = FLIPPING;
        put(pack, 0, pack->kept, pack->kept_energy);
    }
}

static int32_t take_steps(spin_pack *pack, const lehr_slice *slice, int32_t steps) {
    if (pack->phase == BIFURCATING)
        return bifurcate(pack, slice, steps);
    if (pack->phase == CYCLING)
        return cycle(pack, slice, steps);
    return flip(pack, slice->accepted, steps);
}

lehr_outcome lehr_spin_advance(void *opaque, lehr_slice *slice) {
    spin_pack *pack = opaque;
    slice->taken = pack->chains ? 0 : slice->steps;
    if (pack->chains && pack->sweeper->lend)
        pack->sweeper->lend(pack->chains, slice->crew);
    lehr_outcome outcome = pack->chains ? merge_donors(pack, slice) : LEHR_DONE;
    if (outcome != LEHR_DONE || slice->taken == slice->steps)
        return outcome;

    choose_phase(pack, slice);
    bool flipping = pack->phase == FLIPPING;
    if (flipping)
        prepare_to_sweep(pack, slice->temperature);
    double cycles = STRETCH_CYCLES * (flipping ? lehr_crew_threads(slice->crew) : 1);
    uint64_t stretch = 1 + (uint64_t)(cycles / pack->context->cycles);
    do {
        uint64_t left = slice->steps - slice->taken;
        int32_t steps = (int32_t)(left < stretch ? left : stretch);
        slice->taken += (uint64_t)take_steps(pack, slice, steps);
    } while (slice->taken < slice->steps && !lehr_halted(slice->halt));
    /* Until the run has an answer, one that is cut short should not end with a random state. */
    pack->lagging = !flipping && pack->first_anneal && !has_kept(pack);
    return slice->taken < slice->steps ? LEHR_HALTED : LEHR_DONE;
}

void lehr_spin_measure(void *opaque, lehr_score *now, lehr_score *best) {
    spin_pack *pack = opaque;
    catch_up(pack);
    measure(pack);
    for (int c = 0; c < pack->count; c++)
        now[c] = best[c] = (lehr_score){.energy = pack->chain[c].energy};
    best[0].energy = fmin(best[0].energy, pack->kept_energy);
}

void lehr_spin_get(void *opaque, int chain, bool best, void *state) {
    spin_pack *pack = opaque;
    catch_up(pack);
    store(pack);
    const uint64_t *own = state_of(pack, chain);
    if (best && has_kept(pack)) {
        measure(pack);
        own = pack->kept_energy < pack->chain[0].energy ? pack->kept : own;
    }
    memcpy(state, own, pack->words * sizeof *own);
}

/* While trajectories run, the chains' states only stand in for them, and are not worth copying. */
void lehr_spin_put(void *opaque, int chain, const void *state, lehr_score score) {
    spin_pack *pack = opaque;
    if (pack->phase != BIFURCATING)
        put(pack, chain, state, score.energy);
}

void lehr_spin_absorb(void *opaque, int chain, const void *donor, lehr_score score) {
    (void)score;
    spin_pack *pack = opaque;
    store(pack);
    size_t size = pack->words * sizeof *pack->donors;
    if (memcmp(state_of(pack, chain), donor, size) == 0)
        return;
    memcpy(donor_of(pack, chain), donor, size);
    pack->chain[chain].unmerged = pack->context->graph->sites;
}

void lehr_spin_archive_state(const void *opaque, void *state, lehr_archive *archive) {
    const lehr_graph *graph = ((const lehr_spin_context *)opaque)->graph;
    uint64_t *words = state;
    LEHR_ARCHIVE_ARRAY(archive, words, lehr_state_words(graph));
    lehr_archive_require(archive, words[graph->sites / 64] >> graph->sites % 64 == 0);
}

static void archive_bifurcation(spin_pack *pack, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, pack->phase);
    lehr_archive_flag(archive, &pack->first_anneal);
    LEHR_ARCHIVE(archive, pack->cycled);
    LEHR_ARCHIVE(archive, pack->kept_energy);
    lehr_archive_require(archive, pack->cycled >= 0 && pack->cycled < CYCLE_SWEEPS);
    bool may_keep = pack->context->bifurcation->harvest && isfinite(pack->kept_energy);
    if (lehr_archive_require(archive, may_keep || pack->kept_energy == INFINITY) && may_keep)
        lehr_spin_archive_state(pack->context, pack->kept, archive);
    lehr_archive_require(archive, pack->phase != CYCLING || may_keep);
    if (lehr_archive_require(archive, pack->phase <= FLIPPING) && pack->phase == BIFURCATING)
        pack->context->bifurcation->archive(pack->trajectories, archive);
}

void lehr_spin_archive_pack(void *opaque, lehr_archive *archive) {
    spin_pack *pack = opaque;
    int32_t sites = pack->context->graph->sites;
    store(pack);
    LEHR_ARCHIVE(archive, pack->position);
    lehr_archive_require(archive,
                         pack->position == 0 || (pack->position > 0 && pack->position < sites));
    for (int c = 0; c < pack->count; c++) {
        int32_t *unmerged = &pack->chain[c].unmerged;
        lehr_archive_random(archive, &pack->random[c]);
        LEHR_ARCHIVE(archive, *unmerged);
        if (lehr_archive_require(archive, *unmerged >= 0 && *unmerged <= sites) && *unmerged)
            lehr_spin_archive_state(pack->context, donor_of(pack, c), archive);
    }
    if (pack->chains)
        pack->sweeper->archive(pack->chains, archive);
    if (pack->trajectories)
        archive_bifurcation(pack, archive);
    if (lehr_loading(archive))
        states_replaced(pack);
}
