/* How a budget is spent: chains, the lengths of anneals, and the exchange within each. */
#include "models/spins/context.h"

#include <math.h>
#include <stdlib.h>

static double knob(const char *name, double value) {
    return getenv(name) ? atof(getenv(name)) : value;
}

void lehr_spin_defaults(lehr_spin_context *context, lehr_traits *traits) {
    bool rows = context->sweeper == &lehr_row_sweeper;
    double sites = (double)traits->sweep;
    traits->chains = context->setup.seconds > 0 ? 1 : rows ? 4 : 64;
    traits->exchange = rows ? LEHR_EXCHANGE_NONE : LEHR_EXCHANGE_POPULATION;
    double sweeps = fmax(100, fmin(20 * sites, 3e9 / (context->cycles * sites)));
    traits->steps = (uint64_t)(sweeps * sites) * (rows ? 4 : 64);
}

void lehr_spin_plan(const void *opaque, lehr_anneal *anneal) {
    const lehr_spin_context *context = opaque;
    double sites = fmax(1, context->graph->sites), left = (double)anneal->left / sites;
    double sweeps = knob("X_FIRST", 32);
    for (uint64_t k = 0; k < anneal->index && sweeps < left; k++)
        sweeps *= knob("X_GROW", 3);
    anneal->steps = (uint64_t)(sweeps * sites);
    if (context->setup.sweeps > 0)
        sweeps = left;
    sweeps = fmin(sweeps, left);
    double rounds = fmax(1, fmin(knob("X_ROUNDS", 100), sweeps / knob("X_LEAST", 8)));
    anneal->interval = (uint64_t)ceil(sweeps / rounds) * (uint64_t)sites;
    anneal->quench = fmin(0.3, knob("X_QUENCH", 12) / sweeps);
    anneal->quench_interval = (uint64_t)(sites * knob("X_QI", 1));
    anneal->linear = knob("X_LINEAR", 1);
    anneal->hot *= knob("X_HOT", 1);
    anneal->cold *= knob("X_COLD", 1);
    anneal->selection = knob("X_SEL", context->locality > 0.5 ? 0 : 1);
    anneal->absorb_from = knob("X_FROM", 1 - anneal->quench);
    anneal->absorbers = knob("X_ABS", 1);
    anneal->elite = knob("X_ELITE", 1);
}
