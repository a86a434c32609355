/* What the planner should know of a tour. Lengths are in steps a node, and temperatures in units of
 * the map's spacing. The figures come from `./dev bench tours`. */
#include "engine/headcount.h"
#include "models/tour/parts.h"
#include "support/memory.h"

/* A chain's memory, and the map's beside its candidates. */
static const double NODE_BYTES = 55, CHAIN_BYTES = 4e4, MAP_NODE_BYTES = 100;
static const double DIVISION_NODE_BYTES = 17;

/* Seconds for a step. Large steps are dearer outside the plane, or once the map leaves the cache;
 * and from there they grow as the fourth root of the size, because flips get longer. */
static const double PLAIN_SECONDS = 4e-8, ROTATION_SECONDS = 2e-7;
static const double NEAR_SECONDS = 6.5e-7, FAR_SECONDS = 9e-7, CACHED_NODES = 2e4;

/* A population's chains each need this many steps to descend and to converge, and gain little from
 * more than the ample. A budget that allows fewer than the least population does better with a few
 * chains that merge their gains. Past the usual one, more chains also need more generations, so the
 * two share what the budget has beyond that. */
static const double DESCENT_STEPS = 1.5, BREEDING_STEPS = 10, AMPLE_STEPS = 128;
static const double LEAST_POPULATION = 6, USUAL_POPULATION = 64, MOST_POPULATION = 512;
/* A target may be met by few chains, so those are tried first. */
static const double OPENING_POPULATION = 16;
static const double BREEDING_QUENCH = 0.1;

static const lehr_temperature_traits BREEDING = {.hot = 0.02, .cold = 0.002},
                                     LARGE_STEPS = {.hot = 0.2, .cold = 0.01},
                                     PLAIN_STEPS = {.hot = 1, .cold = 0.03};
/* In missing edges. */
static const lehr_temperature_traits ROTATIONS = {.hot = 0.12, .cold = 0.06};

/* The default budgets, which last some seconds: a number of steps a node within a total, but no
 * fewer than a least number a node. */
static uint64_t default_steps(double size, double usual, double total, double least) {
    return (uint64_t)fmax(fmin(usual * size, total), least * size);
}

static void scale_temperatures(const lehr_map *map, lehr_temperature_traits unit,
                               lehr_traits *traits) {
    traits->temperature.hot = unit.hot * map->spacing;
    traits->temperature.cold = unit.cold * map->spacing;
}

static void describe_population(const lehr_map *map, lehr_traits *traits) {
    double size = map->space.size, steps_each = BREEDING_STEPS * size;
    double affordable = lehr_expected_steps(&map->setup, traits) / steps_each;
    double useful = fmin(MOST_POPULATION, fmin(size, sqrt(USUAL_POPULATION * affordable)));
    traits->population.useful = (int)fmax(LEAST_POPULATION, useful);
    traits->population.steps_each = steps_each;
}

static void describe_large_steps(lehr_map *map, lehr_traits *traits) {
    const lehr_setup *setup = &map->setup;
    double size = map->space.size;
    bool near = map->space.norm == LEHR_NORM_PLANE && size < CACHED_NODES;
    traits->step_seconds =
        near ? NEAR_SECONDS : FAR_SECONDS * sqrt(sqrt(fmax(1, size / CACHED_NODES)));
    traits->steps = default_steps(size, 2000, 1.5e7, 30);
    describe_population(map, traits);
    int chains = setup->chains ? setup->chains : lehr_affordable_chains(setup, traits);
    map->breeding =
        setup->recombine && setup->exchange != LEHR_EXCHANGE_BEST && chains >= LEAST_POPULATION;
    int32_t parts = lehr_count_parts(map);
    /* Each worker would get a chain of its own, and might not have the time for it. */
    double affordable = lehr_expected_steps(setup, traits) / (BREEDING_STEPS * size);
    if (parts > 1 && !setup->chains && affordable < setup->workers)
        map->breeding = false;
    scale_temperatures(map, map->breeding ? BREEDING : LARGE_STEPS, traits);
    if (!map->breeding) {
        traits->population.useful = 0;
        traits->anneal.round = size / 2 + 200; /* long enough for gains to be worth merging */
        if (parts > 1) {
            map->parts = traits->crew = parts;
            traits->step_seconds = NEAR_SECONDS;
            traits->population.least = 1;
            traits->pack_bytes += DIVISION_NODE_BYTES * size;
            traits->anneal.round = LEHR_DIVISION_STEPS * size;
        }
        return;
    }
    traits->anneal.shortest = BREEDING_STEPS * size;
    if (setup->has_target && !setup->has_start)
        traits->population.opening = (int)fmax(OPENING_POPULATION, setup->workers);
    else
        traits->anneal.shortest *= fmax(1, chains / USUAL_POPULATION);
    traits->anneal.ample = AMPLE_STEPS * size;
    traits->anneal.round = lehr_generation_steps(map);
    traits->anneal.quench = BREEDING_QUENCH;
    traits->recombination.after = DESCENT_STEPS * size;
}

