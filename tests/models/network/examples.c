#include "examples.h"

#include <math.h>

void draw_rows(dataset *set, size_t rows, size_t inputs, int classes, double noise, uint64_t seed) {
    lehr_random random;
    lehr_random_seed(&random, seed, 0);
    for (size_t row = 0; row < rows; row++) {
        double *x = set->features + row * inputs;
        for (size_t i = 0; i < inputs; i++)
            x[i] = lehr_random_normal(&random);
        double value = x[0] - x[1] / 2 + noise * lehr_random_normal(&random);
        set->labels[row] =
            classes ? fmax(0, fmin(classes - 1, floor(value + classes / 2.0))) : value;
    }
    set->examples = (lehr_examples){
        .rows = rows, .inputs = inputs, .features = set->features, .values = set->labels};
}

lehr_training design_at(int index) {
    static const int32_t hidden[] = {4, 2, 3};
    static const char *const activations[] = {"tanh", "relu", "step"};
    lehr_training training = lehr_training_defaults();
    training.hidden = hidden;
    training.layers = (size_t)index % 4;
    training.activation = activations[index / 4 % 3];
    training.weights = index < 12 ? "real" : "ternary";
    return training;
}

lehr_problem *network_of(const dataset *set, lehr_training training) {
    lehr_error error;
    lehr_problem *problem = lehr_network(&set->examples, &training, &error);
    if (!problem)
        fail_msg("%s", error.message);
    return problem;
}

lehr_predictor *predictor_of(const lehr_result *result) {
    lehr_error error;
    lehr_predictor *predictor = lehr_predictor_new(result->fields, result->field_count, &error);
    if (!predictor)
        fail_msg("%s", error.message);
    return predictor;
}

double number_in(const lehr_result *result, const char *name) {
    return field_of(result, name)->numbers[0];
}
