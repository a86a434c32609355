/* Dividing a tour into parts, sharing them among threads, and putting them together again. */
#include "models/tour/parts.h"

#include "models/tour/tree.h"
#include "support/memory.h"

#include <stdlib.h>

/* A part has from one to two times this many nodes, which fit a core's own cache. It is made of
 * blocks: runs of nodes that fill one box of the map's k-d tree. Smaller tours are not divided. */
enum { PART_NODES = 3000, BLOCKS_A_PART = 64, LEAST_PARTS = 4 };

/* The fewest steps for a node in one division: ten times the cost of putting the parts together. */
static const double LEAST_STEPS = 0.5;

typedef struct job {
    lehr_part part;
    int32_t begin, end; /* in the division's list of nodes */
    uint64_t steps, taken;
    double delta;
    bool done, failed;
    bool descending; /* its steps ran out before its descent did */
} job;

typedef struct lehr_division {
    const lehr_tour_chain *chain;
    lehr_random random; /* the chain's, when this is over */
    uint64_t seed;
    double temperature;
    int32_t job_count;
    job *jobs;
    int32_t *nodes, *place; /* part by part; and where each node stands among them */
    lehr_links *tour;
    bool *waits; /* for a search, in the descent that goes on */
    lehr_halt halt;
    int32_t first_open; /* this job makes progress even after a halt */
} division;

int32_t lehr_count_parts(const lehr_map *map) {
    int32_t parts = 1;
    while (map->space.size / (2 * parts) >= PART_NODES)
        parts *= 2;
    return map->space.points && parts >= LEAST_PARTS ? parts : 1;
}

void lehr_division_free(division *self) {
    if (!self)
        return;
    for (int32_t i = 0; self->jobs && i < self->job_count; i++)
        lehr_part_close(&self->jobs[i].part);
    free(self->jobs);
    free(self->nodes);
    free(self->place);
    free(self->tour);
    free(self->waits);
    free(self);
}

/* Halves the cities again and again, as their k-d tree did. */
static void bound_blocks(int32_t *starts, int32_t blocks, int32_t cities) {
    starts[blocks] = cities;
    for (int32_t width = blocks; width > 1; width /= 2)
        for (int32_t i = 0; i < blocks; i += width)
            starts[i + width / 2] = starts[i] + (starts[i + width] - starts[i]) / 2;
}

/* A point of each block, turned by a random angle in each plane of two successive axes. */
static void turn_blocks(division *self, const int32_t *starts, lehr_space *turned) {
    int width = turned->dimensions;
    const double *points = self->chain->map->space.points;
    for (int32_t i = 0; i < turned->size; i++)
        for (int axis = 0; axis < width; axis++)
            turned->points[i * width + axis] = points[(size_t)starts[i] * width + axis];
    for (int axis = 0; axis + 1 < width; axis++) {
        double slope = 2 * lehr_random_uniform(&self->random) - 1;
        for (int32_t i = 0; i < turned->size; i++) {
            double *at = &turned->points[i * width + axis], x = at[0], y = at[1];
            at[0] = x + slope * y;
            at[1] = y - slope * x;
        }
    }
}

/* The parts are the boxes of a k-d tree over the turned blocks. */
static void deal_blocks(division *self, const int32_t *starts, const lehr_tree *tree) {
    int32_t count = 0;
    for (int32_t j = 0; j < self->job_count; j++) {
        self->jobs[j].begin = count;
        for (int32_t i = j * BLOCKS_A_PART; i < (j + 1) * BLOCKS_A_PART; i++)
            for (int32_t a = starts[tree->points[i].index]; a < starts[tree->points[i].index + 1];
                 a++) {
                self->place[a] = count;
                self->nodes[count++] = a;
            }
        self->jobs[j].end = count;
    }
    if (self->chain->map->problem->open) { /* the hub is in no part */
        self->place[count] = count;
        self->tour[count] = lehr_sorted_links(self->chain->ring.nodes[count].links);
    }
}

/* False if out of memory. */
static bool divide(division *self) {
    static const int never = 0;
    const lehr_map *map = self->chain->map;
    int32_t blocks = self->job_count * BLOCKS_A_PART;
    lehr_space turned = {.size = blocks, .dimensions = map->space.dimensions};
    turned.points = lehr_alloc(blocks, turned.dimensions * sizeof *turned.points);
    int32_t *starts = lehr_alloc(blocks + 1, sizeof *starts);
    int32_t *identity = lehr_alloc(blocks, sizeof *identity);
    lehr_tree tree = {0};
    bool sound = turned.points && starts && identity;
    if (sound) {
        for (int32_t i = 0; i < blocks; i++)
            identity[i] = i;
        bound_blocks(starts, blocks, lehr_city_count(map->problem));
        turn_blocks(self, starts, &turned);
        sound = lehr_tree_build(&tree, &turned, identity, blocks, (lehr_helpers){0},
                                (lehr_halt){&never, &never});
    }
    if (sound)
        deal_blocks(self, starts, &tree);
    lehr_tree_free(&tree);
    free(turned.points);
    free(starts);
    free(identity);
    return sound;
}

/* A division that the clock cuts short is lost, so none takes more than half of what is left. */
static uint64_t steps_for(const lehr_tour_chain *chain, const lehr_slice *slice) {
    double size = chain->ring.size, left = (1 - slice->fraction) * (double)slice->anneal_steps;
    uint64_t steps = (uint64_t)fmax(LEAST_STEPS * size, fmin(left / 2, LEHR_DIVISION_STEPS * size));
    return steps < chain->allowance ? steps : chain->allowance;
}

