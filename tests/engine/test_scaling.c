/* How work is shared out on large machines, which are made up. */
#include "engine/headcount.h"
#include "engine/planner.h"
#include "engine/regroup.h"
#include "solid/catalogue.h"
#include "support/ring.h"
#include "support/support.h"

#include <sched.h>
#include <unistd.h>

/* ---- Squads. ---- */

enum { THREADS = 7, ITEMS = 23, TURNS = 40 };

typedef struct roster {
    lehr_team team;
    int squads;
    int done[THREADS][ITEMS];
} roster;

static void do_item(void *argument, int item) {
    ((int *)argument)[item]++;
}

static void lead_squad(void *argument, int index) {
    roster *all = argument;
    for (int turn = 0; turn < TURNS; turn++)
        lehr_squad_each(lehr_team_squad(&all->team, index, all->squads), ITEMS, do_item,
                        all->done[index]);
}

static void divide_every_way(void *argument) {
    roster *all = argument;
    for (all->squads = 1; all->squads <= all->team.size; all->squads++)
        lehr_team_each(&all->team, all->squads, lead_squad, all);
}

TEST(squads_do_each_of_their_items_once) {
    roster all = {0};
    lehr_team_lead(&all.team, THREADS, divide_every_way, &all);
    for (int squad = 0; squad < all.team.size; squad++)
        for (int item = 0; item < ITEMS; item++)
            assert_int_equal(all.done[squad][item], TURNS * (all.team.size - squad));
}

/* ---- Loops of set-up. ---- */

enum { THINGS = 1000 };

typedef struct coverage {
    int done[THINGS];
    atomic_int ranges;
    size_t grain;
    atomic_bool too_short;
} coverage;

static void cover(void *argument, size_t first, size_t end) {
    coverage *all = argument;
    all->ranges++;
    if (end - first < all->grain)
        all->too_short = true;
    for (size_t i = first; i < end; i++)
        all->done[i]++;
}

TEST(a_shared_loop_does_each_thing_once_in_ranges_worth_a_thread) {
    lehr_helpers helpers = {&(lehr_thread_request){.count = THREADS}, &LEHR_ALONE};
    for (size_t grain = 1; grain <= THINGS; grain += grain / 2 + 1) {
        coverage all = {.grain = grain};
        lehr_share_loop(helpers, THINGS, grain, cover, &all);
        assert_false(all.too_short);
        assert_int_equal(all.ranges > 1, 2 * grain <= THINGS);
        for (int i = 0; i < THINGS; i++)
            assert_int_equal(all.done[i], 1);
    }
}

/* ---- Overtime. ---- */

enum { PIECES = 5 };

typedef struct pair {
    lehr_team team;
    atomic_int begun, pieces;
} pair;

/* Item 0 lasts until item 1 has had all its overtime. */
static void begin_together(void *argument, int item) {
    pair *both = argument;
    both->begun++;
    while (both->begun < 2 || (item == 0 && both->pieces < PIECES))
        sched_yield();
}

static bool take_piece(void *argument, int item) {
    pair *both = argument;
    return item == 1 && ++both->pieces < PIECES;
}

static void fill_pair(void *argument) {
    pair *both = argument;
    assert_int_equal(both->team.size, 2);
    lehr_team_fill(&both->team, 2, begin_together, take_piece, both);
}

TEST(a_thread_that_would_wait_works_overtime) {
    pair both = {0};
    lehr_team_lead(&both.team, 2, fill_pair, &both);
    assert_int_equal(both.pieces, PIECES);
}

static void count_and_hinder(spin_ring *ring, const int8_t *spins, const lehr_step *step,
                             int64_t number) {
    (void)spins;
    ((uint64_t *)ring->data)[step->chain]++;
    if (step->chain == 0 && number % 1000 == 0)
        usleep(100);
}

/* The steps of a fast chain over those of a slow one. */
static double lead_of_fast_chain(const char *options) {
    uint64_t steps[2] = {0};
    spin_ring ring = {.size = 12, .scale = 1, .watch = count_and_hinder, .data = steps};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    lehr_result *result =
        solve_with(problem, "seed=1 threads=2 chains=2 hot=2 cold=1 interval=2000 %s", options);
    assert_int_equal(result->steps, steps[0] + steps[1]);
    lehr_result_free(result);
    lehr_problem_free(problem);
    return (double)steps[1] / (double)steps[0];
}

