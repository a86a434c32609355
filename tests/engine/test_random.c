/* The generator, exp and log, and the Metropolis rule itself. */
#include "support/support.h"

#include "engine/calibrate.h"
#include "engine/metropolis.h"
#include "support/random.h"

#include <Random123/philox.h>

TEST(streams_are_keyed_by_philox) {
    for (uint64_t seed = 0; seed < UINT64_C(1) << 60; seed = seed * 1000 + 7) {
        lehr_random random;
        uint64_t stream = seed * 3 + 1;
        lehr_random_seed(&random, seed, stream);
        for (uint32_t half = 0; half < 2; half++) {
            philox4x32_ctr_t x = philox4x32(
                ((philox4x32_ctr_t){{(uint32_t)stream, (uint32_t)(stream >> 32), half, 0}}),
                ((philox4x32_key_t){{(uint32_t)seed, (uint32_t)(seed >> 32)}}));
            assert_int_equal(random.word[2 * half], x.v[0] | (uint64_t)x.v[1] << 32);
            assert_int_equal(random.word[2 * half + 1], x.v[2] | (uint64_t)x.v[3] << 32);
        }
    }
}

TEST(bits_are_those_of_xoshiro256_plus_plus) {
    lehr_random random = {{1, 2, 3, 4}};
    const uint64_t published[] = {41943041, 58720359, 3588806011781223, 3591011842654386};
    for (int i = 0; i < 4; i++)
        assert_int_equal(lehr_random_bits(&random), published[i]);
}

TEST(draws_have_their_distributions) {
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    double below[7] = {0}, even[7], normal[12] = {0}, bell[12], orders[9] = {0}, sixths[9];
    for (int i = 0; i < 200000; i++) {
        int32_t order[3];
        below[lehr_random_below(&random, 7)]++;
        normal[(int)fmin(11, fmax(0, 6 + 2 * lehr_random_normal(&random)))]++;
        lehr_random_permutation(&random, order, 3);
        orders[3 * order[0] + order[1]]++;
    }
    for (int i = 0; i < 12; i++) {
        even[i % 7] = 1.0 / 7;
        sixths[i % 9] = i % 9 % 4 ? 1.0 / 6 : 0;
        bell[i] = ((i == 11 ? 1 : erf((i - 5) / 2.0 / M_SQRT2)) -
                   (i ? erf((i - 6) / 2.0 / M_SQRT2) : -1)) /
                  2;
    }
    assert_true(fits_distribution(below, even, 7));
    assert_true(fits_distribution(normal, bell, 12));
    assert_true(fits_distribution(orders, sixths, 9));
}

TEST(exp_and_log_match_the_c_library) {
    for (int i = -70000; i <= 70000; i += 7) {
        double x = i / 100.0, y = exp(x);
        assert_near(lehr_exp(x), y, 1e-15 * y);
        assert_near(lehr_log(y), log(y), 1e-15 * fabs(x));
        if (y <= 1)
            assert_near(lehr_rough_minus_log(y), -x, LEHR_ROUGH_ERROR - 0.0005);
    }
    assert_true(lehr_exp(-INFINITY) == 0 && lehr_exp(800) == INFINITY && isnan(lehr_exp(NAN)));
    assert_true(lehr_log(0) == -INFINITY && lehr_log(INFINITY) == INFINITY && isnan(lehr_log(-1)));
}

TEST(the_rule_is_metropolis_draw_for_draw) {
    lehr_random random, twin, sizes;
    lehr_random_seed(&random, 2, 0);
    lehr_random_seed(&sizes, 2, 1);
    twin = random;
    for (int i = 0; i < 1000000; i++) {
        double temperature = exp(40 * lehr_random_uniform(&sizes) - 20);
        double delta = temperature * (6 * lehr_random_uniform(&sizes) - 1);
        bool expected = 1 - lehr_random_uniform(&twin) <= exp(-delta / temperature);
        assert_int_equal(lehr_accept(&random, delta, temperature), expected);
    }
    assert_true(lehr_accept(&random, 0, 0) && lehr_accept(&random, -1e-300, 0));
    assert_false(lehr_accept(&random, 1e-300, 0) || lehr_accept(&random, NAN, 1e300) ||
                 lehr_accept(&random, INFINITY, 1e300));
}

TEST(calibration_meets_the_rate_at_any_scale) {
    for (int power = -200; power <= 200; power += 100) {
        double scale = pow(10, power),
               deltas[] = {scale, -scale, 3 * scale, 0, NAN, INFINITY, 1e9 * scale};
        double temperature = lehr_temperature_for(deltas, 7, 0.2);
        assert_near((exp(-scale / temperature) + exp(-3 * scale / temperature)) / 3, 0.2, 0.005);
    }
    assert_true(lehr_temperature_for((double[]){0, -1}, 2, 0.5) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_are_keyed_by_philox),
        cmocka_unit_test(bits_are_those_of_xoshiro256_plus_plus),
        cmocka_unit_test(draws_have_their_distributions),
        cmocka_unit_test(exp_and_log_match_the_c_library),
        cmocka_unit_test(the_rule_is_metropolis_draw_for_draw),
        cmocka_unit_test(calibration_meets_the_rate_at_any_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
