/* The sweep over rows. Compiled once for each SIMD target. */
#include "engine/metropolis.h"
#include "models/spins/rows.h"
#include "models/spins/vector.h"

/* Vectors in a panel of 32-bit values, and in one of 16-bit values. */
enum { INT_VECTORS = 4 * LEHR_PANEL / WIDTH, WORD_VECTORS = INT_VECTORS / 2 };

INLINE int vectors_in_row(int bits) {
    return INT_VECTORS * bits / 32;
}

INLINE const vu32 *panel_rows(const lehr_row_layout *layout, int32_t panel, int bits) {
    return (const vu32 *)layout->matrix +
           (size_t)panel * (size_t)layout->graph->sites * (size_t)vectors_in_row(bits);
}

/* Adds a row times the spin that the site had. */
INLINE void add_flip(vu32 *sum, const vu32 *rows, lehr_flip flip, int bits) {
    vu32 mask = repeat(flip.mask);
    for (int v = 0; v < vectors_in_row(bits); v++) {
        vu32 row = rows[(size_t)flip.site * (size_t)vectors_in_row(bits) + (size_t)v] ^ mask;
        sum[v] = bits == 8 ? (vu32)((vu8)sum[v] + ((vu8)row - (vu8)mask))
                           : (vu32)((vu16)sum[v] + ((vu16)row - (vu16)mask));
    }
}

INLINE void add_to_fields(vi32 *fields, const vu32 *sum, int bits) {
    for (int k = 0; k < 32 / bits; k++)
        for (int v = 0; v < vectors_in_row(bits); v++)
            fields[k * vectors_in_row(bits) + v] += 2 * unpack(sum[v], bits, k);
}

INLINE void catch_up_panel(lehr_row_chain *chain, int32_t panel, int bits) {
    const vu32 *rows = panel_rows(chain->layout, panel, bits);
    const lehr_flip *flips = chain->flips;
    uint32_t made = chain->made, last = chain->last, run = chain->layout->run;
    for (uint32_t seen = chain->seen[panel]; seen != made;) {
        vu32 sum[WORD_VECTORS] = {0};
        for (uint32_t end = made - seen < run ? made : seen + run; seen != end; seen++)
            add_flip(sum, rows, flips[seen & last], bits);
        add_to_fields((vi32 *)chain->fields + INT_VECTORS * panel, sum, bits);
    }
    chain->seen[panel] = made;
}

static void catch_up(lehr_row_chain *chain) {
    for (int32_t panel = 0; panel < chain->layout->panels; panel++)
        if (chain->layout->bits == 8)
            catch_up_panel(chain, panel, 8);
        else
            catch_up_panel(chain, panel, 16);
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
    double energy;     /* of a unit of cost */
    double units;      /* the temperature in such units */
    float slope, base; /* see find_limits */
} heat;

static heat heat_of(const lehr_row_chain *chain) {
    const lehr_row_layout *layout = chain->layout;
    double energy = 2 * fabs(layout->graph->scale) * layout->unit;
    double units = chain->temperature / energy;
    double slack = chain->temperature == 0 && layout->error == 0 ? -0.5 : 0.5;
    return (heat){energy, units, (float)fmin(1.001 * M_LN2 * units * 0x1p-23, 1e20),
                  (float)(1.001 * layout->error + slack)};
}

/* A flip needs cost < T log(65536 / draw). A float's bits, read as an integer, are its binary
 * logarithm or a little less, so they bound that from above. */
INLINE void find_limits(const lehr_row_chain *chain, heat now, vf32 *limits) {
    const int32_t bits_of_65536 = (127 + 16) << 23;
    for (int k = 0; k < 2; k++)
        for (int v = 0; v < WORD_VECTORS; v++) {
            vi32 draw = (vi32)(((const vu32 *)chain->draws)[v] >> 16 * k & 0xffff);
            vi32 logarithm = bits_of_65536 - (vi32) __builtin_convertvector(draw, vf32);
            limits[k * WORD_VECTORS + v] =
                __builtin_convertvector(logarithm, vf32) * now.slope + now.base;
        }
}

