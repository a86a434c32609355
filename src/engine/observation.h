/* The part of the seam that only measurements use. */
#ifndef LEHR_ENGINE_OBSERVATION_H
#define LEHR_ENGINE_OBSERVATION_H

#include <stdbool.h>
#include <stddef.h>

typedef struct lehr_moment {
    double mean;
    double squares; /* the sum of the squared deviations from it */
} lehr_moment;

/* What was seen at one temperature, in any number of samples. Zeroed, it is empty. */
typedef struct lehr_observation {
    double samples;
    double moves, accepted;
    double offers, swaps; /* with the next rung */
    double round_trips;   /* that ended here */
    lehr_moment of[];     /* each quantity: the energy, and then the model's or the user's */
} lehr_observation;

static inline size_t lehr_observation_size(size_t quantities) {
    return sizeof(lehr_observation) + quantities * sizeof(lehr_moment);
}

/* An item of an array of them. */
static inline lehr_observation *lehr_observation_at(const lehr_observation *array,
                                                    size_t quantities, size_t index) {
    return (lehr_observation *)((const char *)array + index * lehr_observation_size(quantities));
}

enum { LEHR_BINS = 64 };
typedef enum lehr_histogram_kind {
    LEHR_ENERGY_HISTOGRAM,
    LEHR_OVERLAP_HISTOGRAM,
    LEHR_HISTOGRAMS,
} lehr_histogram_kind;

/* The bins of a histogram. With a width of 0, nothing is counted yet. */
typedef struct lehr_bin_range {
    double low, width;
} lehr_bin_range;

typedef struct lehr_histogram {
    lehr_bin_range range;
    double counts[LEHR_BINS];
} lehr_histogram;

/* The first and the last bin take what lies beyond them. `place` is in bins from the low end. */
static inline int lehr_bin_at(double place) {
    place = place > 0 ? place : 0;
    return (int)(place < LEHR_BINS - 1 ? place : LEHR_BINS - 1);
}

/* What a model adds to a measurement. All zero, it leaves everything to the engine. */
typedef struct lehr_measuring_traits {
    const char *const *names; /* of the quantities after the energy */
    size_t count;
    /* So many of them, the last, belong to a pair of chains, and both chains report them. The first
     * of these is the overlap, which has a histogram. */
    size_t paired;
    lehr_bin_range overlap_range;
    int overlap_bins;

    /* If not 0, a pack holds whole ladders of this many rungs, and swaps and samples within a
     * round. Chain c stays on rung c % rungs. */
    int rungs;
    const char *clusters;  /* the name of a cluster move that is in use, or NULL */
    bool clusters_suffice; /* it takes a chain anywhere without the ladder's help */

    double quantum;    /* energies differ by multiples of this, if it is not 0 */
    double log_states; /* if not 0, chains start evenly over e to the power of this many states */
    double wavenumber; /* of the longest wave, for correlation lengths */
} lehr_measuring_traits;

/* Chains that are measured together. */
static inline int lehr_chains_in_a_pair(const lehr_measuring_traits *measuring) {
    return measuring->paired ? 2 : 1;
}

#endif
