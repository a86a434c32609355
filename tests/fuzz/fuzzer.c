/* libFuzzer's entry points. LEHR_FUZZ names the target. */
#include "fuzz/targets.h"
#include "solid/catalogue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool write_seed(const void *bytes, size_t size, void *file) {
    return fwrite(bytes, 1, size, file) == size;
}

/* No search would stumble on a whole checkpoint, so each model writes one into the corpus. */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    const char *const exchanges[] = {"population", "tempering"}, *name = getenv("LEHR_FUZZ");
    for (int i = 0; name && strcmp(name, "checkpoint") == 0 && i < 2 * CATALOGUE_SIZE; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/seed-%d", (*argv)[*argc - 1], i);
        FILE *file = fopen(path, "wb");
        if (!file)
            break;
        fputc(i / 2, file);
        lehr_problem *problem = CATALOGUE[i / 2].make(NULL);
        lehr_options *options = lehr_options_new();
        lehr_set_number(options, "steps", CATALOGUE[i / 2].steps, NULL);
        lehr_set_number(options, "seed", 1, NULL);
        lehr_set_number(options, "chains", 2, NULL);
        lehr_set_number(options, "history", 2, NULL);
        lehr_set(options, "exchange", exchanges[i % 2], NULL);
        lehr_set_checkpoint(options, NULL, 0, write_seed, file);
        lehr_result_free(lehr_solve(problem, options, NULL));
        lehr_options_free(options);
        lehr_problem_free(problem);
        fclose(file);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *name = getenv("LEHR_FUZZ");
    if (!name || !fuzz(name, bytes, size))
        abort();
    return 0;
}
