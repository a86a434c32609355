/* A pack of chains in lanes: as many bundles as the target's width needs, and their temperatures.
 */
#include "models/spins/lanes.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* Each thread has several shares, so that a slow one holds nobody up; but a share needs
 * some parts to repay the gathering of its counts. */
enum { MOST_SHARES_A_THREAD = 8, PARTS_A_SHARE = 4 };
enum { CACHE_LINE = 64 };

typedef struct lane_counts {
    _Alignas(64) uint64_t lane[LEHR_MOST_LANES];
} lane_counts;

typedef struct lanes {
    lehr_bundle *bundles;
    const lehr_lane_layout *layout;
    const lehr_lane_kernel *kernel;
    const lehr_crew *crew;
    size_t words; /* in a state */
    int chains;
    int count; /* of bundles */

    lehr_random *tiebreaks;          /* for the parts after the first, which has the chains' own */
    double (*sums)[LEHR_MOST_LANES]; /* for each part */
    lane_counts *flips;              /* for each share */
} lanes;

static double cycles(const lehr_graph *graph) {
    double sites = graph->sites;
    bool bytes = graph->integral && 2 * graph->total / sites <= INT8_MAX;
    double degree = (double)graph->first[graph->sites] / sites;
    return bytes ? 16 + 1.3 * degree : 45 + 2 * degree;
}

static double bytes(const lehr_graph *graph, int width) {
    return (double)graph->sites * width + 2.0 * sizeof(lehr_bundle);
}

static void *layout_new(const lehr_graph *graph, const lehr_setup *setup, int threads) {
    return lehr_lane_layout_new(graph, LEHR_PICK_KERNEL(lehr_lane_kernel, setup->simd), setup,
                                threads);
}

static void chains_free(void *chains) {
    lanes *pack = chains;
    for (int b = 0; b < pack->count; b++) {
        free(pack->bundles[b].spins);
        free(pack->bundles[b].dice);
    }
    free(pack->bundles);
    free(pack->tiebreaks);
    free(pack->sums);
    free(pack->flips);
    free(pack);
}

/* For the lanes from chain `first` on. */
static void seed_dice(lehr_lane_dice *dice, int part, int width, uint64_t seed, int first) {
    uint64_t stream = LEHR_SWEEPER_STREAM + ((uint64_t)part << 32) + (uint64_t)first;
    for (int k = 0; k < width / 8; k++) {
        lehr_random source;
        lehr_random_seed(&source, seed, stream + 8 * (uint64_t)k);
        lehr_stream_seed(&dice->streams, k, &source);
        for (int lane = 8 * k; part > 0 && lane < 8 * (k + 1); lane++)
            lehr_random_seed(&dice->tiebreak[lane], lehr_random_bits(&source), 0);
    }
}

static bool add_bundle(lanes *pack, uint64_t seed, int first, int count, lehr_random *random) {
    int width = pack->kernel->width, parts = pack->layout->part_count;
    lehr_random *tiebreaks =
        pack->tiebreaks + (size_t)pack->count * (size_t)(parts - 1) * (size_t)width;
    lehr_bundle *bundle = &pack->bundles[pack->count++];
    bundle->layout = pack->layout;
    bundle->count = count < width ? count : width;
    bundle->spins = lehr_alloc_raw(64 * pack->words, pack->kernel->site_bytes);
    bundle->dice = lehr_alloc((size_t)parts, sizeof *bundle->dice);
    if (!bundle->spins || !bundle->dice)
        return false;
    for (int p = 0; p < parts; p++) {
        bundle->dice[p].tiebreak = p == 0 ? random : tiebreaks + (size_t)(p - 1) * (size_t)width;
        seed_dice(&bundle->dice[p], p, width, seed, first);
    }
    return true;
}

