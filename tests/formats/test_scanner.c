#include "support/support.h"

#include "formats/scanner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static void check_numbers(const char *path, const double *expected, size_t expected_count) {
    double *values;
    size_t count;
    lehr_error error;
    if (lehr_read_numbers(path, &values, &count, &error))
        fail_msg("%s", error.message);
    assert_int_equal(count, expected_count);
    assert_memory_equal(values, expected, count * sizeof *values);
    free(values);
}

static void check_bad(const char *path, const char *part) {
    double *values;
    size_t count;
    lehr_error error;
    assert_int_equal(lehr_read_numbers(path, &values, &count, &error), LEHR_ERROR_INPUT);
    assert_contains(error.message, part);
}

TEST(line_ends_marks_and_separators_do_not_matter) {
    const char *const texts[] = {"1 -2.5\n3e2\n", "\357\273\2771\t-2.5\r\n\r\n300.",
                                 "1\r-2.5\r+300\r", "# a start\n[1, -2.50, 0300]"};
    for (int i = 0; i < 4; i++)
        check_numbers(scratch_file("list", texts[i]), (double[]){1, -2.5, 300}, 3);
}

TEST(errors_give_the_file_line_and_value) {
    check_bad(scratch_file("list", "1\r\n2\r\n3x\r\n"), "list:3: expected a number, found \"3x\"");
    check_bad(scratch_file("list", "1e999"), "found \"1e999\"");
    check_bad(scratch_file("list", "nan"), "found \"nan\"");
    check_bad(scratch_file("list", ""), "no numbers");
    check_bad(scratch_file("absent", NULL), "absent: No such file");
    check_bad("/", "directory");
    const char *path = scratch_file("wide", NULL);
    lehr_write_file(path,
                    "\xFF\xFE"
                    "1\0\n\0",
                    6, NULL);
    check_bad(path, "UTF-8");
}

TEST(decimals_are_rounded_as_the_c_library_rounds_them) {
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (int i = 0; i < 100000; i++) {
        char text[64];
        double value,
            size = pow(10, lehr_random_below(&random, 20) - 5.0) * lehr_random_normal(&random);
        snprintf(text, sizeof text, i % 2 ? "%.*f" : "%.*g", (int)lehr_random_below(&random, 18),
                 size);
        assert_true(lehr_parse_number(text, &value));
        assert_true(value == strtod(text, NULL));
    }
}

/* Halfway between two doubles, to 19 digits, is where a second rounding would show. */
TEST(long_decimals_with_exponents_are_rounded_once) {
    lehr_random random;
    lehr_random_seed(&random, 2, 0);
    for (int i = 0; i < 100000; i++) {
        char text[64];
        double value,
            size = pow(10, lehr_random_below(&random, 70) - 20.0) * lehr_random_normal(&random);
        long double halfway = ((long double)size + nextafter(size, 0)) / 2;
        snprintf(text, sizeof text, i % 2 ? "%.*Le" : "%.*Lg",
                 15 + (int)lehr_random_below(&random, 6), halfway);
        assert_true(lehr_parse_number(text, &value));
        assert_true(value == strtod(text, NULL));
    }
    double value;
    assert_true(lehr_parse_number("0.0e-5", &value) && value == 0);
    assert_false(lehr_parse_number("1e", &value) || lehr_parse_number("1e+", &value));
}

TEST(lines_survive_the_edges_of_the_buffer) {
    enum { LINES = 70000 };
    const char *path = scratch_file("long", NULL);
    FILE *file = fopen(path, "wb");
    for (int line = 1; line <= LINES; line++)
        fprintf(file, "%*d\r\n", line == 9 ? 200000 : 5, line);
    fclose(file);
    lehr_scanner scanner;
    int64_t value = 0;
    lehr_scan_open(&scanner, path, NULL);
    while (lehr_scan_line(&scanner))
        assert_true(lehr_scan_integer(&scanner, "its line", scanner.line, scanner.line, &value));
    assert_int_equal(lehr_scan_close(&scanner), LEHR_OK);
    assert_int_equal(value, LINES);
}

/* Each line has a character of two UTF-16 units, so some chunk ends between them. */
TEST(another_encoding_is_decoded_across_chunks) {
    enum { LINES = 40000 };
    const char *path = scratch_file("wide", NULL);
    FILE *file = fopen(path, "wb");
    fwrite("\xFF\xFE", 1, 2, file);
    for (int line = 0; line < LINES; line++)
        fwrite("\x3D\xD8\x00\xDE\n\0", 1, 6, file);
    fclose(file);
    lehr_scanner scanner;
    lehr_scan_open_as(&scanner, path, "utf-16", NULL);
    while (lehr_scan_line(&scanner))
        assert_string_equal(scanner.at, "\U0001F600");
    assert_int_equal(scanner.line, LINES);
    assert_int_equal(lehr_scan_close(&scanner), LEHR_OK);
}

TEST(gzip_is_read_whole_or_refused) {
    const char *path = scratch_file("list.gz", NULL);
    gzFile file = gzopen(path, "wb");
    gzputs(file, "4 5\n6\n");
    gzclose(file);
    check_numbers(path, (double[]){4, 5, 6}, 3);
    assert_int_equal(truncate(path, 20), 0);
    check_bad(path, "truncated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(line_ends_marks_and_separators_do_not_matter),
        cmocka_unit_test(errors_give_the_file_line_and_value),
        cmocka_unit_test(decimals_are_rounded_as_the_c_library_rounds_them),
        cmocka_unit_test(long_decimals_with_exponents_are_rounded_once),
        cmocka_unit_test(lines_survive_the_edges_of_the_buffer),
        cmocka_unit_test(another_encoding_is_decoded_across_chunks),
        cmocka_unit_test(gzip_is_read_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
