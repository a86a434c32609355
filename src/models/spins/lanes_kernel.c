/* The sweep in lanes. Compiled once for each SIMD target. */
#include "models/spins/lanes_costs.h"

#include <math.h>

/* Every lane's 16-bit draw: at a site summed in bytes, its two bytes less 128. Other sites use the
 * two vectors as they are, for the even lanes and the odd. */
typedef struct draws {
    vi8 high, low;
} draws;

INLINE words whole_draws(draws draw, bool bytes) {
    if (!bytes)
        return (words){(vi16)draw.high, (vi16)draw.low};
    vu16 high = (vu16)draw.high ^ 0x8080, low = (vu16)draw.low ^ 0x8080;
    return (words){(vi16)(high << 8 | (low & 0x00ff)), (vi16)((high & 0xff00) | low >> 8)};
}

/* The lanes that flip, and those that only the exact rule can decide. */
typedef struct verdict {
    site_spins flip;
    uint64_t close;
} verdict;

typedef enum method { BY_TABLE, BY_CURVE, BY_DESCENT } method;

INLINE verdict by_table(const lehr_lane_table *table, vi8 cost, draws draw) {
    vi8 index = table_index(cost);
    vi8 high = look_up(*(const vi8 *)table->high, index);
    vi8 low = look_up(*(const vi8 *)table->low, index);
    site_spins tied = equal(draw.high, high);
    site_spins flip = less(draw.high, high) | (tied & less(draw.low, low));
    return (verdict){flip, as_bits((tied & equal(draw.low, low)) | (flip & less(index, cost)))};
}

/* An upper bound on the chance, as (1 - y + y^2 / 2)^32, where y is a 32nd of the exponent. */
INLINE vu16 chance_above(const lehr_lane_curve *curve, vi16 cost) {
    vu16 uphill = clamp(cost, *(const vi16 *)curve->cap);
    vu16 y =
        uphill * *(const vu16 *)curve->whole + high_product(uphill, *(const vu16 *)curve->part);
    y += *(const vu16 *)curve->resting;
    vu16 chance = high_product(y, y >> 1) - y;
    for (int squaring = 0; squaring < 5; squaring++)
        chance = high_product(chance, chance);
    return chance;
}

/* Gives the lanes that may not flip, and in `close` those of them that yet may. */
INLINE vi16 doubtful(const lehr_lane_curve *curve, vi16 cost, vu16 draw, vi16 *close) {
    vu16 chance = chance_above(curve, cost);
    vu16 below =
        excess(high_product(chance, *(const vu16 *)curve->shrink), *(const vu16 *)curve->under);
    vi16 doubt = excess(below, draw) == 0;
    *close = doubt & ~(excess(chance + *(const vu16 *)curve->over, draw) == 0);
    return doubt;
}

INLINE verdict by_curve(const lehr_lane_curve *curves, words cost, int16_t error, words draw) {
    words close;
    vi16 even = doubtful(&curves[0], cost.even - error, (vu16)draw.even, &close.even);
    vi16 odd = doubtful(&curves[1], cost.odd - error, (vu16)draw.odd, &close.odd);
    return (verdict){~as_spins(narrow(even, odd)), lane_signs(close)};
}

INLINE verdict by_descent(words cost, int16_t error) {
    vi8 flip = narrow(cost.even + error < 0, cost.odd + error < 0);
    return (verdict){as_spins(flip),
                     byte_signs(flip ^ narrow(cost.even < error, cost.odd < error))};
}

/* Exact sums cost about as much for this many single lanes as for all at once. A hub's weights are
 * rounded so coarsely that nearly every lane needs one. */
enum { LANES_WORTH_A_VECTOR = 4 };

/* Decides the lanes in `close` by the exact rule. */
static __attribute__((noinline)) vi8 settle(const lehr_bundle *bundle, lehr_random *tiebreak,
                                            const lehr_lane_group *group,
                                            const lehr_lane_edge *site, uint64_t close, vi8 flip,
                                            vi8 first, vi8 second) {
    double scale = bundle->layout->graph->scale;
    words cost = {0}, draw = whole_draws((draws){first, second}, group->bytes);
    if (group->level == 0)
        cost = cost_in_words(bundle->spins, site, group->degree, group->bytes);
    bool at_once = group->level > 0 && __builtin_popcountll(close) >= LANES_WORTH_A_VECTOR;
    doubles sums;
    if (at_once) {
        sums = (doubles){0};
        add_site_sums(bundle, site_number(bundle, site), &sums);
    }
    for (; close; close &= close - 1) {
        int lane = __builtin_ctzll(close);
        double change;
        if (group->level == 0)
            change = 2 * fabs(scale) * lane_of(cost, lane);
        else if (at_once)
            change = -2 * scale * sums.part[lane % 8][lane / 8];
        else
            change = -2 * scale * lane_site_sum(bundle, site_number(bundle, site), lane);
        double temperature = bundle->layout->heats[group->warmth] * bundle->temperature[lane];
        bool flips =
            lehr_flips(change, temperature, (uint16_t)lane_of(draw, lane), &tiebreak[lane]);
        flip[lane] = (int8_t)-flips;
    }
    return flip;
}

