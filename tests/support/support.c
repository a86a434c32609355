#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void check_near(double value, double expected, double tolerance, const char *file, int line) {
    if (value == expected || fabs(value - expected) <= tolerance)
        return;
    print_error("%.17g is not within %g of %.17g\n", value, tolerance, expected);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part))
        return;
    print_error("\"%s\" does not contain \"%s\"\n", text, part);
    _fail(file, line);
}

static lehr_options *options_from_list(const char *format, va_list arguments) {
    char text[4096], *rest = text;
    vsnprintf(text, sizeof text, format, arguments);
    lehr_options *options = lehr_options_new();
    lehr_error error;
    for (char *value; (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        if (*name && lehr_set(options, name, value ? value : "on", &error))
            fail_msg("%s", error.message);
    }
    return options;
}

lehr_options *options_from(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lehr_options *options = options_from_list(format, arguments);
    va_end(arguments);
    return options;
}

lehr_result *solve_and_free(const lehr_problem *problem, lehr_options *options) {
    assert_non_null(problem);
    lehr_error error;
    lehr_result *result = lehr_solve(problem, options, &error);
    lehr_options_free(options);
    if (!result) {
        fail_msg("%s", error.message);
        abort();
    }
    return result;
}

lehr_result *solve_with(const lehr_problem *problem, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lehr_options *options = options_from_list(format, arguments);
    va_end(arguments);
    return solve_and_free(problem, options);
}

void check_refused(const lehr_problem *problem, lehr_options *options, lehr_status status,
                   const char *part) {
    lehr_error error = {0};
    lehr_result *result = lehr_solve(problem, options, &error);
    lehr_options_free(options);
    assert_null(result);
    assert_contains(error.message, part);
    assert_int_equal(error.status, status);
}

const lehr_field *field_of(const lehr_result *result, const char *name) {
    const lehr_field *field = lehr_result_field(result, name);
    if (!field) {
        fail_msg("the result has no field %s", name);
        abort();
    }
    return field;
}

static char scratch_folder[1024], scratch_path[2048];

static void remove_scratch(void) {
    unlink(scratch_path);
    rmdir(scratch_folder);
}

const char *scratch_file(const char *name, const char *text) {
    if (!*scratch_folder) {
        const char *base = getenv("TMPDIR");
        snprintf(scratch_folder, sizeof scratch_folder, "%s/lehr-XXXXXX", base ? base : "/tmp");
        assert_non_null(mkdtemp(scratch_folder));
        atexit(remove_scratch);
    }
    unlink(scratch_path);
    snprintf(scratch_path, sizeof scratch_path, "%s/%s", scratch_folder, name);
    FILE *file = text ? fopen(scratch_path, "wb") : NULL;
    if (file) {
        fputs(text, file);
        fclose(file);
    }
    return scratch_path;
}

const char *data_file(const char *name) {
    static char path[2048];
    const char *folder = getenv("LEHR_DATA");
    if (!folder || !*folder)
        skip();
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

bool fits_distribution(const double *counts, const double *probabilities, size_t cells) {
    double total = 0, chi = 0, freedom = -1, rare_count = 0, rare_expected = 0;
    for (size_t i = 0; i < cells; i++)
        total += counts[i];
    for (size_t i = 0; i < cells; i++) {
        double expected = total * probabilities[i];
        if (expected < 20) {
            rare_count += counts[i];
            rare_expected += expected;
        } else {
            chi += (counts[i] - expected) * (counts[i] - expected) / expected;
            freedom++;
        }
    }
    bool rare_fits = fabs(rare_count - rare_expected) <= 5 * sqrt(rare_expected) + 4;
    if (freedom < 1)
        return total > 0 && rare_fits;
    /* Wilson and Hilferty: the cube root of chi-squared is close to normal. */
    double variance = 2 / (9 * freedom);
    return rare_fits && cbrt(chi / freedom) < 1 - variance + 4.75 * sqrt(variance);
}
