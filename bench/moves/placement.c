/* Place 400 cells on a grid of 22 by 22 slots, with the least wire, taken as half the perimeter of
 * each net's bounding box (Sechen and Sangiovanni-Vincentelli, 1985). A move swaps a cell with
 * another cell or with a gap, and is undone if it is refused. */
#include "moves.h"

enum { CELLS = 400, SIDE = 22, SLOTS = SIDE * SIDE, NETS = 500, FEWEST_PINS = 2, MOST_PINS = 5 };
/* A net joins cells within one module, and modules of 8 to 256 cells nest, as a circuit's do. */
enum { SMALLEST_MODULE = 8, LEVELS = 6 };
static int pin_count[NETS], pins[NETS][MOST_PINS];
/* The state gives each cell a slot. Those from CELLS on are the gaps, which have no nets. */
static int net_count[SLOTS], nets[SLOTS][NETS];

typedef struct move {
    int a, b;
} move;

typedef struct span {
    int low, high;
} span;

static span widened(span old, int value) {
    return (span){value < old.low ? value : old.low, value > old.high ? value : old.high};
}

static int half_perimeter(const int *slot, int net) {
    span rows = {SIDE, 0}, columns = {SIDE, 0};
    for (int pin = 0; pin < pin_count[net]; pin++) {
        rows = widened(rows, slot[pins[net][pin]] / SIDE);
        columns = widened(columns, slot[pins[net][pin]] % SIDE);
    }
    return (rows.high - rows.low) + (columns.high - columns.low);
}

static int wire_at(const int *slot, int cell) {
    int wire = 0;
    for (int k = 0; k < net_count[cell]; k++)
        wire += half_perimeter(slot, nets[cell][k]);
    return wire;
}

static void initialize(void *state, lehr_step *step) {
    random_permutation(step->random, state, SLOTS);
}

static double evaluate(const void *state, void *user) {
    (void)user;
    int wire = 0;
    for (int net = 0; net < NETS; net++)
        wire += half_perimeter(state, net);
    return wire;
}

/* A net that joins both cells is counted twice, but the swap does not change it. */
static double propose(void *state, lehr_step *step) {
    int *slot = state;
    move *last = step->scratch;
    int a = last->a = below(step->random, CELLS);
    int b = last->b = other_than(step->random, SLOTS, a);
    int before = wire_at(slot, a) + wire_at(slot, b);
    swap(&slot[a], &slot[b]);
    return wire_at(slot, a) + wire_at(slot, b) - before;
}

static void undo(void *state, lehr_step *step) {
    int *slot = state;
    const move *last = step->scratch;
    swap(&slot[last->a], &slot[last->b]);
}

static void draw_net(lehr_random *random, int net) {
    int module = SMALLEST_MODULE;
    for (int level = 1; level < LEVELS && below(random, 2); level++)
        module *= 2;
    int first = below(random, CELLS) / module * module, member[CELLS];
    random_permutation(random, member, module);
    pin_count[net] = FEWEST_PINS + below(random, MOST_PINS - FEWEST_PINS + 1);
    for (int pin = 0; pin < pin_count[net]; pin++) {
        int cell = pins[net][pin] = (first + member[pin]) % CELLS;
        nets[cell][net_count[cell]++] = net;
    }
}

lehr_custom_problem placement(lehr_random *random) {
    for (int net = 0; net < NETS; net++)
        draw_net(random, net);
    return (lehr_custom_problem){.state_size = SLOTS * sizeof(int),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .undo = undo,
                                 .scratch_size = sizeof(move),
                                 .size = CELLS,
                                 .thread_safe = true};
}
