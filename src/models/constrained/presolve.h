/* A smaller model with the same optimum, and the way back from it.
 *
 * The reductions are those of Achterberg, Bixby, Gu, Rothberg and Weninger (2020), "Presolve
 * reductions in mixed integer programming", that help a local search. Above all they remove
 * equalities, which no move of a single variable can keep. */
#ifndef LEHR_MODELS_CONSTRAINED_PRESOLVE_H
#define LEHR_MODELS_CONSTRAINED_PRESOLVE_H

#include "models/constrained/problem.h"

typedef struct lehr_presolved {
    /* It has the original's sense, and at a feasible solution the same objective. It may have no
     * names, and may be the original itself, as it is if that has proved infeasible. It has at
     * least one variable, which is a fixed one if no other is left. */
    const lehr_constrained *problem;
    int32_t *original; /* per variable of `problem`: its number in the original */
    int32_t fixed, defined, cliques, dropped_rows;

    lehr_constrained *owned;
    struct lehr_formulas *formulas; /* of the variables that are gone */
} lehr_presolved;

/* With `keep_all`, every feasible solution remains; otherwise at least one optimum does. The work
 * is linear in the model's size, and ends early at a halt. NULL if out of memory. */
lehr_presolved *lehr_presolve(const lehr_constrained *problem, bool keep_all, lehr_halt halt);
void lehr_presolved_free(lehr_presolved *presolved);

/* Expands a solution, feasible or not, to one within the original's bounds. Thread-safe. */
void lehr_postsolve(const lehr_presolved *presolved, const double *small, double *full);

#endif