/* Visits up to 255 sites of a group, and returns how many flipped in each lane. */
INLINE vu8 visit(const lehr_bundle *bundle, lehr_lane_dice *dice, const lehr_lane_group *group,
                 const lehr_lane_edge *site, int32_t count, bool bytes, method how) {
    int8_t *spins = bundle->spins;
    const lehr_lane_curve *curves = bundle->curves[group->level + group->warmth];
    const lehr_lane_table *table = &bundle->tables[group->warmth];
    int16_t error = (int16_t)(bytes ? 0 : bundle->layout->levels[group->level].error);
    int32_t degree = group->degree;
    uint64_t in_use = UINT64_MAX >> (64 - bundle->count);
    generator random = take_streams(&dice->streams, 0);
    vu8 flips = {0};
    for (; count > 0; count--, site += degree + 1) {
        draws draw;
        draw.high = (vi8)draw_bits(&random);
        draw.low = (vi8)draw_bits(&random);
        verdict says;
        if (how == BY_TABLE) {
            says = by_table(table, byte_cost(spins, site, degree), draw);
        } else {
            words cost = cost_in_words(spins, site, degree, bytes);
            says = how == BY_CURVE ? by_curve(curves, cost, error, whole_draws(draw, bytes))
                                   : by_descent(cost, error);
        }
        uint64_t close = says.close & in_use;
        if (__builtin_expect(close != 0, 0)) {
            /* Through memory, or the compiler would spill the streams at every site. */
            return_streams(&dice->streams, 0, random);
            says.flip = as_spins(settle(bundle, dice->tiebreak, group, site, close,
                                        as_bytes(says.flip), draw.high, draw.low));
            random = take_streams(&dice->streams, 0);
        }
        *spins_at(spins, *site) ^= says.flip;
        flips -= (vu8)as_bytes(says.flip);
    }
    return_streams(&dice->streams, 0, random);
    return flips;
}

static vu8 visit_group(const lehr_bundle *bundle, lehr_lane_dice *dice,
                       const lehr_lane_group *group, int32_t skipped, int32_t count) {
    const lehr_lane_edge *site =
        bundle->layout->edges + group->first_edge + (size_t)skipped * ((size_t)group->degree + 1);
    if (bundle->quench)
        return visit(bundle, dice, group, site, count, group->bytes, BY_DESCENT);
    if (!group->bytes)
        return visit(bundle, dice, group, site, count, false, BY_CURVE);
    if (bundle->tabled[group->warmth] && FAST_LOOK_UP)
        return visit(bundle, dice, group, site, count, true, BY_TABLE);
    return visit(bundle, dice, group, site, count, true, BY_CURVE);
}

static size_t group_at(const lehr_lane_layout *layout, int32_t position) {
    size_t low = 0, high = layout->group_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(layout->groups[middle].position <= position ? &low : &high) = middle;
    }
    return low;
}

static void sweep(const lehr_bundle *bundle, lehr_lane_dice *dice, int32_t position, int32_t steps,
                  uint64_t *accepted) {
    const lehr_lane_layout *layout = bundle->layout;
    size_t g = group_at(layout, position);
    int32_t skipped = position - layout->groups[g].position;
    vu32 flips[4] = {0};
    while (steps > 0) {
        const lehr_lane_group *group = &layout->groups[g];
        int32_t count = group->count - skipped < steps ? group->count - skipped : steps;
        count = count < UINT8_MAX ? count : UINT8_MAX;
        vu32 counted = (vu32)visit_group(bundle, dice, group, skipped, count);
        for (int k = 0; k < 4; k++)
            flips[k] += counted >> 8 * k & 0xff;
        steps -= count;
        skipped += count;
        if (skipped == group->count) {
            skipped = 0;
            g = g + 1 < layout->group_count ? g + 1 : 0;
        }
    }
    for (int lane = 0; lane < bundle->count; lane++)
        accepted[lane] += flips[lane % 4][lane / 4];
}

/* Adds a group's exact costs. Lane 4 e + k is element e of part k. */
static void add_costs(const lehr_bundle *bundle, const lehr_lane_group *group, vi32 *total) {
    const lehr_lane_edge *site = bundle->layout->edges + group->first_edge;
    vi32 sum[4] = {total[0], total[1], total[2], total[3]};
    for (int32_t left = group->count; left > 0; left--, site += group->degree + 1) {
        if (group->bytes) {
            vu32 cost = (vu32)byte_cost(bundle->spins, site, group->degree);
            for (int k = 0; k < 4; k++)
                sum[k] += unpack(cost, 8, k);
        } else {
            words cost = word_cost(bundle->spins, site, group->degree);
            for (int k = 0; k < 4; k++)
                sum[k] += unpack((vu32)(k % 2 ? cost.odd : cost.even), 16, k / 2);
        }
    }
    memcpy(total, sum, sizeof sum);
}

