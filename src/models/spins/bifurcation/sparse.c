/* Bifurcation on a sparse graph: its layout, and the trajectories' life around the kernel. */
#include "models/spins/bifurcation/sparse.h"

#include "models/spins/bifurcation/bifurcation.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    CHAINS_A_TRAJECTORY = 4, /* for 16 trajectories to a pack of 64 */
    VISITS_A_STEP = 2,       /* so that a step costs about what a pack's step of flips does */
    MOST_LANES = 16,
};

/* From the start to the end, for a typical field of 1. An evolution strategy chose these on random
 * graphs of 3,000 sites and degree 7, and changes of a tenth make no difference. */
static const double FIRST_GAIN = 1.7, LAST_GAIN = 7, FIRST_RECOIL = 1.5, LAST_RECOIL = 1.8;

/* Sites of one degree, not counting their fields. */
typedef struct degree_class {
    int32_t first; /* place */
    size_t first_edge;
} degree_class;

typedef struct sparse_layout {
    const lehr_graph *graph;
    const lehr_sparse_kernel *kernel;
    degree_class *classes; /* by degree, and one more which marks the end */
    int32_t *place_of, *neighbours;
    int16_t *weights, *biases;
} sparse_layout;

typedef struct sparse_trajectories {
    const sparse_layout *layout;
    int16_t *positions; /* by bundle of the kernel's lanes, then place, then lane */
    lehr_random *random;
    int chains, count, bundles;
    int32_t place; /* how far the sweep has come */
} sparse_trajectories;

static double bytes(const lehr_graph *graph, int width) {
    return (double)graph->sites * sizeof(int16_t) * width / CHAINS_A_TRAJECTORY;
}

static void layout_free(void *opaque) {
    sparse_layout *layout = opaque;
    free(layout->classes);
    free(layout->place_of);
    free(layout->neighbours);
    free(layout->weights);
    free(layout->biases);
    free(layout);
}

/* A site's couplings, and their squares' sum in units of the heaviest. */
typedef struct couplings {
    int32_t count;
    double squares;
} couplings;

static couplings couplings_of(const lehr_graph *graph, int32_t site) {
    couplings own = {0};
    double unit = 1 / graph->heaviest;
    for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++)
        if (graph->neighbour[e] != graph->sites) {
            own.count++;
            own.squares += graph->weight[e] * unit * (graph->weight[e] * unit);
        }
    return own;
}

/* A counting sort by degree. */
static bool place_sites(sparse_layout *layout, const couplings *sites) {
    int32_t count = layout->graph->sites, most = 0;
    for (int32_t i = 0; i < count; i++)
        most = sites[i].count > most ? sites[i].count : most;
    degree_class *classes = layout->classes = calloc((size_t)most + 2, sizeof *classes);
    if (!classes)
        return false;
    for (int32_t i = 0; i < count; i++)
        layout->place_of[i] = classes[sites[i].count + 1].first++;
    for (int32_t degree = 0; degree <= most; degree++) {
        size_t edges = (size_t)degree * (size_t)classes[degree + 1].first;
        classes[degree + 1].first_edge = classes[degree].first_edge + edges;
        classes[degree + 1].first += classes[degree].first;
    }
    for (int32_t i = 0; i < count; i++)
        layout->place_of[i] += classes[sites[i].count].first;
    return true;
}

static int16_t nearest_word(double value) {
    return (int16_t)lehr_nearest_whole(value < -INT16_MAX ? -INT16_MAX : fmin(value, INT16_MAX));
}

/* Weights are divided by the site's typical field, and by the root of that beside the mean site's:
 * weak sites would otherwise decide too late. No weight may outgrow a word. */
static void add_site(sparse_layout *layout, int32_t site, couplings own, double mean_squares) {
    const lehr_graph *graph = layout->graph;
    const degree_class *class = &layout->classes[own.count];
    int32_t place = layout->place_of[site];
    size_t at = class->first_edge + (size_t)(place - class->first) * (size_t)own.count;
    double squares = own.squares > 0 ? own.squares : mean_squares;
    double boost = fmin(sqrt(sqrt(mean_squares / squares)), (double)INT16_MAX / LEHR_WEIGHT_ONE);
    double factor = -copysign(boost / sqrt(squares), graph->scale) / graph->heaviest;
    double bias = own.count / 2.0; /* each product is rounded down */
    for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++) {
        double weight = factor * graph->weight[e];
        if (graph->neighbour[e] == graph->sites) {
            bias += LEHR_FIELD_ONE * weight;
            continue;
        }
        layout->neighbours[at] = layout->place_of[graph->neighbour[e]];
        layout->weights[at++] = nearest_word(LEHR_WEIGHT_ONE * weight);
    }
    layout->biases[place] = (int16_t)(nearest_word(2 * bias) / 2); /* with room for the sum */
}

static void *layout_new(const lehr_graph *graph, lehr_simd simd, lehr_halt halt) {
    sparse_layout *layout = malloc(sizeof *layout);
    if (!layout)
        return NULL;
    size_t count = (size_t)graph->sites, edges = graph->first[count];
    *layout = (sparse_layout){.graph = graph,
                              .kernel = LEHR_PICK_KERNEL(lehr_sparse_kernel, simd),
                              .place_of = lehr_alloc_raw(count, sizeof *layout->place_of),
                              .neighbours = lehr_alloc_raw(edges, sizeof *layout->neighbours),
                              .weights = lehr_alloc_raw(edges, sizeof *layout->weights),
                              .biases = lehr_alloc_raw(count, sizeof *layout->biases)};
    couplings *sites = lehr_alloc_raw(count, sizeof *sites);
    bool sound =
        layout->place_of && layout->neighbours && layout->weights && layout->biases && sites;
    double mean_squares = 0;
    for (int32_t i = 0; sound && i < graph->sites; i++) {
        sites[i] = couplings_of(graph, i);
        mean_squares += sites[i].squares / graph->sites;
    }
    sound = sound && place_sites(layout, sites);
    for (int32_t i = 0; sound && i < graph->sites; i++) {
        add_site(layout, i, sites[i], mean_squares);
        sound = !lehr_halted(halt);
    }
    free(sites);
    if (sound)
        return layout;
    layout_free(layout);
    return NULL;
}

