/* Every model under a demanding host. `./dev races` runs this under ThreadSanitizer. */
#include "solid/catalogue.h"
#include "support/support.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct job {
    const lehr_problem *problem;
    const lehr_options *options;
    lehr_result *result;
} job;

static void *solve(void *argument) {
    job *own = argument;
    own->result = lehr_solve(own->problem, own->options, NULL);
    return NULL;
}

TEST(eight_solves_at_once_with_64_threads_each_agree) {
    for (const catalogued *entry = CATALOGUE; entry < CATALOGUE + CATALOGUE_SIZE; entry++) {
        const char *format = "seed=2 time=1h steps=%g chains=128 exchange=population threads=%d";
        lehr_problem *problem = entry->make(NULL);
        lehr_result *expected = solve_with(problem, format, 10 * entry->steps, 1);
        lehr_options *options = options_from(format, 10 * entry->steps, 64);
        pthread_t threads[8];
        job jobs[8];
        for (int i = 0; i < 8; i++) {
            jobs[i] = (job){problem, options, NULL};
            assert_int_equal(pthread_create(&threads[i], NULL, solve, &jobs[i]), 0);
        }
        for (int i = 0; i < 8; i++)
            pthread_join(threads[i], NULL);
        for (int i = 0; i < 8; i++) {
            assert_non_null(jobs[i].result);
            check_same_run(expected, jobs[i].result, entry->name);
        }
        lehr_options_free(options);
        lehr_result_free(expected);
        lehr_problem_free(problem);
    }
}

/* The sanitizers replace the allocator that mallinfo2 describes, and look for leaks themselves. */
TEST(a_hundred_thousand_solves_do_not_grow_memory) {
    if (mallinfo2().uordblks == 0)
        skip();
    size_t settled = 0;
    for (int solves = 0; solves < 100000; solves += 1000) {
        const catalogued *entry = &CATALOGUE[(int[]){0, 2, 4, 7, 8, 9}[solves / 1000 % 6]];
        for (int i = 0; i < 1000; i++) {
            lehr_problem *problem = entry->make(NULL);
            lehr_result_free(
                solve_with(problem, "steps=4 chains=2 threads=%s", i % 100 ? "1" : "2 time=1h"));
            lehr_problem_free(problem);
        }
        if (solves == 12000)
            settled = mallinfo2().uordblks;
    }
    assert_in_range(mallinfo2().uordblks, 1, settled + 50000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eight_solves_at_once_with_64_threads_each_agree),
        cmocka_unit_test(a_hundred_thousand_solves_do_not_grow_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
