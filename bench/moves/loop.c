/* The peer: Metropolis steps under geometric cooling, keeping the best state. */
#include "moves.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Enough steps at one temperature to hide the cost of the clock and of pow. */
enum { STEPS_PER_LEVEL = 250 };

typedef struct chain {
    void *state, *trial;
    double energy;
    lehr_step step;
} chain;

static bool accepts(double change, lehr_step *step) {
    return change <= 0 || lehr_random_uniform(step->random) < exp(-change / step->temperature);
}

static bool simple_step(const lehr_custom_problem *problem, chain *walk) {
    void *trial = memcpy(walk->trial, walk->state, problem->state_size);
    problem->perturb(trial, &walk->step);
    if (walk->step.no_move)
        return false;
    double energy = problem->evaluate(trial, problem->user);
    if (!accepts(energy - walk->energy, &walk->step))
        return false;
    walk->trial = walk->state;
    walk->state = trial;
    walk->energy = energy;
    return true;
}

static bool incremental_step(const lehr_custom_problem *problem, chain *walk) {
    double change = problem->propose(walk->state, &walk->step);
    if (walk->step.no_move)
        return false;
    if (!accepts(change, &walk->step)) {
        if (problem->undo)
            problem->undo(walk->state, &walk->step);
        return false;
    }
    if (problem->commit)
        problem->commit(walk->state, &walk->step);
    walk->energy += change;
    return true;
}

static int64_t violations_of(const lehr_custom_problem *problem, const void *state) {
    return problem->violations ? problem->violations(state, problem->user) : 0;
}

static double share_used(const schedule *plan, uint64_t steps, double began) {
    if (plan->steps > 0)
        return (double)steps / plan->steps;
    return (seconds_on(CLOCK_MONOTONIC) - began) / plan->seconds;
}

static void *zeroed(size_t size) {
    void *bytes = calloc(size ? size : 1, 1);
    if (!bytes)
        abort();
    return bytes;
}

outcome metropolis_loop(const lehr_custom_problem *problem, const schedule *plan, uint64_t seed) {
    double began = seconds_on(CLOCK_MONOTONIC);
    size_t size = problem->state_size;
    lehr_random random;
    lehr_random_seed(&random, seed, 0);
    chain walk = {.state = zeroed(size), .trial = zeroed(size)};
    walk.step = (lehr_step){.random = &random, .scratch = zeroed(problem->scratch_size)};
    problem->initialize(walk.state, &walk.step);
    walk.energy = problem->evaluate(walk.state, problem->user);

    void *best = memcpy(zeroed(size), walk.state, size);
    double lowest = walk.energy, share;
    int64_t fewest = violations_of(problem, best);
    uint64_t steps = 0;
    for (; (share = share_used(plan, steps, began)) < 1; steps += STEPS_PER_LEVEL) {
        walk.step.temperature = plan->hot * pow(plan->cold / plan->hot, share);
        for (int i = 0; i < STEPS_PER_LEVEL; i++) {
            walk.step.no_move = false;
            bool moved =
                problem->perturb ? simple_step(problem, &walk) : incremental_step(problem, &walk);
            if (!moved || (fewest == 0 && walk.energy >= lowest))
                continue;
            int64_t violations = violations_of(problem, walk.state);
            if (violations < fewest || (violations == fewest && walk.energy < lowest)) {
                memcpy(best, walk.state, size);
                lowest = walk.energy;
                fewest = violations;
            }
        }
    }

    outcome result = {.objective = problem->evaluate(best, problem->user),
                      .feasible = fewest == 0,
                      .steps = steps,
                      .hot = plan->hot,
                      .cold = plan->cold,
                      .chains = 1};
    free(best);
    free(walk.state);
    free(walk.trial);
    free(walk.step.scratch);
    return result;
}