TEST(only_by_the_clock_does_a_fast_chain_take_more_steps) {
    assert_true(lead_of_fast_chain("time=0.3") > 1);
    assert_true(lead_of_fast_chain("steps=2e5") == 1);
}

/* ---- Meetings. ---- */

/* In an anneal of a million steps, at a thousand a second. */
static uint64_t first_round(double meeting, double interval) {
    lehr_config config = {.interval = interval};
    lehr_traits traits = {.sweep = 10, .step_seconds = 1e-3};
    lehr_schedule schedule = {.config = &config, .traits = &traits};
    lehr_anneal anneal = {.chains = 1, .steps = 1000000, .hot = 2, .cold = 1};
    anneal.round = (uint64_t)interval * traits.sweep;
    lehr_schedule_begin(&schedule, &anneal);
    lehr_allowance allowance = {
        .left = 2 * anneal.steps, .by_clock = true, .speed = 1000, .meeting = meeting};
    assert_int_equal(lehr_open_round(&schedule, allowance, NULL), LEHR_OK);
    lehr_schedule_free(&schedule);
    return schedule.round.end;
}

TEST(rounds_outlast_their_meetings) {
    assert_int_equal(first_round(0, 0), 1000);
    assert_true(first_round(1, 0) >= 25 * 1000);
    assert_int_equal(first_round(100, 0), 100000); /* but an anneal keeps a few */
    assert_int_equal(first_round(1, 7), 70);       /* and the user's interval holds */
}

static uint64_t first_anneal(double least_steps) {
    lehr_config config = {.setup = {.seconds = 1, .workers = 1, .chains = 1}, .ranks = 1};
    lehr_traits traits = {.width = 1,
                          .lanes = 1,
                          .crew = 1,
                          .sweep = 10,
                          .state_size = 1,
                          .anneal = {.shortest = 100, .ample = INFINITY}};
    lehr_planner planner;
    assert_int_equal(lehr_planner_init(&planner, &config, &traits, 0, NULL), LEHR_OK);
    lehr_planner_set_range(&planner, 2, 1);
    planner.least_steps = least_steps;
    return lehr_plan_next(&planner, 1000000, true).steps;
}

TEST(and_so_do_anneals) {
    assert_int_equal(first_anneal(0), 100);
    assert_int_equal(first_anneal(7000), 7000);
    assert_int_equal(first_anneal(1e9), 1000000);
}

/* ---- Occupancy. ---- */

/* The share of a rank's threads that are busy, averaged over a round. */
static double occupancy(const lehr_traits *traits, int chains, int ranks, int threads) {
    double packs = ceil((double)chains / traits->width);
    int most = (int)ceil(packs / ranks), squads = lehr_count_squads(threads, most, traits->crew);
    double each = fmin(traits->crew, floor((double)threads / squads));
    return packs * each / (ceil((double)most / squads) * threads * ranks);
}

static lehr_traits traits_of(const lehr_problem *problem, lehr_config *config) {
    static const int never = 0;
    lehr_error error = {0};
    lehr_instance instance = {.error = &error};
    config->setup.sign = problem->maximize ? -1 : 1;
    config->setup.simd = lehr_simd_best();
    config->setup.recombine = true;
    config->setup.halt = (lehr_halt){&never, &never};
    assert_int_equal(lehr_prepare(&instance, problem, config), LEHR_OK);
    lehr_release(&instance);
    return instance.traits;
}

static lehr_config by_the_clock(int ranks, int threads) {
    return (lehr_config){.setup = {.seconds = 60, .workers = ranks * threads},
                         .ranks = ranks,
                         .memory = ranks * 256e9};
}

/* Where lehr cannot know what a step costs, it counts on no more than this. */
static const double CHEAP_STEP_SECONDS = 1e-8;

static lehr_config by_steps(const lehr_traits *traits, double seconds) {
    double step_seconds = traits->step_seconds > 0 ? traits->step_seconds : CHEAP_STEP_SECONDS;
    double steps = seconds / step_seconds * traits->lanes;
    return (lehr_config){.setup.steps = (uint64_t)steps, .ranks = 1};
}

static void check_filled(const char *name, const lehr_traits *traits, const lehr_config *config,
                         int threads) {
    double share =
        occupancy(traits, lehr_count_chains(config, traits, false), config->ranks, threads);
    if (share < 0.9)
        fail_msg("%s keeps %g of %d times %d threads busy", name, share, config->ranks, threads);
}

