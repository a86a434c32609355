/* The normal distribution of CMA-ES (Hansen and Ostermeier 2001), and how it learns from a ranked
 * generation: with negative weights, and on a Cholesky factor (Krause et al. 2016), or else on the
 * diagonal alone (Ros and Hansen 2008). */
#ifndef LEHR_FUNCTION_GAUSSIAN_H
#define LEHR_FUNCTION_GAUSSIAN_H

#include "models/function/arena.h"
#include "support/archive.h"

typedef struct lehr_gaussian {
    size_t n;
    uint32_t population;
    bool full; /* or else the matrices hold only their diagonals */
    uint32_t generation;
    double sigma;
    double *mean, *sigma_path, *shape_path;
    double *matrix, *factor;

    double *steps;   /* from the mean, per sigma: a row for each sample, and one for a path */
    double *lengths; /* of the samples before they were shaped, squared */
    double *shift, *shares, *row;

    /* These follow from the population. */
    double *weights;
    double parents, sigma_rate, path_rate, rank_one_rate, rank_many_rate;
} lehr_gaussian;

void lehr_gaussian_lay_out(lehr_gaussian *self, size_t n, size_t most, bool full,
                           lehr_arena *arena);
/* Begins a round distribution, whose mean the caller sets. */
void lehr_gaussian_begin(lehr_gaussian *self, size_t population, bool full, double sigma);
/* Goes on from the diagonal with the whole matrix, for which it must have room. */
void lehr_gaussian_make_full(lehr_gaussian *self);
/* If `mirrored`, the second half of the samples is opposite to the first. */
void lehr_gaussian_draw(lehr_gaussian *self, bool mirrored, lehr_random *random);
/* `order` lists the samples from the best. */
void lehr_gaussian_learn(lehr_gaussian *self, const uint32_t *order);
/* Prepares the next draw; false if the distribution has collapsed. */
bool lehr_gaussian_refactor(lehr_gaussian *self);
/* The limits are those that it was laid out with. */
void lehr_gaussian_archive(lehr_gaussian *self, size_t most, bool full, lehr_archive *archive);

/* Along an axis, per sigma squared. */
static inline double *lehr_gaussian_variance(const lehr_gaussian *self, size_t i) {
    return &self->matrix[self->full ? i * self->n + i : i];
}

#endif
