/* What the planner learns from pilots, on problems whose right answer is known by construction. */
#include "support/ring.h"
#include "support/support.h"

#include "engine/pilot.h"

#include <math.h>

static double number_of(const lehr_result *result, const char *name) {
    return field_of(result, name)->numbers[0];
}

/* A drop of `size` that is centred on a temperature, and about a factor of two wide. */
static double drop_at(double temperature, double centre, double size) {
    return size / (1 + pow(centre / temperature, 4));
}

static lehr_fall fall_of(double unit, double penalty) {
    lehr_anneal pilot = {.hot = 3e3 * unit, .cold = 0.1 * unit};
    double energies[LEHR_TEETH];
    for (int tooth = 0; tooth < LEHR_TEETH; tooth++) {
        double t = lehr_pilot_temperature(&pilot, (uint64_t)tooth * LEHR_TOOTH_LEVELS) / unit;
        energies[tooth] = unit * (drop_at(t, 2, 500) + drop_at(t, 300, penalty) + tooth % 2 * 5);
    }
    lehr_fall fall;
    assert_true(lehr_find_fall(&pilot, energies, 0, &fall));
    return fall;
}

TEST(the_fall_is_found_at_any_scale_and_beneath_penalties) {
    lehr_fall fall = fall_of(1, 0);
    assert_true(fall.top > fall.hot && fall.hot > fall.cold && fall.cold > fall.frozen);
    assert_true(fall.hot < 4 && fall.cold > 0.5);
    assert_near(fall_of(1e-30, 0).hot, 1e-30 * fall.hot, 1e-36);
    assert_near(fall_of(1e30, 0).cold, 1e30 * fall.cold, 1e24);
    lehr_fall beneath = fall_of(1, 5e3);
    assert_true(beneath.top > 300 && beneath.frozen < 2);

    double flat[LEHR_TEETH] = {0};
    assert_false(lehr_find_fall(&(lehr_anneal){.hot = 2, .cold = 1}, flat, 0, &fall));
}

static double lag_onset(const double lag[LEHR_TEETH]) {
    lehr_dwells longer = {.hot = 1 << 15, .cold = 1}, shorter = longer;
    for (int tooth = 0; tooth < LEHR_TEETH; tooth++) {
        longer.energies[tooth] = 1e4 / (1 + tooth);
        shorter.energies[tooth] = longer.energies[tooth] + lag[tooth];
    }
    return lehr_find_lag(&shorter, &longer);
}

TEST(a_lag_counts_from_where_it_formed_unless_it_healed) {
    const double early[LEHR_TEETH] = {0, 9, 20, 20, 18, 16, 14, 12, 10, 10, 10, 10, 10, 10, 10, 10};
    const double healed[LEHR_TEETH] = {90, 50, 9, 0, 0, 0, 0, 0, 2, 10, 12, 10, 10, 10, 10, 10};
    assert_near(lag_onset(early), 1 << 14, 1e-6);
    assert_near(lag_onset(healed), 1 << 5, 1e-9);
    assert_true(lag_onset((double[LEHR_TEETH]){5, -5}) == 0);
}

/* ---- A ring of spins, and one move in ten that offers a huge penalty. ---- */

enum { SIZE = 200, PENALTY = 1000000 };
static spin_ring ring = {.size = SIZE, .scale = 1};
static lehr_custom_problem plain_ring;

static double penalized(const void *state, void *user) {
    return ring_objective(user, state) + (((const int8_t *)state)[SIZE] ? PENALTY : 0);
}

static void flip_or_penalize(void *state, lehr_step *step) {
    if (lehr_random_below(step->random, 10) == 0)
        ((int8_t *)state)[SIZE] ^= 1;
    else
        plain_ring.perturb(state, step);
}

static lehr_problem *penalized_ring(void) {
    lehr_custom_problem description = plain_ring = ring_description(&ring, RING_SIMPLE);
    description.state_size++;
    description.evaluate = penalized;
    description.perturb = flip_or_penalize;
    return lehr_custom(&description, NULL);
}

