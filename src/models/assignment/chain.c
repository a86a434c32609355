#include "models/assignment/chain.h"

#include "models/assignment/permutation.h"
#include "support/memory.h"
#include "support/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 }; /* a cache line, which also suits the vectors */

/* The tables that a chain keeps, each of stride^2 values. */
static size_t tables_of(const lehr_costs *costs) {
    return (size_t)costs->terms + 1;
}

double lehr_swap_chain_bytes(const lehr_costs *costs) {
    return (double)(tables_of(costs) * costs->stride * costs->stride * costs->width);
}

lehr_swap_chain *lehr_swap_chain_new(const lehr_swap_rules *rules, uint64_t stream) {
    const lehr_costs *costs = &rules->costs;
    size_t n = (size_t)costs->n, row = costs->stride * costs->width;
    size_t rows = tables_of(costs) * costs->stride;
    lehr_swap_chain *chain = lehr_alloc(1, sizeof *chain);
    if (!chain)
        return NULL;
    *chain = (lehr_swap_chain){
        .rules = rules,
        .location = lehr_alloc(3 * n, sizeof *chain->location),
        .best_energy = INFINITY,
        /* Unlike lehr_alloc, calloc leaves its pages to be touched as rows are built, between
           halts. */
        .memory = calloc((rows + 2) * row + 2 * (size_t)ALIGNMENT, 1),
    };
    if (!chain->location || !chain->memory) {
        lehr_swap_chain_free(chain);
        return NULL;
    }
    chain->table = chain->memory + (ALIGNMENT - (uintptr_t)chain->memory % ALIGNMENT);
    chain->best_location = chain->location + n;
    chain->changed = chain->location + 2 * n;
    chain->gaps = (char *)chain->table + (size_t)costs->terms * costs->stride * row;
    chain->home = (char *)chain->gaps + costs->stride * row;
    chain->scratch = (char *)chain->home + row;
    lehr_random_seed(&chain->random, rules->seed, stream);
    return chain;
}

void lehr_swap_chain_free(lehr_swap_chain *chain) {
    if (!chain)
        return;
    free(chain->location);
    free(chain->memory);
    free(chain);
}

static void set_pricing(lehr_swap_chain *chain, bool cached) {
    chain->cached = cached;
    chain->built = 0;
    chain->regret = 0;
}

void lehr_swap_chain_move(lehr_swap_chain *chain, const int32_t *location) {
    const lehr_swap_rules *rules = chain->rules;
    size_t bytes = (size_t)rules->costs.n * sizeof *location;
    if (location)
        memmove(chain->location, location, bytes);
    else
        lehr_random_permutation(&chain->random, chain->location, rules->costs.n);
    chain->energy = rules->sign * lehr_assignment_cost(rules->problem, chain->location);
    if (chain->energy < chain->best_energy) {
        chain->best_energy = chain->energy;
        memcpy(chain->best_location, chain->location, bytes);
    }
    set_pricing(chain, false);
}

/* Changes the pricing once staying has cost as much as building the cached table would. Work is
 * counted in rows, and not timed, so that runs repeat. */
static void weigh_pricing(lehr_swap_chain *chain, uint64_t proposed, uint64_t taken) {
    const lehr_costs *costs = &chain->rules->costs;
    double n = costs->n, update = costs->update_rows + 20 * n / (n / 2 + 8);
    double saving = (1.5 + 40 / n) * (double)proposed - update * (double)taken;
    double regret = chain->regret + (chain->cached ? -saving : saving);
    chain->regret = regret > 0 ? regret : 0;
    if (regret > 0.3 * update * n)
        set_pricing(chain, !chain->cached);
}

/* A scan cannot be halted. Priced directly each of its swaps reads whole rows, so a strip is cut
 * short where its width times n would pass this, which takes some milliseconds. */
enum { MOST_SCANNED = 1 << 17 };

static lehr_strip next_strip(const lehr_swap_chain *chain) {
    int32_t n = chain->rules->costs.n, width = (MOST_SCANNED / LEHR_TILE / n + 1) * LEHR_TILE;
    bool whole = chain->cached || n - chain->left <= width;
    return (lehr_strip){chain->top, chain->left, whole ? n : chain->left + width};
}

