/* Problems with their own moves, written as a user would write them, and the loop that a user would
 * anneal them with. */
#ifndef LEHR_BENCH_MOVES_H
#define LEHR_BENCH_MOVES_H

#include <lehr.h>
#include <time.h>

/* Each draws an instance from `random`, and describes it. States are plain bytes. */
lehr_custom_problem arrangement(lehr_random *random);
lehr_custom_problem bins(lehr_random *random);
lehr_custom_problem bisection(lehr_random *random);
lehr_custom_problem circles(lehr_random *random);
lehr_custom_problem clauses(lehr_random *random);
lehr_custom_problem cluster(lehr_random *random);
lehr_custom_problem colouring(lehr_random *random);
lehr_custom_problem exams(lehr_random *random);
lehr_custom_problem flowshop(lehr_random *random);
lehr_custom_problem hypercube(lehr_random *random);
lehr_custom_problem jobshop(lehr_random *random);
lehr_custom_problem labs_sequence(lehr_random *random);
lehr_custom_problem medians(lehr_random *random);
lehr_custom_problem placement(lehr_random *random);
lehr_custom_problem potts(lehr_random *random);
lehr_custom_problem protein(lehr_random *random);
lehr_custom_problem routing(lehr_random *random);
lehr_custom_problem salesman(lehr_random *random);
lehr_custom_problem sudoku(lehr_random *random);
lehr_custom_problem tardiness(lehr_random *random);

/* One anneal, which lasts `steps` steps or, if that is 0, `seconds`. */
typedef struct schedule {
    double hot, cold;
    double steps, seconds;
} schedule;

typedef struct outcome {
    double objective;
    bool feasible;
    uint64_t steps;
    double hot, cold;
    int chains;
} outcome;

outcome metropolis_loop(const lehr_custom_problem *problem, const schedule *plan, uint64_t seed);

static inline double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline int below(lehr_random *random, int bound) {
    return (int)lehr_random_below(random, (uint32_t)bound);
}

/* Uniform over 0 .. bound - 1, leaving out `taken`. */
static inline int other_than(lehr_random *random, int bound, int taken) {
    int value = below(random, bound - 1);
    return value + (value >= taken);
}

static inline void swap(int *a, int *b) {
    int kept = *a;
    *a = *b;
    *b = kept;
}

static inline void random_permutation(lehr_random *random, int *values, int count) {
    for (int i = 0; i < count; i++) {
        values[i] = i;
        swap(&values[i], &values[below(random, i + 1)]);
    }
}

/* Takes the value at `from` out, and puts it back at `to`. */
static inline void reinsert(int *values, int from, int to) {
    int value = values[from];
    for (int i = from; i < to; i++)
        values[i] = values[i + 1];
    for (int i = from; i > to; i--)
        values[i] = values[i - 1];
    values[to] = value;
}

#endif
