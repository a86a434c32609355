/* Locks, and replacing a file whole or not at all. */
#include "support/files.h"
#include "support/support.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void check_contents(const char *path, const char *expected) {
    char text[16] = "";
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    assert_string_equal(text, expected);
}

/* The process's own kind of fcntl lock would be granted twice, and lost when the second closed. */
TEST(a_lock_holds_against_the_same_process) {
    const char *path = scratch_file("locked", NULL);
    lehr_lock first = {0}, second = {0};
    lehr_error error;
    assert_int_equal(lehr_lock_take(&first, path, NULL), LEHR_OK);
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_int_equal(lehr_lock_take(&second, path, &error), LEHR_ERROR_USAGE);
        assert_contains(error.message, "in use");
    }
    lehr_lock_release(&first);
    assert_int_equal(lehr_lock_take(&second, path, NULL), LEHR_OK);
    lehr_lock_release(&second);
}

TEST(a_locked_file_stays_put_when_the_folder_changes) {
    char *path = strdup(scratch_file("relative", "old")), *parent = strdup(path);
    char *home = getcwd(NULL, 0);
    lehr_lock lock = {0};
    assert_int_equal(chdir(dirname(parent)), 0);
    assert_int_equal(lehr_lock_take(&lock, strrchr(path, '/') + 1, NULL), LEHR_OK);
    assert_int_equal(chdir(home), 0);
    lehr_output *output = lehr_lock_output(&lock, NULL);
    fputs("new", lehr_output_stream(output));
    assert_int_equal(lehr_output_close(output, NULL), LEHR_OK);
    lehr_lock_release(&lock);
    check_contents(path, "new");
    free(home);
    free(parent);
    free(path);
}

TEST(writers_of_one_file_do_not_mix) {
    const char *path = scratch_file("shared", "old");
    const char *texts[] = {"the first", "second", "abandoned"};
    lehr_output *outputs[3];
    for (int i = 0; i < 3; i++) {
        outputs[i] = lehr_output_open(path, NULL);
        fputs(texts[i], lehr_output_stream(outputs[i]));
        fflush(lehr_output_stream(outputs[i]));
    }
    lehr_output_abandon(outputs[2]);
    check_contents(path, "old");
    for (int i = 0; i < 2; i++) {
        assert_int_equal(lehr_output_close(outputs[i], NULL), LEHR_OK);
        check_contents(path, texts[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lock_holds_against_the_same_process),
        cmocka_unit_test(a_locked_file_stays_put_when_the_folder_changes),
        cmocka_unit_test(writers_of_one_file_do_not_mix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
