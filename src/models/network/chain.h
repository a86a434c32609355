/* One chain of a network. A step changes one parameter, and recomputes only what depends on it. */
#ifndef LEHR_MODELS_NETWORK_CHAIN_H
#define LEHR_MODELS_NETWORK_CHAIN_H

#include "models/network/problem.h"

/* What the chains of one solve share. */
typedef struct lehr_trainer {
    const lehr_network_problem *problem;
    const lehr_units *units;
    uint64_t seed;
    bool sampling; /* proposals learn nothing, which makes them reversible */
    bool leaps;
} lehr_trainer;

/* Every unit's rows. An accepted move swaps the pointers of the units that it changed. */
typedef struct lehr_activity {
    float **sum, **value; /* weighted sums; activations, or for an input the input */
    double *loss;         /* of an output */
} lehr_activity;

typedef struct lehr_network_chain {
    const lehr_trainer *trainer;
    float *parameters;
    float *stride; /* per parameter: the size and direction of its next proposal */
    uint64_t next; /* the parameter whose turn it is */
    /* For leaps: the parameters' means over this window of sweeps so far, and over the last. */
    float *mean, *last_mean;
    uint64_t sweeps;
    float leap; /* in units of the difference of the means */
    lehr_random random;
    double energy, squares;

    lehr_activity now, trial;
    float *change, *spare; /* rows of scratch */
    float *losses;         /* of the latest trial, for each output and block of rows */
    const lehr_crew *crew; /* that shares the rows, or NULL */
    float *memory, *kept;  /* `kept` holds the parameters during a leap */
} lehr_network_chain;

static inline size_t lehr_row_blocks(const lehr_network_problem *problem) {
    return (problem->training.rows.stride + LEHR_ROW_BLOCK - 1) / LEHR_ROW_BLOCK;
}

double lehr_network_chain_bytes(const lehr_network_problem *problem);
lehr_network_chain *lehr_network_chain_new(const lehr_trainer *trainer, uint64_t stream);
void lehr_network_chain_free(lehr_network_chain *chain);

/* Moves the chain to `parameters`, or if that is NULL to random ones. */
void lehr_network_chain_move(lehr_network_chain *chain, const float *parameters);
void lehr_network_chain_archive(lehr_network_chain *chain, lehr_archive *archive);
void lehr_archive_parameters(lehr_archive *archive, const lehr_shape *shape, float *parameters);

/* A parameter's place. `source` is the unit that a weight comes from; otherwise it is `unit`. */
typedef struct lehr_site {
    size_t layer, unit, source;
} lehr_site;

/* Computes the trial rows once one parameter has changed by `shift`, and returns the loss. */
double lehr_network_try_site(lehr_network_chain *chain, lehr_site at, float shift);
/* Computes them all from the parameters alone, and returns the energy. */
double lehr_network_try_all(lehr_network_chain *chain);
/* These make such a trial the present state. */
void lehr_network_keep_site(lehr_network_chain *chain, lehr_site at);
void lehr_network_keep_all(lehr_network_chain *chain, double energy);

lehr_outcome lehr_network_chain_advance(lehr_network_chain *chain, lehr_slice *slice);

#endif
