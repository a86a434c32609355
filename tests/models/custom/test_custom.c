/* A user's own problem. */
#include "support/ring.h"
#include "support/support.h"

#include "models/custom/thresholds.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

TEST(every_form_keeps_the_promises) {
    spin_ring ring = {.size = 300, .scale = 1};
    for (ring_form form = RING_COMMIT; form <= RING_SIMPLE; form++) {
        lehr_problem *problem = ring_problem(&ring, form);
        check_promises(problem, form == RING_SIMPLE ? 1e4 : 2e5, "");
        lehr_problem_free(problem);
    }
}

TEST(a_stored_checkpoint_opens) {
    spin_ring ring = {.size = 40, .scale = 1};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    check_stored_checkpoint(problem, "custom", 2e5);
    lehr_problem_free(problem);
}

/* The values are those that lehr 0.1.0 gives when it opens the file and stops at once. */
TEST(a_version_1_checkpoint_opens_whole) {
    static const double current[] = {-4, -30.625, -14.75, -17.5, -20.625};
    spin_ring ring = {.size = 40, .scale = 1};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    kept_checkpoint kept = stored_checkpoint("custom", 1);
    lehr_result *result = resume_with(problem, &kept, options_from("steps=52456"));
    assert_true(result->objective == -30.625 && result->steps == 52456 && result->chains == 2);
    assert_true(ring_objective(&ring, result->state) == -30.625);
    assert_int_equal(field_of(result, "history.current")->count, 5);
    assert_memory_equal(field_of(result, "history.current")->numbers, current, sizeof current);
    lehr_result_free(result);
    free(kept.bytes);
    lehr_problem_free(problem);
}

static double (*true_change)(void *state, lehr_step *step);

static double new_value(void *state, lehr_step *step) {
    double before = ring_objective(step->user, state);
    return before + true_change(state, step);
}

static double wrong_sign(void *state, lehr_step *step) {
    return -true_change(state, step);
}

static double estimate(void *state, lehr_step *step) {
    return 1.2 * true_change(state, step);
}

TEST(a_propose_that_is_plainly_wrong_is_an_error_and_an_estimate_is_not) {
    spin_ring ring = {.size = 40, .scale = 1, .offset = 100};
    for (ring_form form = RING_COMMIT; form <= RING_UNDO; form++) {
        lehr_custom_problem description = ring_description(&ring, form);
        true_change = description.propose;
        double (*const proposals[])(void *, lehr_step *) = {new_value, wrong_sign, estimate};
        for (int i = 0; i < 3; i++) {
            description.propose = proposals[i];
            lehr_problem *problem = lehr_custom(&description, NULL);
            const char *options = form == RING_UNDO ? "seed=1 steps=1e4 hot=2 cold=1" : "seed=1";
            if (proposals[i] == estimate)
                lehr_result_free(solve_with(problem, "%s", options));
            else
                check_refused(problem, options_from("%s", options), LEHR_ERROR_OBJECTIVE,
                              "must return the change");
            lehr_problem_free(problem);
        }
    }
}

TEST(thresholds_are_minus_log_of_uniform_draws) {
    lehr_thresholds thresholds = {LEHR_PICK_KERNEL(lehr_thresholds_fill, lehr_simd_best()),
                                  .key = 9};
    lehr_random random;
    thresholds.fill(&thresholds);
    for (uint64_t pair = 0; pair < 100000; pair++) {
        if (2 * pair % LEHR_THRESHOLDS == 0)
            lehr_random_seed(&random, 9, 2 * pair / LEHR_THRESHOLDS);
        uint64_t bits = lehr_random_bits(&random);
        for (int half = 0; half < 2; half++, bits >>= 32) {
            double expected = -log((((uint32_t)bits >> 1) + 0.5) / 0x1p31);
            assert_near(lehr_next_threshold(&thresholds), expected, 3e-7 * (1 + expected));
        }
    }
}

TEST(optima_match_dynamic_programming) {
    for (int size = 3; size < 30; size += 5)
        for (ring_form form = RING_COMMIT; form <= RING_SIMPLE; form++) {
            spin_ring ring = {.size = size, .scale = 1}, negated = {.size = size, .scale = -1};
            lehr_problem *problem = ring_problem(form == RING_UNDO ? &negated : &ring, form);
            lehr_result *result =
                solve_with(problem, "seed=1 %s", form == RING_UNDO ? "maximize" : "");
            assert_true(result->objective == (form == RING_UNDO ? -1 : 1) * ring_minimum(&ring));
            lehr_result_free(result);
            lehr_problem_free(problem);
        }
}

/* A managed state, which counts its copies and keeps its own objective. */
typedef struct boxed {
    int8_t *spins;
    double objective;
} boxed;

