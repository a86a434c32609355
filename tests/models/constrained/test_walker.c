/* Every change that a walker weighs, stages, commits or takes back, against a fresh evaluation. */
#include "models/constrained/medium_models.h"
#include "models/constrained/relaxation.h"
#include "models/constrained/tandem.h"
#include "support/support.h"

#include <string.h>

enum { MOST_VARIABLES = 64 };
static const int never;
static const lehr_halt NO_HALT = {&never, &never};

typedef struct bench {
    lehr_constrained *problem;
    lehr_mip_search search;
    lehr_tandem tandem;
    lehr_mip_walker *walker;
    lehr_random random;
} bench;

static void set_up(bench *b, uint64_t seed) {
    b->problem = motley_model(seed);
    lehr_setup setup = {.seed = seed, .sign = b->problem->base.maximize ? -1 : 1, .halt = NO_HALT};
    assert_true(lehr_mip_search_init(&b->search, b->problem, &setup, 0));
    assert_true(lehr_tandem_init(&b->tandem, &b->search, lehr_choose_partners(&b->search), 0));
    lehr_random_seed(&b->random, seed, 9);
    b->walker = &b->tandem.annealer.mover.walker;
    b->walker->strictness = 1.5;
    for (int32_t v = 0; v < b->search.form.variables; v++) {
        b->walker->x[v] = NAN;
        b->search.tilt.slope[v] = lehr_random_uniform(&b->random);
    }
    lehr_tandem_begin(&b->tandem, false);
}

static void tear_down(bench *b) {
    lehr_tandem_free(&b->tandem);
    lehr_mip_search_free(&b->search);
    lehr_problem_free(&b->problem->base);
}

/* From the user's row. One that counts literals is measured in literals. */
static double fresh_excess(const lehr_form *form, int32_t row, const double *x) {
    const lehr_constrained *problem = form->problem;
    double sum = lehr_row_sum(problem, row, x);
    lehr_span bounds = {problem->row_lower[row], problem->row_upper[row]};
    lehr_counting_row counting;
    if (form->row_kind[row] != LEHR_ROW_LIVE && lehr_row_counts(problem, row, &counting)) {
        sum = round(sum / counting.size) + counting.negated;
        bounds = (lehr_span){counting.lower, counting.upper};
    }
    return fmax(0, fmax(bounds.lower - sum, sum - bounds.upper));
}

static double fresh_energy(const lehr_mip_walker *walker, const double *x) {
    const lehr_form *form = walker->form;
    double energy = form->sign * lehr_constrained_judge(form->problem, x).objective;
    for (int32_t v = 0; v < form->variables; v++)
        energy += walker->tilt[v] * x[v];
    for (int32_t row = 0; row < form->rows; row++) {
        if (form->groups.kept[row])
            assert_true(fresh_excess(form, row, x) == 0);
        energy += walker->strictness * walker->row[row].weight * fresh_excess(form, row, x);
    }
    return energy;
}

static double fresh_change(const lehr_mip_walker *walker, lehr_jump jump) {
    double x[MOST_VARIABLES];
    memcpy(x, walker->x, (size_t)walker->form->variables * sizeof *x);
    int32_t group = walker->form->variable[jump.variable].group;
    if (group != LEHR_NONE)
        x[walker->holder[group]] = 0;
    x[jump.variable] = jump.value;
    return fresh_energy(walker, x) - fresh_energy(walker, walker->x);
}

static void check_books(const lehr_mip_walker *walker) {
    const lehr_form *form = walker->form;
    lehr_verdict verdict = lehr_constrained_judge(form->problem, walker->x);
    assert_near(walker->objective, form->sign * verdict.objective, 1e-7);
    int32_t violations = 0;
    for (int32_t row = 0; row < form->rows; row++) {
        bool broken = fresh_excess(form, row, walker->x) > LEHR_ROW_TOLERANCE;
        assert_int_equal(lehr_subset_has(&walker->violated, row), broken);
        violations += broken;
    }
    assert_int_equal(walker->violated.count, violations);
    verdict = lehr_constrained_judge(form->problem, walker->best_x);
    assert_near(walker->best.energy, form->sign * verdict.objective, 1e-7);
    assert_int_equal(walker->best.violation == 0, verdict.violated == 0);
}

static lehr_jump any_jump(bench *b) {
    const lehr_mip_walker *walker = b->walker;
    for (;;) {
        int32_t v = (int32_t)lehr_random_below(&b->random, (uint32_t)walker->form->variables);
        lehr_variable kind = walker->form->variable[v];
        double value = kind.binary ? 1 - walker->x[v] : 6 * lehr_random_uniform(&b->random) - 2;
        if (walker->locked[v] ||
            (kind.group != LEHR_NONE && (value == 0 || walker->locked[walker->holder[kind.group]])))
            continue;
        return (lehr_jump){v, kind.integer ? round(value) : value, 0};
    }
}

