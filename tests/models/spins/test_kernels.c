/* Every target makes, step for step, the decisions of the scalar rule. */
#include "reference.h"
#include "support/support.h"

extern const lehr_lane_kernel lehr_lane_kernel_wide;
extern const lehr_row_kernel lehr_row_kernel_wide;

TEST(lanes_follow_the_rule_on_every_target) {
    for (lehr_simd simd = LEHR_SIMD_BASELINE; simd <= lehr_simd_best(); simd++)
        assert_int_equal(lane_mismatches(LEHR_PICK_KERNEL(lehr_lane_kernel, simd)), 0);
    assert_int_equal(lane_mismatches(&lehr_lane_kernel_wide), 0);
}

TEST(rows_follow_the_rule_on_every_target) {
    for (lehr_simd simd = LEHR_SIMD_BASELINE; simd <= lehr_simd_best(); simd++)
        assert_int_equal(row_mismatches(LEHR_PICK_KERNEL(lehr_row_kernel, simd)), 0);
    assert_int_equal(row_mismatches(&lehr_row_kernel_wide), 0);
}

/* A chance of one in a million is far below what the 16-bit draw resolves. */
TEST(the_rule_stays_exact_when_cold) {
    lehr_random tiebreak;
    lehr_random_seed(&tiebreak, 1, 0);
    double cost = -lehr_log(1e-6), counts[2] = {0}, chance = 1e-6 * LEHR_AWAKE;
    for (int trial = 0; trial < 200000; trial++)
        counts[lehr_flips(cost, 1, 0, &tiebreak)]++;
    assert_true(fits_distribution(counts, (double[]){1 - chance, chance}, 2));
    assert_false(lehr_flips(cost, 1, 1, &tiebreak));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_follow_the_rule_on_every_target),
        cmocka_unit_test(rows_follow_the_rule_on_every_target),
        cmocka_unit_test(the_rule_stays_exact_when_cold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
