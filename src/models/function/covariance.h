/* Proposals from a normal distribution whose shape is learnt from the better ones: CMA-ES (Hansen
 * and Ostermeier 2001) with negative weights, on a Cholesky factor (Krause et al. 2016), restarted
 * with a growing population (Auger and Hansen 2005), by turns across the box and around the record.
 * It works in shares of the axes, and the box is mirrored at its faces. */
#ifndef LEHR_FUNCTION_COVARIANCE_H
#define LEHR_FUNCTION_COVARIANCE_H

#include "models/function/probe.h"

/* Learning takes about n^2 evaluations of n^2 work each. */
enum { LEHR_COVARIANCE_MOST = 200 };

typedef struct lehr_sample_rank {
    double energy;
    size_t sample;
} lehr_sample_rank;

typedef struct lehr_covariance {
    uint32_t restarts, generation;
    uint32_t settled, idle; /* generations in a row: with alike values; without progress */
    double median;          /* the lowest of any generation */
    double sigma;
    double *mean, *sigma_path, *shape_path;
    double *matrix, *factor;

    bool drawn;
    double *steps;   /* n rows, with a column for each sample */
    double *lengths; /* of the samples before they were shaped, squared */
    double *points, *energies;
    lehr_sample_rank *ranks;
    double *shift, *shares, *row;

    /* These follow from `restarts`. */
    size_t population;
    double *weights;
    double parents, sigma_rate, path_rate, rank_one_rate, rank_many_rate;
} lehr_covariance;

void lehr_covariance_lay_out(lehr_covariance *model, const lehr_space *space, lehr_arena *arena);
/* Carries on the present generation, and returns whether it reached the end. */
bool lehr_covariance_advance(lehr_covariance *model, lehr_probe *probe, lehr_random *random);
/* After a generation: the best of its points if the run ended with it, and otherwise NULL. */
const double *lehr_covariance_outcome(const lehr_covariance *model, const lehr_space *space);
void lehr_covariance_archive(lehr_covariance *model, const lehr_space *space,
                             lehr_archive *archive);

#endif
