/* Bifurcation on a dense graph, in generations. The first starts at random. In the others each
 * trajectory starts between its own best state and the best of all, and settles afresh the sites
 * where they differ. The first generation finds deep valleys, and the others their floors. */
#include "models/spins/bifurcation/dense.h"

#include "models/spins/bifurcation/bifurcation.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    BLOCK_STEPS = LEHR_BLOCK * LEHR_TRAJECTORIES, /* a step is one site of one trajectory */
    DESCENTS = 2, /* sweeps at the end of a generation, before one that only measures */
};

/* The first generation takes this share of an anneal's sweeps, and each later one this share of the
 * first's. A trajectory needs some tens of sweeps, so in a short anneal the first takes more. */
static const double FIRST_SHARE = 0.42, LATER_SHARE = 0.17;
static const double LEAST_FIRST_SWEEPS = 50, MOST_FIRST_SWEEPS = 1e9;
/* A trajectory starts up to this far from the middle. A child starts up to this far from its
 * parents' midpoint, and so far into the schedule that it keeps what they share. */
static const double FIRST_NOISE = 0.5, CHILD_NOISE = 0.2, CHILD_PROGRESS = 0.33;

/* The stiffness is the field, beside the typical one, that holds a position at the wall. It falls
 * as a product of two straight lines. An evolution strategy chose these on glasses of 1,024 sites.
 */
static const double RECOIL = 1.5, FIRST_STIFFNESS = 1.76;
static const double STIFFNESS_FALLS[] = {0.95, 0.6};
/* No sum of products is expected to stray this many standard deviations. One that did would wrap,
 * the same on any target, and mislead one trajectory. */
static const double SAFE_DEVIATIONS = 6.5;

/* Where two states differ at half of N sites, rounding shifts their merits apart by about 0.6 N
 * times the square of the wall. Near rivals are shifted less, but their quench may gain more. */
static const double DOUBT_A_SITE = 1.5;
static const double PRODUCTS_A_CYCLE = 128;

typedef struct dense_layout {
    const lehr_graph *graph;
    lehr_dense_kernel *kernel;
    lehr_dense_block *blocks;
    int8_t *weights;
    int32_t sites; /* rounded up to whole blocks */
    int32_t run;
    double typical_field; /* of the rounded weights, at spins of 1 and -1 */
    double doubt;         /* a state whose merit is this much lower may truly be the better */
    double freezing;
} dense_layout;

typedef struct dense_trajectories {
    const dense_layout *layout;
    lehr_random *random;
    uint8_t *positions;
    uint64_t *elites; /* each trajectory's best state */
    double elite_merits[LEHR_TRAJECTORIES];
    double merits[LEHR_TRAJECTORIES];       /* of the sweep under way */
    double swept_merits[LEHR_TRAJECTORIES]; /* of the last whole one */
    int32_t credit;                         /* steps towards the next block */
    int32_t site, sweep, first_sweeps;
    bool bred;     /* a generation has ended */
    uint32_t ripe; /* a bit for each trajectory whose state is still to be harvested */
} dense_trajectories;

static double cycles(const lehr_graph *graph) {
    return 1 + graph->sites / PRODUCTS_A_CYCLE;
}

static double bytes(const lehr_graph *graph, int width) {
    return 1.25 * LEHR_TRAJECTORIES * width * (graph->sites + LEHR_BLOCK);
}

/* ---- The layout. ---- */

static void layout_free(void *opaque) {
    dense_layout *layout = opaque;
    free(layout->blocks);
    free(layout->weights);
    free(layout);
}

/* What turns a coupling into a byte, whose sign favours like spins. Small whole numbers stay. */
static double byte_factor(const lehr_graph *graph) {
    double heaviest = lehr_heaviest_coupling(graph);
    return -copysign(graph->integral && heaviest <= INT8_MAX ? 1 : INT8_MAX / heaviest,
                     graph->scale);
}

typedef struct moments {
    int64_t sum, squares;
} moments;

