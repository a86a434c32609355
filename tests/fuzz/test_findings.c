/* Replays the seeds, and each input that once broke a reader. Files are named TARGET-CASE. */
#include "fuzz/targets.h"
#include "support/support.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

TEST(no_input_breaks_its_reader) {
    static uint8_t bytes[1 << 16];
    glob_t found;
    assert_int_equal(glob(LEHR_TESTS "/fuzz/inputs/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "rb");
        assert_non_null(file);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        print_message("%s\n", found.gl_pathv[i]);
        assert_true(fuzz(strrchr(found.gl_pathv[i], '/') + 1, bytes, size));
    }
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_input_breaks_its_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
