/* Errors from bins, on made-up series whose true mean is 0. */
#include "engine/measure/binning.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

enum { TRIALS = 1000, BLOCKS = 52, SAMPLES = 1000 };

static double noise(lehr_random *random, double variance) {
    return sqrt(12 * variance) * (lehr_random_uniform(random) - 0.5);
}

/* Two rungs share a mode with this correlation from block to block, and swaps add to one what they
 * take from the other. */
static void fill(lehr_series *series, double memory, lehr_random *random) {
    double slow = noise(random, 1);
    for (int32_t block = 0; block < BLOCKS; block++) {
        double swapped = noise(random, 3);
        slow = memory * slow + noise(random, 1 - memory * memory);
        lehr_series_advance(series, 1);
        for (int32_t rung = 0; rung < 2; rung++) {
            lehr_observation *cell = lehr_series_cell(series, block, rung, 0);
            cell->samples = SAMPLES;
            cell->of[0] = (lehr_moment){rung ? slow + swapped : slow - swapped, 1e3 * SAMPLES};
        }
    }
}

static double share_within_two_errors(double memory) {
    lehr_quantities quantities = {NULL, 1, 1};
    lehr_bins bins = {lehr_observations_new(LEHR_MOST_BINS, 1), 0, 1};
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    double within = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        lehr_series series;
        assert_true(lehr_series_new(&series, 1, 2, 1));
        fill(&series, memory, &random);
        lehr_rung_record record = {&series, &quantities, 0, 1, {0, BLOCKS}};
        double widening = lehr_bin_rung(&record, &bins).widening;
        lehr_estimate mean = lehr_jackknife(&bins, (lehr_estimator){0}, NULL);
        within += fabs(mean.value) <= 2 * widening * lehr_widened_error(mean);
        free(series.cells);
    }
    free(bins.items);
    return within / TRIALS;
}

TEST(independent_blocks_give_honest_errors) {
    assert_near(share_within_two_errors(0), 0.95, 0.03);
}

TEST(swaps_do_not_hide_a_slow_mode) {
    assert_near(share_within_two_errors(0.7), 0.95, 0.03);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(independent_blocks_give_honest_errors),
        cmocka_unit_test(swaps_do_not_hide_a_slow_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