static division *division_new(const lehr_tour_chain *chain, const lehr_slice *slice) {
    division *self = lehr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    size_t size = chain->ring.size;
    *self = (division){.chain = chain,
                       .random = chain->random,
                       .temperature = slice->temperature[0],
                       .job_count = chain->map->parts,
                       .jobs = lehr_alloc(chain->map->parts, sizeof *self->jobs),
                       .nodes = malloc(size * sizeof *self->nodes),
                       .place = malloc(size * sizeof *self->place),
                       .tour = malloc(size * sizeof *self->tour),
                       .waits = calloc(size, sizeof *self->waits)};
    if (!self->jobs || !self->nodes || !self->place || !self->tour || !self->waits ||
        !divide(self)) {
        lehr_division_free(self);
        return NULL;
    }
    self->seed = lehr_random_bits(&self->random);
    uint64_t steps = steps_for(chain, slice);
    for (int32_t i = 0; i < self->job_count; i++)
        self->jobs[i].steps = lehr_share_start(steps, i + 1, self->job_count) -
                              lehr_share_start(steps, i, self->job_count);
    return self;
}

static bool open_job(const division *self, int index) {
    job *own = &self->jobs[index];
    own->part = (lehr_part){.nodes = self->nodes + own->begin, .size = own->end - own->begin};
    if (!lehr_part_open(&own->part, self->chain, self->place, own->begin))
        return false;
    lehr_tour_chain *chain = own->part.chain;
    lehr_random_seed(&chain->random, self->seed, index);
    chain->site = lehr_random_node(chain);
    return true;
}

/* A descent must come back to the nodes that it has not reached, and to those with edges that it
 * could not cut. */
static void close_job(const division *self, job *own) {
    const lehr_part *part = &own->part;
    lehr_part_store(part, self->tour);
    for (int32_t i = 0; self->chain->descending && i < part->size; i++) {
        lehr_links fixed = part->map.fixed[i];
        self->waits[part->nodes[i]] =
            part->chain->queued[i] || fixed.to[0] != LEHR_NO_NODE || fixed.to[1] != LEHR_NO_NODE;
    }
    own->delta = part->chain->length;
    own->descending = part->chain->descending;
    own->done = true;
    lehr_part_close(&own->part);
}

static void work_on(void *argument, int index) {
    const division *self = argument;
    job *own = &self->jobs[index];
    if (own->done || (index != self->first_open && lehr_halted(self->halt)))
        return;
    own->failed = !own->part.chain && !open_job(self, index);
    if (own->failed)
        return;
    lehr_tour_chain *chain = own->part.chain;
    uint64_t taken = own->taken; /* apart from the jobs that other threads write */
    bool halted = false;
    while (!halted && taken < own->steps && chain->descending == self->chain->descending) {
        chain->allowance = own->steps - taken - 1;
        lehr_tour_move(chain, self->temperature);
        taken = own->steps - chain->allowance;
        halted = lehr_halted(self->halt);
    }
    own->taken = taken;
    if (!halted)
        close_job(self, own);
}

/* The rest of the descent, along the borders, is for the whole tour. */
static void queue_what_waits(lehr_tour_chain *chain, const division *self) {
    while (chain->waiting > 0)
        lehr_dequeue(chain);
    for (int32_t a = 0; a < chain->ring.size; a++)
        if (self->waits[a])
            lehr_enqueue(chain, a);
    for (int32_t i = 0; i < self->job_count; i++)
        chain->at_borders &= !self->jobs[i].descending;
    chain->descending = chain->waiting > 0;
}

/* Subtours that cannot be merged leave the tour as it was, and its descent undivided. */
static lehr_outcome unite(lehr_tour_chain *chain, division *self) {
    double delta = 0;
    for (int32_t i = 0; i < self->job_count; i++) {
        delta += self->jobs[i].delta;
        lehr_charge(chain, self->jobs[i].taken);
    }
    lehr_outcome merged = lehr_merge_subtours(chain->map, self->tour, self->place, &delta);
    chain->random = self->random;
    chain->at_borders = true;
    if (merged != LEHR_DONE)
        return merged == LEHR_FAILED ? LEHR_FAILED : LEHR_DONE;
    lehr_ring_load(&chain->ring, self->tour, 0, lehr_sorted_links(self->tour[0]).to[0]);
    chain->length += delta;
    if (chain->descending)
        queue_what_waits(chain, self);
    return LEHR_DONE;
}

lehr_outcome lehr_improve_parts(lehr_tour_chain *chain, const lehr_slice *slice) {
    if (!chain->division && !(chain->division = division_new(chain, slice)))
        return LEHR_FAILED;
    division *self = chain->division;
    self->halt = slice->halt;
    while (self->first_open < self->job_count && self->jobs[self->first_open].done)
        self->first_open++;
    if (self->first_open < self->job_count) {
        lehr_crew_each(slice->crew, self->job_count, work_on, self);
        bool finished = true;
        for (int32_t i = 0; i < self->job_count; i++) {
            if (self->jobs[i].failed)
                return LEHR_FAILED;
            finished &= self->jobs[i].done;
        }
        if (!finished || lehr_halted(slice->halt))
            return LEHR_HALTED;
    }
    lehr_outcome outcome = unite(chain, self);
    lehr_division_free(self);
    chain->division = NULL;
    return outcome;
}
