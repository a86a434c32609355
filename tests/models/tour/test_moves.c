/* The parts of a chain, each against a plain recomputation. */
#include "instances.h"

#include "models/tour/chain.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

static const int never = 0, always = 1;

static void flip_array(int32_t *order, int size, int from, int to) {
    int length = (to - from + size) % size + 1;
    if (2 * length > size) {
        from = (to + 1) % size;
        length = size - length;
    }
    for (int i = 0; i < length / 2; i++) {
        int32_t *a = &order[(from + i) % size], *b = &order[(from + length - 1 - i) % size];
        int32_t held = *a;
        *a = *b;
        *b = held;
    }
}

TEST(a_ring_behaves_as_an_array) {
    const int sizes[] = {4, 5, 48, 49, 50, 121, 1000};
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        int size = sizes[s];
        int32_t order[1000];
        lehr_links tour[1000];
        lehr_random_permutation(&random, order, size);
        for (int i = 0; i < size; i++)
            tour[order[i]] = (lehr_links){{order[(i + 1) % size], order[(i + size - 1) % size]}};
        lehr_ring ring;
        assert_true(lehr_ring_init(&ring, size));
        lehr_ring_load(&ring, tour, order[0], order[1]);
        for (int flip = 0; flip < 2000; flip++) {
            int from = (int)lehr_random_below(&random, size);
            int to = (from + (int)lehr_random_below(&random, size - 1)) % size;
            int32_t a = order[(from + size - 1) % size], d = order[(to + 1) % size];
            if (flip % 2)
                lehr_ring_flip(&ring, a, order[from], order[to], d);
            else
                lehr_ring_flip(&ring, d, order[to], order[from], a);
            flip_array(order, size, from, to);
            bool same = true;
            for (int i = 0; i < size; i++)
                same &= lehr_ring_rank(&ring, order[i]) == i &&
                        lehr_ring_next(&ring, order[i]) == order[(i + 1) % size] &&
                        lehr_ring_step(&ring, order[(i + 1) % size], true) == order[i];
            assert_true(same);
        }
        lehr_ring_free(&ring);
    }
}

/* Reverses the places from `from` to `to`, or the others if those cross the end. */
static void flip_line(int32_t *order, int from, int to) {
    int low = from <= to ? from : to + 1, high = from <= to ? to : from - 1;
    for (; low < high; low++, high--) {
        int32_t held = order[low];
        order[low] = order[high];
        order[high] = held;
    }
}

static void check_table_of_pieces(int size, lehr_random *random) {
    int32_t order[300];
    lehr_links tour[300];
    lehr_random_permutation(random, order, size);
    for (int i = 0; i < size; i++)
        tour[order[i]] = (lehr_links){{order[(i + 1) % size], order[(i + size - 1) % size]}};
    lehr_ring ring;
    lehr_pieces table;
    assert_true(lehr_ring_init(&ring, size) && lehr_pieces_init(&table, &ring, lehr_simd_best()));
    lehr_ring_load(&ring, tour, order[0], order[1]);
    for (int flip = 0; flip < 3000; flip++) {
        int from = (int)lehr_random_below(random, size);
        int to = (from + 1 + (int)lehr_random_below(random, size - 3)) % size;
        int32_t a = order[(from + size - 1) % size], d = order[(to + 1) % size];
        if (!table.loaded)
            lehr_pieces_load(&table);
        if (flip % 2)
            lehr_pieces_flip(&table, a, order[from], order[to], d);
        else
            lehr_pieces_flip(&table, d, order[to], order[from], a);
        flip_line(order, from, to);
        int i = (int)lehr_random_below(random, size);
        assert_int_equal(lehr_pieces_rank(&table, order[i]), i);
        assert_int_equal(lehr_pieces_step(&table, order[(i + 1) % size], true), order[i]);
        if (flip % 100 < 99)
            continue;
        lehr_pieces_unload(&table, tour);
        for (i = 0; i < size; i++)
            assert_int_equal(lehr_ring_rank(&ring, order[i]), i);
    }
    lehr_pieces_free(&table);
    lehr_ring_free(&ring);
}

TEST(a_table_of_pieces_behaves_as_an_array) {
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (int size = 4; size <= 300; size += size < 8 ? 1 : size)
        check_table_of_pieces(size, &random);
}

static lehr_map *map_of(const lehr_problem *problem) {
    lehr_setup setup = {.seed = 5, .halt = {&never, &never}};
    lehr_map *map = lehr_map_new((const lehr_tour_problem *)problem, &setup);
    assert_non_null(map);
    return map;
}

