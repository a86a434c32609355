/* The sweep over rows. Compiled once for each SIMD target. */
#include "engine/metropolis.h"
#include "models/spins/rows.h"
#include "models/spins/vector.h"

/* Vectors in a panel of 32-bit, 16-bit and 8-bit values. */
enum {
    INT_VECTORS = 4 * LEHR_PANEL / WIDTH,
    WORD_VECTORS = INT_VECTORS / 2,
    BYTE_VECTORS = INT_VECTORS / 4
};

INLINE int vectors_in_row(int bits) {
    return bits == 16 ? WORD_VECTORS : BYTE_VECTORS;
}

INLINE const vu32 *band_rows(const lehr_row_layout *layout, int32_t band, int bits) {
    return (const vu32 *)layout->matrix +
           (size_t)band * (size_t)layout->graph->sites * (size_t)vectors_in_row(bits);
}

/* How much too large a flip's row is in every column: narrow weights are stored with a bias, and a
 * row is negated by taking its complement. */
INLINE uint32_t bias_of(lehr_flip flip, int bits) {
    return bits == 2 ? 1 - flip.mask : (bits == 8 ? 128 : 0) + flip.mask;
}

/* Adds one panel's part of a row, times the spin that the site had. Weights of 2 bits are summed in
 * bytes; those of 8 bits as whole words, and again as the words' upper bytes. */
INLINE void add_flip(vu32 *sum, const vu32 *rows, lehr_flip flip, int part, int bits) {
    vu32 mask = repeat(flip.mask);
    for (int v = 0; v < vectors_in_row(bits); v++) {
        vu32 row = rows[(size_t)flip.site * (size_t)vectors_in_row(bits) + (size_t)v] ^ mask;
        if (bits == 2) {
            sum[v] += row >> 2 * part & 0x03030303;
        } else if (bits == 8) {
            sum[v] = (vu32)((vu16)sum[v] + (vu16)row);
            sum[BYTE_VECTORS + v] = (vu32)((vu16)sum[BYTE_VECTORS + v] + ((vu16)row >> 8));
        } else {
            sum[v] = (vu32)((vu16)sum[v] + (vu16)row);
        }
    }
}

/* Every column of `sum` is `bias` too large. */
INLINE void add_to_fields(vi32 *fields, const vu32 *sum, uint32_t bias, int bits) {
    for (int v = 0; v < vectors_in_row(bits); v++) {
        if (bits == 2) {
            for (int k = 0; k < 4; k++)
                fields[k * BYTE_VECTORS + v] +=
                    2 * unpack((vu32)((vu8)sum[v] - (uint8_t)bias), 8, k);
        } else if (bits == 8) {
            vu16 odd = (vu16)sum[BYTE_VECTORS + v], halves[2] = {(vu16)sum[v] - (odd << 8), odd};
            for (int k = 0; k < 4; k++)
                fields[k * BYTE_VECTORS + v] +=
                    2 * unpack((vu32)(halves[k % 2] - (uint16_t)bias), 16, k / 2);
        } else {
            for (int k = 0; k < 2; k++)
                fields[k * WORD_VECTORS + v] +=
                    2 * unpack((vu32)((vu16)sum[v] - (uint16_t)bias), 16, k);
        }
    }
}

/* Adds five rows of 2 bits to all four panels, for little more than the price of two panels: the
 * sums fit half bytes. Returns their bias. */
INLINE uint32_t add_five_flips(vu32 sums[4][WORD_VECTORS], const vu32 *rows,
                               const lehr_row_chain *chain, uint32_t seen) {
    vu32 halves[2][BYTE_VECTORS] = {0};
    uint32_t bias = 5;
    for (uint32_t k = 0; k < 5; k++) {
        const lehr_flip *flip = &chain->flips[(seen + k) & chain->last];
        bias -= flip->mask;
        for (int v = 0; v < BYTE_VECTORS; v++) {
            vu32 row = rows[(size_t)flip->site * BYTE_VECTORS + (size_t)v] ^ repeat(flip->mask);
            halves[0][v] += row & 0x33333333;
            halves[1][v] += row >> 2 & 0x33333333;
        }
    }
    for (int part = 0; part < 4; part++)
        for (int v = 0; v < BYTE_VECTORS; v++)
            sums[part][v] += halves[part % 2][v] >> part / 2 * 4 & 0x0f0f0f0f;
    return bias;
}

