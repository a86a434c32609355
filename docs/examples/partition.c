/* Split numbers into two heaps of equal sum. */
#include <lehr.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 12 };
static const long NUMBERS[COUNT] = {814, 67, 452, 1203, 95, 731, 388, 540, 276, 919, 153, 602};

typedef struct {
    bool left[COUNT];
} split;

static double difference(const void *state, void *user) {
    (void)user;
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += ((const split *)state)->left[i] ? NUMBERS[i] : -NUMBERS[i];
    return (double)labs(sum);
}

static void move_one(void *state, lehr_step *step) {
    ((split *)state)->left[lehr_random_below(step->random, COUNT)] ^= true;
}

int main(void) {
    lehr_custom_problem description = {
        .state_size = sizeof(split),
        .start = &(split){{false}},
        .evaluate = difference,
        .perturb = move_one,
    };
    lehr_error error;
    lehr_problem *problem = lehr_custom(&description, &error);
    lehr_result *result = lehr_solve(problem, NULL, &error);
    if (!result)
        return fprintf(stderr, "%s\n", error.message), 1;
    printf("the heaps differ by %g\n", result->objective);
    lehr_result_free(result);
    lehr_problem_free(problem);
}
