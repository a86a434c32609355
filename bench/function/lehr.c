#include "suite.h"

#include <lehr.h>
#include <stdio.h>

bool suite_lehr(lehr_value_fn *value, void *user, size_t n, double lower, double upper,
                const char *text) {
    double lowers[SUITE_MOST], uppers[SUITE_MOST];
    for (size_t i = 0; i < n; i++) {
        lowers[i] = lower;
        uppers[i] = upper;
    }
    lehr_options *options = lehr_options_new();
    char name[32], setting[64];
    for (int used; options && sscanf(text, " %31[^=]=%63s%n", name, setting, &used) == 2;
         text += used)
        lehr_set(options, name, setting, NULL);
    lehr_result *result =
        options ? lehr_minimize(value, user, n, lowers, uppers, options, NULL) : NULL;
    bool solved = result;
    lehr_result_free(result);
    lehr_options_free(options);
    return solved;
}
