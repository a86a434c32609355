/* What the C tests share. Include it in place of cmocka.h. */
#ifndef LEHR_TESTS_SUPPORT_H
#define LEHR_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <lehr.h>

/* Declares a test that has no fixture. */
#define TEST(name) static void name(void **fixture __attribute__((unused)))

#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, __FILE__, __LINE__)
void check_near(double value, double expected, double tolerance, const char *file, int line);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* Options from text such as "seed=1 steps=1e5 exchange=best". */
lehr_options *options_from(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Solves with such options, and fails the test on an error. */
lehr_result *solve_with(const lehr_problem *problem, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
lehr_result *solve_and_free(const lehr_problem *problem, lehr_options *options);
/* Checks that a solve fails with this status and a message that contains `part`. Frees `options`.
 */
void check_refused(const lehr_problem *problem, lehr_options *options, lehr_status status,
                   const char *part);
/* Checks that two runs took the same course, and frees the second. */
void check_same_run(const lehr_result *expected, lehr_result *result, const char *how);

/* A checkpoint in memory, with the lehr_save_fn that fills it. */
typedef struct kept_checkpoint {
    unsigned char *bytes;
    size_t size;
    int saves;
} kept_checkpoint;
bool keep_checkpoint(const void *bytes, size_t size, void *user);
/* Starts or resumes from it, and saves to it. Frees `options`. */
lehr_result *resume_with(const lehr_problem *problem, kept_checkpoint *kept, lehr_options *options);

/* A field that must exist. */
const lehr_field *field_of(const lehr_result *result, const char *name);

/* Writes a file that lasts until the next call, and returns its path, which ends in `name`.
 * With no text, it only gives the path. */
const char *scratch_file(const char *name, const char *text);
/* The path of a public instance, such as "tsp/a280.tsp"; skips the test without LEHR_DATA. */
const char *data_file(const char *name);

/* Whether counts fit probabilities, by a chi-squared test that a right sampler fails about once in
 * a million. The samples must be independent. Rare cells are pooled. */
bool fits_distribution(const double *counts, const double *probabilities, size_t cells);

/* Checks the promises that every model keeps, under each exchange, with `steps` as the budget: the
 * objective is the solution's; the budget holds; threads, SIMD targets and pauses with a checkpoint
 * change nothing; a start is kept; each stop works. `options` is added to each run's. Choose a
 * problem that this budget does not solve, and a budget of about 10 ms. */
void check_promises(const lehr_problem *problem, double steps, const char *options);

/* The bytes of tests/checkpoints/versionN/NAME.lehr, which are NULL if there is no such file. */
kept_checkpoint stored_checkpoint(const char *name, int version);
/* Checks that each version's checkpoint still opens, and finishes with an objective that matches
 * its solution. With LEHR_WRITE_CHECKPOINTS=1, writes the present version's if it is missing. */
void check_stored_checkpoint(const lehr_problem *problem, const char *name, double steps);

#endif
