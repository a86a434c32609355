/* A pack of chains in lanes: as many bundles as the target's width needs, and their temperatures.
 */
#include "models/spins/lanes.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

typedef struct lanes {
    lehr_bundle *bundles;
    const lehr_lane_kernel *kernel;
    size_t words; /* in a state */
    int count;    /* of bundles */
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

static void *layout_new(const lehr_graph *graph, lehr_simd simd, lehr_halt halt) {
    return lehr_lane_layout_new(graph, LEHR_PICK_KERNEL(lehr_lane_kernel, simd), halt);
}

static void chains_free(void *chains) {
    lanes *pack = chains;
    for (int b = 0; b < pack->count; b++)
        free(pack->bundles[b].spins);
    free(pack->bundles);
    free(pack);
}

static void *chains_new(const void *opaque, uint64_t seed, int first, int count,
                        lehr_random *random) {
    const lehr_lane_layout *layout = opaque;
    int width = layout->kernel->width;
    lanes *pack = lehr_alloc(1, sizeof *pack);
    if (!pack)
        return NULL;
    *pack = (lanes){.kernel = layout->kernel, .words = lehr_state_words(layout->graph)};
    pack->bundles = lehr_alloc((size_t)(count + width - 1) / (size_t)width, sizeof *pack->bundles);
    bool sound = pack->bundles;
    for (int lane = 0; sound && lane < count; lane += width) {
        lehr_bundle *bundle = &pack->bundles[pack->count++];
        bundle->layout = layout;
        bundle->tiebreak = random + lane;
        bundle->count = count - lane < width ? count - lane : width;
        bundle->spins = lehr_alloc(64 * pack->words, layout->kernel->site_bytes);
        sound = bundle->spins;
        for (int k = 0; k < width / 8; k++) {
            lehr_random source;
            lehr_random_seed(&source, seed, LEHR_SWEEPER_STREAM + (uint64_t)(first + lane + 8 * k));
            lehr_stream_seed(&bundle->streams, k, &source);
        }
    }
    if (sound)
        return pack;
    chains_free(pack);
    return NULL;
}

/* The exponent of the Metropolis rule for one unit of cost. */
static double exponent_of(const lehr_lane_layout *layout, int level, double temperature) {
    double energy = 2 * fabs(layout->graph->scale) * layout->levels[level].unit;
    return energy < 1e9 * temperature ? energy / temperature : 1e9;
}

static void fill_table(lehr_bundle *bundle) {
    double energy = 2 * fabs(bundle->layout->graph->scale);
    for (int cost = 0; cost < 16; cost++) {
        int chance = (int)lehr_flip_chance(cost * energy, bundle->temperature[0]);
        for (int copy = cost; copy < 64; copy += 16) {
            bundle->table_high[copy] = (int8_t)(chance / 256 - 128);
            bundle->table_low[copy] = (int8_t)(chance % 256 - 128);
        }
    }
}

/* See chance_above in the kernel. */
static void fill_curves(lehr_bundle *bundle, int level) {
    int error = bundle->layout->levels[level].error;
    double cap = 0, rate = 0, shrink = 0;
    for (int lane = 0; lane < bundle->count; lane++) {
        double temperature = bundle->temperature[lane];
        if (lane == 0 || temperature != bundle->temperature[lane - 1]) {
            double exponent = exponent_of(bundle->layout, level, temperature);
            shrink = temperature > 0 ? 65400 * lehr_exp(-2 * error * exponent) : 0;
            exponent = fmin(exponent, 12);
            cap = exponent * INT16_MAX > 10 ? ceil(10 / exponent) : INT16_MAX;
            rate = 2048.0 * 65536 * exponent;
        }
        lehr_lane_curve *curve = &bundle->curves[level][lane % 2];
        curve->cap[lane / 2] = (int16_t)cap;
        curve->whole[lane / 2] = (uint16_t)((uint32_t)rate >> 16);
        curve->part[lane / 2] = (uint16_t)(uint32_t)rate;
        curve->shrink[lane / 2] = (uint16_t)shrink;
        curve->resting[lane / 2] = 63;
        curve->over[lane / 2] = 2;
        curve->under[lane / 2] = 16;
    }
}

static void set_bundle_temperatures(lehr_bundle *bundle, const double *temperatures) {
    const lehr_lane_layout *layout = bundle->layout;
    bool alike = true;
    for (int lane = 0; lane < bundle->count; lane++) {
        bundle->temperature[lane] = temperatures[lane];
        alike &= temperatures[lane] == temperatures[0];
    }
    bundle->quench = alike && temperatures[0] == 0;
    /* When it is hotter, too many flips cost more than the table's last entry. */
    bundle->tabled = alike && exponent_of(layout, 0, temperatures[0]) >= 0.25;
    if (bundle->tabled)
        fill_table(bundle);
    for (int level = 0; level < LEHR_LEVELS; level++)
        if (layout->levels[level].unit > 0)
            fill_curves(bundle, level);
}

static void set_temperatures(void *chains, const double *temperatures) {
    lanes *pack = chains;
    for (int b = 0; b < pack->count; b++)
        set_bundle_temperatures(&pack->bundles[b], temperatures + b * pack->kernel->width);
}

static void load(void *chains, const uint64_t *states) {
    lanes *pack = chains;
    for (int b = 0; b < pack->count; b++)
        pack->kernel->load(&pack->bundles[b], states + pack->words * b * pack->kernel->width);
}

static void store(void *chains, uint64_t *states) {
    lanes *pack = chains;
    for (int b = 0; b < pack->count; b++)
        pack->kernel->store(&pack->bundles[b], states + pack->words * b * pack->kernel->width);
}

static void sweep(void *chains, int32_t position, int32_t steps, uint64_t *accepted) {
    lanes *pack = chains;
    for (int b = 0; b < pack->count; b++)
        pack->kernel->sweep(&pack->bundles[b], position, steps, accepted + b * pack->kernel->width);
}

static void energies(void *chains, double *values) {
    lanes *pack = chains;
    for (int b = 0; b < pack->count; b++)
        pack->kernel->energies(&pack->bundles[b], values + b * pack->kernel->width);
}

static void archive_lanes(void *chains, lehr_archive *archive) {
    lanes *pack = chains;
    for (int b = 0; b < pack->count; b++)
        for (int k = 0; 8 * k < pack->bundles[b].count; k++)
            lehr_archive_stream(archive, &pack->bundles[b].streams, k);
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
};
