/* Max-Cut, Ising and QUBO. Variables count from 0, and repeated pairs add up. */
#ifndef LEHR_SPINS_H
#define LEHR_SPINS_H

#include "core.h"
#include "table.h"

#define LEHR_MOST_SPINS 500000000

/* Maximises the weight of the edges whose ends lie on different sides. `weights` may be NULL for
 * all 1. A solution is each vertex's side, 0 or 1. */
LEHR_API lehr_problem *lehr_maxcut(size_t vertices, size_t edges, const int32_t *from,
                                   const int32_t *to, const double *weights, lehr_error *error);

/* Minimises offset + sum of fields[i] s[i] + sum of values[k] s[rows[k]] s[columns[k]], over spins
 * of -1 or 1. `fields` may be NULL. No spin may be coupled to itself. */
LEHR_API lehr_problem *lehr_ising(size_t spins, const double *fields, size_t couplings,
                                  const int32_t *rows, const int32_t *columns, const double *values,
                                  double offset, lehr_error *error);

/* Minimises offset + sum of linear[i] x[i] + sum of values[k] x[rows[k]] x[columns[k]], over
 * variables of 0 or 1. `linear` may be NULL; entries on the diagonal are linear terms too. */
LEHR_API lehr_problem *lehr_qubo(size_t variables, const double *linear, size_t entries,
                                 const int32_t *rows, const int32_t *columns, const double *values,
                                 double offset, lehr_error *error);

typedef enum lehr_spin_kind { LEHR_MAXCUT, LEHR_ISING, LEHR_QUBO } lehr_spin_kind;

/* Reads a file. `format` is one of those in docs/spins.md, such as "gset", "edges" or "coo", or
 * NULL to let the file decide. `number` picks, from 1, a problem in an OR-Library file that holds
 * several, and is otherwise 0. If the variables have names, or numbers with gaps, the field "names"
 * lists them in a solution's order. */
LEHR_API lehr_problem *lehr_read_spins(lehr_spin_kind kind, const char *path, const char *format,
                                       int number, lehr_error *error);
/* The same with all the options of a reader. */
LEHR_API lehr_problem *lehr_read_spins_as(lehr_spin_kind kind, const char *path,
                                          const lehr_reading *reading, int number,
                                          lehr_error *error);
/* The same for a table that has a row for each entry, or is a square matrix. Of the options it uses
 * `format` and `columns`. A NULL table fails, and leaves `error` as it is. */
LEHR_API lehr_problem *lehr_spins_table(lehr_spin_kind kind, const lehr_table *table,
                                        const lehr_reading *reading, lehr_error *error);

#endif
