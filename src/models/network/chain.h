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
    lehr_random random;
    double energy, squares;

    lehr_activity now, trial;
    float *change, *spare; /* rows of scratch */
    float *memory;
} lehr_network_chain;

double lehr_network_chain_bytes(const lehr_network_problem *problem);
lehr_network_chain *lehr_network_chain_new(const lehr_trainer *trainer, uint64_t stream);
void lehr_network_chain_free(lehr_network_chain *chain);

/* Moves the chain to `parameters`, or if that is NULL to random ones. */
void lehr_network_chain_move(lehr_network_chain *chain, const float *parameters);
void lehr_network_chain_archive(lehr_network_chain *chain, lehr_archive *archive);
void lehr_archive_parameters(lehr_archive *archive, const lehr_shape *shape, float *parameters);

/* Computes every unit and the energy afresh, which drops the rounding that moves have left. */
void lehr_network_chain_refresh(lehr_network_chain *chain);
lehr_outcome lehr_network_chain_advance(lehr_network_chain *chain, lehr_slice *slice);

#endif