TEST(an_easy_penalty_does_not_set_the_range) {
    lehr_problem *problem = penalized_ring();
    for (int seed = 1; seed <= 3; seed++) {
        lehr_result *result = solve_with(problem, "seed=%d steps=2e5", seed);
        assert_true(number_of(result, "pilots") > 0);
        assert_true(number_of(result, "hot") < 5 && number_of(result, "cold") > 0.02);
        lehr_result_free(result);
    }
    lehr_problem_free(problem);
}

TEST(the_users_options_win) {
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    lehr_result *result = solve_with(problem, "seed=1 steps=3e5 hot=70 chains=3");
    assert_true(number_of(result, "hot") == 70 && number_of(result, "cold") < 1);
    assert_true(result->chains == 3 && number_of(result, "anneals") == 1);
    lehr_result_free(result);

    result = solve_with(problem, "seed=1 steps=3e5 hot=70 cold=7");
    assert_true(number_of(result, "pilots") == 0 && number_of(result, "cold") == 7);
    lehr_result_free(result);
    check_refused(problem, options_from("exchange=recombination"), LEHR_ERROR_USAGE, "recombined");
    lehr_problem_free(problem);
}

/* Pilots restart a chain, but not its count of steps, so the last anneal is found by its start. */
static int64_t restarted_at, proposed;

static void count_proposals(spin_ring *own, const int8_t *spins, const lehr_step *step,
                            int64_t number) {
    (void)own, (void)spins, (void)step, (void)number;
    proposed++;
}

static void note_start(void *state, lehr_step *step) {
    restarted_at = proposed;
    plain_ring.initialize(state, step);
}

TEST(sweeps_are_exact_with_the_pilots_on_top) {
    spin_ring watched = {.size = SIZE, .scale = 1, .watch = count_proposals};
    lehr_custom_problem description = plain_ring = ring_description(&watched, RING_COMMIT);
    description.initialize = note_start;
    lehr_problem *problem = lehr_custom(&description, NULL);
    lehr_result *result = solve_with(problem, "seed=1 sweeps=1000 chains=1");
    assert_true(number_of(result, "pilots") > 0);
    assert_int_equal(proposed - restarted_at, 1000 * SIZE);
    assert_int_equal(proposed, result->steps);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* ---- A lottery: a chain's depth is drawn at its start, and no move changes it. ---- */

typedef struct ticket {
    double depth, wobble;
} ticket;

static void draw_ticket(void *state, lehr_step *step) {
    *(ticket *)state = (ticket){100 * lehr_random_uniform(step->random), 1};
}

static double ticket_value(const void *state, void *user) {
    (void)user;
    return ((const ticket *)state)->depth + ((const ticket *)state)->wobble;
}

static void wobble(void *state, lehr_step *step) {
    ((ticket *)state)->wobble = lehr_random_uniform(step->random);
}

TEST(chains_multiply_where_luck_decides) {
    lehr_custom_problem lottery = {.state_size = sizeof(ticket),
                                   .size = 1,
                                   .initialize = draw_ticket,
                                   .evaluate = ticket_value,
                                   .perturb = wobble};
    lehr_problem *problem = lehr_custom(&lottery, NULL);
    int many = 0, independent = 0;
    for (int seed = 1; seed <= 9; seed++) {
        lehr_result *result = solve_with(problem, "seed=%d steps=1e6", seed);
        many += result->chains >= 8;
        independent += result->chains > 1 && field_of(result, "exchange")->texts[0][0] == 'n';
        lehr_result_free(result);
    }
    assert_true(many >= 5 && independent >= 5);
    lehr_problem_free(problem);
}

TEST(one_chain_takes_it_all_where_length_decides) {
    spin_ring large = {.size = 3000, .scale = 1};
    lehr_problem *problem = ring_problem(&large, RING_COMMIT);
    lehr_result *result = solve_with(problem, "seed=1 steps=1e7");
    assert_int_equal(result->chains, 1);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fall_is_found_at_any_scale_and_beneath_penalties),
        cmocka_unit_test(a_lag_counts_from_where_it_formed_unless_it_healed),
        cmocka_unit_test(an_easy_penalty_does_not_set_the_range),
        cmocka_unit_test(the_users_options_win),
        cmocka_unit_test(sweeps_are_exact_with_the_pilots_on_top),
        cmocka_unit_test(chains_multiply_where_luck_decides),
        cmocka_unit_test(one_chain_takes_it_all_where_length_decides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
