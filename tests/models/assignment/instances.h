/* Random assignment problems of every kind that the model treats differently. */
#ifndef LEHR_TESTS_ASSIGNMENT_INSTANCES_H
#define LEHR_TESTS_ASSIGNMENT_INSTANCES_H

#include "support/support.h"

/* A kind is any set of these. */
enum {
    SYMMETRIC_FLOW = 1,
    SYMMETRIC_DISTANCE = 2,
    SPARSE = 4, /* few flows, so that some facilities are twins */
    SIGNED = 8,
    REAL = 16,
    LARGE = 32, /* costs beyond 32 bits */
    KINDS = 64,
};

enum { LARGEST = 40 };

typedef struct instance {
    int32_t n;
    double flow[LARGEST * LARGEST], distance[LARGEST * LARGEST];
} instance;

/* Fills in the matrices, diagonals included, and returns their problem. */
lehr_problem *random_instance(instance *made, int32_t n, int kind);
double cost_of(const instance *matrices, const int32_t *location);
/* Writes permutation number `rank` of n!. */
void permutation_at(int32_t *location, int32_t n, int rank);

#endif
