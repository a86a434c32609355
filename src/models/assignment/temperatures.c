/* Temperatures for swaps. An anneal starts where the facilities with heavy flows begin to freeze,
 * and ends where hardly any of the light ones still move. */
#include "models/assignment/chain.h"
#include "support/maths.h"
#include "support/memory.h"

#include <math.h>

/* Uphill swaps per facility and sweep at the cold end. */
static const double LAST_MOBILITY = 0.03;

enum { PILOT_SWEEPS = 120 };

/* A choice among n places whose costs have the spread sigma freezes near sigma / sqrt(2 ln n)
 * (Derrida's random energy model). A swap's change is a sum of four such costs. */
static double freezing_point(lehr_swap_chain *chain, lehr_slice *slice) {
    const lehr_swap_rules *rules = chain->rules;
    uint32_t n = (uint32_t)rules->costs.n, states = n > 200 ? 1 : 400 / (n + 20) + 1;
    double unit = rules->problem->bound, squares = 0, count = 0; /* so that no square overflows */
    for (uint32_t state = 0; state < states && !lehr_halted(slice->halt); state++) {
        lehr_swap_chain_move(chain, NULL);
        while (chain->built < (int32_t)n && !lehr_halted(slice->halt))
            rules->swaps->build(chain, chain->built++);
        for (uint32_t k = 0;
             k < 8 * n && slice->taken <= slice->steps / 2 && !lehr_halted(slice->halt);
             k++, slice->taken++) {
            int32_t s = (int32_t)lehr_random_below(&chain->random, n);
            double delta = rules->swaps->change(chain, (int32_t)(k % n), s);
            if (delta != 0) {
                squares += (delta / unit) * (delta / unit);
                count++;
            }
        }
    }
    return count > 0 ? unit / 2 * sqrt(squares / count / (2 * lehr_log(n))) : 0;
}

/* Cools a pilot chain, and then steers it to LAST_MOBILITY with ever smaller corrections. */
static double last_temperature(lehr_swap_chain *chain, lehr_slice *slice, double temperature) {
    uint64_t n = (uint64_t)chain->rules->costs.n, pairs = n * (n - 1) / 2;
    double wanted = LAST_MOBILITY * (double)n, crossings = 0;
    for (int sweep = 0; sweep < PILOT_SWEEPS && slice->steps - slice->taken >= pairs; sweep++) {
        lehr_slice pilot = *slice;
        pilot.temperature = &temperature;
        pilot.steps = pairs;
        chain->climbs = 0;
        lehr_outcome outcome = lehr_swap_chain_advance(chain, &pilot);
        slice->taken += pilot.taken;
        if (outcome != LEHR_DONE)
            break;
        double excess = fmin(2, (double)chain->climbs / wanted - 1);
        crossings += crossings > 0 || excess < 0;
        temperature *= lehr_exp(-excess / (8 + crossings / 2));
    }
    return crossings > 0 ? temperature : temperature / 4;
}

lehr_status lehr_swap_temperatures(const void *context, const void *start, lehr_slice *slice,
                                   double *hot, double *cold) {
    (void)start;
    if (!((const lehr_swap_rules *)context)->costs.complete)
        return LEHR_OK;
    lehr_swap_chain *chain = lehr_swap_chain_new(context, LEHR_STREAM_MODEL);
    if (!chain)
        return lehr_out_of_memory(slice->error);
    double freezing = freezing_point(chain, slice);
    if (freezing > 0) {
        *hot = 0.95 * freezing;
        *cold = fmin(last_temperature(chain, slice, *hot), *hot / 1.25);
    }
    lehr_swap_chain_free(chain);
    return LEHR_OK;
}
