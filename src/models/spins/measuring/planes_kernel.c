/* Sweeps and sums on bit planes. Compiled once for each SIMD target. */
#include "models/spins/measuring/planes.h"
#include "models/spins/vector.h"

enum { WORDS = WIDTH / 8, MOST_CLASSES = LEHR_PLANE_DEGREE / 2 };

INLINE vu64 *vector_at(const uint64_t *words) {
    return (vu64 *)words;
}

INLINE vu64 gather(const uint64_t *words, const int32_t *at) {
#if LEHR_VECTOR_BYTES == 64
    return (vu64){words[at[0]], words[at[1]], words[at[2]], words[at[3]],
                  words[at[4]], words[at[5]], words[at[6]], words[at[7]]};
#elif LEHR_VECTOR_BYTES == 32
    return (vu64){words[at[0]], words[at[1]], words[at[2]], words[at[3]]};
#else
    return (vu64){words[at[0]], words[at[1]]};
#endif
}

/* ---- Random choices. ---- */

/* A lane is in the last class k whose `at_least[k]` has it; the first has them all. */
typedef struct classes {
    const lehr_chance *chance[MOST_CLASSES + 1];
    vu64 at_least[MOST_CLASSES + 1];
} classes;

static __attribute__((noinline)) vu64 break_ties(const classes *of, int last, vu64 tied,
                                                 lehr_random *tiebreak) {
    vu64 chosen = {0};
    for (int word = 0; word < WORDS; word++)
        for (uint64_t left = tied[word]; left; left &= left - 1) {
            int lane = __builtin_ctzll(left), k = 0;
            for (int next = 1; next <= last; next++)
                k += (int)(of->at_least[next][word] >> lane & 1);
            uint64_t draw = lehr_random_bits(&tiebreak[word]) >> LEHR_CHANCE_PLANES;
            chosen[word] |= (uint64_t)(draw < of->chance[k]->rest[lane]) << lane;
        }
    return chosen;
}

/* Chooses each of the lanes `tied` with its class's chance, by comparing a random number with that
 * from the top bit down. */
INLINE vu64 choose(const classes *of, int last, vu64 tied, generator *random,
                   lehr_random *tiebreak) {
    vu64 chosen = {0};
#pragma GCC unroll 12
    for (int plane = 0; plane < LEHR_CHANCE_PLANES; plane++) {
        vu64 bits = (vu64){0} + of->chance[0]->planes[plane];
        for (int k = 1; k <= last; k++)
            bits = (bits & ~of->at_least[k]) | (of->chance[k]->planes[plane] & of->at_least[k]);
        vu64 draw = draw_bits(random);
        chosen |= tied & bits & ~draw;
        tied &= ~(bits ^ draw);
    }
    if (__builtin_expect(byte_signs((vi8)tied != 0) != 0, 0)) {
        classes copy = *of; /* so that the original can stay in registers */
        chosen |= break_ties(&copy, last, tied, tiebreak);
    }
    return chosen;
}

/* ---- Sweeps. ---- */

typedef struct sweep_job {
    const lehr_plane_layout *layout;
    const lehr_chance *chances;
    lehr_plane_random *random;
    uint64_t *spins, *flips;
} sweep_job;

/* A site's class is its number of broken edges, up to `last`, from which a flip is free. This takes
 * the words of each block from `word` on, as far as a vector reaches. */
INLINE void visit(sweep_job job, const lehr_plane_group *group, int word, int last) {
    const lehr_plane_layout *layout = job.layout;
    const int32_t *neighbours = layout->neighbours + group->first_edge + word;
    const uint64_t *signs = layout->neighbour_signs + group->first_edge + word;
    int32_t degree = group->degree, end = group->first + group->places;
    generator random = take_streams(&job.random->streams, word);
    classes of = {.at_least = {~(vu64){0}}};
    for (int k = 0; k <= last; k++)
        of.chance[k] = &job.chances[k < last ? degree - 2 * k : 0];
    for (int32_t place = group->first + word; place < end; place += LEHR_PLANE_BLOCK) {
        for (int k = 1; k <= last; k++)
            of.at_least[k] = (vu64){0};
        vu64 own = *vector_at(job.spins + place);
        for (int32_t e = 0; e < degree; e++) {
            vu64 broken = own ^ gather(job.spins, neighbours) ^ *vector_at(signs);
            for (int k = last; k > 0; k--)
                of.at_least[k] |= of.at_least[k - 1] & broken;
            neighbours += LEHR_PLANE_BLOCK;
            signs += LEHR_PLANE_BLOCK;
        }
        vu64 flips = choose(&of, last, *vector_at(layout->real + place), &random,
                            job.random->tiebreak + word);
        *vector_at(job.spins + place) = own ^ flips;
        *vector_at(job.flips + place) = flips;
    }
    return_streams(&job.random->streams, word, random);
}

static void visit_group(sweep_job job, const lehr_plane_group *group, int word) {
    switch ((group->degree + 1) / 2) {
    case 0:
        visit(job, group, word, 0);
        break;
    case 1:
        visit(job, group, word, 1);
        break;
    case 2:
        visit(job, group, word, 2);
        break;
    case 3:
        visit(job, group, word, 3);
        break;
    default:
        visit(job, group, word, MOST_CLASSES);
    }
}