static void check_move(bench *b) {
    lehr_mip_walker *walker = b->walker;
    double before = fresh_energy(walker, walker->x);
    for (int jumps = 1 + (int)lehr_random_below(&b->random, 4); jumps > 0; jumps--) {
        lehr_jump jump = any_jump(b);
        double change = fresh_change(walker, jump), by = jump.value - walker->x[jump.variable];
        assert_near(lehr_weigh(walker, jump.variable, by, INFINITY), change, 1e-7);
        assert_near(lehr_weigh(walker, jump.variable, by, change + 1e-6), change, 1e-7);
        lehr_stage_jump(walker, jump.variable, jump.value);
        assert_near(lehr_staged_change(walker), fresh_energy(walker, walker->x) - before, 1e-7);
    }
    if (lehr_random_below(&b->random, 2)) {
        lehr_commit(walker);
    } else {
        lehr_roll_back(walker);
        assert_true(fresh_energy(walker, walker->x) == before);
    }
    check_books(walker);
}

TEST(every_change_matches_a_fresh_evaluation) {
    size_t conflicts = 0, cached = 0, live = 0, curved = 0, products = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        bench b;
        set_up(&b, seed);
        const lehr_form *form = &b.search.form;
        if (seed % 4 < 2) /* as in a large model */
            b.search.form.pair_matrix = NULL;
        for (int move = 0; move < 100; move++) {
            check_move(&b);
            int32_t row = (int32_t)lehr_random_below(&b.random, (uint32_t)form->rows);
            lehr_add_weight(b.walker, row, b.search.first_weight[row] / 3);
        }
        conflicts += lehr_lists_size(&form->conflicts);
        cached += lehr_lists_size(&form->cached);
        live += lehr_lists_size(&form->live);
        curved += lehr_lists_size(&form->curved);
        products += (size_t)form->products;
        tear_down(&b);
    }
    assert_true(conflicts && cached && live && curved && products);
}

TEST(a_mender_changes_the_energy_as_it_says) {
    int mended = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        bench b;
        set_up(&b, seed);
        for (int move = 0; move < 40 && b.walker->violated.count > 0; move++) {
            lehr_mending mending = {.row = b.walker->violated.item[move % b.walker->violated.count],
                                    .effort = 1000,
                                    .ceiling = INFINITY,
                                    .label = LEHR_NONE,
                                    .thorough = move % 2};
            lehr_jump jump = lehr_choose_mender(b.walker, &b.random, mending);
            if (jump.variable == LEHR_NONE)
                continue;
            assert_near(jump.change, fresh_change(b.walker, jump), 1e-7);
            lehr_stage_jump(b.walker, jump.variable, jump.value);
            lehr_commit(b.walker);
            mended++;
        }
        tear_down(&b);
    }
    assert_true(mended > 1000);
}

TEST(both_walkers_keep_their_books_through_a_search) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        bench b;
        set_up(&b, seed);
        uint64_t accepted = 0;
        lehr_slice slice = {
            .temperature = &(double){2}, .steps = 30000, .halt = NO_HALT, .accepted = &accepted};
        for (int round = 0; round < 8; round++) {
            lehr_tandem_advance(&b.tandem, &slice);
            check_books(b.walker);
            check_books(&b.tandem.partner[0]->walker);
        }
        assert_true(accepted > 0);
        tear_down(&b);
    }
}

/* Most of 10 a + 6 b + 4 c with 5 a + 4 b + 3 c <= 7: all of a and half of b, at b's price. */
TEST(the_relaxation_of_a_knapsack_is_dantzigs) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, 3, NULL, NULL, NULL, NULL);
    lehr_builder_rows(builder, 1, NULL, (double[]){7}, NULL);
    int32_t variables[] = {0, 1, 2};
    lehr_builder_terms(builder, 3, 1, (int32_t[]){0, 0, 0}, variables, (double[]){5, 4, 3});
    lehr_builder_terms(builder, 3, 1, NULL, variables, (double[]){10, 6, 4});
    lehr_problem *problem = lehr_builder_finish(builder, true, NULL);
    double x[3] = {0}, reduced[3], price = 0;
    lehr_relaxation relaxation = {.x = x, .price = &price, .reduced = reduced};
    assert_true(lehr_relax((lehr_constrained *)problem, -1, 1e6, NO_HALT, &relaxation));
    assert_true(relaxation.converged);
    assert_near(x[1], 0.5, 1e-4);
    assert_near(price, 1.5, 1e-4);
    assert_near(reduced[2], 0.5, 1e-3);
    assert_true(relaxation.bound <= -13 && relaxation.bound > -13.001);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_change_matches_a_fresh_evaluation),
        cmocka_unit_test(a_mender_changes_the_energy_as_it_says),
        cmocka_unit_test(both_walkers_keep_their_books_through_a_search),
        cmocka_unit_test(the_relaxation_of_a_knapsack_is_dantzigs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
