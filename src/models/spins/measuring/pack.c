/* A lane keeps its temperature, and a swap exchanges the states of neighbouring lanes. The ladders
 * of the pairs lie end to end, over as many sheets as they need. */
#include "models/spins/measuring/pack.h"

#include "engine/anneal.h"
#include "engine/metropolis.h"
#include "models/spins/measuring/samples.h"
#include "support/memory.h"

#include <stdlib.h>

/* The lowest lane of each half of a sheet, and the highest. */
#define FIRST_LANES (UINT64_C(1) | UINT64_C(1) << LEHR_PLANE_PAIRS)
#define LAST_LANES (FIRST_LANES << (LEHR_PLANE_PAIRS - 1))

/* The words after a sheet's places: the states that have left the first rung, and those that have
 * since been at the last. */
enum { OUTWARD, HOMEWARD };

enum { LADDER_COUNTING = 4 };

typedef struct chain {
    int sheet, lane, rung;
    double beta;
    double offers, swaps; /* with the next chain */
} chain;

/* Sets of a sheet's lanes. */
typedef struct rung_lanes {
    uint64_t first, last, swapping;
} rung_lanes;

typedef struct measuring_pack {
    const lehr_measuring_context *context;
    lehr_sheet *sheets;
    rung_lanes *lanes;
    chain *chains;
    int sheet_count, count;
    uint64_t sweeps;
    uint64_t credit; /* steps towards the next sweep, which is made whole once they are taken */
    double round_trips;
    lehr_random random;
} measuring_pack;

/* ---- Making. ---- */

static void pack_free(void *opaque) {
    measuring_pack *pack = opaque;
    for (int s = 0; pack->sheets && s < pack->sheet_count; s++)
        lehr_sheet_free(&pack->sheets[s]);
    free(pack->sheets);
    free(pack->lanes);
    free(pack->chains);
    free(pack);
}

static void seat_chains(measuring_pack *pack) {
    int rungs = pack->context->rungs;
    for (int c = 0; c < pack->count; c++) {
        int copy = c / rungs, rung = c % rungs, slot = copy / 2 * rungs + rung;
        int sheet = slot / LEHR_PLANE_PAIRS;
        int lane = copy % 2 * LEHR_PLANE_PAIRS + slot % LEHR_PLANE_PAIRS;
        pack->chains[c] = (chain){.sheet = sheet, .lane = lane, .rung = rung};
        pack->lanes[sheet].first |= (uint64_t)(rung == 0) << lane;
        pack->lanes[sheet].last |= (uint64_t)(rung == rungs - 1) << lane;
    }
}

static void *pack_new(const void *opaque, int first, int count) {
    const lehr_measuring_context *context = opaque;
    measuring_pack *pack = lehr_alloc(1, sizeof *pack);
    if (!pack)
        return NULL;
    int sheets = (count + LEHR_PLANE_LANES - 1) / LEHR_PLANE_LANES;
    *pack = (measuring_pack){.context = context,
                             .sheets = lehr_alloc((size_t)sheets, sizeof *pack->sheets),
                             .lanes = lehr_alloc((size_t)sheets, sizeof *pack->lanes),
                             .chains = lehr_alloc((size_t)count, sizeof *pack->chains),
                             .sheet_count = sheets,
                             .count = count};
    bool sound = pack->sheets && pack->lanes && pack->chains;
    for (int s = 0; sound && s < sheets; s++)
        sound = lehr_sheet_init(&pack->sheets[s], context, first + s);
    if (!sound) {
        pack_free(pack);
        return NULL;
    }
    lehr_random_seed(&pack->random, lehr_random_bits(pack->sheets->random.tiebreak), 0);
    seat_chains(pack);
    return pack;
}

static void start(void *opaque, uint64_t anneal, const void *state) {
    measuring_pack *pack = opaque;
    const lehr_plane_layout *layout = &pack->context->layout;
    for (int s = 0; anneal == 0 && s < pack->sheet_count; s++) {
        uint64_t *spins = lehr_sheet_spins_to_change(&pack->sheets[s]);
        for (int32_t site = 0; site < layout->graph->sites; site++)
            spins[layout->place_of[site]] =
                state ? -(uint64_t)lehr_bit(state, site) : lehr_random_bits(&pack->random);
    }
}

/* ---- Swaps. ---- */

static double energy_of(const measuring_pack *pack, const chain *of) {
    return pack->sheets[of->sheet].values[LEHR_SPIN_ENERGY][of->lane];
}

/* Even and odd rungs take turns, as in engine/exchanges/ladder.h. */
static void choose_swaps(measuring_pack *pack, int parity) {
    int rungs = pack->context->rungs;
    lehr_random random = pack->random;
    for (int s = 0; s < pack->sheet_count; s++)
        pack->lanes[s].swapping = 0;
    for (chain *ladder = pack->chains; ladder < pack->chains + pack->count; ladder += rungs)
        for (chain *own = ladder + parity; own + 1 < ladder + rungs; own += 2) {
            double cost = lehr_swap_cost(own[0].beta, energy_of(pack, own), own[1].beta,
                                         energy_of(pack, own + 1));
            bool taken = lehr_accept(&random, cost, 1);
            pack->lanes[own->sheet].swapping |= (uint64_t)taken << own->lane;
            own->offers++;
            own->swaps += taken;
        }
    pack->random = random;
}

