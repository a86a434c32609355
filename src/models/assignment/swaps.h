/* The hot loops, for what the including file defines: the type `value`, the type `real` that
 * values are compared in, a change in cost BARRED that hides a swap from scans, and the name SWAPS.
 */
#include "models/assignment/chain.h"
#include "support/maths.h"

#include <string.h>

/* The same width on every target, so that real sums keep one order. */
typedef value lanes __attribute__((vector_size(32), may_alias));
typedef value tile_row __attribute__((vector_size(LEHR_TILE * sizeof(value)), may_alias));
typedef real tile_reals __attribute__((vector_size(LEHR_TILE * sizeof(real))));
typedef float tile_floats
    __attribute__((vector_size(LEHR_TILE * sizeof(float)), may_alias, aligned(4)));
typedef int32_t tile_mask __attribute__((vector_size(LEHR_TILE * sizeof(int32_t))));
enum { LANES = sizeof(lanes) / sizeof(value) };

static inline value *row_of(const lehr_costs *costs, void *matrix, int32_t row) {
    return (value *)matrix + (size_t)row * costs->stride;
}

static inline value *table_row(const lehr_swap_chain *chain, int term, int32_t row) {
    const lehr_costs *costs = &chain->rules->costs;
    return row_of(costs, chain->table, term * costs->n + row);
}

static inline void add_scaled(value *to, value scale, const value *row, size_t length) {
    for (size_t k = 0; k < length; k += LANES)
        *(lanes *)(to + k) += scale * *(const lanes *)(row + k);
}

static inline value gap_product(const lehr_swap_chain *chain, int32_t r, int32_t s) {
    const lehr_costs *costs = &chain->rules->costs;
    return row_of(costs, costs->flow_gap, r)[s] *
           row_of(costs, costs->distance_gap, chain->location[r])[chain->location[s]];
}

static inline bool twins(const lehr_swap_chain *chain, int32_t r, int32_t s) {
    const lehr_costs *costs = &chain->rules->costs;
    return costs->facility_kind[r] == costs->facility_kind[s] ||
           costs->location_kind[chain->location[r]] == costs->location_kind[chain->location[s]];
}

/* Sets the gap products of r with facilities from .. to - 1, at out[s * step]. */
static inline void set_gaps(const lehr_swap_chain *chain, int32_t r, int32_t from, int32_t to,
                            value *restrict out, size_t step) {
    for (int32_t s = from; s < to; s++)
        out[(size_t)s * step] = gap_product(chain, r, s);
    for (int32_t s = from; chain->rules->costs.has_twins && s < to; s++)
        out[(size_t)s * step] = twins(chain, r, s) ? BARRED : out[(size_t)s * step];
}

/* From an order by location to one by the facility that is there. */
static inline void by_facility(const lehr_swap_chain *chain, value *restrict to,
                               const value *from) {
    for (int32_t k = 0; k < chain->rules->costs.n; k++)
        to[k] = from[chain->location[k]];
}

static void build(lehr_swap_chain *chain, int32_t row) {
    const lehr_costs *costs = &chain->rules->costs;
    if (!chain->cached) {
        for (int t = 0; t < costs->terms; t++)
            by_facility(chain, table_row(chain, t, row), row_of(costs, costs->distance[t], row));
        return;
    }
    value *sum = memset(chain->scratch, 0, costs->stride * sizeof(value));
    for (int t = 0; t < costs->terms; t++) {
        /* Each term's transpose is the other term, or itself. */
        const value *flow = row_of(costs, costs->flow[costs->terms - 1 - t], row);
        for (int32_t k = 0; k < costs->n; k++)
            if (flow[k] != 0)
                add_scaled(sum, flow[k], row_of(costs, costs->distance[t], chain->location[k]),
                           costs->stride);
    }
    by_facility(chain, table_row(chain, 0, row), sum);
    ((value *)chain->home)[row] = sum[chain->location[row]];
    value *gaps = row_of(costs, chain->gaps, row);
    for (size_t s = 0; s < costs->stride; s++)
        gaps[s] = BARRED;
    set_gaps(chain, row, row + 1, costs->n, gaps, 1);
}

