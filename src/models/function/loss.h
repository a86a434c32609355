/* Robust losses. The polish sees each residual r as the signed root of its loss, so that F is still
 * a sum of squares. */
#ifndef LEHR_FUNCTION_LOSS_H
#define LEHR_FUNCTION_LOSS_H

#include <lehr/function.h>

double lehr_loss_sum(const lehr_function_spec *spec, const double *residuals);
void lehr_loss_roots(const lehr_function_spec *spec, const double *residuals, double *roots);
/* The derivative of F by one variable, from those of the residuals. */
double lehr_loss_slope(const lehr_function_spec *spec, const double *residuals,
                       const double *column);
/* Turns the derivatives of the residuals by one variable into those of their roots. */
void lehr_loss_chain(const lehr_function_spec *spec, const double *residuals, const double *roots,
                     double *column);

/* What takes the place of s^2 in the covariance s^2 (J'J)^-1, for `rank` parameters. */
double lehr_loss_variance(const lehr_function_spec *spec, const double *residuals, size_t rank);

#endif
