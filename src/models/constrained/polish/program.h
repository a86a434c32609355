/* The linear program that is left of a model when all but its real variables are held. Reals in
 * products are held too. A row with one free variable is only a bound on it. */
#ifndef LEHR_MODELS_CONSTRAINED_POLISH_PROGRAM_H
#define LEHR_MODELS_CONSTRAINED_POLISH_PROGRAM_H

#include "models/constrained/polish/simplex.h"
#include "models/constrained/problem.h"

/* A row of the model that has free variables. */
typedef struct lehr_program_row {
    int32_t row;
    int32_t variable; /* of the simplex: the row's sum, or its only free variable */
    double scale;     /* the free part of the row is this times that variable */
} lehr_program_row;

typedef struct lehr_program {
    const lehr_constrained *problem;
    double sign;
    int32_t *column_of; /* per variable: its column, or -1 if it is held */
    bool *in_product;   /* per variable */
    bool *has_free;     /* per row */
    int32_t columns, sums;

    int32_t *variable_of; /* per column */
    double cost_scale;    /* of the simplex's objective */
    lehr_program_row *rows;
    int32_t row_count;
    double *held; /* per row, and the objective: the sum of the held terms */
    lehr_simplex lp;
} lehr_program;

void lehr_program_init(lehr_program *program, const lehr_constrained *problem, double sign,
                       lehr_store *store);

/* Starts afresh from a state. */
void lehr_program_load(lehr_program *program, const double *x);

/* The least objective, times the sign, for the present held sums; infinite if none was found,
 * as may be if it is above `cutoff`. */
double lehr_program_solve(lehr_program *program, double cutoff, double effort, lehr_halt halt);

/* Writes the free variables' values into x. */
void lehr_program_store(const lehr_program *program, double *x);

#endif
