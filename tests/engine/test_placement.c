/* Placement on made-up machines, real pins, and the job's limits. */
#include "support/ring.h"
#include "support/support.h"

#include "machine/limits.h"
#include "machine/placement.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static hwloc_topology_t machine(const char *description) {
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    assert_int_equal(hwloc_topology_set_synthetic(topology, description), 0);
    assert_int_equal(hwloc_topology_load(topology), 0);
    return topology;
}

/* `expected` is a list of CPUs, or NULL if the threads do not fit. */
static void check_places(hwloc_topology_t topology, const char *list, int threads,
                         const char *expected, bool fills) {
    hwloc_cpuset_t mask = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(mask, list);
    int cpus[16], at = 0;
    char text[128];
    assert_int_equal(lehr_place(topology, mask, threads, cpus), expected != NULL);
    for (int i = 0; expected && i < threads; i++)
        at += snprintf(text + at, sizeof text - (size_t)at, i ? ",%d" : "%d", cpus[i]);
    if (expected)
        assert_string_equal(text, expected);
    assert_int_equal(lehr_fills(topology, mask, threads), fills);
    hwloc_bitmap_free(mask);
}

TEST(cores_come_before_siblings_and_nodes_take_turns) {
    hwloc_topology_t topology = machine("pack:2 numa:1 core:4 pu:2");
    check_places(topology, "0-15", 2, "0,8", false);
    check_places(topology, "0-15", 5, "0,2,4,8,10", false);
    check_places(topology, "0-15", 8, "0,2,4,6,8,10,12,14", true);
    check_places(topology, "0-15", 10, "0,1,2,4,6,8,9,10,12,14", false);
    check_places(topology, "0-15", 17, NULL, false);
    hwloc_topology_destroy(topology);
}

TEST(threads_stay_inside_the_mask) {
    hwloc_topology_t topology = machine("pack:2 numa:1 core:4 pu:2");
    check_places(topology, "3,4,5,13", 3, "3,4,13", true);
    check_places(topology, "3,4,5,13", 4, "3,4,5,13", true);
    check_places(topology, "3,4,5,13", 5, NULL, false);
    hwloc_topology_destroy(topology);
}

TEST(fast_cores_come_first) {
    hwloc_topology_t topology = machine("core:6 pu:1");
    hwloc_cpuset_t kind = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(kind, "0-3");
    hwloc_cpukinds_register(topology, kind, 1, 0, NULL, 0);
    hwloc_bitmap_list_sscanf(kind, "4-5");
    hwloc_cpukinds_register(topology, kind, 9, 0, NULL, 0);
    check_places(topology, "0-5", 3, "0,4,5", false);
    hwloc_bitmap_free(kind);
    hwloc_topology_destroy(topology);
}

static cpu_set_t own_mask(void) {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    return mask;
}

static atomic_int widest_mask;

static void note_mask(spin_ring *ring, const int8_t *spins, const lehr_step *step, int64_t number) {
    (void)ring, (void)spins, (void)step;
    if (number == 0) {
        cpu_set_t mask = own_mask();
        widest_mask |= CPU_COUNT(&mask) > 1 ? 2 : 1;
    }
}

static double falls_forever(const void *state, void *user) {
    (void)state, (void)user;
    return -INFINITY;
}

TEST(pins_are_real_and_restored_even_after_an_error) {
    cpu_set_t before = own_mask();
    if (CPU_COUNT(&before) < 2 || omp_get_proc_bind() != omp_proc_bind_false)
        skip();
    spin_ring ring = {50, 1, 0, note_mask, NULL};
    lehr_custom_problem description = ring_description(&ring, RING_COMMIT);
    lehr_problem *problem = lehr_custom(&description, NULL);
    for (int pinned = 0; pinned < 2; pinned++) {
        widest_mask = 0;
        lehr_result *result = solve_with(
            problem, "threads=2 chains=8 steps=1e6 hot=2 cold=1 pin=%s", pinned ? "on" : "off");
        assert_int_equal(widest_mask, pinned ? 1 : 2);
        assert_int_equal(field_of(result, "placement.cpus")->count, 2 * pinned);
        lehr_result_free(result);
    }
    check_refused(problem, options_from("chains=2 pin=0,60000"), LEHR_ERROR_USAGE, "may not use");
    lehr_problem_free(problem);
    description.evaluate = falls_forever;
    problem = lehr_custom(&description, NULL);
    check_refused(problem, options_from("threads=2 chains=2 pin=on"), LEHR_ERROR_OBJECTIVE,
                  "minus infinity");
    lehr_problem_free(problem);
    int changed = 0;
#pragma omp parallel num_threads(2) reduction(+ : changed)
    {
        cpu_set_t after = own_mask();
        changed += !CPU_EQUAL(&before, &after);
    }
    assert_int_equal(changed, 0);
}

static spin_ring shared_ring = {.size = 200, .scale = 1};

static void *solve_shared(void *problem) {
    lehr_options *options = options_from("seed=5 steps=3e5 chains=16 threads=16 pin=on");
    lehr_result *result = lehr_solve(problem, options, NULL);
    lehr_options_free(options);
    return result;
}

TEST(solves_run_at_once_inside_a_region_and_after_a_fork) {
    lehr_problem *problem = ring_problem(&shared_ring, RING_COMMIT);
    lehr_result *expected = solve_with(problem, "seed=5 steps=3e5 chains=16 threads=1");
    pthread_t threads[8];
    void *results[8];
    for (int i = 0; i < 8; i++)
        pthread_create(&threads[i], NULL, solve_shared, problem);
    for (int i = 0; i < 8; i++) {
        pthread_join(threads[i], &results[i]);
        check_same_run(expected, results[i], "beside other solves");
    }
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++)
        results[i] = solve_shared(problem);
    for (int i = 0; i < 2; i++) {
        assert_false(field_of(results[i], "placement.pinned")->integer);
        check_same_run(expected, results[i], "inside a parallel region");
    }
    int status;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        lehr_result *result = solve_shared(problem);
        _exit(!(result && result->threads > 1 && result->objective == expected->objective));
    }
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    lehr_result_free(expected);
    lehr_problem_free(problem);
}

TEST(control_groups_give_their_tightest_limit) {
    const char *mount = LEHR_TESTS "/engine/groups";
    const char *unified = scratch_file("cgroup", "0::/job/step\n");
    assert_true(lehr_group_limit(unified, mount, LEHR_CPUS) == 2.5);
    assert_true(lehr_group_limit(unified, mount, LEHR_BYTES) == 1000000);
    const char *split =
        scratch_file("cgroup", "3:cpuset:/job\n2:cpu,cpuacct:/absent\n1:memory:/\n");
    assert_true(lehr_group_limit(split, mount, LEHR_CPUS) == 1.5);
    assert_true(lehr_group_limit(split, mount, LEHR_BYTES) == INFINITY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cores_come_before_siblings_and_nodes_take_turns),
        cmocka_unit_test(threads_stay_inside_the_mask),
        cmocka_unit_test(fast_cores_come_first),
        cmocka_unit_test(pins_are_real_and_restored_even_after_an_error),
        cmocka_unit_test(solves_run_at_once_inside_a_region_and_after_a_fork),
        cmocka_unit_test(control_groups_give_their_tightest_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
