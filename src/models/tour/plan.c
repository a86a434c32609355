/* The defaults: how many chains, how hot, and for how long. Lengths are in steps a node. */
#include "models/tour/map.h"

#include "support/memory.h"

static const double BYTES_PER_NODE = 50;

/* A population's chains each need this many steps to descend and to converge. A budget that allows
 * fewer than the least population does better with a few chains that merge their gains. */
static const double BREEDING_STEPS = 16, DESCENT_STEPS = 2;
static const double LEAST_POPULATION = 8, USUAL_POPULATION = 64, MOST_POPULATION = 300;
static const double MOST_POPULATION_BYTES = 4e9;

static double budget_steps(const lehr_setup *setup, const lehr_traits *traits) {
    if (setup->seconds > 0)
        return setup->seconds * setup->workers / traits->step_seconds;
    return (double)(setup->steps ? setup->steps : traits->steps);
}

static double population(const lehr_map *map, const lehr_traits *traits) {
    const lehr_setup *setup = &map->setup;
    double size = map->space.size;
    double affordable = budget_steps(setup, traits) / (BREEDING_STEPS * size);
    if (setup->has_target) /* it may be met early, so try several quicker anneals */
        affordable = fmin(affordable, fmax(USUAL_POPULATION, affordable / 64));
    double useful =
        fmin(MOST_POPULATION, fmax(LEAST_POPULATION, setup->has_target ? size / 3 : size));
    return floor(fmin(fmin(affordable, useful), MOST_POPULATION_BYTES / traits->pack_bytes));
}

static void plan_large_steps(lehr_map *map, lehr_traits *traits) {
    const lehr_setup *setup = &map->setup;
    double size = map->space.size;
    traits->step_seconds = map->space.norm == LEHR_NORM_PLANE && size < 2e4 ? 6.5e-7 : 9e-7;
    traits->steps =
        (uint64_t)fmax(fmin(2 * USUAL_POPULATION * BREEDING_STEPS * size, 1.5e7), 30 * size);
    double chains = setup->chains ? setup->chains : population(map, traits);
    bool mates =
        setup->exchange == LEHR_EXCHANGE_AUTO || setup->exchange == LEHR_EXCHANGE_POPULATION;
    map->breeding = mates && chains >= LEAST_POPULATION;
    if (map->breeding)
        traits->chains = (int)chains;
    traits->hot = (map->breeding ? 0.25 : 0.2) * map->spacing;
    traits->cold = (map->breeding ? 0.015 : 0.01) * map->spacing;
}

static void plan_plain_steps(const lehr_map *map, lehr_traits *traits) {
    double size = map->space.size;
    traits->step_seconds = 4e-8;
    traits->steps = (uint64_t)fmax(fmin(2e4 * size, 1e8), 100 * size);
    traits->hot = map->spacing;
    traits->cold = 0.03 * map->spacing;
    traits->reversible = map->setup.sampling;
}

static void plan_rotations(const lehr_map *map, lehr_traits *traits) {
    double size = map->space.size;
    traits->step_seconds = 2e-7;
    /* Where no cycle exists, there is only the count of missing edges to lower. */
    traits->steps =
        (uint64_t)(map->problem->impossible ? 200 * size
                                            : fmin(2000 * size * size, 2e7 + 500 * size));
    traits->hot = 0.12;
    traits->cold = 0.06;
}

void *lehr_tour_prepare(const lehr_problem *base, const lehr_setup *setup, lehr_traits *traits,
                        lehr_error *error) {
    const lehr_tour_problem *problem = (const lehr_tour_problem *)base;
    double size = problem->space.size * (problem->asymmetric ? 2.0 : 1.0);
    if (lehr_check_memory(size * (sizeof(lehr_candidates) + 100), "this run", error))
        return NULL;
    lehr_map *map = lehr_map_new(problem, setup);
    if (!map) {
        lehr_out_of_memory(error);
        return NULL;
    }
    traits->state_size = map->space.size * sizeof(lehr_links);
    traits->length = traits->sweep = problem->space.size;
    traits->pack_bytes = BYTES_PER_NODE * size + 4e4;
    traits->chains = 2;
    traits->exchange = LEHR_EXCHANGE_POPULATION;
    traits->whole = true;
    traits->integral = problem->integral;
    traits->tolerance = problem->integral ? 0 : 1e-12 * fabs(map->first_length);
    if (lehr_seeks_cycle(map))
        traits->floor = 0;
    else if (map->space.size <= 3 + problem->asymmetric) /* there is only one tour */
        traits->floor = lehr_tour_rate(problem, map->first_length, 0).energy;
    else if (problem->integral)
        traits->floor = map->bound;
    if (setup->plain)
        plan_plain_steps(map, traits);
    else if (lehr_seeks_cycle(map))
        plan_rotations(map, traits);
    else
        plan_large_steps(map, traits);
    return map;
}

/* Anneals that double in length waste at most half the budget, whichever length is right. */
static uint64_t doubling(double first, uint64_t index, uint64_t most) {
    return (uint64_t)ldexp(first, (int)(index < most ? index : most));
}

void lehr_tour_plan(const void *context, lehr_anneal *anneal) {
    const lehr_map *map = context;
    const lehr_setup *setup = &map->setup;
    double size = map->space.size;
    /* Copying a tour over another destroys the variety on which crossover lives. */
    anneal->selection = setup->exchange == LEHR_EXCHANGE_BEST || (setup->plain && setup->sampling);
    if (map->breeding) {
        anneal->steps = doubling(BREEDING_STEPS * size, anneal->index, 3);
        anneal->interval = (uint64_t)(size / 16) + 16;
        anneal->quench = 0.05;
        if (!setup->has_start || anneal->index > 0)
            anneal->absorb_from =
                DESCENT_STEPS * size /
                (double)(anneal->steps < anneal->left ? anneal->steps : anneal->left);
    } else if (setup->plain) {
        anneal->absorb_from = 0.5;
    } else if (lehr_seeks_cycle(map)) {
        anneal->steps = doubling(1e6 + 1000 * size, anneal->index, 20);
        anneal->interval = (uint64_t)(4 * size) + 2000;
    } else {
        anneal->interval = (uint64_t)(size / 2) + 200;
    }
}