static inline value direct_change(const lehr_swap_chain *chain, int32_t r, int32_t s) {
    const lehr_costs *costs = &chain->rules->costs;
    lanes sum = {0};
    for (int t = 0; t < costs->terms; t++) {
        const lanes *flow_r = (lanes *)row_of(costs, costs->flow[t], r);
        const lanes *flow_s = (lanes *)row_of(costs, costs->flow[t], s);
        const lanes *from = (lanes *)table_row(chain, t, chain->location[r]);
        const lanes *to = (lanes *)table_row(chain, t, chain->location[s]);
        for (size_t k = 0; k < costs->stride / LANES; k++)
            sum += (flow_r[k] - flow_s[k]) * (to[k] - from[k]);
    }
    value total = 0;
    for (int lane = 0; lane < LANES; lane++)
        total += sum[lane];
    return total + gap_product(chain, r, s);
}

static double change(const lehr_swap_chain *chain, int32_t r, int32_t s) {
    if (!chain->cached)
        return direct_change(chain, r, s);
    const value *cost_r = table_row(chain, 0, r), *cost_s = table_row(chain, 0, s);
    return (cost_r[s] - cost_r[r]) + (cost_s[r] - cost_s[s]) + gap_product(chain, r, s);
}

static void swap_columns(value *table, size_t rows, size_t stride, int32_t r, int32_t s) {
    for (value *row = table; row < table + rows * stride; row += stride) {
        value kept = row[r];
        row[r] = row[s];
        row[s] = kept;
    }
}

/* Follows a swap that the locations and the table's columns have already made. */
static void update_cache(lehr_swap_chain *chain, int32_t r, int32_t s) {
    const lehr_costs *costs = &chain->rules->costs;
    size_t stride = costs->stride;
    int32_t n = costs->n, *changed = chain->changed;
    const int32_t *location = chain->location;
    value *restrict moved = chain->scratch;
    value *table = chain->table, *home = chain->home;
    for (int t = 0; t < costs->terms; t++) {
        const value *to = row_of(costs, costs->distance[t], location[r]);
        const value *from = row_of(costs, costs->distance[t], location[s]);
        const value *flow_r = row_of(costs, costs->flow[t], r);
        const value *flow_s = row_of(costs, costs->flow[t], s);
        int32_t count = 0;
        for (int32_t i = 0; i < n; i++) {
            moved[i] = to[location[i]] - from[location[i]];
            changed[count] = i; /* listing the rows that change costs less than a branch on each */
            count += flow_r[i] != flow_s[i];
        }
        for (const int32_t *i = changed; i < changed + count; i++) {
            value *row = table + (size_t)*i * stride;
            add_scaled(row, flow_r[*i] - flow_s[*i], moved, stride);
            home[*i] = row[*i];
        }
    }
    for (int32_t i = r, turn = 0; turn < 2; i = s, turn++) {
        home[i] = table[(size_t)i * (stride + 1)];
        set_gaps(chain, i, 0, i, (value *)chain->gaps + i, stride);
        set_gaps(chain, i, i + 1, n, row_of(costs, chain->gaps, i), 1);
    }
}

/* The Metropolis test, for a u in the given bucket. Takes the swap if it passes. */
static bool decide(lehr_swap_chain *chain, int32_t r, int32_t s, double delta, uint32_t bucket,
                   double temperature) {
    const lehr_swap_rules *rules = chain->rules;
    const lehr_costs *costs = &rules->costs;
    if (delta > temperature * rules->ceiling[bucket] || twins(chain, r, s))
        return false;
    if (delta > temperature * rules->ceiling[bucket + 1] &&
        delta > -temperature *
                    lehr_log((bucket + 1 - lehr_random_uniform(&chain->random)) / LEHR_BUCKETS))
        return false;
    int32_t here = chain->location[r];
    chain->location[r] = chain->location[s];
    chain->location[s] = here;
    swap_columns(chain->table, (size_t)(chain->cached ? 1 : costs->terms) * (size_t)costs->n,
                 costs->stride, r, s);
    if (chain->cached)
        update_cache(chain, r, s);
    chain->taken++;
    chain->climbs += delta > 0;
    chain->energy += delta;
    if (chain->energy < chain->best_energy) {
        chain->best_energy = chain->energy;
        memcpy(chain->best_location, chain->location, (size_t)costs->n * sizeof(int32_t));
    }
    return true;
}

static void propose(lehr_swap_chain *chain, int32_t r, int32_t s, double temperature) {
    decide(chain, r, s, change(chain, r, s), lehr_random_below(&chain->random, LEHR_BUCKETS),
           temperature);
}

