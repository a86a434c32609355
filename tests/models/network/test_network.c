/* What training learns, and what it refuses. */
#include "examples.h"

#include <math.h>

static dataset set;

static lehr_result *train(lehr_training training, int sweeps) {
    lehr_problem *problem = network_of(&set, training);
    lehr_result *result = solve_with(problem, "seed=1 sweeps=%d", sweeps);
    lehr_problem_free(problem);
    return result;
}

static void check_learnt_exactly(int32_t hidden, const char *activation, int sweeps) {
    lehr_training training = {&hidden, 1, activation, .decay = NAN};
    lehr_result *result = train(training, sweeps);
    assert_near(number_in(result, "training.accuracy"), 1, 0);
    lehr_result_free(result);
}

TEST(parity_is_learnt_exactly) {
    draw_rows(&set, 64, 6, 2, 0, 1);
    for (int row = 0; row < 64; row++) {
        for (int bit = 0; bit < 6; bit++)
            set.features[row * 6 + bit] = row >> bit & 1;
        set.labels[row] = __builtin_parity((unsigned)row);
    }
    check_learnt_exactly(12, "tanh", 1000);
    check_learnt_exactly(12, "relu", 1000);
    check_learnt_exactly(12, "step", 1000);
}

TEST(two_spirals_are_learnt_exactly) {
    draw_rows(&set, 194, 2, 2, 0, 1);
    for (size_t row = 0; row < 194; row++) {
        double place = floor((double)row / 2), radius = (104 - place) * (row % 2 ? 1 : -1);
        set.features[2 * row] = radius * sin(place * M_PI / 16);
        set.features[2 * row + 1] = radius * cos(place * M_PI / 16);
        set.labels[row] = (double)(row % 2);
    }
    check_learnt_exactly(32, "tanh", 6000);
}

