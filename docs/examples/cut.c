/* The largest cut of a ring of five vertices, and when it was found. */
#include <lehr.h>
#include <stdio.h>

int main(void) {
    const int32_t from[] = {0, 1, 2, 3, 4}, to[] = {1, 2, 3, 4, 0};
    lehr_error error;
    lehr_problem *problem = lehr_maxcut(5, 5, from, to, NULL, &error);
    lehr_options *options = lehr_options_new();
    lehr_set(options, "time", "2s", &error);
    lehr_set_number(options, "target", 4, &error);
    lehr_result *result = lehr_solve(problem, options, &error);
    if (!result)
        return fprintf(stderr, "%s\n", error.message), 1;
    printf("cut %g after %g s, with sides", result->objective,
           lehr_result_field(result, "best_seconds")->numbers[0]);
    for (size_t i = 0; i < result->length; i++)
        printf(" %g", result->solution[i]);
    printf("\n");
    lehr_result_free(result);
    lehr_options_free(options);
    lehr_problem_free(problem);
}
