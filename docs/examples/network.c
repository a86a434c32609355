#include <lehr.h>
#include <stdio.h>

int main(void) {
    const double bits[] = {0, 0, 0, 1, 1, 0, 1, 1}, odd[] = {0, 1, 1, 0};
    lehr_examples examples = {.rows = 4, .inputs = 2, .features = bits, .values = odd};
    lehr_training training = lehr_training_defaults();
    training.holdout = 0;

    lehr_error error;
    lehr_problem *problem = lehr_network(&examples, &training, &error);
    lehr_result *result = lehr_solve(problem, NULL, &error);
    lehr_predictor *predictor =
        result ? lehr_predictor_new(result->fields, result->field_count, &error) : NULL;
    double answer;
    bool failed = !predictor || lehr_predict(predictor, (double[]){1, 0}, 1, 2, &answer, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("1 xor 0 is %g\n", answer);

    lehr_predictor_free(predictor);
    lehr_result_free(result);
    lehr_problem_free(problem);
    return failed;
}