static void describe_plain_steps(const lehr_map *map, lehr_traits *traits) {
    const lehr_setup *setup = &map->setup;
    traits->step_seconds = PLAIN_SECONDS;
    traits->steps = default_steps(map->space.size, 2e4, 1e8, 100);
    scale_temperatures(map, PLAIN_STEPS, traits);
    /* Hot tours have too little in common to cross. */
    traits->recombination.after =
        lehr_expected_steps(setup, traits) / 2 /
        fmax(fmax(setup->chains, setup->workers), traits->population.least);
    if (setup->sampling) { /* crossover would spoil the equilibrium */
        traits->reversible = true;
        traits->recombination.name = NULL;
        traits->population.exchange = LEHR_EXCHANGE_POPULATION;
    }
}

static void describe_rotations(const lehr_map *map, lehr_traits *traits) {
    double size = map->space.size;
    traits->step_seconds = ROTATION_SECONDS;
    /* Where no cycle exists, there is only the count of missing edges to lower. */
    traits->steps = map->problem->impossible
                        ? (uint64_t)(200 * size)
                        : default_steps(size, 2000 * size, 2e7 + 500 * size, 0);
    traits->temperature = ROTATIONS;
    traits->anneal.shortest = 1e6 + 1000 * size;
    traits->anneal.round = 4 * size + 2000;
}

static double floor_of(const lehr_map *map) {
    const lehr_tour_problem *problem = map->problem;
    if (lehr_seeks_cycle(map))
        return 0;
    if (map->space.size <= 3 + problem->asymmetric) /* there is only one tour */
        return lehr_tour_rate(problem, map->first_length, 0).energy;
    return problem->integral ? map->bound : -INFINITY;
}

void *lehr_tour_prepare(const lehr_problem *base, const lehr_setup *setup, lehr_traits *traits,
                        lehr_error *error) {
    const lehr_tour_problem *problem = (const lehr_tour_problem *)base;
    double size = problem->space.size * (problem->asymmetric ? 2.0 : 1.0);
    if (lehr_check_memory(size * (sizeof(lehr_candidates) + MAP_NODE_BYTES), "this run", error))
        return NULL;
    lehr_map *map = lehr_map_new(problem, setup);
    if (!map) {
        lehr_out_of_memory(error);
        return NULL;
    }
    traits->state_size = map->space.size * sizeof(lehr_links);
    traits->length = traits->sweep = lehr_city_count(problem);
    traits->pack_bytes = NODE_BYTES * size + CHAIN_BYTES;
    traits->whole = true;
    traits->integral = problem->integral;
    traits->tolerance = problem->integral ? 0 : 1e-12 * fabs(map->first_length);
    traits->floor = floor_of(map);
    /* Chains do not resample: copying a tour destroys the variety on which crossover lives. */
    traits->population.least = 2;
    traits->recombination.name = "crossover";
    if (setup->plain)
        describe_plain_steps(map, traits);
    else if (lehr_seeks_cycle(map))
        describe_rotations(map, traits);
    else
        describe_large_steps(map, traits);
    return map;
}
