/* The spin kernels against their scalar rule, with no library beyond C's. */
#include "machine/loops.h"
#include "reference.h"

#include <stdio.h>
#include <stdlib.h>

/* The real one needs zlib, and no kernel is saved here. */
void lehr_archive_words(lehr_archive *archive, const void *values, size_t count, size_t width) {
    (void)archive, (void)values, (void)count, (void)width;
    abort();
}

/* The real one needs hwloc. */
void lehr_share_loop(lehr_helpers helpers, size_t count, size_t grain, lehr_range_job *job,
                     void *argument) {
    (void)helpers, (void)grain;
    job(argument, 0, count);
}

int main(void) {
    int failures =
        lane_mismatches(&lehr_lane_kernel_baseline) + row_mismatches(&lehr_row_kernel_baseline);
    printf("%d cases differ from the scalar rule\n", failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