static void *chains_new(const void *opaque, uint64_t seed, int first, int count,
                        lehr_random *random) {
    const lehr_lane_layout *layout = opaque;
    int width = layout->kernel->width;
    size_t parts = (size_t)layout->part_count, bundles = (size_t)((count + width - 1) / width);
    size_t shares = LEHR_MOST_SWEEPERS + parts / PARTS_A_SHARE; /* or fewer */
    lanes *pack = lehr_alloc(1, sizeof *pack);
    if (!pack)
        return NULL;
    *pack = (lanes){.bundles = lehr_alloc(bundles, sizeof *pack->bundles),
                    .layout = layout,
                    .chains = count,
                    .kernel = layout->kernel,
                    .words = lehr_state_words(layout->graph),
                    .tiebreaks =
                        lehr_alloc(bundles * (parts - 1) * (size_t)width, sizeof *pack->tiebreaks),
                    .sums = lehr_alloc(parts, sizeof *pack->sums),
                    .flips = lehr_alloc(parts > 1 ? shares : 0, sizeof *pack->flips)};
    bool sound = pack->bundles && pack->tiebreaks && pack->sums && pack->flips;
    for (int lane = 0; sound && lane < count; lane += width)
        sound = add_bundle(pack, seed, first + lane, count - lane, random + lane);
    if (sound)
        return pack;
    chains_free(pack);
    return NULL;
}

/* ---- Temperatures. ---- */

/* The exponent of the Metropolis rule for one unit of cost. */
static double exponent_of(const lehr_lane_layout *layout, int level, double temperature) {
    double energy = 2 * fabs(layout->graph->scale) * layout->levels[level].unit;
    return energy < 1e9 * temperature ? energy / temperature : 1e9;
}

static void fill_table(lehr_lane_table *table, const lehr_graph *graph, double temperature) {
    double energy = 2 * fabs(graph->scale);
    for (int cost = 0; cost < 16; cost++) {
        int chance = (int)lehr_flip_chance(cost * energy, temperature);
        for (int copy = cost; copy < 64; copy += 16) {
            table->high[copy] = (int8_t)(chance / 256 - 128);
            table->low[copy] = (int8_t)(chance % 256 - 128);
        }
    }
}

/* For the lanes from `first` up to `end`, which share a temperature. See chance_above in the
 * kernel.
 */
static void fill_curves(lehr_bundle *bundle, int level, int warmth, int first, int end) {
    const lehr_lane_layout *layout = bundle->layout;
    double temperature = layout->heats[warmth] * bundle->temperature[first];
    double exponent = exponent_of(layout, level, temperature);
    int error = layout->levels[level].error;
    uint16_t shrink = (uint16_t)(temperature > 0 ? 65400 * lehr_exp(-2 * error * exponent) : 0);
    exponent = fmin(exponent, 12);
    int16_t cap = (int16_t)(exponent * INT16_MAX > 10 ? ceil(10 / exponent) : INT16_MAX);
    uint32_t rate = (uint32_t)(2048.0 * 65536 * exponent);
    for (int odd = 0; odd < 2; odd++) {
        lehr_lane_curve *curve = &bundle->curves[level + warmth][odd];
        for (int k = (first + 1 - odd) / 2; k < (end + 1 - odd) / 2; k++) {
            curve->cap[k] = cap;
            curve->whole[k] = (uint16_t)(rate >> 16);
            curve->part[k] = (uint16_t)rate;
            curve->shrink[k] = shrink;
            curve->resting[k] = 63;
            curve->over[k] = 2;
            curve->under[k] = 16;
        }
    }
}

static void set_bundle_temperatures(lehr_bundle *bundle, const double *temperatures) {
    const lehr_lane_layout *layout = bundle->layout;
    memcpy(bundle->temperature, temperatures, (size_t)bundle->count * sizeof *temperatures);
    bool alike = true;
    for (int first = 0, end = 1; first < bundle->count; first = end++) {
        while (end < bundle->count && temperatures[end] == temperatures[first])
            end++;
        alike = first == 0;
        for (int k = 0; k < LEHR_LEVELS; k++)
            if (layout->levels[k].unit > 0)
                fill_curves(bundle, k, 0, first, end);
            else if (k > 0 && layout->heats[k] > 0)
                fill_curves(bundle, 0, k, first, end);
    }
    bundle->quench = alike && temperatures[0] == 0;
    for (int warmth = 0; warmth < LEHR_LEVELS; warmth++) {
        double heat = layout->heats[warmth], temperature = heat * temperatures[0];
        /* When it is hotter, too many flips cost more than the table's last entry. */
        bundle->tabled[warmth] = alike && heat > 0 && exponent_of(layout, 0, temperature) >= 0.25;
        if (bundle->tabled[warmth])
            fill_table(&bundle->tables[warmth], layout->graph, temperature);
    }
}

