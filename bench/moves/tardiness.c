/* Order 80 jobs on one machine, whose setup time depends on the job before, for the least weighted
 * tardiness (Lee, Bhaskaran and Pinedo, 1997). A move swaps two jobs or shifts one. */
#include "moves.h"

enum { JOBS = 80, SHORTEST = 50, LONGEST = 150, LONGEST_SETUP = 50, HEAVIEST = 10 };
/* The work takes about 9,000, so that many jobs must be late. */
enum { EARLIEST_DUE = 1000, LATEST_DUE = 6000 };
enum { IDLE = JOBS }; /* stands for the job before the first */
static int duration[JOBS], due[JOBS], weight[JOBS], setup[JOBS + 1][JOBS];

static void initialize(void *state, lehr_step *step) {
    random_permutation(step->random, state, JOBS);
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const int *order = state;
    int now = 0, cost = 0, previous = IDLE;
    for (int i = 0; i < JOBS; i++) {
        int job = order[i];
        now += setup[previous][job] + duration[job];
        if (now > due[job])
            cost += weight[job] * (now - due[job]);
        previous = job;
    }
    return cost;
}

static void perturb(void *state, lehr_step *step) {
    int *order = state;
    int from = below(step->random, JOBS), to = other_than(step->random, JOBS, from);
    if (below(step->random, 2))
        swap(&order[from], &order[to]);
    else
        reinsert(order, from, to);
}

lehr_custom_problem tardiness(lehr_random *random) {
    for (int job = 0; job < JOBS; job++) {
        duration[job] = SHORTEST + below(random, LONGEST - SHORTEST + 1);
        due[job] = EARLIEST_DUE + below(random, LATEST_DUE - EARLIEST_DUE + 1);
        weight[job] = 1 + below(random, HEAVIEST);
        for (int previous = 0; previous <= IDLE; previous++)
            setup[previous][job] = below(random, LONGEST_SETUP + 1);
    }
    return (lehr_custom_problem){.state_size = JOBS * sizeof(int),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .perturb = perturb,
                                 .size = JOBS,
                                 .thread_safe = true};
}
