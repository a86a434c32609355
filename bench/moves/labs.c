/* A binary sequence of length 80 with the least sum of squared autocorrelations (Bernasconi, 1987),
 * whose best states are isolated, like the holes of a golf course. A move flips one sign. */
#include "moves.h"

#include <string.h>

enum { LENGTH = 80 };

typedef struct sequence {
    int padded[3 * LENGTH]; /* the signs, with zeros on both sides */
    int correlation[LENGTH];
} sequence;

static int correlation_at(const sequence *signs, int lag) {
    int sum = 0;
    for (int i = LENGTH; i < 2 * LENGTH; i++)
        sum += signs->padded[i] * signs->padded[i + lag];
    return sum;
}

static int shift_by_flip(const sequence *signs, int i, int lag) {
    return -2 * signs->padded[i] * (signs->padded[i - lag] + signs->padded[i + lag]);
}

static void initialize(void *state, lehr_step *step) {
    sequence *signs = memset(state, 0, sizeof *signs);
    for (int i = LENGTH; i < 2 * LENGTH; i++)
        signs->padded[i] = below(step->random, 2) ? 1 : -1;
    for (int lag = 1; lag < LENGTH; lag++)
        signs->correlation[lag] = correlation_at(signs, lag);
}

static double evaluate(const void *state, void *user) {
    (void)user;
    int energy = 0;
    for (int lag = 1; lag < LENGTH; lag++) {
        int correlation = correlation_at(state, lag);
        energy += correlation * correlation;
    }
    return energy;
}

static double propose(void *state, lehr_step *step) {
    const sequence *signs = state;
    int i = *(int *)step->scratch = LENGTH + below(step->random, LENGTH);
    int change = 0;
    for (int lag = 1; lag < LENGTH; lag++) {
        int shift = shift_by_flip(signs, i, lag);
        change += shift * (2 * signs->correlation[lag] + shift);
    }
    return change;
}

static void commit(void *state, lehr_step *step) {
    sequence *signs = state;
    int i = *(const int *)step->scratch;
    for (int lag = 1; lag < LENGTH; lag++)
        signs->correlation[lag] += shift_by_flip(signs, i, lag);
    signs->padded[i] = -signs->padded[i];
}

lehr_custom_problem labs_sequence(lehr_random *random) {
    (void)random;
    return (lehr_custom_problem){.state_size = sizeof(sequence),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(int),
                                 .size = LENGTH,
                                 .thread_safe = true};
}