static void set_temperatures(void *chains, const double *temperatures) {
    lanes *pack = chains;
    for (int b = 0; b < pack->count; b++)
        set_bundle_temperatures(&pack->bundles[b], temperatures + b * pack->kernel->width);
}

/* ---- Work that threads share. ---- */

static int useful_threads(const void *layout) {
    return ((const lehr_lane_layout *)layout)->useful_threads;
}

static void lend(void *chains, const lehr_crew *crew) {
    ((lanes *)chains)->crew = crew;
}

static int count_shares(const lanes *pack) {
    int threads = (int)fmin(lehr_crew_threads(pack->crew), LEHR_MOST_SWEEPERS);
    if (threads == 1 || pack->layout->tangled)
        return threads;
    int each = pack->layout->part_count / (PARTS_A_SHARE * threads);
    return threads * (int)fmax(1, fmin(each, MOST_SHARES_A_THREAD));
}

/* One of the two sets of states is NULL. */
typedef struct transfer {
    const lanes *pack;
    const uint64_t *from;
    uint64_t *to;
    int shares;
} transfer;

static void transfer_share(void *argument, int share) {
    const transfer *job = argument;
    const lanes *pack = job->pack;
    size_t first = lehr_share_start(pack->words, share, job->shares);
    size_t end = lehr_share_start(pack->words, share + 1, job->shares);
    for (int b = 0; b < pack->count; b++) {
        size_t offset = pack->words * b * pack->kernel->width;
        if (job->from)
            pack->kernel->load(&pack->bundles[b], job->from + offset, first, end);
        else
            pack->kernel->store(&pack->bundles[b], job->to + offset, first, end);
    }
}