static int16_t *bundle_of(const sparse_trajectories *self, int bundle) {
    const sparse_layout *layout = self->layout;
    return self->positions +
           (size_t)bundle * (size_t)layout->graph->sites * (size_t)layout->kernel->lanes;
}

static int16_t *position_of(const sparse_trajectories *self, int trajectory, int32_t place) {
    int lanes = self->layout->kernel->lanes;
    return bundle_of(self, trajectory / lanes) + (size_t)place * (size_t)lanes + trajectory % lanes;
}

static void trajectories_free(void *opaque) {
    sparse_trajectories *self = opaque;
    free(self->positions);
    free(self);
}

static void *trajectories_new(const void *opaque, int chains, lehr_random *random) {
    const sparse_layout *layout = opaque;
    sparse_trajectories *self = lehr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    int lanes = layout->kernel->lanes;
    *self = (sparse_trajectories){.layout = layout, .random = random, .chains = chains};
    self->count = (chains + CHAINS_A_TRAJECTORY - 1) / CHAINS_A_TRAJECTORY;
    self->bundles = (self->count + lanes - 1) / lanes;
    self->positions = lehr_alloc((size_t)layout->graph->sites,
                                 (size_t)self->bundles * (size_t)lanes * sizeof *self->positions);
    if (self->positions)
        return self;
    trajectories_free(self);
    return NULL;
}

/* At random, an eighth of the way to either wall. */
static void start(void *opaque, double steps) {
    (void)steps;
    sparse_trajectories *self = opaque;
    int32_t sites = self->layout->graph->sites;
    size_t lanes = (size_t)self->layout->kernel->lanes;
    for (int32_t first = 0; first < sites; first += 64)
        for (int t = 0; t < self->count; t++) {
            uint64_t bits = lehr_random_bits(&self->random[CHAINS_A_TRAJECTORY * t]);
            int16_t *position = position_of(self, t, first);
            for (int32_t k = 0; k < 64 && k < sites - first; k++, position += lanes)
                *position = (int16_t)((2 * (int)(bits >> k & 1) - 1) * (LEHR_POSITION_ONE / 8));
        }
    self->place = 0;
}

static int32_t advance(void *opaque, double progress, int32_t steps) {
    sparse_trajectories *self = opaque;
    const sparse_layout *layout = self->layout;
    double gain = 1 / ((1 - progress) / FIRST_GAIN + progress / LAST_GAIN);
    double recoil = FIRST_RECOIL + progress * (LAST_RECOIL - FIRST_RECOIL);
    lehr_sparse_span span = {.biases = layout->biases,
                             .gain = (int16_t)(LEHR_GAIN_ONE * gain),
                             .recoil = (int16_t)(LEHR_GAIN_ONE * recoil)};
    for (int32_t left = VISITS_A_STEP * steps; left > 0; left -= span.count) {
        span.first = self->place;
        if (span.first == 0)
            span.degree = 0;
        while (layout->classes[span.degree + 1].first <= span.first)
            span.degree++;
        const degree_class *class = &layout->classes[span.degree];
        size_t edge = class->first_edge + (size_t)(span.first - class->first) * (size_t)span.degree;
        span.neighbours = layout->neighbours + edge;
        span.weights = layout->weights + edge;
        span.count = class[1].first - span.first < left ? class[1].first - span.first : left;
        for (int b = 0; b < self->bundles; b++)
            layout->kernel->relax(bundle_of(self, b), &span);
        self->place = (span.first + span.count) % layout->graph->sites;
    }
    return steps;
}

static void offer(const void *opaque, uint64_t *states) {
    const sparse_trajectories *self = opaque;
    const sparse_layout *layout = self->layout;
    size_t words = lehr_state_words(layout->graph);
    for (size_t w = 0; w < words; w++) {
        uint64_t signs[MOST_LANES] = {0};
        int count = w + 1 < words ? 64 : layout->graph->sites % 64;
        for (int b = 0; b < self->bundles; b++)
            layout->kernel->signs(bundle_of(self, b), layout->place_of + 64 * w, count,
                                  signs + b * layout->kernel->lanes);
        for (int c = 0; c < self->chains; c++)
            states[words * (size_t)c + w] = signs[c / CHAINS_A_TRAJECTORY];
    }
}

static void archive_trajectories(void *opaque, lehr_archive *archive) {
    sparse_trajectories *self = opaque;
    int32_t sites = self->layout->graph->sites;
    LEHR_ARCHIVE(archive, self->place);
    lehr_archive_require(archive, self->place >= 0 && self->place < sites);
    for (int32_t place = 0; place < sites; place++)
        for (int t = 0; t < self->count; t++)
            LEHR_ARCHIVE(archive, *position_of(self, t, place));
}

const lehr_bifurcation lehr_sparse_bifurcation = {
    .longest = 400, /* its trajectories level off, and a population of flips does not */
    .share = 0.9,
    .bytes = bytes,
    .layout_new = layout_new,
    .layout_free = layout_free,
    .trajectories_new = trajectories_new,
    .trajectories_free = trajectories_free,
    .start = start,
    .advance = advance,
    .offer = offer,
    .archive = archive_trajectories,
};
