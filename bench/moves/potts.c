/* A Potts glass of 4 states on a periodic lattice of 12^3 sites (Elderfield and Sherrington, 1983).
 * Equal neighbours add their coupling, drawn evenly from -1 to 1. A move changes one spin. */
#include "moves.h"

enum { SIDE = 12, SITES = SIDE * SIDE * SIDE, AXES = 3, BONDS_EACH = 2 * AXES, STATES = 4 };

/* A site's first AXES bonds lead forwards, and the others backwards. */
static struct bond {
    int site;
    double coupling;
} bonds[SITES][BONDS_EACH];

typedef struct move {
    int site;
    uint8_t spin;
} move;

static void initialize(void *state, lehr_step *step) {
    uint8_t *spin = state;
    for (int site = 0; site < SITES; site++)
        spin[site] = (uint8_t)below(step->random, STATES);
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const uint8_t *spin = state;
    double energy = 0;
    for (int site = 0; site < SITES; site++)
        for (int axis = 0; axis < AXES; axis++)
            if (spin[site] == spin[bonds[site][axis].site])
                energy += bonds[site][axis].coupling;
    return energy;
}

static double propose(void *state, lehr_step *step) {
    const uint8_t *spin = state;
    int site = below(step->random, SITES);
    int from = spin[site], to = other_than(step->random, STATES, from);
    double change = 0;
    for (int k = 0; k < BONDS_EACH; k++) {
        int neighbour = spin[bonds[site][k].site];
        change += bonds[site][k].coupling * ((neighbour == to) - (neighbour == from));
    }
    *(move *)step->scratch = (move){site, (uint8_t)to};
    return change;
}

static void commit(void *state, lehr_step *step) {
    const move *next = step->scratch;
    ((uint8_t *)state)[next->site] = next->spin;
}

lehr_custom_problem potts(lehr_random *random) {
    for (int site = 0; site < SITES; site++)
        for (int axis = 0, stride = 1; axis < AXES; axis++, stride *= SIDE) {
            int along = site / stride % SIDE;
            int ahead = site + ((along + 1) % SIDE - along) * stride;
            double coupling = 2 * lehr_random_uniform(random) - 1;
            bonds[site][axis] = (struct bond){ahead, coupling};
            bonds[ahead][AXES + axis] = (struct bond){site, coupling};
        }
    return (lehr_custom_problem){.state_size = SITES,
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(move),
                                 .size = SITES,
                                 .thread_safe = true};
}