/* Quadrants may displace at most three of the nearest. */
TEST(candidates_begin_with_the_nearest_nodes) {
    const kind kinds[] = {PLANE, GRID, GLOBE, SYMMETRIC};
    for (int i = 0; i < 4; i++) {
        lehr_problem *problem = random_problem(kinds[i], 300, 1);
        lehr_map *map = map_of(problem);
        for (int32_t a = 0; a < 300; a++)
            for (int k = 0; k < LEHR_CANDIDATES - 4; k++) {
                const lehr_candidates *near = &map->near[a];
                int nearer = 0;
                for (int32_t b = 0; b < 300; b++)
                    nearer += b != a && lehr_distance(&map->space, a, b) < near->length[k];
                assert_in_range(nearer, 0, k);
                assert_near(near->length[k], lehr_distance(&map->space, a, near->node[k]), 0);
            }
        lehr_map_free(map);
        lehr_problem_free(problem);
    }
}

TEST(candidates_reach_from_one_cluster_to_another) {
    double points[40][2], matrix[40][40];
    for (int i = 0; i < 40; i++) {
        points[i][0] = i % 20 + (i < 20 ? 0 : 1000);
        points[i][1] = 0;
        for (int j = 0; j <= i; j++)
            matrix[i][j] = matrix[j][i] = points[i][0] - points[j][0];
    }
    lehr_problem *problems[] = {lehr_tsp_coordinates(points[0], 40, 2, NULL, NULL),
                                lehr_tsp_matrix(matrix[0], 40, NULL)};
    for (int i = 0; i < 2; i++) {
        lehr_map *map = map_of(problems[i]);
        assert_int_equal(map->city[map->near[map->node[19]].node[LEHR_CANDIDATES - 1]], 20);
        lehr_map_free(map);
        lehr_problem_free(problems[i]);
    }
}

/* A toll for each city changes no tour's rank, but makes the cheap cities everyone's nearest. */
TEST(candidates_see_through_tolls) {
    double matrix[40][40];
    for (int i = 0; i < 40; i++)
        for (int j = 0; j < 40; j++)
            matrix[i][j] = abs(i - j) + 1000 * (i % 3 + j % 3);
    lehr_problem *problem = lehr_tsp_matrix(matrix[0], 40, NULL);
    lehr_map *map = map_of(problem);
    for (int32_t a = 0; a < 40; a++)
        assert_in_range(abs(map->near[a].node[0] - a), 1, 2);
    lehr_map_free(map);
    lehr_problem_free(problem);
}

TEST(only_an_asymmetric_assignment_is_nearly_a_tour) {
    for (kind shape = SYMMETRIC; shape <= ASYMMETRIC; shape++) {
        lehr_problem *problem = random_problem(shape, 200, 1);
        lehr_map *map = map_of(problem);
        assert_int_equal(map->assigned != NULL, shape == ASYMMETRIC);
        lehr_map_free(map);
        lehr_problem_free(problem);
    }
}

/* The chain must hold a tour with its fixed edges, of the length that it believes. */
static void check_chain(const lehr_tour_chain *chain, lehr_links *tour) {
    const lehr_map *map = chain->map;
    lehr_ring_store(&chain->ring, tour);
    lehr_archive archive = {.mode = LEHR_SAVING};
    lehr_tour_archive_state(map, tour, &archive);
    archive.mode = LEHR_LOADING;
    lehr_tour_archive_state(map, tour, &archive);
    free(archive.bytes);
    assert_false(archive.failed);
    double solution[200], length;
    lehr_tour_decode(map, tour, solution);
    assert_int_equal(
        lehr_evaluate(&map->problem->base, solution, map->problem->space.size, &length, NULL, NULL),
        LEHR_OK);
    assert_near(chain->length, length, 1e-6);
}

/* Two chains make hot moves, and now and then cross. Returns how many children were adopted. */
static int check_moves(const lehr_problem *problem, bool (*move)(lehr_tour_chain *, double)) {
    lehr_map *map = map_of(problem);
    map->breeding = !lehr_seeks_cycle(map);
    lehr_tour_chain *chains[2];
    for (int c = 0; c < 2; c++) {
        chains[c] = lehr_tour_chain_new(map, c, 1);
        lehr_tour_chain_start(chains[c], 0, NULL);
        assert_int_equal(lehr_tour_chain_vary(chains[c], (lehr_halt){&never, &never}), LEHR_DONE);
    }
    int accepted = 0, adopted = 0;
    for (int step = 0; step < 1200; step++) {
        lehr_tour_chain *chain = chains[step % 2], *other = chains[1 - step % 2];
        chain->allowance = 1 + step % 50;
        accepted += move(chain, step % 3 * map->spacing);
        check_chain(chain, other->donor);
        if (step % 101 == 100) {
            double before = other->length;
            other->allowance = 1000;
            adopted += lehr_cross_over(other, 0.01 * map->spacing);
            check_chain(other, chain->donor);
            assert_true(other->length <= before + 1e-6);
        }
    }
    assert_in_range(accepted, 1, 1199);
    lehr_tour_chain_free(chains[0]);
    lehr_tour_chain_free(chains[1]);
    lehr_map_free(map);
    return adopted;
}

static bool swap_long_edges(lehr_tour_chain *chain, double temperature) {
    (void)temperature;
    double delta;
    chain->flips = 0;
    if (lehr_random_below(&chain->random, 8) || !lehr_swap_long_edges(chain, &delta))
        return lehr_plain_step(chain, 10 * chain->map->spacing);
    chain->length += delta;
    return true;
}

