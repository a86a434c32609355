/* Random tour problems, and their exact answers. */
#ifndef LEHR_TESTS_MODELS_TOUR_INSTANCES_H
#define LEHR_TESTS_MODELS_TOUR_INSTANCES_H

#include "support/support.h"

typedef enum kind { PLANE, GRID, SOLID, GLOBE, SYMMETRIC, ASYMMETRIC, GRAPH, KINDS } kind;

/* GRID has ties and coincident cities; the matrices have negative entries; GRAPH has mean degree 3.
 */
lehr_problem *random_problem(kind shape, int size, uint64_t seed);

/* Calls `visit` with every order of the nodes that begins with node 0. */
void each_order(int size, void (*visit)(const double *order, void *user), void *user);

/* The least objective among tours with all the fixed edges, by trying every one. */
double brute_force(const lehr_problem *problem, int size);

#endif