/* A bit for each swap in a tile of the cached table that may pass, row after row. */
static inline uint32_t candidates(const lehr_swap_chain *chain, int32_t top, int32_t left,
                                  const float *ceilings, real temperature) {
    const lehr_costs *costs = &chain->rules->costs;
    const value *home = chain->home;
    tile_row mirror[LEHR_TILE];
    for (int k = 0; k < LEHR_TILE; k++)
        mirror[k] = *(const tile_row *)(table_row(chain, 0, left + k) + top);
    tile_row low01 = __builtin_shufflevector(mirror[0], mirror[1], 0, 4, 1, 5);
    tile_row low23 = __builtin_shufflevector(mirror[2], mirror[3], 0, 4, 1, 5);
    tile_row high01 = __builtin_shufflevector(mirror[0], mirror[1], 2, 6, 3, 7);
    tile_row high23 = __builtin_shufflevector(mirror[2], mirror[3], 2, 6, 3, 7);
    const tile_row transposed[] = {__builtin_shufflevector(low01, low23, 0, 1, 4, 5),
                                   __builtin_shufflevector(low01, low23, 2, 3, 6, 7),
                                   __builtin_shufflevector(high01, high23, 0, 1, 4, 5),
                                   __builtin_shufflevector(high01, high23, 2, 3, 6, 7)};
    tile_mask bits = {0};
    for (int k = 0; k < LEHR_TILE; k++) {
        tile_row delta =
            (*(const tile_row *)(table_row(chain, 0, top + k) + left) - home[top + k]) +
            (transposed[k] - *(const tile_row *)(home + left)) +
            *(const tile_row *)(row_of(costs, chain->gaps, top + k) + left);
        tile_reals most =
            temperature * __builtin_convertvector(((const tile_floats *)ceilings)[k], tile_reals);
        bits |=
            __builtin_convertvector(__builtin_convertvector(delta, tile_reals) <= most, tile_mask) &
            (tile_mask){1, 2, 4, 8} << (LEHR_TILE * k);
    }
    bits |= __builtin_shufflevector(bits, bits, 2, 3, 0, 1);
    return (uint32_t)(bits[0] | bits[1]);
}

static inline size_t next_draws(size_t draws) {
    return (draws + LEHR_TILE * LEHR_TILE) % LEHR_BUCKETS;
}

static void scan_cached(lehr_swap_chain *chain, lehr_strip strip, size_t draws,
                        double temperature) {
    const lehr_swap_rules *rules = chain->rules;
    int32_t top = strip.top, right = strip.right;
    real heat = (real)temperature;
    for (int32_t left = strip.left;; left += LEHR_TILE, draws = next_draws(draws)) {
        uint32_t open = 0;
        /* Nothing is stored in this loop, so what it needs stays in registers. */
        for (; left < right; left += LEHR_TILE, draws = next_draws(draws))
            if ((open = candidates(chain, top, left, rules->pool_ceiling + draws, heat)))
                break;
        if (!open)
            return;
        while (open) {
            int at = __builtin_ctz(open);
            int32_t r = top + at / LEHR_TILE, s = left + at % LEHR_TILE;
            if (r < s && s < right &&
                decide(chain, r, s, change(chain, r, s), rules->pool[draws + at], temperature))
                open = candidates(chain, top, left, rules->pool_ceiling + draws, heat);
            open &= ~UINT32_C(1) << at;
        }
    }
}

static void scan_direct(lehr_swap_chain *chain, lehr_strip strip, size_t draws,
                        double temperature) {
    const lehr_swap_rules *rules = chain->rules;
    for (int32_t r = strip.top; r < strip.top + LEHR_TILE; r++)
        for (int32_t s = r < strip.left ? strip.left : r + 1; s < strip.right;
             s++, draws = (draws + 1) % LEHR_BUCKETS) {
            double delta = direct_change(chain, r, s);
            if (delta <= temperature * rules->pool_ceiling[draws])
                decide(chain, r, s, delta, rules->pool[draws], temperature);
        }
}

static void scan(lehr_swap_chain *chain, lehr_strip strip, double temperature) {
    size_t draws = lehr_random_below(&chain->random, LEHR_BUCKETS);
    (chain->cached ? scan_cached : scan_direct)(chain, strip, draws, temperature);
}

const lehr_swaps LEHR_KERNEL(SWAPS) = {build, change, propose, scan};
