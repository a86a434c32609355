/* The averages under "ladder" in a result: each quantity, and all that can be derived from them. */
#ifndef LEHR_MEASURE_COLUMNS_H
#define LEHR_MEASURE_COLUMNS_H

#include "engine/measure/jackknife.h"
#include "support/fields.h"

typedef enum lehr_sampling {
    LEHR_OVER_STATES,   /* of one problem, at each temperature */
    LEHR_OVER_PROBLEMS, /* whose own averages are the quantities */
} lehr_sampling;

typedef struct lehr_columns {
    struct lehr_column *items; /* released with free() */
    size_t count, first_paired;
    lehr_sampling sampling;
} lehr_columns;

/* Adds the columns and those of their errors, all NaN. False if out of memory. */
bool lehr_columns_add(lehr_columns *columns, const lehr_quantities *quantities,
                      lehr_sampling sampling, size_t rows, lehr_fields *fields);

typedef struct lehr_row {
    const lehr_bins *singles, *pairs; /* the second for the quantities of pairs */
    lehr_scales scales;
    double widening; /* of the errors, for what correlation is left; NaN withholds them */
} lehr_row;

void lehr_columns_fill(const lehr_columns *columns, size_t index, const lehr_row *row);

/* Whether a column of this name is a ratio of averages, which must itself never be averaged. */
bool lehr_is_ratio(const char *name);

/* Refuses a name of the user's that would not do for a column, or that another field has. */
lehr_status lehr_check_quantity_names(const char *const *names, size_t count, lehr_error *error);

#endif
