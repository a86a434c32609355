/* Several threads on one chain of the user's moves. */
#include "engine/crew.h"
#include "models/custom/custom.h"
#include "support/ring.h"
#include "support/support.h"

enum { THREADS = 3, SLICES = 12, LARGE = 40000 };

typedef struct trial {
    lehr_custom_problem description;
    bool last_first; /* the helpers take their turns before the leader, on one thread */
    uint64_t steps;
    lehr_team team;

    lehr_score now, best;
    double fresh_now, fresh_best;
    uint64_t taken, accepted;
    int diverged, by_helpers;
} trial;

static void each_backwards(const lehr_crew *crew, int items, lehr_job *job, void *argument) {
    (void)crew;
    while (items-- > 0)
        job(argument, items);
}

static void cool(void *argument) {
    static const int never = 0;
    trial *run = argument;
    lehr_problem *problem = lehr_custom(&run->description, NULL);
    const lehr_model *model = problem->model;
    lehr_setup setup = {.seed = 5, .sign = 1, .simd = LEHR_SIMD_BASELINE};
    lehr_traits traits = {0};
    void *context = model->prepare(problem, &setup, &traits, NULL);
    lehr_workers workers = lehr_workers_for(model, context);
    lehr_lend_squad(&workers, lehr_team_squad(&run->team, 0, 1));
    if (run->last_first)
        workers.crew = (lehr_crew){.each = each_backwards, .threads = THREADS};

    lehr_walker *walker = model->pack_new(context, 0, 1);
    model->start(walker, 0, NULL);
    for (int s = 0; s < SLICES; s++) {
        double temperature = s + 1 < SLICES ? 1.0 / (1 + s) : 2; /* the last leaves the best */
        lehr_slice slice = {.temperature = &temperature,
                            .steps = run->steps,
                            .limit = 2 * run->steps,
                            .target = -INFINITY,
                            .halt = {&never, &never},
                            .crew = &workers.crew,
                            .accepted = &run->accepted};
        bool done = model->advance(walker, &slice) == LEHR_DONE;
        run->taken += done && slice.taken <= slice.limit ? slice.taken : 0;
        run->diverged += walker->stint.diverged;
        for (int h = 0; h < walker->helper_count; h++) {
            run->diverged += walker->helpers[h]->stint.diverged;
            run->by_helpers += walker->helpers[h]->stint.accepted > 0;
        }
    }
    model->measure(walker, &run->now, &run->best);
    void *state = lehr_custom_state_new(&run->description);
    model->get(walker, 0, false, state);
    run->fresh_now = lehr_custom_score(context, state).energy;
    model->get(walker, 0, true, state);
    run->fresh_best = lehr_custom_score(context, state).energy;
    lehr_custom_state_free(&run->description, state);
    model->pack_free(walker);
    model->release(context);
    lehr_problem_free(problem);
}

/* The ring's energies are exact in floating point. */
static void check_cooling(trial *run) {
    lehr_team_lead(&run->team, run->last_first ? 1 : THREADS, cool, run);
    assert_true(run->taken >= SLICES * run->steps);
    assert_true(run->accepted > 0);
    assert_near(run->now.energy, run->fresh_now, 0);
    assert_near(run->best.energy, run->fresh_best, 0);
    assert_true(run->best.energy < run->now.energy);
}

TEST(threads_find_the_minimum_in_every_form) {
    spin_ring ring = {.size = 24, .scale = 1};
    for (ring_form form = RING_COMMIT; form <= RING_SIMPLE; form++)
        for (int last_first = 0; last_first < 2; last_first++) {
            trial run = {.description = ring_description(&ring, form),
                         .last_first = last_first,
                         .steps = 20000};
            check_cooling(&run);
            assert_near(run.best.energy, ring_minimum(&ring), 0);
            assert_int_equal(run.diverged, 0);
            assert_true(!last_first || run.by_helpers > 0);
        }
}

static void note_lowest(spin_ring *ring, const int8_t *spins, const lehr_step *step,
                        int64_t number) {
    (void)step, (void)number;
    double *lowest = ring->data;
    *lowest = fmin(*lowest, ring_objective(ring, spins));
}

/* Its best state lags behind, and catches up from the log. */
TEST(a_large_state_keeps_its_best) {
    for (ring_form form = RING_COMMIT; form <= RING_UNDO; form++)
        for (int last_first = 0; last_first < 2; last_first++) {
            spin_ring ring = {.size = LARGE, .scale = 1};
            trial run = {.description = ring_description(&ring, form),
                         .last_first = last_first,
                         .steps = LARGE};
            check_cooling(&run);
        }
}

TEST(the_best_is_the_lowest_that_any_thread_saw) {
    double lowest = INFINITY;
    spin_ring ring = {.size = 200, .scale = 1, .watch = note_lowest, .data = &lowest};
    trial run = {
        .description = ring_description(&ring, RING_COMMIT), .last_first = true, .steps = 500};
    check_cooling(&run);
    assert_near(run.best.energy, lowest, 0);
}

/* Flips the spins in turn, so that a move follows from the scratch and not from random numbers. */
static void flip_next(void *state, lehr_step *step) {
    int *cursor = step->scratch;
    *cursor = (*cursor + 1) % ((const spin_ring *)step->user)->size;
    ((int8_t *)state)[*cursor] *= -1;
}

TEST(moves_that_do_not_repeat_still_give_true_states) {
    spin_ring ring = {.size = 31, .scale = 1};
    for (int last_first = 0; last_first < 2; last_first++) {
        trial run = {.description = ring_description(&ring, RING_SIMPLE),
                     .last_first = last_first,
                     .steps = 2000};
        run.description.perturb = flip_next;
        check_cooling(&run);
        assert_true(!last_first || run.diverged > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_find_the_minimum_in_every_form),
        cmocka_unit_test(a_large_state_keeps_its_best),
        cmocka_unit_test(the_best_is_the_lowest_that_any_thread_saw),
        cmocka_unit_test(moves_that_do_not_repeat_still_give_true_states),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
