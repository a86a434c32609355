#include <lehr.h>
#include <stdio.h>

int main(void) {
    lehr_error error;
    lehr_problem *problem = lehr_queens(8, 1, &error);
    lehr_result *result = lehr_solve(problem, NULL, &error);
    if (!result)
        return fprintf(stderr, "%s\n", error.message), 1;
    printf("%zu queens, %g attacks\n", result->length, result->objective);
    lehr_result_free(result);
    lehr_problem_free(problem);
    return 0;
}
