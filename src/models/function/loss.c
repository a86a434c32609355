#include "models/function/loss.h"

#include "models/function/algebra.h"

#include <math.h>

static double squared_size(const lehr_function_spec *spec, double residual) {
    double size = residual / spec->loss_scale;
    return size * size;
}

/* A residual without a value gives F none, also under a loss that is bounded. */
static double rho(lehr_loss loss, double z) {
    if (!isfinite(z))
        return z;
    switch (loss) {
    case LEHR_LOSS_SOFT_L1:
        return 2 * z / (sqrt(1 + z) + 1);
    case LEHR_LOSS_HUBER:
        return z <= 1 ? z : 2 * sqrt(z) - 1;
    case LEHR_LOSS_CAUCHY:
        return log1p(z);
    default:
        return atan(z);
    }
}

/* The derivative of rho. A residual's influence, psi in the literature, is r times this weight. */
static double weight(lehr_loss loss, double z) {
    switch (loss) {
    case LEHR_LOSS_SOFT_L1:
        return 1 / sqrt(1 + z);
    case LEHR_LOSS_HUBER:
        return z <= 1 ? 1 : 1 / sqrt(z);
    case LEHR_LOSS_CAUCHY:
        return 1 / (1 + z);
    default:
        return 1 / (1 + z * z);
    }
}

/* The derivative of psi by r. */
static double influence_slope(lehr_loss loss, double z) {
    double w = weight(loss, z);
    switch (loss) {
    case LEHR_LOSS_SOFT_L1:
        return w * w * w;
    case LEHR_LOSS_HUBER:
        return z <= 1;
    case LEHR_LOSS_CAUCHY:
        return w * (2 * w - 1);
    default:
        return w * (4 * w - 3);
    }
}

double lehr_loss_sum(const lehr_function_spec *spec, const double *residuals) {
    if (spec->loss == LEHR_LOSS_SQUARES)
        return lehr_dot(residuals, residuals, spec->residual_count);
    double sum = 0;
    for (size_t i = 0; i < spec->residual_count; i++)
        sum += rho(spec->loss, squared_size(spec, residuals[i]));
    return spec->loss_scale * spec->loss_scale * sum;
}

void lehr_loss_roots(const lehr_function_spec *spec, const double *residuals, double *roots) {
    if (spec->loss == LEHR_LOSS_SQUARES) {
        memcpy(roots, residuals, spec->residual_count * sizeof *roots);
        return;
    }
    for (size_t i = 0; i < spec->residual_count; i++) {
        double root = spec->loss_scale * sqrt(rho(spec->loss, squared_size(spec, residuals[i])));
        roots[i] = copysign(root, residuals[i]);
    }
}

double lehr_loss_slope(const lehr_function_spec *spec, const double *residuals,
                       const double *column) {
    if (spec->loss == LEHR_LOSS_SQUARES)
        return 2 * lehr_dot(residuals, column, spec->residual_count);
    double sum = 0;
    for (size_t i = 0; i < spec->residual_count; i++)
        sum += weight(spec->loss, squared_size(spec, residuals[i])) * residuals[i] * column[i];
    return 2 * sum;
}

void lehr_loss_chain(const lehr_function_spec *spec, const double *residuals, const double *roots,
                     double *column) {
    for (size_t i = 0; spec->loss != LEHR_LOSS_SQUARES && i < spec->residual_count; i++)
        if (roots[i] != 0)
            column[i] *=
                weight(spec->loss, squared_size(spec, residuals[i])) * residuals[i] / roots[i];
}

/* Huber (1981), Robust Statistics, section 7.6: the first of his three estimates, with its
 * correction for small samples. */
double lehr_loss_variance(const lehr_function_spec *spec, const double *residuals, size_t rank) {
    double m = (double)spec->residual_count, freedom = m - (double)rank;
    if (freedom <= 0)
        return NAN;
    if (spec->loss == LEHR_LOSS_SQUARES)
        return lehr_loss_sum(spec, residuals) / freedom;
    double influences = 0, mean = 0, mean_square = 0;
    for (size_t i = 0; i < spec->residual_count; i++) {
        double z = squared_size(spec, residuals[i]);
        double influence = residuals[i] * weight(spec->loss, z);
        double slope = influence_slope(spec->loss, z);
        influences += influence * influence;
        mean += slope / m;
        mean_square += slope * slope / m;
    }
    if (!(mean > 0))
        return NAN;
    double correction = 1 + (double)rank / m * (mean_square / (mean * mean) - 1);
    return correction * correction * influences / freedom / (mean * mean);
}
