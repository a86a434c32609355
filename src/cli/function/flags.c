#include "cli/function/flags.h"

#include "cli/driver.h"

#include <math.h>

size_t cli_flag_count(const cli_call *call, const char *name) {
    int count = 0;
    while (cli_flag_at(call, name, count))
        count++;
    return (size_t)count;
}

lehr_status cli_positive_flag(const cli_call *call, const char *name, double *value,
                              lehr_error *error) {
    const char *text = cli_flag(call, name);
    if (!text || (lehr_parse_number(text, value) && *value > 0 && isfinite(*value)))
        return LEHR_OK;
    char spelled[32];
    cli_spell(name, spelled);
    return lehr_fail(error, LEHR_ERROR_USAGE, "--%s %s: not a number above 0", spelled, text);
}

lehr_status cli_whole_flag(const cli_call *call, const char *name, size_t most, size_t *value,
                           lehr_error *error) {
    const char *text = cli_flag(call, name);
    if (!text)
        return LEHR_OK;
    double number;
    if (!lehr_parse_number(text, &number) || !(number >= 1 && number <= (double)most) ||
        number != floor(number))
        return lehr_fail(error, LEHR_ERROR_USAGE, "--%s %s: not a whole number from 1 to %zu", name,
                         text, most);
    *value = (size_t)number;
    return LEHR_OK;
}
