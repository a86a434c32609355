/* Reading and checking the value of an option. */
#ifndef LEHR_ENGINE_VALUES_H
#define LEHR_ENGINE_VALUES_H

#include "engine/options.h"

typedef enum lehr_kind {
    LEHR_KIND_REAL,
    LEHR_KIND_POSITIVE,
    LEHR_KIND_SHARE,
    LEHR_KIND_DURATION,
    LEHR_KIND_COUNT,
    LEHR_KIND_SMALL,
    LEHR_KIND_AMOUNT,
    LEHR_KIND_SEED,
    LEHR_KIND_PATIENCE, /* steps in `whole`, or seconds in `real` */
    LEHR_KIND_SWITCH,
    LEHR_KIND_CHOICE,
    LEHR_KIND_PATH,
    LEHR_KIND_LIST,
    LEHR_KIND_TEMPERATURES,
    LEHR_KIND_CPUS, /* a lehr_pin, with its list */
} lehr_kind;

/* These return LEHR_ERROR_USAGE for a value that does not fit the kind, and write no message. The
 * caller frees the value's list and text either way. `words` are a CHOICE's, such as "on|off". */
lehr_status lehr_value_from_text(lehr_value *value, lehr_kind kind, const char *words,
                                 const char *text);
lehr_status lehr_value_from_list(lehr_value *value, lehr_kind kind, const double *numbers,
                                 size_t count);

/* Whether the numbers in a value are in range; its list is not looked at. */
bool lehr_value_fits(const lehr_value *value, lehr_kind kind, const char *words);

/* What would have fitted, for the message. */
const char *lehr_kind_expects(lehr_kind kind, const char *words);

#endif