static moments add_row(dense_layout *layout, int32_t site, double factor) {
    const lehr_graph *graph = layout->graph;
    lehr_dense_block *block = &layout->blocks[site / LEHR_BLOCK];
    int row = site % LEHR_BLOCK;
    int8_t *weights = layout->weights + (size_t)(site - row) * (size_t)layout->sites;
    moments own = {0};
    for (size_t e = graph->first[site], end = graph->first[site + 1]; e < end; e++) {
        int32_t other = graph->neighbour[e];
        if (other == graph->sites) {
            block->biases[row] = (float)(LEHR_WALL * factor * graph->weight[e]);
            continue;
        }
        int8_t weight = (int8_t)lehr_nearest_whole(factor * graph->weight[e]);
        weights[lehr_quad_slot(other, row)] = weight;
        own.sum += weight;
        own.squares += (int64_t)weight * weight;
    }
    block->weights = weights;
    block->offsets[row] = block->biases[row] - (float)(LEHR_WALL * own.sum);
    for (int k = 0; k < LEHR_BLOCK; k++)
        block->within[k][row] = weights[lehr_quad_slot(site - row + k, row)];
    return own;
}

/* A word sums two products for each quad, and a position is at most twice the wall. */
static int32_t longest_run(double mean, double squares, int32_t quads) {
    double most = 2 * LEHR_WALL;
    int32_t run = 1;
    for (; run < quads; run++) {
        double terms = 2.0 * (run + 1);
        double deviation = most * sqrt(terms * squares / 2); /* half are at either wall */
        if (terms * most * fabs(mean) + SAFE_DEVIATIONS * deviation > INT16_MAX)
            break;
    }
    return run;
}

static void *layout_new(const lehr_graph *graph, lehr_simd simd, lehr_halt halt) {
    dense_layout *layout = malloc(sizeof *layout);
    if (!layout)
        return NULL;
    size_t blocks = ((size_t)graph->sites + LEHR_BLOCK - 1) / LEHR_BLOCK;
    *layout = (dense_layout){.graph = graph,
                             .kernel = LEHR_PICK_KERNEL(lehr_relax_block, simd),
                             .blocks = lehr_alloc(blocks, sizeof *layout->blocks),
                             .weights = lehr_alloc(LEHR_BLOCK * blocks, LEHR_BLOCK * blocks),
                             .sites = (int32_t)(LEHR_BLOCK * blocks)};
    bool sound = layout->blocks && layout->weights;
    double factor = byte_factor(graph), cells = (double)graph->sites * graph->sites;
    double mean = 0, squares = 0;
    for (int32_t i = 0; sound && i < graph->sites; i++) {
        moments row = add_row(layout, i, factor);
        mean += (double)row.sum / cells;
        squares += (double)row.squares / cells;
        sound = !lehr_halted(halt);
    }
    if (!sound) {
        layout_free(layout);
        return NULL;
    }
    layout->run = longest_run(mean, squares, layout->sites / LEHR_QUAD);
    layout->typical_field = sqrt(graph->sites * (squares - mean * mean));
    layout->freezing = fabs(graph->scale / factor) * layout->typical_field;
    if (fabs(factor) != 1 || !graph->integral)
        layout->doubt = DOUBT_A_SITE * LEHR_WALL * LEHR_WALL * graph->sites;
    return layout;
}

static double freezing_temperature(const void *opaque) {
    const dense_layout *layout = opaque;
    return layout->freezing;
}

/* ---- Generations. ---- */

static uint64_t *elite_of(const dense_trajectories *self, int trajectory) {
    return self->elites + lehr_state_words(self->layout->graph) * (size_t)trajectory;
}

static void read_signs(const dense_trajectories *self, int trajectory, uint64_t *state) {
    const lehr_graph *graph = self->layout->graph;
    memset(state, 0, lehr_state_words(graph) * sizeof *state);
    for (int32_t i = 0; i < graph->sites; i++)
        lehr_toggle(state, i, self->positions[lehr_quad_slot(i, trajectory)] < LEHR_WALL);
}

/* Puts a trajectory near the midpoint of two states, or of one and the other's mirror image.
 * Without states, it is near the middle. */
static void place_between(dense_trajectories *self, int trajectory, const uint64_t *one,
                          const uint64_t *other, double noise) {
    int32_t sites = self->layout->graph->sites, differing = 0;
    for (int32_t w = 0; one && 64 * w < sites; w++)
        differing += __builtin_popcountll(one[w] ^ other[w]);
    bool mirrored = 2 * differing > sites;
    int reach = (int)(noise * LEHR_WALL);
    uint64_t bits = 0;
    for (int32_t i = 0; i < sites; i++, bits >>= 8) {
        if (i % 8 == 0)
            bits = lehr_random_bits(self->random);
        int down = one ? lehr_bit(one, i) + (lehr_bit(other, i) != mirrored) : 1;
        int position = LEHR_WALL * (2 - down) - reach + (int)(bits % 256) * (2 * reach + 1) / 256;
        position = position < 0 ? 0 : position;
        position = position > 2 * LEHR_WALL ? 2 * LEHR_WALL : position;
        self->positions[lehr_quad_slot(i, trajectory)] = (uint8_t)position;
    }
}