static uint64_t pairs_in(lehr_strip strip) {
    uint64_t width = (uint64_t)(strip.right - strip.left);
    if (strip.left > strip.top)
        return LEHR_TILE * width;
    uint64_t rows = width < LEHR_TILE ? width : LEHR_TILE;
    return rows * width - rows * (rows + 1) / 2;
}

static void pass_strip(lehr_swap_chain *chain, lehr_strip strip) {
    int32_t n = chain->rules->costs.n;
    if (strip.right < n)
        chain->left = strip.right;
    else
        chain->left = chain->top = n - strip.top > LEHR_TILE + 1 ? strip.top + LEHR_TILE : 0;
}

/* Scans the next strip if it has at most `most` pairs, and otherwise proposes one at random.
 * Returns the steps taken. */
static uint64_t step(lehr_swap_chain *chain, uint64_t most, double temperature) {
    const lehr_swap_rules *rules = chain->rules;
    lehr_strip strip = next_strip(chain);
    uint64_t pairs = pairs_in(strip);
    if (rules->sampling || pairs == 0 || pairs > most) {
        int32_t r = (int32_t)lehr_random_below(&chain->random, (uint32_t)rules->costs.n);
        int32_t s = (int32_t)lehr_random_below(&chain->random, (uint32_t)rules->costs.n);
        rules->swaps->propose(chain, r, s, temperature);
        return 1;
    }
    rules->swaps->scan(chain, strip, temperature);
    pass_strip(chain, strip);
    return pairs;
}

lehr_outcome lehr_swap_chain_advance(lehr_swap_chain *chain, lehr_slice *slice) {
    const lehr_swap_rules *rules = chain->rules;
    for (slice->taken = 0;;) {
        if (chain->best_energy <= slice->target)
            return LEHR_ARRIVED;
        if (slice->taken == slice->steps)
            return LEHR_DONE;
        if (!rules->costs.complete)
            return LEHR_HALTED;
        if (chain->built < rules->costs.n) {
            rules->swaps->build(chain, chain->built++);
        } else {
            chain->taken = 0;
            uint64_t steps = step(chain, slice->steps - slice->taken, slice->temperature[0]);
            slice->taken += steps;
            slice->accepted[0] += chain->taken;
            weigh_pricing(chain, steps, chain->taken);
        }
        if (lehr_halted(slice->halt))
            return LEHR_HALTED;
    }
}

void lehr_swap_chain_archive(lehr_swap_chain *chain, lehr_archive *archive) {
    const lehr_costs *costs = &chain->rules->costs;
    int32_t n = costs->n;
    lehr_archive_permutation(archive, chain->location, n);
    lehr_archive_permutation(archive, chain->best_location, n);
    LEHR_ARCHIVE(archive, chain->energy);
    LEHR_ARCHIVE(archive, chain->best_energy);
    lehr_archive_random(archive, &chain->random);
    LEHR_ARCHIVE(archive, chain->top);
    lehr_archive_require(archive, chain->top >= 0 && chain->top < n && chain->top % LEHR_TILE == 0);
    LEHR_ARCHIVE(archive, chain->left);
    lehr_archive_require(archive, chain->left >= chain->top && chain->left < n &&
                                      chain->left % LEHR_TILE == 0);
    lehr_archive_flag(archive, &chain->cached);
    LEHR_ARCHIVE(archive, chain->regret);
    /* Only cached real costs, with their history of rounding, cannot be built again. */
    if (chain->cached && costs->width == sizeof(double)) {
        LEHR_ARCHIVE(archive, chain->built);
        if (!lehr_archive_require(archive, chain->built >= 0 && chain->built <= n))
            return;
        size_t values = (size_t)chain->built * costs->stride;
        lehr_archive_words(archive, chain->table, values, costs->width);
        lehr_archive_words(archive, chain->gaps, values, costs->width);
        lehr_archive_words(archive, chain->home, (size_t)chain->built, costs->width);
    } else if (lehr_loading(archive)) {
        chain->built = 0;
    }
}
