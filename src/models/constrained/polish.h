/* Real variables by linear programming. A walk that changes one variable at a time seldom reaches a
 * vertex, and so cannot tell which choice of integers is the better one either. */
#ifndef LEHR_MODELS_CONSTRAINED_POLISH_H
#define LEHR_MODELS_CONSTRAINED_POLISH_H

#include "models/constrained/problem.h"

/* Working memory for one chain. It remembers nothing from one call to the next. */
typedef struct lehr_polisher lehr_polisher;

/* The memory of a polisher, or 0 if there can be none: the model has no real variable in a linear
 * term, or too many for a dense tableau. */
double lehr_polisher_bytes(const lehr_constrained *problem);

/* It minimises `sign` times the objective. NULL if out of memory. */
lehr_polisher *lehr_polisher_new(const lehr_constrained *problem, double sign);
void lehr_polisher_free(lehr_polisher *polisher);

typedef enum lehr_polish_end {
    LEHR_POLISH_FOUND,  /* x is feasible, and its reals are optimal for its integers */
    LEHR_POLISH_FAILED, /* x is as it was: no reals suit its integers, or the effort ran out */
    LEHR_POLISH_HALTED, /* x is as it was, and the same call may be made again */
} lehr_polish_end;

/* Makes the reals optimal, whether they were feasible or not. What is left of `effort` goes to an
 * anneal of the integers that share rows with reals, in which each move is judged with the reals
 * optimal again. Effort and *work are counted in looks at a coefficient. */
lehr_polish_end lehr_polish(lehr_polisher *polisher, uint64_t seed, double effort, lehr_halt halt,
                            double *x, double *work);

#endif
