/* A batch job on a user's own problem, for the test that kills jobs. It takes --name=value flags.
 */
#include "support/ring.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    spin_ring ring = {.size = 3000, .scale = 1};
    lehr_options *options = lehr_options_new();
    for (int i = 1; i < argc; i++) {
        char *value = argv[i] + strlen("--");
        const char *name = strsep(&value, "=");
        if (value)
            lehr_set(options, name, value, NULL);
    }
    lehr_error error;
    lehr_problem *problem = ring_problem(&ring, RING_UNDO);
    lehr_result *result = lehr_solve(problem, options, &error);
    if (!result)
        return fprintf(stderr, "%s\n", error.message), 1;
    const lehr_field *current = lehr_result_field(result, "history.current");
    printf("{\"objective\": %.17g, \"seconds\": %g, \"history\": {\"current\": [0",
           result->objective, result->seconds);
    for (size_t i = 0; i < current->count; i++)
        printf(",%.17g", current->numbers[i]);
    printf("]}}\n");
    lehr_result_free(result);
    lehr_problem_free(problem);
    lehr_options_free(options);
}
