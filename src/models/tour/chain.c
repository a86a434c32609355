/* A chain's life: making, starting, saving and freeing it. */
#include "models/tour/chain.h"

#include "models/tour/parts.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* The least by which the lengths are blurred for a chain's first tour; the most is twice this.
 * Where the assignment is nearly a tour, a first tour should keep most of it. */
static const double NOISE = 1, ASSIGNED_NOISE = 0.15;

void lehr_tour_chain_free(void *pack) {
    lehr_tour_chain *chain = pack;
    lehr_ring_free(&chain->ring);
    lehr_pieces_free(&chain->pieces);
    lehr_matching_free(chain->matching);
    lehr_division_free(chain->division);
    free(chain->queue);
    free(chain->queued);
    free(chain->donor);
    free(chain->popularity);
    free(chain->marks);
    free(chain->trail);
    free(chain->differing);
    free(chain);
}

void *lehr_tour_chain_new(const void *context, int first, int count) {
    (void)count;
    const lehr_map *map = context;
    int32_t size = map->space.size;
    lehr_tour_chain *chain = lehr_alloc(1, sizeof *chain);
    if (!chain)
        return NULL;
    chain->map = map;
    chain->number = first;
    lehr_random_seed(&chain->random, map->setup.seed, first);
    /* These are large, and a run that is short of time never touches most of their pages. */
    chain->queue = calloc(size, sizeof *chain->queue);
    chain->queued = calloc(size, sizeof *chain->queued);
    chain->donor = calloc(size, sizeof *chain->donor);
    chain->popularity = calloc(size, sizeof *chain->popularity);
    chain->marks = calloc(size, sizeof *chain->marks);
    chain->trail = malloc(lehr_trail_size(map) * sizeof *chain->trail);
    chain->differing = malloc(size * sizeof *chain->differing);
    if (lehr_ring_init(&chain->ring, size) &&
        (!lehr_seeks_cycle(map) ||
         lehr_pieces_init(&chain->pieces, &chain->ring, map->setup.simd)) &&
        chain->queue && chain->queued && chain->donor && chain->popularity && chain->marks &&
        chain->trail && chain->differing)
        return chain;
    lehr_tour_chain_free(chain);
    return NULL;
}

void lehr_tour_chain_put(void *pack, int index, const void *state, lehr_score score) {
    (void)index;
    lehr_tour_chain *chain = pack;
    const lehr_links *tour = state;
    lehr_ring_load(&chain->ring, tour, 0, tour[0].to[0]);
    chain->pieces.loaded = false;
    chain->length =
        chain->map->problem->barrier > 0 ? lehr_tour_length(chain->map, tour) : score.energy;
    chain->unvaried = false;
    lehr_matching_free(chain->matching);
    chain->matching = NULL;
    lehr_division_free(chain->division);
    chain->division = NULL;
    if (lehr_seeks_cycle(chain->map))
        lehr_enqueue_all(chain);
}

void lehr_tour_chain_start(void *pack, uint64_t anneal, const void *state) {
    lehr_tour_chain *chain = pack;
    const lehr_map *map = chain->map;
    double length = state ? lehr_tour_length(map, state) : map->first_length;
    lehr_tour_chain_put(chain, 0, state ? state : map->first_tour, (lehr_score){.energy = length});
    /* Copies of one tour could not breed, so in a population only the first chain keeps a start,
     * unless the user also says how far to heat it. */
    chain->unvaried = map->breeding && (!state || (chain->number > 0 && !map->setup.scheduled));
    chain->has_donor = false;
    chain->donors = 0;
    chain->at_borders = false;
    chain->site = lehr_random_node(chain);
    if (anneal > 0)
        memset(chain->popularity, 0, map->space.size * sizeof *chain->popularity);
    chain->descending = !map->setup.plain && !lehr_seeks_cycle(map);
    if (chain->descending)
        lehr_enqueue_all(chain);
}

/* The random stream moves on only at the end, so a snapshot need not hold the work under way. */
lehr_outcome lehr_tour_chain_vary(lehr_tour_chain *chain, lehr_halt halt) {
    lehr_links *tour = chain->donor;
    lehr_random random = chain->random;
    double noise =
        (chain->map->assigned ? ASSIGNED_NOISE : NOISE) * (1 + lehr_random_uniform(&random));
    uint64_t salt = lehr_random_bits(&random);
    if (!chain->matching)
        chain->matching = lehr_matching_new(chain->map, noise, salt, tour);
    if (!chain->matching)
        return LEHR_FAILED;
    lehr_outcome outcome = lehr_matching_advance(chain->matching, halt);
    if (outcome == LEHR_DONE) {
        chain->random = random;
        lehr_tour_chain_put(chain, 0, tour,
                            (lehr_score){.energy = lehr_tour_length(chain->map, tour)});
    }
    return outcome;
}

static bool archive_node(const lehr_tour_chain *chain, int32_t *node, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, *node);
    return lehr_archive_require(archive, *node >= 0 && *node < chain->ring.size);
}

/* Moves depend on the nodes' ranks, but not on where the ring's segments end. */
static void archive_ring(lehr_tour_chain *chain, lehr_archive *archive) {
    lehr_ring *ring = &chain->ring;
    lehr_links *tour = (lehr_links *)chain->trail;
    int32_t first = 0, second = 0;
    lehr_settle_ring(chain);
    if (!lehr_loading(archive)) {
        while (lehr_ring_rank(ring, first) != 0)
            first++;
        second = lehr_ring_next(ring, first);
    }
    lehr_ring_store(ring, tour);
    if (archive_node(chain, &first, archive) && archive_node(chain, &second, archive) &&
        lehr_archive_require(archive, lehr_linked(tour[first], second)) && lehr_loading(archive))
        lehr_ring_load(ring, tour, first, second);
}

static void archive_queue(lehr_tour_chain *chain, lehr_archive *archive) {
    int32_t count = chain->waiting, size = chain->ring.size;
    LEHR_ARCHIVE(archive, count);
    lehr_archive_require(archive, count >= 0 && count <= size && (count > 0 || !chain->descending));
    while (lehr_loading(archive) && chain->waiting > 0)
        lehr_dequeue(chain);
    for (int32_t i = 0; i < count && !archive->failed; i++) {
        int32_t a = chain->queue[(chain->head + i) % size];
        if (archive_node(chain, &a, archive) && lehr_loading(archive))
            lehr_enqueue(chain, a);
    }
}

void lehr_tour_chain_archive(void *pack, lehr_archive *archive) {
    lehr_tour_chain *chain = pack;
    lehr_archive_random(archive, &chain->random);
    LEHR_ARCHIVE(archive, chain->length);
    archive_ring(chain, archive);
    lehr_archive_flag(archive, &chain->unvaried);
    lehr_archive_flag(archive, &chain->descending);
    lehr_archive_flag(archive, &chain->at_borders);
    archive_queue(chain, archive);
    archive_node(chain, &chain->site, archive);
    lehr_archive_flag(archive, &chain->has_donor);
    if (chain->has_donor)
        lehr_tour_archive_state(chain->map, chain->donor, archive);
    lehr_archive_words(archive, &chain->donors, 1, 1);
    if (chain->map->breeding)
        lehr_archive_words(archive, chain->popularity,
                           (size_t)chain->ring.size * sizeof *chain->popularity, 1);
}