static int highest(const double *merits) {
    int best = 0;
    for (int t = 1; t < LEHR_TRAJECTORIES; t++)
        best = merits[t] > merits[best] ? t : best;
    return best;
}

static void breed(dense_trajectories *self) {
    const uint64_t *leader = elite_of(self, highest(self->elite_merits));
    for (int t = 0; t < LEHR_TRAJECTORIES; t++)
        if (self->bred)
            place_between(self, t, leader, elite_of(self, t), CHILD_NOISE);
        else
            place_between(self, t, NULL, NULL, FIRST_NOISE);
}

static bool is_known(const dense_trajectories *self, double merit) {
    for (int t = 0; t < LEHR_TRAJECTORIES; t++)
        if (self->elite_merits[t] == merit)
            return true;
    return false;
}

/* A child that beats its parent takes its place, unless it is already there: copies would soon
 * leave nothing to recombine. */
static void select_children(dense_trajectories *self) {
    const double *merits = self->swept_merits;
    double best = fmax(merits[highest(merits)], self->elite_merits[highest(self->elite_merits)]);
    for (int t = 0; t < LEHR_TRAJECTORIES; t++) {
        if (is_known(self, merits[t]))
            continue;
        if (merits[t] >= best - self->layout->doubt)
            self->ripe |= 1U << t;
        if (merits[t] > self->elite_merits[t]) {
            self->elite_merits[t] = merits[t];
            read_signs(self, t, elite_of(self, t));
        }
    }
    self->bred = true;
}

static bool harvest(void *opaque, uint64_t *state) {
    dense_trajectories *self = opaque;
    if (!self->ripe)
        return false;
    read_signs(self, __builtin_ctz(self->ripe), state);
    self->ripe &= self->ripe - 1;
    return true;
}

static int moving_sweeps(const dense_trajectories *self) {
    return self->bred ? (int)(self->first_sweeps * LATER_SHARE) : self->first_sweeps;
}

/* The first generation hurries if the anneal would end before it. */
static lehr_dense_pass plan_pass(const dense_trajectories *self, double progress) {
    const dense_layout *layout = self->layout;
    lehr_dense_pass pass = {.quads = layout->sites / LEHR_QUAD, .run = layout->run, .recoil = -1};
    int moving = moving_sweeps(self);
    if (self->sweep == moving + DESCENTS) /* nothing moves */
        return pass;
    if (self->sweep >= moving) { /* each site goes to its field's wall, or else to the nearer */
        pass.gain = 4 * LEHR_WALL;
        pass.recoil = -2 * LEHR_WALL;
        return pass;
    }
    double share = (double)self->sweep / moving;
    share = self->bred ? CHILD_PROGRESS + (1 - CHILD_PROGRESS) * share : fmax(share, progress);
    double stiffness =
        FIRST_STIFFNESS * (1 - STIFFNESS_FALLS[0] * share) * (1 - STIFFNESS_FALLS[1] * share);
    pass.gain = (float)((1 + RECOIL) / (stiffness * layout->typical_field));
    pass.recoil = (float)RECOIL;
    return pass;
}

static void move_block(dense_trajectories *self, double progress) {
    const dense_layout *layout = self->layout;
    if (self->site == 0 && self->sweep == 0)
        breed(self);
    layout->kernel(self->positions, &layout->blocks[self->site / LEHR_BLOCK], self->site,
                   plan_pass(self, progress), self->merits);
    self->site = (self->site + LEHR_BLOCK) % layout->sites;
    if (self->site > 0)
        return;
    memcpy(self->swept_merits, self->merits, sizeof self->merits);
    memset(self->merits, 0, sizeof self->merits);
    if (self->sweep++ < moving_sweeps(self) + DESCENTS)
        return;
    self->sweep = 0;
    select_children(self);
}