static spin_ring boxed_ring = {.scale = 1};
static lehr_custom_problem plain;
static long copies, alive;
static double lowest_seen;
static pthread_t caller;

static void *box_create(void *user) {
    (void)user;
    alive++;
    return calloc(1, sizeof(boxed));
}

static void box_destroy(void *state, void *user) {
    (void)user;
    alive--;
    free(((boxed *)state)->spins);
    free(state);
}

static int8_t *spins_of(boxed *box) {
    return box->spins ? box->spins : (box->spins = malloc((size_t)boxed_ring.size));
}

static double box_evaluate(const void *state, void *user) {
    return ring_objective(user, ((const boxed *)state)->spins);
}

static bool box_load(void *state, const void *bytes, size_t size, void *user) {
    memcpy(spins_of(state), bytes, size);
    ((boxed *)state)->objective = box_evaluate(state, user);
    return true;
}

static size_t box_save(const void *state, void *bytes, size_t capacity, void *user) {
    (void)user;
    if (capacity >= (size_t)boxed_ring.size)
        memcpy(bytes, ((const boxed *)state)->spins, (size_t)boxed_ring.size);
    return (size_t)boxed_ring.size;
}

static void box_copy(void *to, const void *from, void *user) {
    (void)user;
    copies++;
    memcpy(spins_of(to), ((const boxed *)from)->spins, (size_t)boxed_ring.size);
    ((boxed *)to)->objective = ((const boxed *)from)->objective;
}

static void box_initialize(void *state, lehr_step *step) {
    plain.initialize(spins_of(state), step);
    ((boxed *)state)->objective = box_evaluate(state, step->user);
}

static double pending;

static double box_propose(void *state, lehr_step *step) {
    assert_true(pthread_equal(caller, pthread_self()));
    return pending = plain.propose(spins_of(state), step);
}

static void box_commit(void *state, lehr_step *step) {
    plain.commit(spins_of(state), step);
    lowest_seen = fmin(lowest_seen, ((boxed *)state)->objective += pending);
}

static lehr_problem *boxed_problem(int size) {
    boxed_ring.size = size;
    plain = ring_description(&boxed_ring, RING_COMMIT);
    caller = pthread_self();
    copies = 0;
    lowest_seen = INFINITY;
    return lehr_custom(&(lehr_custom_problem){.user = &boxed_ring,
                                              .create = box_create,
                                              .copy = box_copy,
                                              .destroy = box_destroy,
                                              .initialize = box_initialize,
                                              .evaluate = box_evaluate,
                                              .propose = box_propose,
                                              .commit = box_commit,
                                              .scratch_size = plain.scratch_size,
                                              .size = (size_t)size,
                                              .fingerprint = "box",
                                              .save = box_save,
                                              .load = box_load},
                       NULL);
}

TEST(managed_states_keep_the_promises_on_the_calling_thread) {
    lehr_problem *problem = boxed_problem(100);
    check_promises(problem, 1e5, "");
    lehr_result *result = solve_with(problem, "steps=1e4 chains=4 threads=4");
    lehr_problem_free(problem);
    assert_true(result->threads == 1 && alive == 1);
    assert_true(box_evaluate(result->state, &boxed_ring) == result->objective);
    lehr_result_free(result);
    assert_int_equal(alive, 0);
}

TEST(the_best_of_any_step_is_returned_for_few_copies) {
    const struct {
        int size;
        const char *temperatures;
        long most_copies;
    } cases[] = {{2000, "0", 110}, {2000, "2", 400}, {100000, "2", 300}, {100000, "3,1,2", 400}};
    for (int i = 0; i < 4; i++)
        for (int seed = 1; seed <= 3; seed++) {
            lehr_problem *problem = boxed_problem(cases[i].size);
            lehr_result *result = solve_with(problem, "seed=%d sweeps=9 quench=off temperatures=%s",
                                             seed, cases[i].temperatures);
            assert_true(result->objective == lowest_seen);
            assert_in_range(copies, 1, cases[i].most_copies * (cases[i].size > 2000 ? 4 : 1));
            lehr_result_free(result);
            lehr_problem_free(problem);
        }
}

static double optimistic(void *state, lehr_step *step) {
    return plain.propose(state, step) - 0.25;
}

static void do_nothing(void *state, lehr_step *step) {
    (void)state, (void)step;
}

