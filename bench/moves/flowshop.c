/* Order 50 jobs through 20 machines for the least makespan, with times drawn as Taillard's (1993).
 * A move takes one job to another place in the order. */
#include "moves.h"

enum { JOBS = 50, MACHINES = 20, LONGEST = 99 };
static int duration[JOBS][MACHINES];

static void initialize(void *state, lehr_step *step) {
    random_permutation(step->random, state, JOBS);
}

static double makespan(const void *state, void *user) {
    (void)user;
    const int *order = state;
    int free_at[MACHINES] = {0};
    for (int place = 0; place < JOBS; place++) {
        int time = 0;
        for (int machine = 0; machine < MACHINES; machine++) {
            time = time > free_at[machine] ? time : free_at[machine];
            time += duration[order[place]][machine];
            free_at[machine] = time;
        }
    }
    return free_at[MACHINES - 1];
}

static void perturb(void *state, lehr_step *step) {
    int from = below(step->random, JOBS);
    reinsert(state, from, other_than(step->random, JOBS, from));
}

lehr_custom_problem flowshop(lehr_random *random) {
    for (int job = 0; job < JOBS; job++)
        for (int machine = 0; machine < MACHINES; machine++)
            duration[job][machine] = 1 + below(random, LONGEST);
    return (lehr_custom_problem){.state_size = JOBS * sizeof(int),
                                 .initialize = initialize,
                                 .evaluate = makespan,
                                 .perturb = perturb,
                                 .size = JOBS,
                                 .thread_safe = true};
}
