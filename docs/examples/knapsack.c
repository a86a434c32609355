#include <lehr.h>
#include <stdio.h>

int main(void) {
    const int32_t items[] = {0, 1, 2, 3}, first_row[] = {0, 0, 0, 0};
    const double values[] = {9, 7, 6, 5}, weights[] = {8, 5, 4, 3}, capacity = 12;

    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, 4, NULL, NULL, NULL, NULL); /* binary */
    lehr_builder_rows(builder, 1, NULL, &capacity, NULL);
    lehr_builder_terms(builder, 4, 1, NULL, items, values); /* the objective */
    lehr_builder_terms(builder, 4, 1, first_row, items, weights);

    lehr_error error;
    lehr_problem *problem = lehr_builder_finish(builder, true, &error); /* maximise */
    lehr_result *result = lehr_solve(problem, NULL, &error);
    lehr_problem_free(problem);
    if (!result) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("value %g, %s\n", result->objective, result->feasible ? "feasible" : "not feasible");
    lehr_result_free(result);
}