INLINE void catch_up_band(lehr_row_chain *chain, int32_t band, int bits) {
    const vu32 *rows = band_rows(chain->layout, band, bits);
    const lehr_flip *flips = chain->flips;
    int parts = lehr_panels_in_band(bits);
    vi32 *fields = (vi32 *)chain->fields + INT_VECTORS * parts * band;
    uint32_t made = chain->made, last = chain->last, run = chain->layout->run;
    for (uint32_t seen = chain->seen[band]; seen != made;) {
        vu32 sums[4][WORD_VECTORS];
        for (int part = 0; part < parts; part++)
            for (int v = 0; v < WORD_VECTORS; v++)
                sums[part][v] = (vu32){0};
        uint32_t end = made - seen < run ? made : seen + run, bias = 0;
        for (; bits == 2 && end - seen >= 5; seen += 5)
            bias += add_five_flips(sums, rows, chain, seen);
        for (; seen != end; seen++) {
            for (int part = 0; part < parts; part++)
                add_flip(sums[part], rows, flips[seen & last], part, bits);
            bias += bias_of(flips[seen & last], bits);
        }
        for (int part = 0; part < parts; part++)
            add_to_fields(fields + INT_VECTORS * part, sums[part], bias, bits);
    }
    chain->seen[band] = made;
}

static void catch_up(lehr_row_chain *chain) {
    for (int32_t band = 0; band < chain->layout->bands; band++)
        if (chain->layout->bits == 2)
            catch_up_band(chain, band, 2);
        else if (chain->layout->bits == 8)
            catch_up_band(chain, band, 8);
        else
            catch_up_band(chain, band, 16);
}

INLINE void draw_panel(lehr_row_chain *chain) {
    for (int first = 0; first < 8; first += WIDTH / 8) {
        generator random = take_streams(&chain->streams, first);
        *(vu64 *)&chain->draws[4 * first] = draw_bits(&random);
        *(vu64 *)&chain->draws[4 * first + LEHR_PANEL / 2] = draw_bits(&random);
        return_streams(&chain->streams, first, random);
    }
}

/* A temperature in the kernel's terms. */
typedef struct heat {
    double energy; /* of a unit of cost */
    double units;  /* the temperature in such units */
    float slope;   /* see find_limits */
    int32_t base;
} heat;

static heat heat_of(const lehr_row_chain *chain) {
    const lehr_row_layout *layout = chain->layout;
    double energy = 2 * fabs(layout->graph->scale) * layout->unit;
    double units = chain->temperature / energy;
    if (units > 8e6) /* the limits would overflow, so every site is a candidate */
        return (heat){energy, units, 0, 1 << 30};
    return (heat){energy, units, (float)(1.001 * M_LN2 * units * 0x1p-23),
                  layout->error + (chain->temperature > 0)};
}

/* A flip needs cost < T log(LEHR_AWAKE / draw). A float's bits, read as an integer, are its binary
 * logarithm or a little less, so they bound that from above. A cost is (field ^ sign) - sign, and
 * its last term is moved to the limit. */
INLINE void find_limits(const lehr_row_chain *chain, heat now, const vi32 *signs, vi32 *limits) {
    const int32_t awake = (int32_t)((127 + 15.9543) * 0x1p23); /* its logarithm, rounded up */
    for (int k = 0; k < 2; k++)
        for (int v = 0; v < WORD_VECTORS; v++) {
            vi32 draw = (vi32)(((const vu32 *)chain->draws)[v] >> 16 * k & 0xffff);
            vi32 logarithm = awake - (vi32) __builtin_convertvector(draw, vf32);
            vf32 most = __builtin_convertvector(logarithm, vf32) * now.slope;
            limits[k * WORD_VECTORS + v] =
                __builtin_convertvector(most, vi32) + (now.base + signs[k * WORD_VECTORS + v]);
        }
}

/* -1 for each site whose spin is, and otherwise 0. */
INLINE void find_signs(uint64_t spins, vi32 *signs) {
    for (int v = 0; v < INT_VECTORS; v++)
        signs[v] = ints_from_bits((uint32_t)(spins >> v * (WIDTH / 4)));
}

INLINE uint64_t candidates(const vi32 *fields, const vi32 *signs, const vi32 *limits) {
    uint64_t found = 0;
#pragma GCC unroll 16
    for (int v = 0; v < INT_VECTORS; v++)
        found |= ints_below(fields[v] ^ signs[v], limits[v]) << v * (WIDTH / 4);
    return found;
}

static int64_t row_sum(const int64_t *row, const uint64_t *state, size_t words) {
    const vu64 *weights = (const vu64 *)row;
    vu32 own_bit;
    for (int k = 0; k < WIDTH / 4; k++)
        own_bit[k] = 1U << k / 2;
    vu64 all = {0}, down = {0};
    for (size_t half = 0; half < 2 * words; half++) {
        vu32 spins = repeat((uint32_t)(state[half / 2] >> half % 2 * 32));
#pragma GCC unroll 16
        for (int column = 0; column < 32; column += WIDTH / 8, weights++) {
            all += *weights;
            down += *weights & (vu64)((spins >> column & own_bit) == own_bit);
        }
    }
    uint64_t sum = 0;
    for (int k = 0; k < WIDTH / 8; k++)
        sum += all[k] - 2 * down[k];
    return (int64_t)sum;
}

