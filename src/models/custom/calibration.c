/* Temperatures for the user's moves: hot from a random walk, cold from near a local minimum.
 * Measuring the two apart is what copes with penalties, which swamp the first but not the second.
 */
#include "engine/calibrate.h"
#include "models/custom/custom.h"
#include "support/memory.h"

#include <math.h>

enum { SAMPLES = 1024, DESCENT_SWEEPS = 20, LEAST_DESCENT = 1000 };

/* Takes up to `steps`, and keeps the last changes that were uphill. Returns how many it kept. */
static size_t sample(lehr_walker *walker, lehr_slice *slice, uint64_t steps, double temperature,
                     double deltas[SAMPLES]) {
    size_t count = 0;
    for (uint64_t step = 0; step < steps && !lehr_halted(slice->halt); step++, slice->taken++) {
        double delta = lehr_walker_probe(walker, temperature);
        /* A change that is mere rounding would put the cold end far too low. */
        if (delta > 1e-13 * fabs(walker->now.energy))
            deltas[count++ % SAMPLES] = delta;
    }
    return count < SAMPLES ? count : SAMPLES;
}

lehr_status lehr_custom_calibrate(const void *opaque, const void *start, lehr_slice *slice,
                                  double *hot, double *cold) {
    const lehr_custom_context *context = opaque;
    lehr_walker *walker = lehr_walker_new(context, 0, 1);
    if (!walker)
        return lehr_out_of_memory(slice->error);
    lehr_walker_seed(walker, LEHR_STREAM_MODEL);
    lehr_walker_start(walker, 0, start);

    double deltas[SAMPLES], budget = (double)slice->steps;
    uint64_t heat = (uint64_t)fmin(SAMPLES / 4.0, ceil(budget / 3));
    size_t count = sample(walker, slice, heat, 1e300, deltas);
    if (count == 0) /* few moves change anything, so look further */
        count = sample(walker, slice, (uint64_t)fmin(16 * SAMPLES, (budget - (double)heat) / 3),
                       1e300, deltas);
    double warm = lehr_temperature_for(deltas, count, 0.5);

    double descent = fmax(LEAST_DESCENT, DESCENT_SWEEPS * (double)context->size);
    count =
        sample(walker, slice, (uint64_t)fmin(descent, budget - (double)slice->taken), 0, deltas);
    double cool = lehr_temperature_for(deltas, count, fmin(1e-3, 0.05 / (double)context->size));
    lehr_walker_free(walker);
    if (warm > 0 || cool > 0) {
        *hot = fmax(warm, 10 * cool);
        *cold = cool > 0 ? fmin(cool, *hot / 30) : *hot / 1000;
    }
    return LEHR_OK;
}
