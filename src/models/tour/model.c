/* Which move a chain makes next, and the tables that the engine sees. */
#include "models/tour/chain.h"

#include "models/tour/parts.h"
#include "support/memory.h"

#include <string.h>

/* An anneal begins by descending to a local optimum. Most searches there end at once, so in a
 * population, whose plan rests on how long this takes, all those from one node count as one step.
 */
static bool descend(lehr_tour_chain *chain) {
    uint64_t allowance = chain->allowance;
    if (chain->map->breeding)
        chain->allowance = 2 * LEHR_DESCENT_DEPTH;
    chain->flips = 0;
    double gain = lehr_improve_from(chain, lehr_dequeue(chain));
    if (chain->map->breeding)
        chain->allowance = allowance;
    chain->length -= gain;
    chain->descending = chain->waiting > 0;
    return gain > 0;
}

bool lehr_tour_move(lehr_tour_chain *chain, double temperature) {
    const lehr_map *map = chain->map;
    if (chain->ring.size < 4) /* there is only one tour */
        return false;
    if (chain->descending)
        return descend(chain);
    if (chain->has_donor) {
        chain->has_donor = false;
        bool changed = lehr_cross_over(chain, map->breeding ? temperature : 0);
        if (changed && lehr_seeks_cycle(map))
            lehr_enqueue_all(chain);
        return changed;
    }
    if (map->setup.plain)
        return lehr_plain_step(chain, temperature);
    if (lehr_seeks_cycle(map))
        return lehr_rotation_step(chain, temperature);
    return lehr_large_step(chain, temperature);
}

static bool meets(const lehr_tour_chain *chain, double target) {
    lehr_score score = lehr_tour_rate(chain->map->problem, chain->length, 0);
    return score.violation == 0 && score.energy <= target;
}

static bool works_in_parts(const lehr_tour_chain *chain) {
    return chain->map->parts > 0 && !chain->has_donor && !(chain->descending && chain->at_borders);
}

static lehr_outcome take_steps(lehr_tour_chain *chain, lehr_slice *slice) {
    while (slice->taken < slice->steps) {
        uint64_t before = slice->taken;
        if (before > 0 && lehr_halted(slice->halt))
            return LEHR_HALTED;
        chain->allowance = slice->limit - before - 1;
        bool accepted;
        if (works_in_parts(chain)) {
            double length = chain->length;
            lehr_outcome outcome = lehr_improve_parts(chain, slice);
            if (outcome != LEHR_DONE)
                return outcome;
            accepted = chain->length != length;
        } else {
            accepted = lehr_tour_move(chain, slice->temperature[0]);
        }
        slice->taken = slice->limit - chain->allowance;
        slice->accepted[0] += accepted ? slice->taken - before : 0;
        if (chain->length <= slice->target && meets(chain, slice->target))
            return LEHR_ARRIVED;
    }
    return LEHR_DONE;
}

static lehr_outcome advance(void *pack, lehr_slice *slice) {
    lehr_tour_chain *chain = pack;
    slice->taken = 0;
    lehr_outcome outcome = chain->unvaried ? lehr_tour_chain_vary(chain, slice->halt) : LEHR_DONE;
    if (outcome == LEHR_DONE)
        outcome = take_steps(chain, slice);
    if (outcome == LEHR_FAILED)
        lehr_out_of_memory(slice->error);
    return outcome;
}

static void measure(void *pack, lehr_score *now, lehr_score *best) {
    const lehr_tour_chain *chain = pack;
    *now = *best = lehr_tour_rate(chain->map->problem, chain->length, 0);
}

static void get(void *pack, int index, bool best, void *state) {
    (void)index;
    (void)best;
    lehr_ring_store(&((const lehr_tour_chain *)pack)->ring, state);
}

static void absorb(void *pack, int index, const void *donor, lehr_score score) {
    (void)index;
    (void)score;
    lehr_tour_chain *chain = pack;
    if (chain->descending)
        return;
    memcpy(chain->donor, donor, chain->ring.size * sizeof *chain->donor);
    chain->has_donor = true;
}

const lehr_model lehr_tsp_model = {
    .name = "tsp",
    .destroy = lehr_tour_destroy,
    .fingerprint = lehr_tour_fingerprint,
    .prepare = lehr_tour_prepare,
    .release = lehr_map_free,
    .evaluate = lehr_tour_evaluate,
    .archive_state = lehr_tour_archive_state,
    .pack_new = lehr_tour_chain_new,
    .pack_free = lehr_tour_chain_free,
    .start = lehr_tour_chain_start,
    .advance = advance,
    .measure = measure,
    .get = get,
    .put = lehr_tour_chain_put,
    .archive_pack = lehr_tour_chain_archive,
    .workings = 3, /* raise that of cycle/model.c with it */
    .score = lehr_tour_score,
    .encode = lehr_tour_encode,
    .decode = lehr_tour_decode,
    .absorb = absorb,
    .report = lehr_tour_report,
};