/* Whether the rule says the same of every change in this range, and if so, what. */
INLINE bool decided(double change, double error, double temperature, unsigned draw, bool *flip) {
    if (temperature == 0) {
        *flip = change + error < 0;
        return *flip || change - error >= 0;
    }
    *flip = lehr_flip_chance(change + error, temperature) >= draw + 1;
    return *flip || lehr_flip_chance(change - error, temperature) <= draw;
}

static __attribute__((noinline)) bool settle(lehr_row_chain *chain, int32_t site, double cost,
                                             double energy, unsigned draw) {
    const lehr_row_layout *layout = chain->layout;
    const lehr_graph *graph = layout->graph;
    double temperature = chain->temperature;
    if (layout->error == 0)
        return lehr_flips(cost * energy, temperature, draw, chain->tiebreak);
    /* Each estimate of the cost is closer than the last, and slower. */
    bool flip;
    if (decided(cost * energy, layout->error * energy, temperature, draw, &flip))
        return flip;
    double fine = -2 * graph->scale / layout->fine.units;
    double sum = (double)lehr_fine_site_sum(&layout->fine, chain->state, site, row_sum);
    if (decided(fine * sum, fabs(fine) * (graph->sites + 1e-12 * fabs(sum)), temperature, draw,
                &flip))
        return flip;
    return lehr_flips(lehr_flip_cost(graph, chain->state, site), temperature, draw,
                      chain->tiebreak);
}

INLINE bool flips(lehr_row_chain *chain, int32_t site, int32_t field, heat now) {
    unsigned draw = chain->draws[lehr_panel_slot((int)((uint32_t)site % LEHR_PANEL), 16)];
    double cost = lehr_negate_if(field, lehr_bit(chain->state, site));
    double surely = lehr_rough_minus_log((draw + 1) * (1.0 / LEHR_AWAKE)) - LEHR_ROUGH_ERROR;
    if (__builtin_expect(draw < LEHR_AWAKE && cost + chain->layout->error < now.units * surely, 1))
        return true;
    return settle(chain, site, cost, now.energy, draw);
}

/* Visits the sites of a panel whose bits are set in `ahead`, on a copy of their fields. */
INLINE void visit(lehr_row_chain *chain, int32_t panel, uint64_t ahead, heat now, int bits) {
    int32_t band = panel / lehr_panels_in_band(bits), part = panel % lehr_panels_in_band(bits);
    const vu32 *rows = band_rows(chain->layout, band, bits);
    vi32 limits[INT_VECTORS], signs[INT_VECTORS];
    union {
        vi32 vectors[INT_VECTORS];
        int32_t at[LEHR_PANEL];
    } fields;
    if (ahead & 1)
        draw_panel(chain);
    find_signs(chain->state[panel], signs);
    find_limits(chain, now, signs, limits);
    catch_up_band(chain, band, bits);
    for (int v = 0; v < INT_VECTORS; v++)
        fields.vectors[v] = ((const vi32 *)chain->fields)[INT_VECTORS * panel + v];
    for (uint64_t found = candidates(fields.vectors, signs, limits); found & ahead;) {
        int column = __builtin_ctzll(found & ahead);
        int32_t site = LEHR_PANEL * panel + column;
        ahead &= ~UINT64_C(1) << column;
        /* The next to flip is likely to be the next candidate. */
        __builtin_prefetch(rows +
                           (size_t)vectors_in_row(bits) *
                               (size_t)(LEHR_PANEL * panel +
                                        __builtin_ctzll((found & ahead) | UINT64_C(1) << 63)));
        if (!flips(chain, site, fields.at[column], now))
            continue;
        vu32 row[WORD_VECTORS] = {0};
        lehr_flip flip = lehr_record_flip(chain, site);
        add_flip(row, rows, flip, part, bits);
        add_to_fields(fields.vectors, row, bias_of(flip, bits), bits);
        found = candidates(fields.vectors, signs, limits);
    }
}

static void sweep(lehr_row_chain *chain, int32_t position, int32_t steps) {
    int32_t sites = chain->layout->graph->sites;
    heat now = heat_of(chain);
    while (steps > 0) {
        int32_t column = position % LEHR_PANEL, count = LEHR_PANEL - column;
        count = count < sites - position ? count : sites - position;
        count = count < steps ? count : steps;
        uint64_t ahead = UINT64_MAX >> (LEHR_PANEL - count) << column;
        if (chain->layout->bits == 2)
            visit(chain, position / LEHR_PANEL, ahead, now, 2);
        else if (chain->layout->bits == 8)
            visit(chain, position / LEHR_PANEL, ahead, now, 8);
        else
            visit(chain, position / LEHR_PANEL, ahead, now, 16);
        steps -= count;
        position = position + count < sites ? position + count : 0;
    }
}

const lehr_row_kernel LEHR_KERNEL(lehr_row_kernel) = {catch_up, sweep, row_sum};