TEST(a_wrong_change_is_caught_and_never_reported_as_the_value) {
    spin_ring ring = {.size = 20, .scale = 1};
    lehr_custom_problem description = plain = ring_description(&ring, RING_COMMIT);
    lehr_problem *problem = lehr_custom(&description, NULL);
    lehr_result_free(solve_with(problem, "steps=1e4 check"));
    lehr_problem_free(problem);

    description.propose = optimistic;
    problem = lehr_custom(&description, NULL);
    check_refused(problem, options_from("check"), LEHR_ERROR_OBJECTIVE, "propose gave a change of");
    lehr_result *result = solve_with(problem, "steps=1e5 target=-100");
    assert_int_equal(result->stop, LEHR_STOP_STEPS);
    assert_true(result->objective == ring_objective(&ring, result->state));
    assert_contains(field_of(result, "warning")->texts[0], "wrong change");
    lehr_result_free(result);
    lehr_problem_free(problem);

    description = ring_description(&ring, RING_UNDO);
    description.undo = do_nothing;
    problem = lehr_custom(&description, NULL);
    check_refused(problem, options_from("check"), LEHR_ERROR_OBJECTIVE, "undo");
    lehr_problem_free(problem);
}

/* A walk on 0 .. 99, whose objective and constraints the test chooses. */
typedef struct number_line {
    double (*objective)(int x);
    int least_feasible;
} number_line;

static void line_perturb(void *state, lehr_step *step) {
    int x = *(int *)state + (int)lehr_random_below(step->random, 7) - 3;
    if (!(step->no_move = x < 0 || x > 99))
        *(int *)state = x;
}

static double line_evaluate(const void *state, void *user) {
    return ((number_line *)user)->objective(*(const int *)state);
}

static double line_propose(void *state, lehr_step *step) {
    *(int *)step->scratch = *(int *)state;
    line_perturb(step->scratch, step);
    return line_evaluate(step->scratch, step->user) - line_evaluate(state, step->user);
}

static void line_commit(void *state, lehr_step *step) {
    *(int *)state = *(int *)step->scratch;
}

static int64_t line_violations(const void *state, void *user) {
    return (int64_t)fmax(0, ((number_line *)user)->least_feasible - *(const int *)state);
}

static lehr_problem *line_problem(number_line *line, bool simple) {
    return lehr_custom(&(lehr_custom_problem){.user = line,
                                              .state_size = sizeof(int),
                                              .start = &(int){50},
                                              .evaluate = line_evaluate,
                                              .perturb = simple ? line_perturb : NULL,
                                              .propose = simple ? NULL : line_propose,
                                              .commit = simple ? NULL : line_commit,
                                              .scratch_size = sizeof(int),
                                              .violations = line_violations},
                       NULL);
}

static double slope(int x) {
    return x;
}

static double flat(int x) {
    (void)x;
    return 7;
}

static double undefined_at_start(int x) {
    return x > 30 ? x % 2 ? NAN : INFINITY : fabs(x - 12.0);
}

static double never_defined(int x) {
    (void)x;
    return NAN;
}

static double penalised(int x) {
    return (x < 60 ? 1e12 * (60 - x) : 0) + 1e-3 * abs(x - 83) + 4e-3 * (x % 5 != 3);
}

TEST(constraints_rank_first_and_awkward_objectives_are_solved) {
    const struct {
        number_line line;
        int answer;
        bool feasible;
    } cases[] = {{{slope, 4}, 4, true},
                 {{slope, 0}, 0, true},
                 {{penalised, 60}, 83, true},
                 {{undefined_at_start, 0}, 12, true},
                 {{flat, 200}, 99, false}};
    for (int i = 0; i < 10; i++) {
        number_line line = cases[i / 2].line;
        lehr_problem *problem = line_problem(&line, i % 2);
        lehr_result *result = solve_with(problem, "seed=1");
        assert_int_equal(*(const int *)result->state, cases[i / 2].answer);
        assert_int_equal(result->feasible, cases[i / 2].feasible);
        assert_null(lehr_result_field(result, "warning"));
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
    lehr_problem *problem = line_problem(&(number_line){never_defined, 0}, true);
    check_refused(problem, options_from("steps=1000"), LEHR_ERROR_OBJECTIVE, "no finite value");
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_keeps_the_promises),
        cmocka_unit_test(a_stored_checkpoint_opens),
        cmocka_unit_test(a_version_1_checkpoint_opens_whole),
        cmocka_unit_test(a_propose_that_is_plainly_wrong_is_an_error_and_an_estimate_is_not),
        cmocka_unit_test(thresholds_are_minus_log_of_uniform_draws),
        cmocka_unit_test(optima_match_dynamic_programming),
        cmocka_unit_test(managed_states_keep_the_promises_on_the_calling_thread),
        cmocka_unit_test(the_best_of_any_step_is_returned_for_few_copies),
        cmocka_unit_test(a_wrong_change_is_caught_and_never_reported_as_the_value),
        cmocka_unit_test(constraints_rank_first_and_awkward_objectives_are_solved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
