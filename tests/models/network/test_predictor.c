/* A result's fields are the whole network. */
#include "examples.h"

#include <math.h>
#include <string.h>

static dataset set;

/* A regression's prediction as the manual defines it, in double precision. */
static double reference(const lehr_result *result, lehr_training design, const double *features) {
    const double *weight = field_of(result, "network.weights")->numbers;
    const double *bias = field_of(result, "network.biases")->numbers;
    const lehr_field *gains = lehr_result_field(result, "network.gains");
    double in[MOST_INPUTS], out[MOST_INPUTS] = {0};
    size_t sources = set.examples.inputs, unit = 0;
    for (size_t i = 0; i < sources; i++)
        in[i] = (features[i] - field_of(result, "network.input_mean")->numbers[i]) *
                field_of(result, "network.input_scale")->numbers[i];
    for (size_t l = 0; l <= design.layers; l++) {
        size_t size = l < design.layers ? (size_t)design.hidden[l] : 1;
        for (size_t k = 0; k < size; k++, unit++) {
            double sum = 0;
            for (size_t i = 0; i < sources; i++)
                sum += *weight++ * in[i];
            double level = (gains ? gains->numbers[unit] : 1) * sum + bias[unit];
            out[k] = l == design.layers          ? level
                     : *design.activation == 't' ? tanh(level)
                     : *design.activation == 'r' ? fmax(0, level)
                                                 : copysign(1, level);
        }
        memcpy(in, out, sizeof in);
        sources = size;
    }
    return number_in(result, "network.label_mean") +
           number_in(result, "network.label_deviation") * out[0];
}

static lehr_result *train(lehr_training design) {
    design.holdout = 0;
    lehr_problem *problem = network_of(&set, design);
    lehr_result *result = solve_with(problem, "seed=1 sweeps=30");
    lehr_problem_free(problem);
    return result;
}

TEST(predictions_follow_the_documented_formula) {
    for (int index = 0; index < DESIGNS; index++) {
        draw_rows(&set, 40, 3, 0, 0.1, 1);
        lehr_result *result = train(design_at(index));
        lehr_predictor *predictor = predictor_of(result);
        draw_rows(&set, 1100, 3, 0, 0, 2);
        assert_int_equal(lehr_predict(predictor, set.features, 1100, 3, set.labels, NULL), LEHR_OK);
        for (size_t row = 0; row < 1100; row += 7)
            assert_near(set.labels[row],
                        reference(result, design_at(index), set.features + 3 * row), 2e-3);
        const lehr_field *weights = field_of(result, "network.weights");
        for (size_t i = 0; index >= 12 && i < weights->count; i++)
            assert_true(weights->numbers[i] == 0 || fabs(weights->numbers[i]) == 1);
        lehr_predictor_free(predictor);
        lehr_result_free(result);
    }
}

TEST(words_come_back_with_the_reported_accuracy) {
    static const char *const words[] = {"low", "middle", "high"};
    for (int index = 0; index < DESIGNS; index++) {
        const char *texts[90];
        draw_rows(&set, 90, 2, 2 + index % 2, 0.5, 1);
        for (size_t row = 0; row < 90; row++)
            texts[row] = words[(int)set.labels[row]];
        set.examples.values = NULL;
        set.examples.texts = texts;
        lehr_result *result = train(design_at(index));
        lehr_predictor *predictor = predictor_of(result);
        double accuracy = number_in(result, "training.accuracy"), right = 0;
        lehr_result_free(result);
        size_t count;
        const char *const *classes = lehr_predictor_classes(predictor, &count);
        assert_int_equal(count, 2 + index % 2);
        assert_int_equal(lehr_predict(predictor, set.features, 90, 2, set.labels, NULL), LEHR_OK);
        for (size_t row = 0; row < 90; row++)
            right += strcmp(classes[(size_t)set.labels[row]], texts[row]) == 0;
        assert_near(right / 90, accuracy, 0);
        lehr_predictor_free(predictor);
    }
}

static void check_damage(lehr_field *fields, size_t count, size_t index, lehr_field damaged) {
    lehr_field sound = fields[index];
    lehr_error error;
    fields[index] = damaged;
    if (lehr_predictor_new(fields, count, &error))
        fail_msg("damage to %s went unnoticed", sound.name);
    assert_int_equal(error.status, LEHR_ERROR_INPUT);
    fields[index] = sound;
}

TEST(a_missing_or_damaged_field_is_refused) {
    for (int classes = 0; classes <= 3; classes += 3) {
        draw_rows(&set, 40, 3, classes, 0.1, 1);
        lehr_result *result = train(design_at(14));
        size_t count = 0;
        lehr_field fields[32];
        for (size_t i = 0; i < result->field_count; i++)
            if (strncmp(result->fields[i].name, "network.", 8) == 0)
                fields[count++] = result->fields[i];
        assert_true(count >= 13);
        for (size_t i = 0; i < count; i++) {
            lehr_field shorter = fields[i];
            shorter.count--;
            check_damage(fields, count, i, shorter);
            check_damage(fields, count, i, (lehr_field){.name = "other"});
            check_damage(fields, count, i,
                         (lehr_field){fields[i].name, .count = 1, .numbers = (double[]){NAN}});
        }
        lehr_result_free(result);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predictions_follow_the_documented_formula),
        cmocka_unit_test(words_come_back_with_the_reported_accuracy),
        cmocka_unit_test(a_missing_or_damaged_field_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