TEST(every_model_fills_a_node) {
    for (const catalogued *entry = CATALOGUE; entry < CATALOGUE + CATALOGUE_SIZE; entry++) {
        lehr_problem *problem = entry->make(NULL);
        assert_non_null(problem);
        for (int threads = 64; threads <= 128; threads *= 2) {
            lehr_config config = by_the_clock(1, threads);
            lehr_traits traits = traits_of(problem, &config);
            if (traits.serial)
                continue;
            check_filled(entry->name, &traits, &config, threads);
            config = by_steps(&traits, 3600);
            traits = traits_of(problem, &config);
            check_filled(entry->name, &traits, &config, threads);
        }
        lehr_problem_free(problem);
    }
}

static lehr_traits large_graph(int crew) {
    return (lehr_traits){.state_size = 125000,
                         .pack_bytes = 24e6,
                         .width = 64,
                         .lanes = 32,
                         .crew = crew,
                         .sweep = 1000000,
                         .step_seconds = 7e-9,
                         .population = {.least = 64, .useful = 1024, .steps_each = 1e11}};
}

TEST(packs_with_crews_fill_any_machine) {
    static const int machines[][2] = {{1, 2},   {1, 7},  {1, 24},   {1, 96},
                                      {1, 128}, {3, 56}, {100, 128}};
    for (int crew = 1; crew <= 64; crew *= 2) {
        lehr_traits traits = large_graph(crew);
        for (size_t m = 0; m < sizeof machines / sizeof *machines; m++) {
            lehr_config config = by_the_clock(machines[m][0], machines[m][1]);
            check_filled("a large graph", &traits, &config, machines[m][1]);
        }
        lehr_config config = by_steps(&traits, 3600);
        if (crew >= 8) /* with fewer, the packs would not fit every machine's memory */
            check_filled("an hour of a large graph", &traits, &config, 128);
    }
}

static int chains_on(int threads, int affordable) {
    lehr_config config = by_the_clock(1, threads);
    lehr_traits traits = {.state_size = 1,
                          .pack_bytes = 1,
                          .width = 1,
                          .lanes = 1,
                          .crew = 1,
                          .sweep = 1,
                          .step_seconds = 1,
                          .population = {.least = 2, .useful = affordable, .steps_each = 1}};
    return lehr_count_chains(&config, &traits, false);
}

TEST(whole_turns_never_starve_a_population) {
    assert_int_equal(chains_on(64, 74), 64);
    assert_int_equal(chains_on(64, 120), 128);
    assert_int_equal(chains_on(64, 128), 128);
    assert_int_equal(chains_on(64, 10), 64);
    assert_int_equal(chains_on(4, 5), 8);
}

TEST(a_budget_of_minutes_keeps_its_chains) {
    lehr_traits traits = large_graph(1);
    lehr_config config = by_steps(&traits, 180);
    assert_int_equal(lehr_count_chains(&config, &traits, false), 64);
}

TEST(memory_limits_the_packs_that_only_fill_threads) {
    lehr_traits traits = large_graph(1);
    lehr_config config = by_the_clock(1, 128);
    config.memory = 40 * traits.pack_bytes;
    assert_int_equal(lehr_count_chains(&config, &traits, false), 20 * 64);
}