TEST(a_linear_regression_finds_the_least_squares_line) {
    lehr_examples rows = {4, 1, (double[]){0, 1, 2, 3}, .values = (double[]){1, 3, 2, 6}};
    lehr_problem *problem = lehr_network(&rows, &(lehr_training){0}, NULL);
    lehr_result *result = solve_with(problem, "seed=1");
    lehr_predictor *predictor = predictor_of(result);
    double line[2];
    assert_int_equal(lehr_predict(predictor, (double[]){0, 10}, 2, 1, line, NULL), LEHR_OK);
    assert_near(line[0], 0.9, 0.01);
    assert_near(line[1], 14.9, 0.03);
    assert_near(number_in(result, "training.r2"), 0.7, 1e-4);
    lehr_predictor_free(predictor);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* The network has more parameters than there are rows. At best R^2 is 0.56, and accuracy 0.77. */
TEST(the_default_decay_does_not_fit_noise) {
    for (int classes = 0; classes <= 2; classes += 2) {
        draw_rows(&set, 1000, 12, classes, 1, 1);
        const char *score = classes ? "held_out.accuracy" : "held_out.r2";
        lehr_training training = lehr_training_defaults();
        training.holdout = 0.8;
        lehr_result *chosen = train(training, 500);
        training.decay = 0.001;
        lehr_result *slight = train(training, 500);
        assert_true(number_in(chosen, score) > (classes ? 0.73 : 0.48));
        assert_true(number_in(slight, score) < (classes ? 0.71 : 0.3));
        lehr_result_free(chosen);
        lehr_result_free(slight);
    }
}

TEST(the_units_of_the_columns_do_not_matter) {
    static const double units[][2] = {{1, 0}, {1e-200, 0}, {1e200, 0}, {1, 1e9}};
    for (size_t k = 0; k < sizeof units / sizeof *units; k++) {
        draw_rows(&set, 100, 3, 0, 0, 1);
        for (size_t row = 0; row < 100; row++) {
            set.features[3 * row] = set.features[3 * row] * units[k][0] + units[k][1];
            set.features[3 * row + 2] = 7;
            set.labels[row] = set.labels[row] * units[k][0] + units[k][1];
        }
        lehr_result *result = train(design_at(1), 500);
        assert_true(number_in(result, "held_out.r2") > 0.99);
        lehr_result_free(result);
    }
}

TEST(held_out_rows_have_no_effect_on_the_network) {
    draw_rows(&set, 50, 2, 0, 0.1, 1);
    lehr_result *first = train(design_at(1), 50);
    for (size_t row = 4; row < 50; row += 5)
        set.labels[row] = set.features[2 * row] = 1000;
    lehr_result *second = train(design_at(1), 50);
    assert_int_equal(number_in(first, "held_out.rows"), 10);
    assert_true(number_in(second, "held_out.rmse") > 100 * number_in(first, "held_out.rmse"));
    check_same_run(first, second, "with other held-out rows");
    lehr_result_free(first);
}

TEST(each_class_is_held_out_in_proportion) {
    draw_rows(&set, 50, 2, 2, 0, 1);
    for (size_t row = 0; row < 50; row++)
        set.features[2 * row] = set.labels[row] = row % 5 == 4;
    lehr_result *result = train(design_at(0), 100);
    assert_int_equal(number_in(result, "held_out.rows"), 10);
    assert_near(number_in(result, "held_out.accuracy"), 1, 0);
    lehr_result_free(result);
}

static void check_refusal(lehr_training training, const char *part) {
    lehr_error error;
    assert_null(lehr_network(&set.examples, &training, &error));
    assert_contains(error.message, part);
}

TEST(bad_designs_and_rows_are_refused) {
    draw_rows(&set, 10, 2, 2, 0, 1);
    check_refusal((lehr_training){.activation = "sigmoid"}, "tanh, relu or step");
    check_refusal((lehr_training){.weights = "binary"}, "real or ternary");
    check_refusal((lehr_training){.task = "cluster"}, "auto, classify or regress");
    check_refusal((lehr_training){.holdout = 1}, "holdout");
    check_refusal((lehr_training){.decay = -1}, "decay");
    check_refusal((lehr_training){.layers = 1}, "null pointer");
    check_refusal((lehr_training){.hidden = (int32_t[]){0}, .layers = 1}, "has 0 units");
    check_refusal((lehr_training){.hidden = (int32_t[]){9999, 9999}, .layers = 2}, "at most");
    for (size_t row = 0; row < 10; row++)
        set.labels[row] = 1;
    check_refusal((lehr_training){0}, "nothing to learn");
    set.labels[3] = INFINITY;
    check_refusal((lehr_training){0}, "label 3 is inf");
    set.features[5] = NAN;
    check_refusal((lehr_training){0}, "features[2][1] is nan");
    set.examples.rows = 1;
    check_refusal((lehr_training){0}, "at least 2 rows");
}

TEST(a_result_shows_labels_beside_predictions) {
    for (int classes = 0; classes <= 3; classes += 3) {
        draw_rows(&set, 1101, 2, classes, 0.3, 1);
        lehr_result *result = train((lehr_training){.decay = NAN}, 50);
        lehr_predictor *predictor = predictor_of(result);
        const lehr_field *observed = field_of(result, "training.observed");
        const lehr_field *predicted = field_of(result, "training.predicted");
        assert_int_equal(observed->count, 551);
        for (size_t i = 0; i < observed->count; i++) {
            double prediction;
            assert_int_equal(lehr_predict(predictor, set.features + 4 * i, 1, 2, &prediction, NULL),
                             LEHR_OK);
            assert_near(observed->numbers[i], set.labels[2 * i], 1e-12);
            assert_near(predicted->numbers[i], prediction, 1e-6);
        }
        lehr_predictor_free(predictor);
        lehr_result_free(result);
    }
}

TEST(threads_that_share_the_rows_change_no_result) {
    enum { ROWS = 20001, INPUTS = 3 };
    static double features[ROWS][INPUTS], labels[ROWS];
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (int row = 0; row < ROWS; row++) {
        for (int i = 0; i < INPUTS; i++)
            features[row][i] = lehr_random_normal(&random);
        labels[row] = (features[row][0] > 0) + (features[row][1] > features[row][2]);
    }
    lehr_examples examples = {
        .rows = ROWS, .inputs = INPUTS, .features = *features, .values = labels};
    for (int design = 0; design < DESIGNS; design += 5) {
        lehr_training training = design_at(design);
        lehr_problem *problem = lehr_network(&examples, &training, NULL);
        lehr_result *alone = solve_with(problem, "seed=1 chains=1 steps=300 threads=1");
        lehr_result *shared = solve_with(problem, "seed=1 chains=1 steps=300 threads=2");
        assert_int_equal(shared->threads, 2);
        check_same_run(alone, shared, "on threads");
        lehr_result_free(alone);
        lehr_problem_free(problem);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parity_is_learnt_exactly),
        cmocka_unit_test(two_spirals_are_learnt_exactly),
        cmocka_unit_test(a_linear_regression_finds_the_least_squares_line),
        cmocka_unit_test(the_default_decay_does_not_fit_noise),
        cmocka_unit_test(the_units_of_the_columns_do_not_matter),
        cmocka_unit_test(held_out_rows_have_no_effect_on_the_network),
        cmocka_unit_test(each_class_is_held_out_in_proportion),
        cmocka_unit_test(threads_that_share_the_rows_change_no_result),
        cmocka_unit_test(bad_designs_and_rows_are_refused),
        cmocka_unit_test(a_result_shows_labels_beside_predictions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