static int32_t advance(void *opaque, double progress, int32_t steps) {
    dense_trajectories *self = opaque;
    int32_t taken = 0;
    while (!self->ripe && steps - taken >= BLOCK_STEPS - self->credit) {
        taken += BLOCK_STEPS - self->credit;
        self->credit = 0;
        move_block(self, progress);
    }
    if (self->ripe)
        return taken;
    self->credit += steps - taken;
    return steps;
}

static void offer(const void *opaque, uint64_t *state) {
    const dense_trajectories *self = opaque;
    read_signs(self, highest(self->swept_merits), state);
}

/* ---- A pack's trajectories. ---- */

static size_t position_count(const dense_layout *layout) {
    return (size_t)layout->sites * LEHR_TRAJECTORIES;
}

static void trajectories_free(void *opaque) {
    dense_trajectories *self = opaque;
    free(self->positions);
    free(self->elites);
    free(self);
}

static void *trajectories_new(const void *opaque, int chains, lehr_random *random) {
    (void)chains;
    const dense_layout *layout = opaque;
    dense_trajectories *self = lehr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->layout = layout;
    self->random = random;
    self->positions = lehr_alloc(position_count(layout), sizeof *self->positions);
    self->elites =
        lehr_alloc(LEHR_TRAJECTORIES * lehr_state_words(layout->graph), sizeof *self->elites);
    if (self->positions && self->elites)
        return self;
    trajectories_free(self);
    return NULL;
}

static void start(void *opaque, double steps) {
    dense_trajectories *self = opaque;
    *self = (dense_trajectories){self->layout, self->random, self->positions, self->elites,
                                 .bred = false};
    double sweeps = steps / LEHR_TRAJECTORIES / self->layout->sites;
    sweeps = fmax(FIRST_SHARE * sweeps, fmin(LEAST_FIRST_SWEEPS, sweeps - DESCENTS - 1));
    self->first_sweeps = (int32_t)fmin(fmax(2, sweeps), MOST_FIRST_SWEEPS);
    for (int t = 0; t < LEHR_TRAJECTORIES; t++)
        self->elite_merits[t] = -INFINITY;
}

static void archive_trajectories(void *opaque, lehr_archive *archive) {
    dense_trajectories *self = opaque;
    const dense_layout *layout = self->layout;
    size_t words = lehr_state_words(layout->graph);
    LEHR_ARCHIVE(archive, self->credit);
    LEHR_ARCHIVE(archive, self->site);
    LEHR_ARCHIVE(archive, self->sweep);
    LEHR_ARCHIVE(archive, self->first_sweeps);
    lehr_archive_flag(archive, &self->bred);
    lehr_archive_require(archive,
                         self->first_sweeps > 1 && self->first_sweeps <= MOST_FIRST_SWEEPS);
    lehr_archive_require(archive, self->credit >= 0 && self->credit < BLOCK_STEPS);
    lehr_archive_require(archive, self->site >= 0 && self->site < layout->sites &&
                                      self->site % LEHR_BLOCK == 0);
    lehr_archive_require(archive,
                         self->sweep >= 0 && self->sweep <= moving_sweeps(self) + DESCENTS);
    LEHR_ARCHIVE_ARRAY(archive, self->elite_merits, LEHR_TRAJECTORIES);
    LEHR_ARCHIVE_ARRAY(archive, self->merits, LEHR_TRAJECTORIES);
    LEHR_ARCHIVE_ARRAY(archive, self->swept_merits, LEHR_TRAJECTORIES);
    LEHR_ARCHIVE_ARRAY(archive, self->positions, position_count(layout));
    for (int t = 0; t < LEHR_TRAJECTORIES; t++) {
        uint64_t *elite = elite_of(self, t);
        LEHR_ARCHIVE_ARRAY(archive, elite, words);
        lehr_archive_require(archive, elite[words - 1] >> layout->graph->sites % 64 == 0);
    }
}

const lehr_bifurcation lehr_dense_bifurcation = {
    .longest = INFINITY,
    .share = 0.6,
    .cycles = cycles,
    .bytes = bytes,
    .layout_new = layout_new,
    .layout_free = layout_free,
    .trajectories_new = trajectories_new,
    .trajectories_free = trajectories_free,
    .start = start,
    .advance = advance,
    .freezing_temperature = freezing_temperature,
    .harvest = harvest,
    .offer = offer,
    .archive = archive_trajectories,
};
