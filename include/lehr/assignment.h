/* The quadratic assignment problem: give each of n facilities a location of its own, p[i], so that
 * the sum of flow[i][j] * distance[p[i]][p[j]] is least. A solution is p. */
#ifndef LEHR_ASSIGNMENT_H
#define LEHR_ASSIGNMENT_H

#include "core.h"
#include "table.h"

#define LEHR_MAX_FACILITIES 20000

/* Both matrices are n by n, row after row. They may be asymmetric, and their diagonals count.
 * Locations are numbered from 0. */
LEHR_API lehr_problem *lehr_qap(const double *flow, const double *distance, size_t n,
                                lehr_error *error);

/* Reads a QAPLIB file: n, then the two matrices. Locations are numbered from 1. */
LEHR_API lehr_problem *lehr_qap_read(const char *path, lehr_error *error);
/* The same in the option `encoding`; it has no use for the others. */
LEHR_API lehr_problem *lehr_qap_read_as(const char *path, const lehr_reading *reading,
                                        lehr_error *error);

/* Reads a solution of `problem`, from a QAPLIB .sln file or a plain list, and numbers it as the
 * problem does. The caller frees *locations with free(). Unless `remark` is NULL, *remark is set to
 * NULL, or to a constant sentence if the file was read other than as written or its stated cost is
 * wrong. */
LEHR_API lehr_status lehr_qap_read_solution(const lehr_problem *problem, const char *path,
                                            double **locations, size_t *count, const char **remark,
                                            lehr_error *error);

#endif
