#include "engine/measure/jackknife.h"

#include <math.h>

/* Sums of changes in energy drift by about this share, even where the state stays the same. */
static const double ROUNDING = 1e-13;
/* A change in a single bin gives 3 degrees of freedom, and in two bins 6. */
static const double LEAST_FREEDOM = 4.5;

/* Sums of values less an origin near their mean, which keeps the squares exact. */
typedef struct sums {
    double weight, first, squares, other;
} sums;

static sums sums_of(const lehr_observation *bin, lehr_estimator estimator, double origin) {
    if (bin->samples == 0)
        return (sums){0};
    lehr_moment own = bin->of[estimator.quantity];
    double shift = own.mean - origin;
    return (sums){bin->samples, bin->samples * shift, own.squares + bin->samples * shift * shift,
                  bin->samples * bin->of[estimator.other].mean};
}

static sums add(sums a, double factor, sums b) {
    return (sums){a.weight + factor * b.weight, a.first + factor * b.first,
                  a.squares + factor * b.squares, a.other + factor * b.other};
}

static lehr_averages averages_of(sums total, double origin) {
    double shift = total.first / total.weight;
    double variance = total.squares / total.weight - shift * shift;
    return (lehr_averages){origin + shift, variance < 0 ? 0 : variance, total.other / total.weight};
}

static double apply(lehr_estimator estimator, lehr_averages averages, const lehr_scales *scales) {
    return estimator.formula ? estimator.formula(averages, scales) : averages.mean;
}

static double last_mean(const lehr_bins *bins, size_t quantity) {
    for (size_t b = bins->count; b-- > 0;)
        if (lehr_bin(bins, b)->samples > 0)
            return lehr_bin(bins, b)->of[quantity].mean;
    return 0;
}

/* The spread of the estimates that leave out one bin each (Quenouille and Tukey). Where a few bins
 * make most of it, Satterthwaite's rule leaves it fewer degrees of freedom. */
lehr_estimate lehr_jackknife(const lehr_bins *bins, lehr_estimator estimator,
                             const lehr_scales *scales) {
    double origin = last_mean(bins, estimator.quantity);
    sums total = {0};
    for (size_t b = 0; b < bins->count; b++)
        total = add(total, 1, sums_of(lehr_bin(bins, b), estimator, origin));
    lehr_averages all = averages_of(total, origin);
    double value = apply(estimator, all, scales), filled = 0, squares = 0, fourths = 0;
    for (size_t b = 0; b < bins->count; b++) {
        sums own = sums_of(lehr_bin(bins, b), estimator, origin);
        if (own.weight == 0)
            continue;
        double shift = apply(estimator, averages_of(add(total, -1, own), origin), scales) - value;
        filled++;
        squares += shift * shift;
        fourths += shift * shift * shift * shift;
    }
    double telling = 3 * squares * squares / fourths;
    return (lehr_estimate){
        .value = value + 0.0, /* never -0 */
        .error = filled > 1 ? sqrt((filled - 1) / filled * squares) : NAN,
        .variance = all.variance,
        .freedom = fmin(filled - 1, telling),
        .frozen = sqrt(all.variance) <= ROUNDING * fabs(all.mean) || squares == 0 ||
                  telling < LEAST_FREEDOM,
    };
}

/* Student's quantile over the normal one, at two sigma (Abramowitz and Stegun, 26.7.5). */
double lehr_widened_error(lehr_estimate estimate) {
    double freedom = estimate.freedom;
    return estimate.frozen ? NAN : estimate.error * (1 + (1.25 + 1.53 / freedom) / freedom);
}
