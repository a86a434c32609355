/* Travelling salesman tours and Hamiltonian cycles.
 *
 * A solution lists every node once, in visiting order. Problems made from arrays number their nodes
 * from 0; problems read from files use the file's numbers. */
#ifndef LEHR_TOUR_H
#define LEHR_TOUR_H

#include "core.h"

#define LEHR_MAX_CITIES 100000000

/* The shortest tour of `cities` points, each of `dimensions` (2 or 3) consecutive coordinates.
 * `metric` is one of:
 *   "euclidean" (or NULL), "manhattan", "maximum"   real distances
 *   "great-circle"                                  kilometres, from latitude, longitude in degrees
 *   "EUC_2D", "CEIL_2D", "ATT", "GEO" and so on     TSPLIB's whole distances */
LEHR_API lehr_problem *lehr_tsp_coordinates(const double *coordinates, size_t cities,
                                            size_t dimensions, const char *metric,
                                            lehr_error *error);

/* The shortest tour, where distances[i * cities + j] is the cost of going from i to j. The matrix
 * may be asymmetric, and its diagonal is ignored. Infinity forbids an edge: a tour that cannot do
 * without such edges is not feasible, and its objective is the length of the others. */
LEHR_API lehr_problem *lehr_tsp_matrix(const double *distances, size_t cities, lehr_error *error);

/* A cycle through every node of an undirected graph, whose edge k joins ends[2k] and ends[2k + 1].
 * The objective is the number of the cycle's edges that the graph lacks, and a result is feasible
 * if that is 0. The field "impossible" gives the proof, if lehr finds one, that no cycle exists. */
LEHR_API lehr_problem *lehr_hamilton(const int32_t *ends, size_t edges, size_t nodes,
                                     lehr_error *error);

/* Makes every tour of one of these problems use the given edges, in place of any fixed before. In
 * an asymmetric problem each leads from ends[2k] to ends[2k + 1]. */
LEHR_API lehr_status lehr_tour_fix_edges(lehr_problem *problem, const int32_t *ends, size_t edges,
                                         lehr_error *error);

/* Reads cities. `format` is "tsplib", "xy" or "latlon" (both CSV), or NULL to tell from the file.
 * The names in a CSV file become a result's field "names", in visiting order. */
LEHR_API lehr_problem *lehr_tsp_read(const char *path, const char *format, lehr_error *error);

/* Reads a graph. `format` is "tsplib", "edges", "counted" (edges after a line with the counts of
 * nodes and edges), or NULL to tell from the file. */
LEHR_API lehr_problem *lehr_hamilton_read(const char *path, const char *format, lehr_error *error);

/* Reads a TSPLIB tour, or a plain list of nodes. The caller frees *nodes with free(). */
LEHR_API lehr_status lehr_tour_read(const char *path, double **nodes, size_t *count,
                                    lehr_error *error);

/* Writes a solution as a TSPLIB tour, whole or not at all. */
LEHR_API lehr_status lehr_tour_write(const char *path, const double *nodes, size_t count,
                                     lehr_error *error);

#endif
