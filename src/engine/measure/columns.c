#include "engine/measure/columns.h"

#include "support/memory.h"

#include <math.h>
#include <string.h>

struct lehr_column {
    lehr_estimator estimator;
    double *values, *errors;
};

/* ---- Formulas. ---- */

static double objective(lehr_averages energy, const lehr_scales *scales) {
    return scales->sign * energy.mean;
}

static double heat_capacity(lehr_averages energy, const lehr_scales *scales) {
    return energy.variance / scales->temperature / scales->temperature;
}

static double susceptibility(lehr_averages m_abs, const lehr_scales *scales) {
    return scales->sites * m_abs.variance / scales->temperature;
}

static double glass_susceptibility(lehr_averages q2, const lehr_scales *scales) {
    return scales->sites * q2.mean;
}

/* The fourth moment over the square of the second (Binder, 1981). */
static double binder_ratio(lehr_averages moments, const lehr_scales *scales) {
    (void)scales;
    return moments.other / (moments.mean * moments.mean);
}

/* From the power at zero and in the longest wave (Cooper, Freedman and Preston, 1982). */
static double correlation_length(lehr_averages power, const lehr_scales *scales) {
    return sqrt(power.other / power.mean - 1) / scales->wavenumber;
}

/* Each is reported wherever the quantities that it needs are. */
static const struct derived {
    const char *name, *quantity, *other;
    lehr_formula *formula;
    bool ratio;
} DERIVED[] = {
    {"heat_capacity", "energy", "energy", heat_capacity, false},
    {"m_susceptibility", "m_abs", "m_abs", susceptibility, false},
    {"m_binder", "m2", "m4", binder_ratio, true},
    {"m_length", "m2_k", "m2", correlation_length, true},
    {"q_susceptibility", "q2", "q2", glass_susceptibility, false},
    {"q_binder", "q2", "q4", binder_ratio, true},
    {"q_length", "q2_k", "q2", correlation_length, true},
};
enum { DERIVED_COUNT = sizeof DERIVED / sizeof *DERIVED };

static const struct derived *derived_named(const char *name) {
    for (size_t d = 0; d < DERIVED_COUNT; d++)
        if (strcmp(DERIVED[d].name, name) == 0)
            return &DERIVED[d];
    return NULL;
}

bool lehr_is_ratio(const char *name) {
    const struct derived *derived = derived_named(name);
    return derived && derived->ratio;
}

/* ---- Columns. ---- */

static size_t find(const lehr_quantities *quantities, const char *name) {
    size_t index = 0;
    while (index < quantities->count && strcmp(lehr_quantity_name(quantities, index), name) != 0)
        index++;
    return index;
}

static double *add_unknowns(lehr_fields *fields, const char *name, const char *suffix,
                            size_t rows) {
    char key[2 * LEHR_LONGEST_QUANTITY];
    snprintf(key, sizeof key, "ladder.%s%s", name, suffix);
    double *values = lehr_add_list(fields, key, LEHR_REAL, NULL, rows, 0);
    for (size_t row = 0; values && row < rows; row++)
        values[row] = NAN;
    return values;
}

static void add_column(lehr_columns *columns, const char *name, lehr_estimator estimator,
                       size_t rows, lehr_fields *fields) {
    struct lehr_column *column = &columns->items[columns->count++];
    column->estimator = estimator;
    column->values = add_unknowns(fields, name, "", rows);
    column->errors = add_unknowns(fields, name, "_error", rows);
}

bool lehr_columns_add(lehr_columns *columns, const lehr_quantities *quantities,
                      lehr_sampling sampling, size_t rows, lehr_fields *fields) {
    *columns = (lehr_columns){.first_paired = quantities->first_paired, .sampling = sampling};
    columns->items = lehr_alloc(quantities->count + DERIVED_COUNT, sizeof *columns->items);
    fields->failed |= !columns->items;
    for (size_t q = 0; q < quantities->count && columns->items; q++) {
        const char *name = lehr_quantity_name(quantities, q);
        add_column(columns, name, (lehr_estimator){q, q, q ? NULL : objective}, rows, fields);
        for (const struct derived *next = DERIVED; next < DERIVED + DERIVED_COUNT; next++) {
            lehr_estimator estimator = {q, find(quantities, next->other), next->formula};
            bool wanted = next->ratio || sampling == LEHR_OVER_STATES;
            if (wanted && strcmp(next->quantity, name) == 0 && estimator.other < quantities->count)
                add_column(columns, next->name, estimator, rows, fields);
        }
    }
    return !fields->failed;
}

void lehr_columns_fill(const lehr_columns *columns, size_t index, const lehr_row *row) {
    for (size_t c = 0; c < columns->count; c++) {
        const struct lehr_column *column = &columns->items[c];
        bool paired = column->estimator.quantity >= columns->first_paired;
        lehr_estimate estimate =
            lehr_jackknife(paired ? row->pairs : row->singles, column->estimator, &row->scales);
        if (columns->sampling == LEHR_OVER_STATES)
            estimate.error = lehr_widened_error(estimate);
        column->values[index] = estimate.value;
        column->errors[index] = row->widening * estimate.error;
    }
}

/* ---- The user's names. ---- */

static bool ends_with(const char *name, const char *suffix) {
    size_t length = strlen(name), tail = strlen(suffix);
    return length >= tail && strcmp(name + length - tail, suffix) == 0;
}

static bool is_taken(const char *name) {
    static const char *const FIELDS[] = {"temperature",          "energy",         "log_z",
                                         "acceptance",           "swap_rate",      "samples",
                                         "round_trips",          "burn_in",        "copies",
                                         "equilibrated",         "verdict",        "longer",
                                         "equilibrium",          "effective_size", "families",
                                         "autocorrelation_time", "clusters",       "wavenumber"};
    for (size_t i = 0; i < sizeof FIELDS / sizeof *FIELDS; i++)
        if (strcmp(name, FIELDS[i]) == 0)
            return true;
    return derived_named(name) || ends_with(name, "_error") || ends_with(name, "_histogram") ||
           ends_with(name, "_edges");
}

lehr_status lehr_check_quantity_names(const char *const *names, size_t count, lehr_error *error) {
    for (size_t i = 0; i < count; i++) {
        const char *name = names && names[i] ? names[i] : "";
        if (!*name || strlen(name) > LEHR_LONGEST_QUANTITY || strchr(name, '.'))
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             "a quantity's name takes 1 to %d characters and no dot, not \"%.80s\"",
                             LEHR_LONGEST_QUANTITY, name);
        bool taken = is_taken(name);
        for (size_t earlier = 0; earlier < i; earlier++)
            taken |= strcmp(names[earlier], name) == 0;
        if (taken)
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             "the result has another use for the name \"%s\"; rename that quantity",
                             name);
    }
    return LEHR_OK;
}
