/* A user's problem with exact answers: Ising spins on a ring, with uneven couplings and fields. */
#ifndef LEHR_TESTS_RING_H
#define LEHR_TESTS_RING_H

#include <lehr.h>

typedef enum ring_form { RING_COMMIT, RING_UNDO, RING_SIMPLE } ring_form;

/* A state is `size` bytes, each 1 or -1. */
typedef struct spin_ring {
    int size;
    double scale, offset; /* the objective is offset + scale * energy */
    /* Optional: sees each chain's state before its step number `step`. */
    void (*watch)(struct spin_ring *ring, const int8_t *spins, const lehr_step *step,
                  int64_t number);
    void *data;
} spin_ring;

lehr_custom_problem ring_description(spin_ring *ring, ring_form form);
lehr_problem *ring_problem(spin_ring *ring, ring_form form);

double ring_objective(const spin_ring *ring, const int8_t *spins);
/* By dynamic programming. */
double ring_minimum(const spin_ring *ring);

/* For small rings, states by number. */
size_t ring_number(const spin_ring *ring, const int8_t *spins);
double ring_objective_of(const spin_ring *ring, size_t number);
void ring_boltzmann(const spin_ring *ring, double temperature, double *probabilities);

#endif
