/* Fold the 64-mer of Unger and Moult (1993) on the square lattice, where each contact of two H
 * residues scores -1 and the optimum is -42. A move is a corner flip, a crankshaft or a pivot, and
 * is passed over if the chain would cross itself. */
#include "moves.h"

#include <math.h>

/* The lattice wraps around, and is too wide for the chain to meet itself that way. */
enum { LENGTH = 64, BONDS = LENGTH - 1, SIDE = 128, SITES = SIDE * SIDE, EMPTY = 0 };
static const char SEQUENCE[] = "HHHHHHHHHHHHPHPHPPHHPPHHPPHPPHHPPHHPPHPPHHPPHHPPHPHPHHHHHHHHHHHH";
static const int COMPASS[] = {1, SIDE, SITES - 1, SITES - SIDE};

typedef struct fold {
    int heading[BONDS]; /* into COMPASS */
    double energy;
} fold;

typedef struct workspace {
    fold trial;
    char lattice[SITES];
} workspace;

static int beside(int site, int heading) {
    return (site + COMPASS[heading]) % SITES;
}

/* Infinite if the chain crosses itself. It finds the lattice empty, and leaves it so. */
static double energy_on(char *lattice, const fold *chain) {
    int sites[LENGTH] = {0}, laid = 0, contacts = 0;
    for (; laid < LENGTH; laid++) {
        if (laid > 0)
            sites[laid] = beside(sites[laid - 1], chain->heading[laid - 1]);
        if (lattice[sites[laid]] != EMPTY)
            break;
        lattice[sites[laid]] = SEQUENCE[laid];
        if (SEQUENCE[laid] != 'H')
            continue;
        for (int heading = 0; heading < 4; heading++)
            contacts += lattice[beside(sites[laid], heading)] == 'H';
        contacts -= laid > 0 && SEQUENCE[laid - 1] == 'H';
    }
    for (int i = 0; i < laid; i++)
        lattice[sites[i]] = EMPTY;
    return laid == LENGTH ? (double)-contacts : INFINITY;
}

static double evaluate(const void *state, void *user) {
    (void)user;
    char lattice[SITES] = {EMPTY};
    return energy_on(lattice, state);
}

static double propose(void *state, lehr_step *step) {
    const fold *chain = state;
    workspace *work = step->scratch;
    work->trial = *chain;
    int *heading = work->trial.heading;
    int span = below(step->random, 3), bond = below(step->random, BONDS - span);
    if (span > 0) {
        swap(&heading[bond], &heading[bond + span]);
    } else {
        int turn = 1 + below(step->random, 3);
        for (; bond < BONDS; bond++)
            heading[bond] = (heading[bond] + turn) % 4;
    }
    work->trial.energy = energy_on(work->lattice, &work->trial);
    step->no_move = isinf(work->trial.energy);
    return work->trial.energy - chain->energy;
}

static void commit(void *state, lehr_step *step) {
    *(fold *)state = ((const workspace *)step->scratch)->trial;
}

static void straighten(void *state, lehr_step *step) {
    (void)step;
    *(fold *)state = (fold){.energy = 0};
}

lehr_custom_problem protein(lehr_random *random) {
    (void)random;
    return (lehr_custom_problem){.state_size = sizeof(fold),
                                 .initialize = straighten,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(workspace),
                                 .size = LENGTH,
                                 .thread_safe = true};
}
