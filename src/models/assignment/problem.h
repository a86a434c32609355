/* A quadratic assignment problem as the user gave it. */
#ifndef LEHR_MODELS_ASSIGNMENT_PROBLEM_H
#define LEHR_MODELS_ASSIGNMENT_PROBLEM_H

#include "engine/model.h"

typedef struct lehr_assignment {
    lehr_problem base;
    int32_t n;
    int first;               /* the number of the first location */
    double *flow, *distance; /* one block of 2 n^2 values */
    bool whole;              /* all of them are whole numbers */
    double bound;            /* no cost, nor any part of one, is larger in size */
} lehr_assignment;

extern const lehr_model lehr_assignment_model;

/* Takes over `matrices`, the flows and then the distances, even if it fails. */
lehr_problem *lehr_assignment_new(double *matrices, int32_t n, int first, lehr_error *error);

double lehr_assignment_cost(const lehr_assignment *problem, const int32_t *location);

/* Whether costs are whole numbers that fit 64 bits, and if so a cost exactly. */
static inline bool lehr_assignment_is_exact(const lehr_assignment *problem) {
    return problem->whole && problem->bound < 9e18;
}
int64_t lehr_assignment_exact_cost(const lehr_assignment *problem, const int32_t *location);

#endif