static void load(void *chains, const uint64_t *states) {
    transfer job = {.pack = chains, .from = states, .shares = count_shares(chains)};
    lehr_crew_each(job.pack->crew, job.shares, transfer_share, &job);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the job writes through it
static void store(void *chains, uint64_t *states) {
    transfer job = {.pack = chains, .to = states, .shares = count_shares(chains)};
    lehr_crew_each(job.pack->crew, job.shares, transfer_share, &job);
}

/* The positions from `from` up to `to`, which lie in one phase, and the parts that hold them. */
typedef struct passage {
    const lanes *pack;
    int32_t from, to;
    int first_part, parts, shares;
} passage;

/* Reads the spins that the last phase wrote, in order. They come from other cores' caches several
 * times faster so than when the sweep asks for them at random. */
static void fetch_last_phase(const lanes *pack, int first_part) {
    const lehr_lane_part *parts = pack->layout->parts;
    int end = first_part ? first_part : pack->layout->part_count, first = 0;
    while (parts[first].phase_end < end)
        first = parts[first].phase_end;
    if (parts[first].phase_end != end) /* this phase is under way already */
        return;
    size_t from = (size_t)parts[first].position * pack->kernel->site_bytes;
    size_t to = (size_t)parts[end].position * pack->kernel->site_bytes;
    for (int b = 0; b < pack->count; b++)
        for (size_t byte = from; byte < to; byte += CACHE_LINE)
            (void)*(const volatile int8_t *)&pack->bundles[b].spins[byte];
}

static void sweep_share(void *argument, int share) {
    const passage *job = argument;
    const lanes *pack = job->pack;
    int first = job->first_part + (int)lehr_share_start((size_t)job->parts, share, job->shares);
    int end = job->first_part + (int)lehr_share_start((size_t)job->parts, share + 1, job->shares);
    if (pack->layout->tangled && job->shares > 1)
        fetch_last_phase(pack, job->first_part);
    for (int p = first; p < end; p++) {
        const lehr_lane_part *part = &pack->layout->parts[p];
        int32_t from = part->position > job->from ? part->position : job->from;
        int32_t to = part[1].position < job->to ? part[1].position : job->to;
        for (int b = 0; b < pack->count; b++)
            pack->kernel->sweep(&pack->bundles[b], &pack->bundles[b].dice[p], from, to - from,
                                pack->flips[share].lane + b * pack->kernel->width);
    }
}

/* From `position` to the end of its phase, or for `steps` if that is sooner. */
static passage plan_passage(const lanes *pack, int32_t position, int32_t steps) {
    const lehr_lane_part *parts = pack->layout->parts;
    int first = 0;
    while (parts[parts[first].phase_end].position <= position)
        first = parts[first].phase_end;
    while (parts[first + 1].position <= position)
        first++;
    int end = first + 1;
    while (end < parts[first].phase_end && parts[end].position - position < steps)
        end++;
    int32_t length = parts[end].position - position;
    return (passage){.pack = pack,
                     .from = position,
                     .to = position + (length < steps ? length : steps),
                     .first_part = first,
                     .parts = end - first,
                     .shares = (int)fmin(end - first, count_shares(pack))};
}

static void sweep_in_phases(lanes *pack, int32_t position, int32_t steps, uint64_t *accepted) {
    while (steps > 0) {
        passage job = plan_passage(pack, position, steps);
        lehr_crew_each(pack->crew, job.shares, sweep_share, &job);
        steps -= job.to - job.from;
        position = job.to % pack->layout->graph->sites;
    }
    for (int share = 0, shares = count_shares(pack); share < shares; share++) {
        for (int c = 0; c < pack->chains; c++)
            accepted[c] += pack->flips[share].lane[c];
        pack->flips[share] = (lane_counts){0};
    }
}

static void sweep(void *chains, int32_t position, int32_t steps, uint64_t *accepted) {
    lanes *pack = chains;
    if (pack->layout->part_count > 1) {
        sweep_in_phases(pack, position, steps, accepted);
        return;
    }
    for (int b = 0; b < pack->count; b++)
        pack->kernel->sweep(&pack->bundles[b], pack->bundles[b].dice, position, steps,
                            accepted + b * pack->kernel->width);
}

static void sum_part(void *argument, int part) {
    const lanes *pack = argument;
    for (int b = 0; b < pack->count; b++)
        pack->kernel->sum_edges(&pack->bundles[b], part,
                                pack->sums[part] + b * pack->kernel->width);
}

static void energies(void *chains, double *values) {
    lanes *pack = chains;
    const lehr_graph *graph = pack->layout->graph;
    lehr_crew_each(pack->crew, pack->layout->part_count, sum_part, pack);
    double sums[LEHR_MOST_LANES] = {0};
    for (int p = 0; p < pack->layout->part_count; p++)
        for (int c = 0; c < pack->chains; c++)
            sums[c] += pack->sums[p][c];
    for (int c = 0; c < pack->chains; c++)
        values[c] = graph->offset + graph->scale * (sums[c] / 2);
}

static void archive_lanes(void *chains, lehr_archive *archive) {
    lanes *pack = chains;
    int width = pack->kernel->width;
    for (int p = 0; p < pack->layout->part_count; p++)
        for (int c = 0; c < pack->chains; c++) {
            lehr_lane_dice *dice = &pack->bundles[c / width].dice[p];
            if (c % 8 == 0)
                lehr_archive_stream(archive, &dice->streams, c % width / 8);
            if (p > 0)
                lehr_archive_random(archive, &dice->tiebreak[c % width]);
        }
}

const lehr_sweeper lehr_lane_sweeper = {
    .name = "lanes",
    .cycles = cycles,
    .bytes = bytes,
    .layout_new = layout_new,
    .layout_free = lehr_lane_layout_free,
    .chains_new = chains_new,
    .chains_free = chains_free,
    .load = load,
    .store = store,
    .set_temperatures = set_temperatures,
    .sweep = sweep,
    .energies = energies,
    .archive = archive_lanes,
    .useful_threads = useful_threads,
    .lend = lend,
    .warm_hubs = lehr_lane_warm_hubs,
};
