/* A chain's running energy, against fresh evaluations and an exact distribution. */
#include "examples.h"
#include "models/network/chain.h"

#include <math.h>

static dataset set;

static void check_steps(const lehr_problem *problem, int sweeps) {
    static const int never = 0;
    const lehr_model *model = problem->model;
    lehr_traits traits = {0};
    lehr_setup setup = {.seed = 1, .sign = 1, .simd = lehr_simd_best()};
    void *context = model->prepare(problem, &setup, &traits, NULL);
    lehr_network_chain *chain = model->pack_new(context, 0, 1);
    model->start(chain, 0, NULL);
    uint64_t accepted = 0, steps = (uint64_t)sweeps * traits.sweep;
    for (uint64_t step = 0; step < steps; step++) {
        model->advance(chain, &(lehr_slice){.temperature = &traits.temperature.hot,
                                            .steps = 1,
                                            .halt = {&never, &never},
                                            .accepted = &accepted});
        lehr_score fresh;
        assert_int_equal(model->evaluate(context, chain->parameters, &fresh, NULL), LEHR_OK);
        assert_near(chain->energy, fresh.energy, 1e-4 * (1 + fabs(fresh.energy)));
    }
    assert_in_range(accepted, 1, steps - 1);
    model->pack_free(chain);
    model->release(context);
}

TEST(every_step_and_leap_keeps_the_energy) {
    for (int design = 0; design < DESIGNS; design++)
        for (int classes = 0; classes <= 3; classes += classes ? 1 : 2) {
            draw_rows(&set, design % 11 ? 45 : MOST_ROWS, 3, classes, 0.3, 1);
            lehr_training training = design_at(design);
            training.holdout = 0.1;
            lehr_problem *problem = network_of(&set, training);
            check_steps(problem, 33);
            lehr_problem_free(problem);
        }
}

/* For the rows (-1, class 0) and (1, class 1), a linear model's energy is known in closed form. */
static bool is_boltzmann(const double *counts, double temperature) {
    double weights[64] = {0}, total = 0;
    for (int i = -300; i < 300; i++)
        for (int j = -300; j < 300; j++) {
            double weight = (i + 0.5) / 50, bias = (j + 0.5) / 50;
            double up = fmax(0, 1 - weight - bias), down = fmax(0, 1 - weight + bias);
            double energy = (up * up + down * down + weight * weight + bias * bias) / 2;
            int cell =
                8 * (int)fmax(0, fmin(7, 2 * weight + 3)) + (int)fmax(0, fmin(7, 2 * bias + 4));
            weights[cell] += exp(-energy / temperature);
            total += exp(-energy / temperature);
        }
    for (int cell = 0; cell < 64; cell++)
        weights[cell] /= total;
    return fits_distribution(counts, weights, 64);
}

TEST(final_states_follow_the_boltzmann_distribution) {
    lehr_examples rows = {2, 1, (double[]){-1, 1}, .values = (double[]){0, 1}};
    lehr_problem *problem =
        lehr_network(&rows, &(lehr_training){.task = "classify", .decay = 1}, NULL);
    lehr_result *result = solve_with(
        problem, "seed=1 threads=1 finals=on quench=off sweeps=200 chains=6000 temperatures=0.5");
    const double *p = field_of(result, "samples.solutions")->numbers;
    double counts[64] = {0};
    for (int chain = 0; chain < result->chains; chain++, p += 2)
        counts[8 * (int)fmax(0, fmin(7, 2 * p[0] + 3)) + (int)fmax(0, fmin(7, 2 * p[1] + 4))]++;
    assert_true(is_boltzmann(counts, 0.5));
    assert_false(is_boltzmann(counts, 0.65));
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(it_keeps_the_promises) {
    static const int designs[][2] = {{1, 3}, {6, 0}, {9, 2}, {22, 3}};
    for (size_t i = 0; i < sizeof designs / sizeof *designs; i++) {
        draw_rows(&set, 70, 3, designs[i][1], 0.3, 1);
        lehr_problem *problem = network_of(&set, design_at(designs[i][0]));
        check_promises(problem, 2e4, "");
        lehr_problem_free(problem);
    }
}

TEST(a_stored_checkpoint_opens) {
    draw_rows(&set, 20, 2, 2, 0.3, 1);
    lehr_training training = design_at(1);
    training.decay = 0.1;
    lehr_problem *problem = network_of(&set, training);
    check_stored_checkpoint(problem, "network", 5e4);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_step_and_leap_keeps_the_energy),
        cmocka_unit_test(final_states_follow_the_boltzmann_distribution),
        cmocka_unit_test(it_keeps_the_promises),
        cmocka_unit_test(a_stored_checkpoint_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
