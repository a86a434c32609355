#include "engine/calibrate.h"

#include "support/maths.h"

#include <math.h>
#include <stdbool.h>

static bool uphill(double delta) {
    return delta > 0 && isfinite(delta);
}

double lehr_temperature_for(const double *deltas, size_t count, double rate) {
    double low = INFINITY, high = 0, wanted = 0;
    for (size_t i = 0; i < count; i++)
        if (uphill(deltas[i])) {
            low = fmin(low, deltas[i]);
            high = fmax(high, deltas[i]);
            wanted += rate;
        }
    if (high == 0)
        return 0;
    /* The answer lies between those for the smallest and the largest move alone. */
    low /= -lehr_log(rate);
    high /= -lehr_log(rate);
    for (int halving = 0; halving < 20 && high > 1.02 * low; halving++) {
        double middle = sqrt(low) * sqrt(high), taken = 0;
        for (size_t i = 0; i < count; i++)
            if (uphill(deltas[i]) && deltas[i] < 30 * middle)
                taken += lehr_exp(-deltas[i] / middle);
        *(taken < wanted ? &low : &high) = middle;
    }
    return sqrt(low) * sqrt(high);
}
