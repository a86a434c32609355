/* The derivatives of a row by one variable, as exactly as differences can give them. The step is
 * sought by what it does to the residuals, so it suits the variable's units and origin. */
#ifndef LEHR_FUNCTION_DERIVATIVE_H
#define LEHR_FUNCTION_DERIVATIVE_H

#include "models/function/arena.h"
#include "models/function/calls.h"

typedef struct lehr_differentiator {
    const lehr_function_spec *spec;
    double *x, *centre; /* the point, and its row */
    double *near, *far;
} lehr_differentiator;

void lehr_differentiator_lay_out(lehr_differentiator *self, lehr_arena *arena);
/* Writes the derivatives by variable i, which is not fixed. Returns the relative error of those of
 * the residuals, or +inf if no step gave any. */
double lehr_differentiate(lehr_differentiator *self, size_t i, double *column);

#endif
