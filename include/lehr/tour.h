/* Travelling salesman tours and Hamiltonian cycles.
 *
 * A solution lists every node once, in visiting order. Problems made from arrays number their nodes
 * from 0; problems read from files use the file's numbers. */
#ifndef LEHR_TOUR_H
#define LEHR_TOUR_H

#include "core.h"
#include "table.h"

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

/* Turns a travelling salesman's problem into that of the shortest path through all its cities,
 * without the way back. The path begins at *first and ends at *last; NULL leaves an end free. */
LEHR_API lehr_status lehr_tsp_open(lehr_problem *problem, const int32_t *first, const int32_t *last,
                                   lehr_error *error);

/* Reads cities. `format` is "tsplib", "xy", "latlon", "matrix", "legs" or "arcs", or NULL to tell
 * from the file. The names in a table become a result's field "names", in visiting order. */
LEHR_API lehr_problem *lehr_tsp_read(const char *path, const char *format, lehr_error *error);

/* Reads an undirected graph. `format` is "tsplib", "gset" (or "counted"), "dimacs", "edges",
 * "matrix" or "mtx", or NULL to tell from the file. Named nodes count from 1 as they appear. */
LEHR_API lehr_problem *lehr_hamilton_read(const char *path, const char *format, lehr_error *error);

/* The same two with all the options of a reader. */
LEHR_API lehr_problem *lehr_tsp_read_as(const char *path, const lehr_reading *reading,
                                        lehr_error *error);
LEHR_API lehr_problem *lehr_hamilton_read_as(const char *path, const lehr_reading *reading,
                                             lehr_error *error);

/* And for a table that is at hand, with the options `format` and `columns`. Cities count from 0 as
 * they appear, and so do named nodes. A NULL table fails, and leaves `error` as it is. */
LEHR_API lehr_problem *lehr_tsp_table(const lehr_table *table, const lehr_reading *reading,
                                      lehr_error *error);
LEHR_API lehr_problem *lehr_hamilton_table(const lehr_table *table, const lehr_reading *reading,
                                           lehr_error *error);

/* The nodes' names, in the order of their numbers; or NULL, with a count of 0. */
LEHR_API const char *const *lehr_tour_names(const lehr_problem *problem, size_t *count);

/* The number of the node that `text` names; or if none has that name, the number that it spells. */
LEHR_API lehr_status lehr_tour_find(const lehr_problem *problem, const char *text, int32_t *number,
                                    lehr_error *error);

/* Reads a TSPLIB tour, or a plain list of nodes. The caller frees *nodes with free(). */
LEHR_API lehr_status lehr_tour_read(const char *path, double **nodes, size_t *count,
                                    lehr_error *error);

/* Writes a solution as a TSPLIB tour, whole or not at all. */
LEHR_API lehr_status lehr_tour_write(const char *path, const double *nodes, size_t count,
                                     lehr_error *error);

#endif