/* The sign bit of a float, for each site whose spin is -1. */
INLINE void find_signs(uint64_t spins, vu32 *signs) {
    vu32 own_bit;
    for (int k = 0; k < WIDTH / 4; k++)
        own_bit[k] = 1U << k;
    for (int v = 0; v < INT_VECTORS; v++) {
        int column = v * (WIDTH / 4);
        vu32 bit = own_bit << column % 32;
        signs[v] = (vu32)((repeat((uint32_t)(spins >> column / 32 * 32)) & bit) == bit) << 31;
    }
}

INLINE uint64_t candidates(const vi32 *fields, const vu32 *signs, const vf32 *limits) {
    uint64_t found = 0;
#pragma GCC unroll 16
    for (int v = 0; v < INT_VECTORS; v++) {
        vf32 cost = (vf32)((vu32) __builtin_convertvector(fields[v], vf32) ^ signs[v]);
        found |= int_signs(cost < limits[v]) << v * (WIDTH / 4);
    }
    return found;
}

static __attribute__((noinline)) bool settle(lehr_row_chain *chain, int32_t site, double cost,
                                             double energy, unsigned draw) {
    double temperature = chain->temperature, error = chain->layout->error;
    if (error == 0)
        return lehr_flips(cost * energy, temperature, draw, chain->tiebreak);
    /* The true cost takes a pass over the row, so first try both ends of its range. */
    if (temperature > 0 && lehr_flip_chance((cost + error) * energy, temperature) >= draw + 1)
        return true;
    if (temperature > 0 && lehr_flip_chance((cost - error) * energy, temperature) <= draw)
        return false;
    return lehr_flips(lehr_flip_cost(chain->layout->graph, chain->state, site), temperature, draw,
                      chain->tiebreak);
}

INLINE bool flips(lehr_row_chain *chain, int32_t site, heat now) {
    unsigned draw = chain->draws[lehr_panel_slot((int)((uint32_t)site % LEHR_PANEL), 16)];
    double cost = lehr_negate_if(chain->fields[site], lehr_bit(chain->state, site));
    double surely = lehr_rough_minus_log((draw + 1) * (1.0 / LEHR_AWAKE)) - LEHR_ROUGH_ERROR;
    if (__builtin_expect(draw < LEHR_AWAKE && cost + chain->layout->error < now.units * surely, 1))
        return true;
    return settle(chain, site, cost, now.energy, draw);
}

/* Visits the sites of a panel whose bits are set in `ahead`. */
INLINE void visit(lehr_row_chain *chain, int32_t panel, uint64_t ahead, heat now, int bits) {
    vi32 *fields = (vi32 *)chain->fields + INT_VECTORS * panel;
    const vu32 *rows = panel_rows(chain->layout, panel, bits);
    vf32 limits[INT_VECTORS];
    vu32 signs[INT_VECTORS];
    if (ahead & 1)
        draw_panel(chain);
    find_limits(chain, now, limits);
    find_signs(chain->state[panel], signs);
    catch_up_panel(chain, panel, bits);
    for (uint64_t found = candidates(fields, signs, limits); found & ahead;) {
        int column = __builtin_ctzll(found & ahead);
        ahead &= ~UINT64_C(1) << column;
        if (!flips(chain, LEHR_PANEL * panel + column, now))
            continue;
        vu32 row[WORD_VECTORS] = {0};
        add_flip(row, rows, lehr_record_flip(chain, LEHR_PANEL * panel + column), bits);
        add_to_fields(fields, row, bits);
        found = candidates(fields, signs, limits);
    }
    chain->seen[panel] = chain->made;
}

static void sweep(lehr_row_chain *chain, int32_t position, int32_t steps) {
    int32_t sites = chain->layout->graph->sites;
    heat now = heat_of(chain);
    while (steps > 0) {
        int32_t column = position % LEHR_PANEL, count = LEHR_PANEL - column;
        count = count < sites - position ? count : sites - position;
        count = count < steps ? count : steps;
        uint64_t ahead = UINT64_MAX >> (LEHR_PANEL - count) << column;
        if (chain->layout->bits == 8)
            visit(chain, position / LEHR_PANEL, ahead, now, 8);
        else
            visit(chain, position / LEHR_PANEL, ahead, now, 16);
        steps -= count;
        position = position + count < sites ? position + count : 0;
    }
}

const lehr_row_kernel LEHR_KERNEL(lehr_row_kernel) = {catch_up, sweep};
