/* The Lennard-Jones cluster of 75 atoms, whose least known energy is -397.49 (Wales and Doye,
 * 1997). A move shifts one atom, the further the hotter it is, within a box that holds the vapour.
 */
#include "moves.h"

#include <math.h>

enum { ATOMS = 75, AXES = 3 };
static const double HALF_SIDE = 3, SHORTEST_SHIFT = 0.002, SHIFT_AT_UNIT_TEMPERATURE = 0.25;
/* The atoms start at random sites of a cubic lattice, so that none overlap. */
enum { ROWS = 5, SITES = ROWS * ROWS * ROWS };
static const double SPACING = 1.2;

typedef struct point {
    double along[AXES];
} point;

typedef struct move {
    int atom;
    point place;
} move;

static double pair_energy(const point *a, const point *b) {
    double squared = 0;
    for (int axis = 0; axis < AXES; axis++)
        squared += (a->along[axis] - b->along[axis]) * (a->along[axis] - b->along[axis]);
    double attraction = 1 / (squared * squared * squared);
    return 4 * attraction * (attraction - 1);
}

static void initialize(void *state, lehr_step *step) {
    point *atoms = state;
    int sites[SITES];
    random_permutation(step->random, sites, SITES);
    for (int atom = 0; atom < ATOMS; atom++)
        for (int axis = 0; axis < AXES; axis++) {
            atoms[atom].along[axis] = SPACING * (sites[atom] % ROWS - (ROWS - 1) / 2.0);
            sites[atom] /= ROWS;
        }
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const point *atoms = state;
    double energy = 0;
    for (int a = 0; a < ATOMS; a++)
        for (int b = 0; b < a; b++)
            energy += pair_energy(&atoms[a], &atoms[b]);
    return energy;
}

static double propose(void *state, lehr_step *step) {
    const point *atoms = state;
    move *next = step->scratch;
    int atom = next->atom = below(step->random, ATOMS);
    double reach = SHORTEST_SHIFT + SHIFT_AT_UNIT_TEMPERATURE * sqrt(fmin(step->temperature, 1));
    for (int axis = 0; axis < AXES; axis++) {
        double x = atoms[atom].along[axis] + reach * (2 * lehr_random_uniform(step->random) - 1);
        if (fabs(x) > HALF_SIDE) {
            step->no_move = true;
            return 0;
        }
        next->place.along[axis] = x;
    }
    double change = 0;
    for (int other = 0; other < ATOMS; other++)
        if (other != atom)
            change +=
                pair_energy(&next->place, &atoms[other]) - pair_energy(&atoms[atom], &atoms[other]);
    return change;
}

static void commit(void *state, lehr_step *step) {
    const move *next = step->scratch;
    ((point *)state)[next->atom] = next->place;
}

lehr_custom_problem cluster(lehr_random *random) {
    (void)random;
    return (lehr_custom_problem){.state_size = ATOMS * sizeof(point),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(move),
                                 .size = (size_t)ATOMS * AXES,
                                 .thread_safe = true};
}