TEST(steps_that_are_only_a_limit_add_no_chains_at_first) {
    lehr_problem *problem =
        lehr_read_spins(LEHR_MAXCUT, LEHR_TESTS "/../docs/examples/graph.txt", NULL, 0, NULL);
    lehr_result *result = solve_with(problem, "seed=1 steps=1e16 target=1 threads=2");
    assert_int_equal(result->chains, 64);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* ---- Trading chains for speed. ---- */

/* A hundred rounds on a machine where twice the threads make a chain `gain` times as fast, until
 * round `spoilt`. Returns the chains of the last, and counts the rounds that had fewer. */
static int32_t regroup_on(int ranks, int workers, double acceptance, double gain, int spoilt,
                          int *narrower) {
    lehr_regrouping regrouping = {0};
    lehr_round_figures round = {
        .chains = workers, .ranks = ranks, .workers = workers, .seconds = 0.01, .worth = NAN};
    int32_t history[100];
    for (int r = 0; r < 100; r++) {
        round.steps = 1e5 * pow(r < spoilt ? gain : 0.9, log2((double)workers / round.chains));
        round.accepted = acceptance * round.steps;
        history[r] = round.chains = lehr_choose_grouping(&regrouping, &round);
    }
    *narrower = 0;
    for (int r = 0; r < 100; r++)
        *narrower += history[r] < round.chains;
    return round.chains;
}

TEST(chains_give_way_to_speed_only_while_it_pays) {
    int narrower;
    assert_int_equal(regroup_on(1, 2, 0.01, 1.9, 100, &narrower), 1);
    assert_int_equal(regroup_on(1, 6, 0.001, 1.9, 100, &narrower), 1);
    assert_int_equal(regroup_on(4, 32, 0.001, 1.9, 100, &narrower), 4); /* one for each rank */
    assert_in_range(regroup_on(1, 128, 0.05, 1.9, 100, &narrower), 2, 16);

    assert_int_equal(regroup_on(1, 2, 0.4, 1.9, 100, &narrower), 2); /* too hot to try */
    assert_int_equal(narrower, 0);
    assert_int_equal(regroup_on(1, 2, 0.01, 1.1, 100, &narrower), 2);
    assert_in_range(narrower, 1, 6);
    assert_int_equal(regroup_on(1, 2, 0.01, 1.9, 30, &narrower), 2);
}

TEST(a_trial_that_failed_is_tried_again_once_the_chains_have_cooled) {
    lehr_regrouping regrouping = {0};
    lehr_round_figures round = {
        .chains = 2, .ranks = 1, .workers = 2, .seconds = 0.01, .worth = NAN};
    for (int r = 0; r < 100; r++) {
        bool cool = r >= 90;
        round.steps = round.chains == 1 && cool ? 1.9e5 : 1e5;
        round.accepted = (cool ? 0.01 : 0.1) * round.steps;
        round.chains = lehr_choose_grouping(&regrouping, &round);
    }
    assert_int_equal(round.chains, 1);
}

TEST(the_best_of_each_group_goes_on_and_no_state_is_lost) {
    const double energies[] = {3, 1, 2, 0, 5, 4};
    const int32_t expected[] = {1, 0, LEHR_NOBODY, LEHR_NOBODY, LEHR_NOBODY, LEHR_NOBODY};
    lehr_plan plan;
    assert_true(lehr_plan_new(&plan, 6));
    lehr_plan_clear(&plan, 6);
    for (int c = 0; c < 6; c++)
        plan.scores[c] = (lehr_score){.energy = energies[c]};
    lehr_plan_survivors(&plan, 2);
    assert_memory_equal(plan.copies, expected, sizeof expected);
    lehr_plan_free(&plan);
}

/* ---- Targets. ---- */

static void note_chain(spin_ring *ring, const int8_t *spins, const lehr_step *step,
                       int64_t number) {
    (void)spins, (void)number;
    *(uint64_t *)ring->data |= UINT64_C(1) << step->chain;
}

TEST(by_the_clock_the_first_to_arrive_ends_the_round) {
    uint64_t proposing = 0;
    spin_ring ring = {.size = 12, .scale = 1, .watch = note_chain, .data = &proposing};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    lehr_result *result = solve_with(
        problem, "seed=1 time=60 threads=1 chains=50 hot=1 cold=0.5 interval=1e5 target=%.17g",
        ring_minimum(&ring));
    assert_int_equal(result->stop, LEHR_STOP_TARGET);
    assert_int_equal(proposing, 1); /* chain 0 alone */
    lehr_result_free(result);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(squads_do_each_of_their_items_once),
        cmocka_unit_test(a_shared_loop_does_each_thing_once_in_ranges_worth_a_thread),
        cmocka_unit_test(a_thread_that_would_wait_works_overtime),
        cmocka_unit_test(only_by_the_clock_does_a_fast_chain_take_more_steps),
        cmocka_unit_test(rounds_outlast_their_meetings),
        cmocka_unit_test(and_so_do_anneals),
        cmocka_unit_test(every_model_fills_a_node),
        cmocka_unit_test(packs_with_crews_fill_any_machine),
        cmocka_unit_test(whole_turns_never_starve_a_population),
        cmocka_unit_test(a_budget_of_minutes_keeps_its_chains),
        cmocka_unit_test(memory_limits_the_packs_that_only_fill_threads),
        cmocka_unit_test(steps_that_are_only_a_limit_add_no_chains_at_first),
        cmocka_unit_test(chains_give_way_to_speed_only_while_it_pays),
        cmocka_unit_test(a_trial_that_failed_is_tried_again_once_the_chains_have_cooled),
        cmocka_unit_test(the_best_of_each_group_goes_on_and_no_state_is_lost),
        cmocka_unit_test(by_the_clock_the_first_to_arrive_ends_the_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