static void sweep(const lehr_plane_layout *layout, const lehr_chance *chances,
                  lehr_plane_random *random, uint64_t *spins, uint64_t *flips) {
    sweep_job job = {layout, chances, random, spins, flips};
    for (int g = 0; g < layout->group_count; g++)
        for (int word = 0; word < LEHR_PLANE_BLOCK; word += WORDS)
            visit_group(job, &layout->groups[g], word);
}

/* ---- Edges. ---- */

static void find_broken(const lehr_plane_layout *layout, const uint64_t *spins, uint64_t *broken) {
    const int32_t *from = layout->from, *to = layout->to;
    const uint64_t *signs = layout->signs;
    for (size_t e = 0, slots = layout->slots; e < slots; e += WORDS)
        *vector_at(broken + e) =
            gather(spins, from + e) ^ gather(spins, to + e) ^ *vector_at(signs + e);
}

static void draw_bonds(const lehr_chance *chance, lehr_plane_random *source, uint64_t *edges,
                       size_t count) {
    const classes one = {.chance = {chance}};
    for (int word = 0; word < LEHR_PLANE_BLOCK; word += WORDS) {
        generator random = take_streams(&source->streams, word);
        for (size_t e = (size_t)word; e < count; e += LEHR_PLANE_BLOCK)
            *vector_at(edges + e) =
                choose(&one, 0, ~*vector_at(edges + e), &random, source->tiebreak + word);
        return_streams(&source->streams, word, random);
    }
}

/* ---- Counting. ---- */

/* Lanes are counted in nibbles for this many vectors, and in bytes for this many. */
enum { NIBBLE_RUN = 15 * WORDS, BYTE_RUN = 17 * NIBBLE_RUN };

/* Byte j of `bytes[b]` counts lane 8 j + b. */
INLINE void add_run(const uint64_t *words, size_t count, bool pairs, vu64 bytes[8]) {
    vu64 nibbles[4] = {{0}};
    for (size_t i = 0; i < count; i += WORDS) {
        vu64 word = *vector_at(words + i);
        if (pairs)
            word ^= word >> LEHR_PLANE_PAIRS;
        for (int b = 0; b < 4; b++)
            nibbles[b] += word >> b & UINT64_MAX / 0xf;
    }
    for (int b = 0; b < 4; b++) {
        bytes[b] += nibbles[b] & UINT64_MAX / 0xff * 0xf;
        bytes[b + 4] += nibbles[b] >> 4 & UINT64_MAX / 0xff * 0xf;
    }
}

INLINE uint64_t sum_of_words(vu64 vector) {
    uint64_t sum = 0;
    for (int word = 0; word < WORDS; word++)
        sum += vector[word];
    return sum;
}

INLINE void add_bytes_to_lanes(const vu64 bytes[8], int lanes, int32_t *totals) {
    uint64_t shorts[16]; /* field j of item b counts lane 16 j + b */
    for (int b = 0; b < 8; b++) {
        shorts[b] = sum_of_words(bytes[b] & UINT64_MAX / 0xffff * 0xff);
        shorts[b + 8] = sum_of_words(bytes[b] >> 8 & UINT64_MAX / 0xffff * 0xff);
    }
    for (int j = 0; j < lanes / 16; j++)
        for (int b = 0; b < 16; b++)
            totals[16 * j + b] += (int32_t)(shorts[b] >> 16 * j & 0xffff);
}

INLINE void count_lanes(const uint64_t *words, size_t count, bool pairs, double *totals) {
    int lanes = pairs ? LEHR_PLANE_PAIRS : LEHR_PLANE_LANES;
    int32_t counts[LEHR_PLANE_LANES] = {0};
    for (size_t done = 0; done < count;) {
        vu64 bytes[8] = {{0}};
        size_t end = count - done < BYTE_RUN ? count : done + BYTE_RUN;
        while (done < end) {
            size_t run = end - done < NIBBLE_RUN ? end - done : NIBBLE_RUN;
            add_run(words + done, run, pairs, bytes);
            done += run;
        }
        add_bytes_to_lanes(bytes, lanes, counts);
    }
    for (int lane = 0; lane < lanes; lane++)
        totals[lane] = counts[lane];
}

static void count(const uint64_t *words, size_t length, double *lanes) {
    count_lanes(words, length, false, lanes);
}

static void count_pairs(const uint64_t *words, size_t length, double *pairs) {
    count_lanes(words, length, true, pairs);
}

static void accumulate(lehr_lane_sums *restrict sums, const double *restrict values, int lanes) {
    for (int lane = 0; lane < lanes; lane++) {
        double shift = values[lane] - sums->origin[lane];
        sums->first[lane] += shift;
        sums->squares[lane] += shift * shift;
    }
}

/* ---- Swaps. ---- */

static void swap(const lehr_plane_layout *layout, uint64_t swaps, uint64_t reversals,
                 uint64_t *spins) {
    const uint64_t *real = layout->real;
    for (int32_t place = 0, end = layout->places + LEHR_PLANE_BLOCK; place < end; place += WORDS) {
        vu64 word = *vector_at(spins + place), unlike = (word ^ word >> 1) & swaps;
        *vector_at(spins + place) =
            word ^ unlike ^ unlike << 1 ^ (*vector_at(real + place) & reversals);
    }
}

const lehr_plane_kernel LEHR_KERNEL(lehr_plane_kernel) = {
    sweep, find_broken, draw_bonds, count, count_pairs, swap, accumulate};
