/* n queens on an n by n board, none attacking another. */
#ifndef LEHR_QUEENS_H
#define LEHR_QUEENS_H

#include "core.h"

#define LEHR_MAX_QUEENS 1000000000

/* A solution gives each row's column, numbered from `first`, which is 0 or 1. The objective is the
 * number of pairs that share a column or a diagonal, and a result is feasible if that is 0. */
LEHR_API lehr_problem *lehr_queens(size_t n, int first, lehr_error *error);

#endif