/* Between the last lanes of one sheet and the first of the next. */
static void swap_across(measuring_pack *pack, int sheet) {
    enum { APART = LEHR_PLANE_PAIRS - 1 };
    uint64_t swapping = (pack->lanes[sheet].swapping & LAST_LANES) >> APART;
    if (!swapping)
        return;
    uint64_t *lower = lehr_sheet_spins_to_change(&pack->sheets[sheet]);
    uint64_t *upper = lehr_sheet_spins_to_change(&pack->sheets[sheet + 1]);
    for (int32_t i = 0, words = pack->context->layout.places + LEHR_PLANE_BLOCK; i < words; i++) {
        uint64_t unlike = (lower[i] >> APART ^ upper[i]) & swapping;
        lower[i] ^= unlike << APART;
        upper[i] ^= unlike;
    }
}

static void count_trips(measuring_pack *pack, rung_lanes lanes, uint64_t *legs) {
    for (uint64_t home = legs[HOMEWARD] & lanes.first & ~lanes.last; home; home &= home - 1)
        pack->round_trips++;
    legs[OUTWARD] |= lanes.first;
    legs[HOMEWARD] = (legs[HOMEWARD] & ~lanes.first) | (legs[OUTWARD] & lanes.last);
}

/* Without fields, reversing all spins costs nothing, and spares the wait for them to turn. */
static void swap(measuring_pack *pack) {
    const lehr_measuring_context *context = pack->context;
    const lehr_plane_layout *layout = &context->layout;
    bool symmetric = layout->slots == layout->link_slots;
    choose_swaps(pack, (int)(pack->sweeps / context->interval % 2));
    for (int s = 0; s < pack->sheet_count; s++) {
        uint64_t *spins = lehr_sheet_spins_to_change(&pack->sheets[s]);
        uint64_t reversals = symmetric ? lehr_random_bits(&pack->random) : 0;
        swap_across(pack, s);
        context->kernel->swap(layout, pack->lanes[s].swapping & ~LAST_LANES, reversals, spins);
        count_trips(pack, pack->lanes[s], spins + layout->places);
    }
}

/* ---- Steps. ---- */

/* Idle lanes take the temperature of the sheet's last chain. */
static void set_temperatures(measuring_pack *pack, const double *of_chains) {
    for (int s = 0; s < pack->sheet_count; s++) {
        double temperatures[LEHR_PLANE_LANES] = {0}, last = 0;
        for (int c = 0; c < pack->count; c++)
            if (pack->chains[c].sheet == s)
                temperatures[pack->chains[c].lane] = last = of_chains[c];
        for (int lane = 0; lane < LEHR_PLANE_LANES; lane++)
            temperatures[lane] = temperatures[lane] > 0 ? temperatures[lane] : last;
        lehr_sheet_set_temperatures(&pack->sheets[s], temperatures);
    }
    for (int c = 0; c < pack->count; c++)
        pack->chains[c].beta = 1 / of_chains[c];
}

/* A ladder counts flips in one sweep of so many, which stands for the others. */
static uint64_t counting_interval(const measuring_pack *pack) {
    return pack->context->tempers ? LADDER_COUNTING : 1;
}

static void sweep(measuring_pack *pack) {
    const lehr_measuring_context *context = pack->context;
    bool counted = pack->sweeps++ % counting_interval(pack) == 0;
    bool sampled = context->tempers && pack->sweeps % context->interval == 0;
    for (int s = 0; s < pack->sheet_count; s++) {
        lehr_sheet_sweep(&pack->sheets[s], counted);
        if (sampled)
            lehr_sheet_sample(&pack->sheets[s]);
    }
    if (sampled)
        swap(pack);
    bool clusters_due = context->clusters && pack->sweeps % context->cluster_interval == 0;
    for (int s = 0; clusters_due && s < pack->sheet_count; s++)
        lehr_sheet_flip_clusters(&pack->sheets[s]);
}

static uint64_t flips_so_far(const measuring_pack *pack, int c) {
    const chain *own = &pack->chains[c];
    double flips = pack->sheets[own->sheet].accepted[own->lane] * (double)counting_interval(pack);
    return (uint64_t)fmax(0, fmin(flips, LEHR_MOST_STEPS));
}

static lehr_outcome advance(void *opaque, lehr_slice *slice) {
    measuring_pack *pack = opaque;
    uint64_t sites = (uint64_t)pack->context->usual.graph->sites;
    bool cooled = pack->chains->beta != 1 / slice->temperature[0] && pack->chains->beta != 0;
    for (int s = 0; cooled && s < pack->sheet_count;
         s++) /* a population's acceptance starts afresh */
        lehr_sheet_forget(&pack->sheets[s]);
    set_temperatures(pack, slice->temperature);
    for (int c = 0; c < pack->count; c++)
        slice->accepted[c] -= flips_so_far(pack, c);
    do {
        uint64_t left = slice->steps - slice->taken, due = sites - pack->credit;
        slice->taken += left < due ? left : due;
        pack->credit = left < due ? pack->credit + left : 0;
        if (left >= due)
            sweep(pack);
    } while (slice->taken < slice->steps && !lehr_halted(slice->halt));
    for (int c = 0; c < pack->count; c++)
        slice->accepted[c] += flips_so_far(pack, c);
    return slice->taken < slice->steps ? LEHR_HALTED : LEHR_DONE;
}

