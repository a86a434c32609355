/* Both ways of pricing swaps, against costs computed afresh. */
#include "instances.h"
#include "models/assignment/chain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct bench {
    instance matrices;
    lehr_problem *problem;
    lehr_swap_rules *rules;
    lehr_swap_chain *chain;
    double rounding;
} bench;

static void open_bench(bench *at, int32_t n, int kind, bool cached, lehr_simd simd) {
    at->problem = random_instance(&at->matrices, n, kind);
    static const int never = 0;
    lehr_setup setup = {.seed = 1, .sign = 1, .simd = simd, .halt = {&never, &never}};
    at->rules = at->problem->model->prepare(at->problem, &setup, &(lehr_traits){0}, NULL);
    at->chain = lehr_swap_chain_new(at->rules, 0);
    at->rounding = kind & REAL ? 1e-12 * at->rules->problem->bound : 0;
    lehr_swap_chain_move(at->chain, NULL);
    at->chain->cached = cached;
    for (int32_t row = 0; row < n; row++)
        at->rules->swaps->build(at->chain, row);
}

static void close_bench(bench *at) {
    lehr_swap_chain_free(at->chain);
    at->problem->model->release(at->rules);
    lehr_problem_free(at->problem);
}

static double true_change(const bench *at, int32_t r, int32_t s) {
    int32_t swapped[LARGEST];
    memcpy(swapped, at->chain->location, (size_t)at->matrices.n * sizeof *swapped);
    swapped[r] = at->chain->location[s];
    swapped[s] = at->chain->location[r];
    return cost_of(&at->matrices, swapped) - cost_of(&at->matrices, at->chain->location);
}

/* Returns whether any swap was taken. */
static bool sweep(bench *at, double temperature) {
    at->chain->taken = 0;
    for (int32_t top = 0; top < at->matrices.n; top += LEHR_TILE)
        at->rules->swaps->scan(at->chain, (lehr_strip){top, top, at->matrices.n}, temperature);
    assert_near(at->chain->energy, cost_of(&at->matrices, at->chain->location), at->rounding);
    assert_near(at->chain->best_energy, cost_of(&at->matrices, at->chain->best_location),
                at->rounding);
    return at->chain->taken > 0;
}

static void check_every_change(const bench *at, double least) {
    for (int32_t r = 0; r < at->matrices.n; r++)
        for (int32_t s = 0; s < r; s++) {
            double change = true_change(at, r, s);
            assert_near(at->rules->swaps->change(at->chain, r, s), change, at->rounding);
            assert_true(change >= least - at->rounding);
        }
}

TEST(every_change_is_right_and_a_quench_misses_none) {
    static const int32_t sizes[] = {1, 2, 3, 8, 13, 18};
    for (int kind = 0; kind < KINDS; kind++)
        for (int turn = 0; turn < 12; turn++) {
            bench at;
            open_bench(&at, sizes[turn / 2], kind, turn % 2, 1 + kind % lehr_simd_best());
            for (int hot = 0; hot < 3; hot++) {
                check_every_change(&at, -INFINITY);
                sweep(&at, at.rules->problem->bound / 100);
            }
            for (int cold = 0; cold < 60 && sweep(&at, 0); cold++) {
            }
            check_every_change(&at, 0);
            close_bench(&at);
        }
}

/* With two facilities a sweep is one proposal. */
TEST(scans_climb_as_often_as_metropolis_says) {
    for (int turn = 0; turn < 8; turn++) {
        bench at;
        open_bench(&at, 2, turn & 2 ? REAL : 0, turn & 1, lehr_simd_best());
        sweep(&at, 0);
        double rise = true_change(&at, 0, 1), ratio = turn & 4 ? 0.7 : 7.5, counts[2] = {0};
        assert_true(rise > 0);
        for (int trial = 0; trial < 300000; trial++) {
            at.chain->taken = 0;
            at.rules->swaps->scan(at.chain, (lehr_strip){0, 0, at.matrices.n}, rise / ratio);
            counts[at.chain->taken]++;
            at.rules->swaps->scan(at.chain, (lehr_strip){0, 0, at.matrices.n}, 0);
        }
        assert_true(fits_distribution(counts, (double[]){1 - exp(-ratio), exp(-ratio)}, 2));
        ratio *= 1.1;
        assert_false(fits_distribution(counts, (double[]){1 - exp(-ratio), exp(-ratio)}, 2));
        close_bench(&at);
    }
}

TEST(a_halt_leaves_the_tables_unmade_and_the_answer_true) {
    static const int always = 1;
    instance matrices;
    lehr_problem *problem = random_instance(&matrices, LARGEST, REAL);
    lehr_costs costs;
    lehr_setup setup = {.sign = 1, .halt = {&always, &always}};
    assert_int_equal(lehr_costs_init(&costs, (lehr_assignment *)problem, &setup, NULL), LEHR_OK);
    assert_false(costs.complete);
    lehr_costs_free(&costs);

    lehr_control control = {0};
    lehr_cancel(&control);
    lehr_options *options = options_from("seed=1");
    lehr_set_control(options, &control);
    lehr_result *result = solve_and_free(problem, options);
    int32_t location[LARGEST];
    for (int i = 0; i < LARGEST; i++)
        location[i] = (int32_t)result->solution[i];
    assert_near(result->objective, cost_of(&matrices, location), 1e-9 * result->objective);
    assert_null(lehr_result_field(result, "warning"));
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* So hot that every swap is taken, and halted after every scan. */
TEST(a_large_sweep_proposes_each_pair_once_in_short_scans) {
    enum { N = 403, PAIRS = N * (N - 1) / 2 };
    static const int never = 0, always = 1;
    double *matrix = malloc(sizeof(double[N][N])), temperature = 1e30;
    for (int i = 0; i < N * N; i++)
        matrix[i] = (i % 1009) * (i % 1013) % 997;
    lehr_problem *problem = lehr_qap(matrix, matrix, N, NULL);
    lehr_setup setup = {.seed = 1, .sign = 1, .halt = {&never, &never}};
    lehr_swap_rules *rules = problem->model->prepare(problem, &setup, &(lehr_traits){0}, NULL);
    lehr_swap_chain *chain = lehr_swap_chain_new(rules, 0);
    lehr_swap_chain_move(chain, NULL);
    uint64_t taken = 0, accepted = 0;
    do {
        lehr_slice slice = {.temperature = &temperature,
                            .steps = PAIRS,
                            .target = -INFINITY,
                            .halt = {&always, &always},
                            .accepted = &accepted};
        lehr_swap_chain_advance(chain, &slice);
        assert_in_range(slice.taken, 0, 3.5 * N);
        taken += slice.taken;
    } while (taken == 0 || chain->left > 0);
    assert_int_equal(taken, PAIRS);
    assert_int_equal(accepted, PAIRS);
    assert_near(chain->energy, lehr_assignment_cost(rules->problem, chain->location), 0);
    lehr_swap_chain_free(chain);
    problem->model->release(rules);
    lehr_problem_free(problem);
    free(matrix);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_change_is_right_and_a_quench_misses_none),
        cmocka_unit_test(scans_climb_as_often_as_metropolis_says),
        cmocka_unit_test(a_halt_leaves_the_tables_unmade_and_the_answer_true),
        cmocka_unit_test(a_large_sweep_proposes_each_pair_once_in_short_scans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
