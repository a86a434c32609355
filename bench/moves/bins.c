/* Pack 240 items, each with a weight and a volume, into few bins. A bin in use costs 1 less the
 * square of its fill, which favours full bins (after Falkenauer, 1996). A move swaps two items or
 * takes one to another bin, and passes if a bin would overflow. */
#include "moves.h"

enum { ITEMS = 240, BINS = ITEMS, CAPACITY = 1000, SMALLEST = 100, LARGEST = 500 };
static int weight[ITEMS], volume[ITEMS];

typedef struct packing {
    int bin[ITEMS];
    int weight[BINS], volume[BINS];
} packing;

/* Every item starts in a bin of its own. */
static void initialize(void *state, lehr_step *step) {
    (void)step;
    packing *pack = state;
    for (int item = 0; item < ITEMS; item++) {
        pack->bin[item] = item;
        pack->weight[item] = weight[item];
        pack->volume[item] = volume[item];
    }
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const packing *pack = state;
    int used = 0, squares = 0;
    for (int bin = 0; bin < BINS; bin++) {
        used += pack->weight[bin] > 0;
        squares += pack->weight[bin] * pack->weight[bin] + pack->volume[bin] * pack->volume[bin];
    }
    return used - squares / (2.0 * CAPACITY * CAPACITY);
}

static bool has_room(const packing *pack, int bin, int more_weight, int more_volume) {
    return pack->weight[bin] + more_weight <= CAPACITY &&
           pack->volume[bin] + more_volume <= CAPACITY;
}

static void put(packing *pack, int item, int bin) {
    pack->weight[pack->bin[item]] -= weight[item];
    pack->volume[pack->bin[item]] -= volume[item];
    pack->bin[item] = bin;
    pack->weight[bin] += weight[item];
    pack->volume[bin] += volume[item];
}

static bool try_shift(packing *pack, int item, int bin) {
    if (!has_room(pack, bin, weight[item], volume[item]))
        return false;
    put(pack, item, bin);
    return true;
}

static bool try_swap(packing *pack, int a, int b) {
    int bin_a = pack->bin[a], bin_b = pack->bin[b];
    int heavier = weight[b] - weight[a], bulkier = volume[b] - volume[a];
    if (bin_a == bin_b || !has_room(pack, bin_a, heavier, bulkier) ||
        !has_room(pack, bin_b, -heavier, -bulkier))
        return false;
    put(pack, a, bin_b);
    put(pack, b, bin_a);
    return true;
}

static void perturb(void *state, lehr_step *step) {
    packing *pack = state;
    int item = below(step->random, ITEMS);
    if (below(step->random, 2))
        step->no_move = !try_swap(pack, item, other_than(step->random, ITEMS, item));
    else
        step->no_move = !try_shift(pack, item, other_than(step->random, BINS, pack->bin[item]));
}

lehr_custom_problem bins(lehr_random *random) {
    for (int item = 0; item < ITEMS; item++) {
        weight[item] = SMALLEST + below(random, LARGEST - SMALLEST + 1);
        volume[item] = SMALLEST + below(random, LARGEST - SMALLEST + 1);
    }
    return (lehr_custom_problem){.state_size = sizeof(packing),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .perturb = perturb,
                                 .size = ITEMS,
                                 .thread_safe = true};
}
