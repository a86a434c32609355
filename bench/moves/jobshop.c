/* Schedule 15 jobs, each with its own route over 15 machines, for the least makespan. The state
 * lists each job once for each of its operations (Bierwirth, 1995), and a move shifts one entry. */
#include "moves.h"

enum { JOBS = 15, MACHINES = 15, OPERATIONS = JOBS * MACHINES, LONGEST = 99 };
static int route[JOBS][MACHINES], duration[JOBS][MACHINES];

static void initialize(void *state, lehr_step *step) {
    int *order = state;
    random_permutation(step->random, order, OPERATIONS);
    for (int i = 0; i < OPERATIONS; i++)
        order[i] %= JOBS;
}

static int later(int a, int b) {
    return a > b ? a : b;
}

static double makespan(const void *state, void *user) {
    (void)user;
    const int *order = state;
    int done[JOBS] = {0}, job_free[JOBS] = {0}, machine_free[MACHINES] = {0}, last = 0;
    for (int i = 0; i < OPERATIONS; i++) {
        int job = order[i], operation = done[job]++, machine = route[job][operation];
        int end = later(job_free[job], machine_free[machine]) + duration[job][operation];
        job_free[job] = machine_free[machine] = end;
        last = later(last, end);
    }
    return last;
}

static void perturb(void *state, lehr_step *step) {
    int from = below(step->random, OPERATIONS);
    reinsert(state, from, other_than(step->random, OPERATIONS, from));
}

lehr_custom_problem jobshop(lehr_random *random) {
    for (int job = 0; job < JOBS; job++) {
        random_permutation(random, route[job], MACHINES);
        for (int operation = 0; operation < MACHINES; operation++)
            duration[job][operation] = 1 + below(random, LONGEST);
    }
    return (lehr_custom_problem){.state_size = OPERATIONS * sizeof(int),
                                 .initialize = initialize,
                                 .evaluate = makespan,
                                 .perturb = perturb,
                                 .size = OPERATIONS,
                                 .thread_safe = true};
}
