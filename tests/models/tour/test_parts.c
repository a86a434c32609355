/* Large tours, which are improved in parts. */
#include "instances.h"

#include "machine/pinning.h"
#include "models/tour/parts.h"

#include <stdlib.h>
#include <string.h>

enum { SIZE = 12000 }; /* the least that is divided */

static const int never = 0, always = 1;

/* With a hub that is in no part, and fixed edges both within parts and between them. */
static lehr_problem *awkward_problem(kind shape) {
    lehr_problem *problem = random_problem(shape, SIZE, 1);
    int32_t ends[60], first = 100;
    for (int32_t i = 0; i < 60; i++)
        ends[i] = i;
    assert_int_equal(lehr_tour_fix_edges(problem, ends, 30, NULL), LEHR_OK);
    assert_int_equal(lehr_tsp_open(problem, &first, NULL, NULL), LEHR_OK);
    return problem;
}

/* Uniform points in a square of side 180 have a shortest tour of about 0.716 * 180 * sqrt(n), and a
 * greedy one some 15% longer. */
TEST(parts_give_a_short_tour_on_any_number_of_threads) {
    lehr_problem *problem = random_problem(PLANE, SIZE, 1);
    lehr_result *alone = solve_with(problem, "seed=1 steps=2e5 threads=1");
    lehr_result *shared = solve_with(problem, "seed=1 steps=2e5 threads=3");
    assert_true(alone->objective < 1.02 * 0.716 * 180 * sqrt(SIZE));
    assert_null(lehr_result_field(alone, "warning"));
    assert_int_equal(alone->steps, 200000);
    assert_int_equal(field_of(shared, "chains")->numbers[0], 1);
    assert_int_equal(field_of(shared, "threads")->numbers[0], 3);
    assert_memory_equal(alone->solution, shared->solution, SIZE * sizeof(double));
    lehr_result_free(alone);
    lehr_result_free(shared);
    lehr_problem_free(problem);
}

/* Three divisions, for a descent and then for hot large steps. Returns the number of halts. */
static int improve(const lehr_map *map, const int *alarm, lehr_links *tour) {
    lehr_tour_chain *chain = lehr_tour_chain_new(map, 0, 1);
    lehr_tour_chain_start(chain, 0, NULL);
    lehr_slice slice = {.temperature = &map->spacing, .halt = {alarm, &never}};
    int halts = 0;
    for (int division = 0; division < 3; division++) {
        while (division == 2 && chain->waiting > 0)
            lehr_dequeue(chain);
        chain->descending = chain->waiting > 0;
        double before = chain->length;
        chain->allowance = SIZE;
        while (lehr_improve_parts(chain, &slice) == LEHR_HALTED)
            halts++;
        assert_true(chain->length != before && chain->allowance < SIZE);
    }
    lehr_ring_store(&chain->ring, tour);
    assert_near(chain->length, lehr_tour_length(map, tour), 1e-9 * chain->length);
    lehr_archive archive = {.mode = LEHR_SAVING}; /* loading checks the tour and its fixed edges */
    lehr_tour_archive_state(map, tour, &archive);
    archive.mode = LEHR_LOADING;
    lehr_tour_archive_state(map, tour, &archive);
    assert_false(archive.failed);
    free(archive.bytes);
    lehr_tour_chain_free(chain);
    return halts;
}

TEST(parts_keep_a_tour_and_its_length_wherever_halts_fall) {
    const kind kinds[] = {GRID, GLOBE};
    for (int i = 0; i < 2; i++) {
        lehr_problem *problem = awkward_problem(kinds[i]);
        lehr_map *map = lehr_map_new((const lehr_tour_problem *)problem,
                                     &(lehr_setup){.seed = 1, .halt = {&never, &never}});
        map->parts = lehr_count_parts(map);
        assert_int_equal(map->parts, 4);
        static lehr_links tours[2][SIZE + 1];
        assert_int_equal(improve(map, &never, tours[0]), 0);
        assert_true(improve(map, &always, tours[1]) > 1000);
        assert_memory_equal(tours[0], tours[1], sizeof *tours);
        lehr_map_free(map);
        lehr_problem_free(problem);
    }
}

static void check_same_map_on_threads(kind shape, int size) {
    lehr_problem *problem = random_problem(shape, size, 1);
    lehr_setup setup = {.halt = {&never, &never}};
    lehr_map *alone = lehr_map_new((const lehr_tour_problem *)problem, &setup);
    setup.helpers = (lehr_helpers){&(lehr_thread_request){.count = 3}, &LEHR_ALONE};
    lehr_map *shared = lehr_map_new((const lehr_tour_problem *)problem, &setup);
    size_t nodes = (size_t)alone->space.size;
    assert_memory_equal(alone->city, shared->city, nodes * sizeof *alone->city);
    assert_memory_equal(alone->near, shared->near, nodes * sizeof *alone->near);
    assert_memory_equal(alone->first_tour, shared->first_tour, nodes * sizeof *alone->first_tour);
    lehr_map_free(alone);
    lehr_map_free(shared);
    lehr_problem_free(problem);
}

TEST(threads_make_the_same_map) {
    check_same_map_on_threads(PLANE, 70001);
    check_same_map_on_threads(ASYMMETRIC, 500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_give_a_short_tour_on_any_number_of_threads),
        cmocka_unit_test(parts_keep_a_tour_and_its_length_wherever_halts_fall),
        cmocka_unit_test(threads_make_the_same_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
