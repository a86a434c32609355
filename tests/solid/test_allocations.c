/* Fails each of lehr's own allocations in turn. The linker sends them here; under the address
 * sanitizer, any leak on the way out fails the test too. */
#include "solid/catalogue.h"
#include "support/support.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Allocations to go until the one that fails; negative once it has, or while none should. */
static atomic_long countdown = -1;

static bool fails(void) {
    if (countdown < 0 || countdown-- != 0)
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names
#define WRAP(type, name, failure, parameters, arguments)                                           \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return fails() ? failure : __real_##name arguments;                                        \
    }
WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(void *, reallocarray, NULL, (void *old, size_t count, size_t size), (old, count, size))
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(int, vasprintf, -1, (char **text, const char *format, va_list list), (text, format, list))
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

static unsigned char saved[1 << 20];
static size_t saved_size;

static bool save(const void *bytes, size_t size, void *user) {
    (void)user;
    saved_size = size;
    return size <= sizeof saved && memcpy(saved, bytes, size);
}

static lehr_result *make_and_solve(const catalogued *entry, const lehr_options *options,
                                   lehr_error *error) {
    lehr_problem *problem = entry->make(error);
    lehr_result *result = lehr_solve(problem, options, error);
    lehr_problem_free(problem);
    return result;
}

static void fail_each(const catalogued *entry, const lehr_options *options) {
    bool handed_over = false;
    for (long turn = 0;; turn++) {
        lehr_error error = {0};
        countdown = turn;
        lehr_result *result = make_and_solve(entry, options, &error);
        bool failed = atomic_exchange(&countdown, -1) < 0;
        bool finished = result && result->stop != LEHR_STOP_FAILED;
        if (failed ? finished || error.status != LEHR_ERROR_MEMORY : !finished)
            fail_msg("%s, allocation %ld: %s", entry->name, turn,
                     finished ? "no error" : error.message);
        /* Once a state has been found it is handed over, however late the failure. */
        if (handed_over && !result)
            fail_msg("%s, allocation %ld: the answer was lost", entry->name, turn);
        handed_over = result && result->threads == 1;
        lehr_result_free(result);
        if (!failed) {
            assert_true(turn > 20);
            return;
        }
    }
}

/* It has no cycle, so that the rotations go on until the exact searches have had their turns. */
static lehr_problem *petersen(lehr_error *error) {
    int32_t ends[5][6];
    for (int32_t i = 0; i < 5; i++)
        memcpy(ends[i], (int32_t[]){i, (i + 1) % 5, i, 5 + i, 5 + i, 5 + (i + 2) % 5},
               sizeof ends[i]);
    return lehr_hamilton(ends[0], 15, 10, error);
}

TEST(exact_searches_for_a_cycle_fail_cleanly) {
    lehr_options *options = options_from("seed=1 steps=6000 chains=3 threads=1");
    fail_each(&(catalogued){"petersen", petersen, 0}, options);
    lehr_options_free(options);
}

static void a_run_and_its_resumption_fail_cleanly(void **state) {
    static unsigned char source[sizeof saved];
    const catalogued *entry = *state;
    const char *extra = entry == CATALOGUE ? "exchange=tempering" : "exchange=population";
    lehr_options *options =
        options_from("seed=1 steps=%g chains=2 threads=1 history=4 %s", entry->steps, extra);
    lehr_set_checkpoint(options, NULL, 0, save, NULL);
    fail_each(entry, options);
    lehr_set_checkpoint(options, memcpy(source, saved, saved_size), saved_size, NULL, NULL);
    fail_each(entry, options);
    lehr_options_free(options);
}

TEST(samples_starts_and_pins_fail_cleanly) {
    lehr_options *options = options_from(
        "seed=1 steps=2000 chains=3 threads=2 samples=3 pin=on start=0,1,0,1,0,1,0,1,0,1,0,1");
    fail_each(&CATALOGUE[2], options);
    lehr_options_free(options);
}

TEST(measurements_fail_cleanly) {
    for (int population = 0; population < 2; population++) {
        lehr_options *options = options_from(
            "seed=1 steps=2000 chains=4 threads=1 measure=on temperatures=1,2 exchange=%s "
            "coordinates=0,1,2,3,4,5,6,7,8,9,10,11",
            population ? "population" : "tempering");
        fail_each(&CATALOGUE[2], options);
        lehr_options_free(options);
    }
}

#ifdef LEHR_HAVE_CSV
static lehr_problem *read_cut(const char *path, const char *format, lehr_error *error) {
    return lehr_read_spins(LEHR_MAXCUT, path, format, 0, error);
}

static lehr_problem *read_examples(const char *path, const char *label, lehr_error *error) {
    return lehr_network_read(path, label, NULL, 0, NULL, error);
}
#endif

TEST(readers_fail_cleanly) {
#ifdef LEHR_HAVE_CSV
    static const char LEGS[] = "from,to,cost\nAsh,Elm,1\nElm,Oak,2\nOak,Ash,3\n";
    static const char MATRIX[] = ",a,b,c\na,0,1,4\nb,1,0,2\nc,4,2,0\n";
    static const struct {
        lehr_problem *(*read)(const char *, const char *, lehr_error *);
        const char *text;
    } files[] = {{read_cut, LEGS},
                 {read_cut, MATRIX},
                 {read_cut, "1 2\n2 5\n5 1\n"},
                 {lehr_hamilton_read, LEGS},
                 {lehr_hamilton_read, "1 2\n2 500\n500 1\n"},
                 {lehr_tsp_read, LEGS},
                 {lehr_tsp_read, MATRIX},
                 {lehr_tsp_read, "name,x,y\na,0,0\nb,3,4\n"},
                 {read_examples, "k,x,y\na,1,p\nb,,q\na,3,p\n"}};
    for (size_t k = 0; k < sizeof files / sizeof *files; k++) {
        const char *path = scratch_file("input", files[k].text);
        bool failed = true;
        for (long turn = 0; failed; turn++) {
            lehr_error error = {0};
            countdown = turn;
            lehr_problem *problem = files[k].read(path, NULL, &error);
            failed = atomic_exchange(&countdown, -1) < 0;
            if (failed ? problem || error.status != LEHR_ERROR_MEMORY : !problem)
                fail_msg("file %zu, allocation %ld: %s", k, turn, error.message);
            lehr_problem_free(problem);
        }
    }
#else
    skip();
#endif
}

int main(void) {
    struct CMUnitTest tests[4 + CATALOGUE_SIZE] = {
        cmocka_unit_test(exact_searches_for_a_cycle_fail_cleanly),
        cmocka_unit_test(measurements_fail_cleanly), cmocka_unit_test(readers_fail_cleanly),
        cmocka_unit_test(samples_starts_and_pins_fail_cleanly)};
    for (int i = 0; i < CATALOGUE_SIZE; i++)
        tests[4 + i] = (struct CMUnitTest){.name = CATALOGUE[i].name,
                                           .test_func = a_run_and_its_resumption_fail_cleanly,
                                           .initial_state = (void *)&CATALOGUE[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
