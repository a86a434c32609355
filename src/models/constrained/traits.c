#include "models/constrained/traits.h"

#include "models/constrained/thermostat.h"

/* A step is a look at about one variable or coefficient. */
static const double STEP_SECONDS = 3.5e-9;
/* Without a budget: steps for each pair of a variable and an entry, within these limits. */
static const double USUAL_STEPS_EACH = 3000;
static const double LEAST_USUAL_STEPS = 2e6;
static const double MOST_USUAL_STEPS = 2e9;
/* Anneals grow fivefold, so this is two of them that find nothing better. */
static const double PATIENCE = 30;
/* The linear relaxation's looks at an entry, which are quicker than steps: for each step of one
 * chain, and at most. */
static const double RELAXATION_SHARE = 0.15;
static const double MOST_RELAXATION = 4e9;
/* An anneal's length: the first, which finds the temperatures, and where restarts do better. */
static const double LEAST_ANNEAL = 3e6;
static const double TOY_SWEEPS = 1000; /* if that is less */
static const double SHORTEST_SWEEPS = 60;
static const double AMPLE_SWEEPS = 5e4;
/* A large step budget is shared among chains, so that it can use many threads. */
enum { MOST_CHAINS = 64 };
static const double LEAST_CHAIN = 1e9;
static const double LEAST_CHAIN_SWEEPS = 2000;
/* The widest range of temperatures, in typical changes of the objective. */
static const double HOTTEST = 2;
static const double COLDEST = 5e-4;

/* Beyond the caches, a step is mostly a wait for memory. */
static double step_seconds(const lehr_constrained *problem) {
    const double cached_entries = 1e6, most_slowing = 6;
    double entries = (double)problem->first_entry[problem->rows];
    return STEP_SECONDS * fmin(most_slowing, 1 + entries / cached_entries);
}

static double usual_steps(const lehr_constrained *problem) {
    double entries = (double)problem->first_entry[problem->rows + 1];
    return fmin(MOST_USUAL_STEPS * STEP_SECONDS / step_seconds(problem),
                fmax(LEAST_USUAL_STEPS, USUAL_STEPS_EACH * problem->variables * entries));
}

double lehr_relaxation_effort(const lehr_constrained *problem, const lehr_setup *setup) {
    double steps = setup->steps ? (double)setup->steps : usual_steps(problem);
    if (setup->seconds > 0)
        steps = setup->seconds / step_seconds(problem);
    return fmin(MOST_RELAXATION, RELAXATION_SHARE * steps);
}

void lehr_describe_search(const lehr_mip_search *search, const lehr_setup *setup,
                          lehr_traits *traits) {
    traits->sweep = (uint64_t)fmax(1, search->plain ? search->movable_count : search->form.size);
    traits->steps = (uint64_t)usual_steps(search->form.problem);
    traits->step_seconds = step_seconds(search->form.problem);
    traits->floor = setup->sampling ? -INFINITY : search->floor;
    traits->tolerance = LEHR_FEASIBILITY_TOLERANCE * search->cost_scale * search->form.variables;
    traits->reversible = search->plain && search->form.weighted_rows == 0;
    if (setup->seconds == 0) { /* by the clock, each thread gets one chain */
        traits->population.useful = MOST_CHAINS;
        traits->population.steps_each = fmax(LEAST_CHAIN, LEAST_CHAIN_SWEEPS * search->form.size);
    }
    traits->temperature = (lehr_temperature_traits){.hot = HOTTEST * search->cost_scale,
                                                    .cold = COLDEST * search->cost_scale,
                                                    .range = LEHR_RANGE_GUESSED};
    if (!search->own_temperatures)
        return;
    traits->temperature.range = LEHR_RANGE_OWN;
    traits->anneal.shortest = fmax(SHORTEST_SWEEPS * search->form.size,
                                   fmin(LEAST_ANNEAL, TOY_SWEEPS * search->form.size));
    traits->patience = PATIENCE;
    traits->anneal.ample = AMPLE_SWEEPS * search->form.size;
    traits->anneal.quench = 0;
    if (setup->sampling) /* samples are taken at the ends of rounds, and only some are feasible */
        traits->anneal.round = traits->anneal.shortest / LEHR_READINGS;
}
