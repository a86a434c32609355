/* Evaluating a formula: at one point, or in every row of a table and with exact derivatives.
 * Each function returns false if memory runs out. */
#ifndef LEHR_CLI_EVALUATE_H
#define LEHR_CLI_EVALUATE_H

#include "cli/function/formula/formula.h"

/* For a formula without columns. */
bool cli_formula_value(const cli_formula *formula, const double *x, double *value);

/* Writes a value for each row. Unless `jacobian` is NULL, it also adds the derivative by x[i] to
 * jacobian[i * rows + row]. */
bool cli_formula_rows(const cli_formula *formula, const double *x, double *values,
                      double *jacobian);

/* The same but sooner, by the functions of vector_maths.h, for a formula that does not jump. */
bool cli_formula_rows_by_vectors(const cli_formula *formula, const double *x, double *values,
                                 double *jacobian);

#endif