/* Adds a part's exact sites to `costs`, and its rounded ones to `sums`. */
INLINE void add_groups(const lehr_bundle *bundle, const lehr_lane_part *part, doubles *sums,
                       int64_t *costs) {
    const lehr_lane_layout *layout = bundle->layout;
    vi32 recent[4] = {0};
    int32_t unflushed = 0;
    for (size_t g = part->first_group; g < part[1].first_group; g++) {
        const lehr_lane_group *group = &layout->groups[g];
        const lehr_lane_edge *site = layout->edges + group->first_edge;
        if (group->level == 0)
            add_costs(bundle, group, recent);
        else
            for (int32_t left = group->count; left > 0; left--, site += group->degree + 1)
                add_site_sums(bundle, site_number(bundle, site), sums);
        unflushed += group->count;
        if (unflushed > INT16_MAX || g + 1 == part[1].first_group) {
            for (int lane = 0; lane < WIDTH; lane++)
                costs[lane] += recent[lane % 4][lane / 4];
            memset(recent, 0, sizeof recent);
            unflushed = 0;
        }
    }
}

static void sum_edges(const lehr_bundle *bundle, int index, double *values) {
    const lehr_lane_layout *layout = bundle->layout;
    const lehr_graph *graph = layout->graph;
    const lehr_lane_part *part = &layout->parts[index];
    size_t fields = lehr_degree(graph, graph->sites), ghost = graph->first[graph->sites];
    size_t first = ghost + lehr_share_start(fields, index, layout->part_count);
    size_t end = ghost + lehr_share_start(fields, index + 1, layout->part_count);
    doubles sums = {0};
    int64_t costs[WIDTH] = {0};
    if (layout->levels[0].unit > 0) {
        add_edges(bundle, graph->sites, first, end, 1, &sums);
        add_groups(bundle, part, &sums, costs);
    } else { /* any division of the sites will do */
        add_later_ends(bundle, part->position, part[1].position, &sums);
        add_edges(bundle, graph->sites, first, end, 2, &sums);
    }
    for (int lane = 0; lane < bundle->count; lane++)
        values[lane] =
            sums.part[lane % 8][lane / 8] - copysign(1, graph->scale) * (double)costs[lane];
}

/* States and lanes meet in a block of 64 sites, where a byte holds eight sites of a lane. */
typedef union block {
    vi8 vectors[8];
    uint8_t bytes[8][WIDTH];
} block;

static void load(lehr_bundle *bundle, const uint64_t *states, size_t first, size_t end) {
    size_t length = lehr_state_words(bundle->layout->graph);
    const int32_t *place_of = bundle->layout->place_of;
    site_spins *spins = (site_spins *)bundle->spins, scattered[64];
    block packed = {0};
    for (size_t w = first; w < end; w++) {
        for (int lane = 0, count = bundle->count; lane < count; lane++) {
            uint64_t word = states[length * (size_t)lane + w];
            for (int k = 0; k < 8; k++)
                packed.bytes[k][lane] = (uint8_t)(word >> 8 * k);
        }
        site_spins *row = place_of ? scattered : spins + 64 * w;
        for (int k = 0; k < 8; k++)
            for (int bit = 0; bit < 8; bit++)
                row[8 * k + bit] = as_spins((packed.vectors[k] & (int8_t)(1 << bit)) != 0);
        for (size_t i = 0; place_of && i < 64; i++)
            spins[place_of[64 * w + i]] = scattered[i];
    }
}

static void store(const lehr_bundle *bundle, uint64_t *states, size_t first, size_t end) {
    size_t length = lehr_state_words(bundle->layout->graph);
    const int32_t *place_of = bundle->layout->place_of;
    const site_spins *spins = (const site_spins *)bundle->spins;
    site_spins scattered[64];
    for (size_t w = first; w < end; w++) {
        for (size_t i = 0; place_of && i < 64; i++)
            scattered[i] = spins[place_of[64 * w + i]];
        const site_spins *row = place_of ? scattered : spins + 64 * w;
        block packed = {0};
        for (int k = 0; k < 8; k++)
            for (int bit = 0; bit < 8; bit++)
                packed.vectors[k] |= as_bytes(row[8 * k + bit]) & (int8_t)(1 << bit);
        for (int lane = 0, count = bundle->count; lane < count; lane++) {
            uint64_t word = 0;
            for (int k = 0; k < 8; k++)
                word |= (uint64_t)packed.bytes[k][lane] << 8 * k;
            states[length * (size_t)lane + w] = word;
        }
    }
}

const lehr_lane_kernel LEHR_KERNEL(lehr_lane_kernel) = {WIDTH, sizeof(site_spins), load, store,
                                                        sweep, sum_edges};