TEST(every_move_keeps_a_tour_and_its_true_length) {
    for (kind shape = 0; shape < KINDS; shape++) {
        int adopted = 0;
        for (int size = 12; size <= 200; size += 188) {
            lehr_problem *problem = random_problem(shape, size, 2);
            if (shape != GRAPH && shape % 2)
                assert_int_equal(
                    lehr_tour_fix_edges(problem, (int32_t[]){0, 7, 7, 3, 5, 4}, 3, NULL), LEHR_OK);
            adopted += check_moves(problem, lehr_plain_step);
            adopted += check_moves(problem, shape == GRAPH ? lehr_rotation_step : lehr_large_step);
            if (shape != GRAPH)
                check_moves(problem, swap_long_edges);
            lehr_problem_free(problem);
        }
        assert_true(adopted > 0);
    }
}

TEST(a_first_tour_can_be_halted_at_every_node_and_comes_out_the_same) {
    enum { SIZE = 200 };
    for (kind shape = 0; shape < GRAPH; shape++) {
        lehr_problem *problem = random_problem(shape, SIZE, 3);
        lehr_map *map = map_of(problem);
        lehr_links tours[2][2 * SIZE];
        int halts[2] = {0};
        for (int halting = 0; halting < 2; halting++) {
            lehr_tour_chain *chain = lehr_tour_chain_new(map, 0, 1);
            lehr_tour_chain_start(chain, 0, NULL);
            lehr_halt halt = {halting ? &always : &never, &never};
            while (lehr_tour_chain_vary(chain, halt) == LEHR_HALTED)
                halts[halting]++;
            lehr_ring_store(&chain->ring, tours[halting]);
            lehr_tour_chain_free(chain);
        }
        assert_memory_equal(tours[0], tours[1], map->space.size * sizeof **tours);
        assert_true(halts[0] == 0 && halts[1] > SIZE);
        lehr_map_free(map);
        lehr_problem_free(problem);
    }
}

/* In the matrix i * j every end wants the same partners. A halt follows each node or row. */
TEST(a_first_tour_reads_a_matrix_only_a_few_times) {
    enum { SIZE = 600 };
    double *matrix = malloc(sizeof(double[SIZE][SIZE]));
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            matrix[i * SIZE + j] = i * j;
    lehr_problem *problem = lehr_tsp_matrix(matrix, SIZE, NULL);
    lehr_map *map = map_of(problem);
    lehr_tour_chain *chain = lehr_tour_chain_new(map, 0, 1);
    lehr_tour_chain_start(chain, 0, NULL);
    int halts = 0;
    while (lehr_tour_chain_vary(chain, (lehr_halt){&always, &never}) == LEHR_HALTED)
        halts++;
    assert_in_range(halts, SIZE, 15 * SIZE);
    lehr_tour_chain_free(chain);
    lehr_map_free(map);
    lehr_problem_free(problem);
    free(matrix);
}

TEST(a_damaged_state_does_not_load) {
    const lehr_links states[][6] = {
        {{{1, 2}}, {{0, 2}}, {{0, 1}}, {{4, 5}}, {{3, 5}}, {{3, 4}}}, /* two triangles */
        {{{1, 6}}, {{0, 2}}, {{1, 3}}, {{2, 4}}, {{3, 5}}, {{0, 4}}}, /* no such node */
        {{{1, 5}}, {{0, 2}}, {{1, 4}}, {{2, 4}}, {{3, 5}}, {{0, 4}}}, /* a one-way link */
    };
    lehr_problem *problem = random_problem(SYMMETRIC, 6, 1);
    lehr_map *map = map_of(problem);
    for (int i = 0; i < 3; i++) {
        lehr_links tour[6];
        memcpy(tour, states[i], sizeof tour);
        lehr_archive archive = {.mode = LEHR_SAVING};
        lehr_tour_archive_state(map, tour, &archive);
        archive.mode = LEHR_LOADING;
        lehr_tour_archive_state(map, tour, &archive);
        assert_true(archive.failed);
        free(archive.bytes);
    }
    lehr_map_free(map);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_behaves_as_an_array),
        cmocka_unit_test(a_table_of_pieces_behaves_as_an_array),
        cmocka_unit_test(candidates_begin_with_the_nearest_nodes),
        cmocka_unit_test(candidates_reach_from_one_cluster_to_another),
        cmocka_unit_test(candidates_see_through_tolls),
        cmocka_unit_test(only_an_asymmetric_assignment_is_nearly_a_tour),
        cmocka_unit_test(every_move_keeps_a_tour_and_its_true_length),
        cmocka_unit_test(a_first_tour_can_be_halted_at_every_node_and_comes_out_the_same),
        cmocka_unit_test(a_first_tour_reads_a_matrix_only_a_few_times),
        cmocka_unit_test(a_damaged_state_does_not_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
