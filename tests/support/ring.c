#include "support/ring.h"

#include <math.h>

typedef struct move {
    int64_t site, number;
} move;

static double coupling(int i) {
    return (i * 37 % 11 - 5) / 4.0 + 0.125;
}

static double field(int i) {
    return (i * 13 % 7 - 3) / 8.0;
}

double ring_objective(const spin_ring *ring, const int8_t *spins) {
    double energy = 0;
    for (int i = 0; i < ring->size; i++)
        energy += spins[i] * (field(i) + coupling(i) * spins[(i + 1) % ring->size]);
    return ring->offset + ring->scale * energy;
}

double ring_minimum(const spin_ring *ring) {
    double least = INFINITY;
    for (int first = -1; first <= 1; first += 2) {
        double down = first < 0 ? 0 : INFINITY, up = first > 0 ? 0 : INFINITY;
        for (int i = 0; i < ring->size; i++) {
            double next_down = fmin(down - field(i) + coupling(i), up + field(i) - coupling(i));
            up = fmin(down - field(i) - coupling(i), up + field(i) + coupling(i));
            down = next_down;
        }
        least = fmin(least, first < 0 ? down : up);
    }
    return ring->offset + ring->scale * least;
}

size_t ring_number(const spin_ring *ring, const int8_t *spins) {
    size_t number = 0;
    for (int i = 0; i < ring->size; i++)
        number |= (size_t)(spins[i] > 0) << i;
    return number;
}

double ring_objective_of(const spin_ring *ring, size_t number) {
    int8_t spins[32];
    for (int i = 0; i < ring->size; i++)
        spins[i] = number >> i & 1 ? 1 : -1;
    return ring_objective(ring, spins);
}

void ring_boltzmann(const spin_ring *ring, double temperature, double *probabilities) {
    size_t count = (size_t)1 << ring->size;
    double total = 0, least = ring_minimum(ring);
    for (size_t s = 0; s < count; s++)
        total += probabilities[s] = exp((least - ring_objective_of(ring, s)) / temperature);
    for (size_t s = 0; s < count; s++)
        probabilities[s] /= total;
}

static void initialize(void *state, lehr_step *step) {
    for (int i = 0; i < ((spin_ring *)step->user)->size; i++)
        ((int8_t *)state)[i] = lehr_random_below(step->random, 2) ? 1 : -1;
}

static double evaluate(const void *state, void *user) {
    return ring_objective(user, state);
}

static double propose(void *state, lehr_step *step) {
    spin_ring *ring = step->user;
    const int8_t *spins = state;
    move *next = step->scratch;
    if (ring->watch)
        ring->watch(ring, spins, step, next->number);
    next->number++;
    int i = (int)(next->site = lehr_random_below(step->random, (uint32_t)ring->size));
    int before = i ? i - 1 : ring->size - 1, after = i + 1 < ring->size ? i + 1 : 0;
    return -2 * ring->scale * spins[i] *
           (field(i) + coupling(i) * spins[after] + coupling(before) * spins[before]);
}

static void flip(void *state, lehr_step *step) {
    ((int8_t *)state)[((move *)step->scratch)->site] *= -1;
}

static double propose_and_flip(void *state, lehr_step *step) {
    double delta = propose(state, step);
    flip(state, step);
    return delta;
}

static void perturb(void *state, lehr_step *step) {
    propose_and_flip(state, step);
}

lehr_custom_problem ring_description(spin_ring *ring, ring_form form) {
    return (lehr_custom_problem){
        .user = ring,
        .state_size = (size_t)ring->size,
        .initialize = initialize,
        .evaluate = evaluate,
        .perturb = form == RING_SIMPLE ? perturb : NULL,
        .propose = form == RING_COMMIT ? propose
                   : form == RING_UNDO ? propose_and_flip
                                       : NULL,
        .commit = form == RING_COMMIT ? flip : NULL,
        .undo = form == RING_UNDO ? flip : NULL,
        .scratch_size = sizeof(move),
        .size = (size_t)ring->size,
        .thread_safe = true,
        .reversible = true,
        .fingerprint = "ring",
    };
}

lehr_problem *ring_problem(spin_ring *ring, ring_form form) {
    lehr_custom_problem description = ring_description(ring, form);
    return lehr_custom(&description, NULL);
}