/* ---- What the engine sees. ---- */

static void measure(void *opaque, lehr_score *now, lehr_score *best) {
    measuring_pack *pack = opaque;
    for (int s = 0; s < pack->sheet_count; s++)
        lehr_sheet_find_energies(&pack->sheets[s]);
    for (int c = 0; c < pack->count; c++)
        now[c] = best[c] = (lehr_score){.energy = energy_of(pack, &pack->chains[c])};
}

static void get(void *opaque, int c, bool best, void *state) {
    (void)best;
    measuring_pack *pack = opaque;
    const lehr_plane_layout *layout = &pack->context->layout;
    const uint64_t *spins = lehr_sheet_spins(&pack->sheets[pack->chains[c].sheet]);
    int lane = pack->chains[c].lane;
    uint64_t *words = state, word = 0;
    for (int32_t site = layout->graph->sites; site >= 0; site--) {
        word = word << 1 | (spins[layout->place_of[site]] >> lane & 1);
        if (site % 64 == 0)
            words[site / 64] = word;
    }
}

static void put(void *opaque, int c, const void *state, lehr_score score) {
    (void)score;
    measuring_pack *pack = opaque;
    const lehr_plane_layout *layout = &pack->context->layout;
    uint64_t *spins = lehr_sheet_spins_to_change(&pack->sheets[pack->chains[c].sheet]);
    uint64_t lane = UINT64_C(1) << pack->chains[c].lane;
    for (int32_t site = 0, sites = layout->graph->sites; site < sites; site++) {
        uint64_t *word = &spins[layout->place_of[site]];
        *word ^= (*word ^ -(uint64_t)lehr_bit(state, site)) & lane;
    }
}

static void observe(void *opaque, lehr_observation *observations) {
    measuring_pack *pack = opaque;
    for (int s = 0; !pack->context->tempers && s < pack->sheet_count; s++)
        lehr_sheet_sample(&pack->sheets[s]);
    for (int c = 0; c < pack->count; c++) {
        chain *own = &pack->chains[c];
        lehr_observation *observation =
            lehr_observation_at(observations, pack->context->quantity_count, (size_t)c);
        lehr_sheet_observe(&pack->sheets[own->sheet], own->lane, observation);
        observation->offers = own->offers;
        observation->swaps = own->swaps;
        own->offers = own->swaps = 0;
    }
    observations->round_trips = pack->round_trips;
    pack->round_trips = 0;
    for (int s = 0; s < pack->sheet_count; s++)
        lehr_sheet_forget(&pack->sheets[s]);
}

static void count(void *opaque, lehr_histogram *histograms) {
    measuring_pack *pack = opaque;
    for (const chain *own = pack->chains; own < pack->chains + pack->count; own++) {
        lehr_sheet *sheet = &pack->sheets[own->sheet];
        for (int kind = 0; own->lane < LEHR_PLANE_PAIRS && kind < LEHR_HISTOGRAMS; kind++) {
            lehr_histogram *histogram = &histograms[own->rung * LEHR_HISTOGRAMS + kind];
            uint32_t *counts = sheet->counts[kind][own->lane];
            for (int b = 0; b < LEHR_BINS; b++)
                histogram->counts[b] += counts[b];
            memset(counts, 0, LEHR_BINS * sizeof *counts);
            sheet->ranges[kind][own->lane] = histogram->range;
        }
    }
}

static void archive_pack(void *opaque, lehr_archive *archive) {
    measuring_pack *pack = opaque;
    LEHR_ARCHIVE(archive, pack->sweeps);
    LEHR_ARCHIVE(archive, pack->credit);
    lehr_archive_require(archive, pack->credit < (uint64_t)pack->context->usual.graph->sites);
    LEHR_ARCHIVE(archive, pack->round_trips);
    LEHR_ARCHIVE(archive, pack->chains->beta);
    lehr_archive_random(archive, &pack->random);
    for (int c = 0; pack->context->tempers && c < pack->count; c++) {
        LEHR_ARCHIVE(archive, pack->chains[c].offers);
        LEHR_ARCHIVE(archive, pack->chains[c].swaps);
    }
    for (int s = 0; s < pack->sheet_count; s++)
        lehr_sheet_archive(&pack->sheets[s], archive);
}

void lehr_use_measuring_packs(lehr_model *model) {
    model->pack_new = pack_new;
    model->pack_free = pack_free;
    model->start = start;
    model->advance = advance;
    model->measure = measure;
    model->get = get;
    model->put = put;
    model->absorb = NULL;
    model->observe = observe;
    model->count = count;
    model->archive_pack = archive_pack;
}
