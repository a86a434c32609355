/* lehr_average. Each problem's averages are one sample, so its own errors need no separate place:
 * they are part of the spread. */
#include "engine/measure/columns.h"
#include "engine/result.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Among thousands of problems a few fail their tests by chance, so a temperature passes if this
 * share of them does. */
static const double LEAST_EQUILIBRATED = 0.99;
static const char PREFIX[] = "ladder.";

typedef struct average {
    const lehr_result **results; /* those that are not NULL */
    size_t count, rows;
    const char **keys, **names; /* of the quantities, with the prefix and without */
    lehr_bins bins;
    lehr_fields fields;
} average;

static bool is_same(const lehr_field *a, const lehr_field *b) {
    if (!a || !b)
        return a == b;
    bool same = a->count == b->count;
    for (size_t i = 0; i < a->count && same; i++)
        same = a->numbers[i] == b->numbers[i];
    return same;
}

/* The first result whose field of this name is not the first's, or `count`. */
static size_t first_to_differ(const average *self, const char *key) {
    const lehr_field *first = lehr_result_field(self->results[0], key);
    size_t i = 1;
    while (i < self->count && is_same(first, lehr_result_field(self->results[i], key)))
        i++;
    return i;
}

static bool all_have(const average *self, const char *key, size_t count) {
    for (size_t i = 0; i < self->count; i++) {
        const lehr_field *field = lehr_result_field(self->results[i], key);
        if (!field || field->type == LEHR_TEXT || field->count != count)
            return false;
    }
    return true;
}

static lehr_status check_results(average *self, lehr_error *error) {
    const lehr_field *temperatures =
        self->count ? lehr_result_field(self->results[0], "ladder.temperature") : NULL;
    if (!temperatures || !all_have(self, "ladder.energy", temperatures->count) ||
        !all_have(self, "ladder.equilibrated", temperatures->count) ||
        first_to_differ(self, "ladder.temperature") < self->count)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "an average needs measurements that are all at the same temperatures");
    if (first_to_differ(self, "ladder.wavenumber") < self->count)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "an average needs measurements in boxes of the same size");
    self->rows = temperatures->count;
    return LEHR_OK;
}

/* ---- Columns that have errors. ---- */

static bool is_quantity(const average *self, const char *key) {
    char error_key[2 * LEHR_LONGEST_QUANTITY];
    snprintf(error_key, sizeof error_key, "%s_error", key);
    return strncmp(key, PREFIX, strlen(PREFIX)) == 0 && !lehr_is_ratio(key + strlen(PREFIX)) &&
           lehr_result_field(self->results[0], error_key) && all_have(self, key, self->rows);
}

/* The energy is the first, as in every result. */
static bool find_quantities(average *self) {
    const lehr_result *first = self->results[0];
    size_t count = 0;
    self->keys = lehr_alloc(first->field_count, sizeof *self->keys);
    self->names = lehr_alloc(first->field_count, sizeof *self->names);
    if (!self->keys || !self->names)
        return false;
    for (size_t f = 0; f < first->field_count; f++)
        if (is_quantity(self, first->fields[f].name)) {
            self->keys[count] = first->fields[f].name;
            self->names[count++] = first->fields[f].name + strlen(PREFIX);
        }
    self->bins = (lehr_bins){lehr_observations_new(self->count, count), self->count, count};
    return self->bins.items != NULL;
}

static void fill_bins(const average *self, const double **values, size_t row) {
    for (size_t i = 0; i < self->count; i++) {
        lehr_observation *bin = lehr_bin(&self->bins, i);
        bin->samples = 1;
        for (size_t q = 0; q < self->bins.quantities; q++)
            bin->of[q].mean = (*values++)[row];
    }
}

static void add_averages(average *self) {
    size_t count = self->bins.quantities;
    const lehr_field *wavenumber = lehr_result_field(self->results[0], "ladder.wavenumber");
    const double **values = lehr_alloc(self->count * count, sizeof *values);
    for (size_t i = 0; values && i < self->count * count; i++)
        values[i] = lehr_result_field(self->results[i / count], self->keys[i % count])->numbers;
    lehr_quantities quantities = {self->names + 1, count, count};
    lehr_row row = {&self->bins, &self->bins, {.sign = 1}, 1};
    row.scales.wavenumber = wavenumber ? wavenumber->numbers[0] : 0;
    lehr_columns columns;
    self->fields.failed |= !values;
    if (lehr_columns_add(&columns, &quantities, LEHR_OVER_PROBLEMS, self->rows, &self->fields))
        for (size_t r = 0; values && r < self->rows; r++) {
            fill_bins(self, values, r);
            lehr_columns_fill(&columns, r, &row);
        }
    free(columns.items);
    free(values);
}

/* ---- The others. ---- */

/* Adds the plain mean of a field that all have, under the name `as`. Returns its values, or NULL.
 */
static const double *add_mean(average *self, const char *key, const char *as) {
    const lehr_field *first = lehr_result_field(self->results[0], key);
    if (!first || !all_have(self, key, first->count))
        return NULL;
    double *means =
        lehr_add_list(&self->fields, as, LEHR_REAL, first->numbers, first->count, first->columns);
    for (size_t i = 1; means && i < self->count; i++) {
        const double *own = lehr_result_field(self->results[i], key)->numbers;
        for (size_t v = 0; v < first->count; v++)
            means[v] += own[v];
    }
    for (size_t v = 0; means && v < first->count; v++)
        means[v] /= (double)self->count;
    return means;
}

static bool add_common(average *self, const char *key) {
    const lehr_field *first = lehr_result_field(self->results[0], key);
    if (!first || first_to_differ(self, key) < self->count)
        return false;
    lehr_add_fields(&self->fields, &(lehr_fields){.items = (lehr_field *)first, .count = 1});
    return true;
}

static void add_verdict(average *self) {
    lehr_fields *fields = &self->fields;
    const double *shares = add_mean(self, "ladder.equilibrated", "ladder.equilibrated_share");
    double *passed = lehr_add_list(fields, "ladder.equilibrated", LEHR_FLAG, NULL, self->rows, 0);
    size_t failed = 0, flawed = 0;
    double longer = 0;
    for (size_t r = 0; shares && passed && r < self->rows; r++) {
        passed[r] = shares[r] >= LEAST_EQUILIBRATED;
        failed += passed[r] == 0;
    }
    for (size_t i = 0; i < self->count; i++) {
        const lehr_field *own = lehr_result_field(self->results[i], "ladder.longer");
        flawed += own != NULL;
        longer = fmax(longer, own ? own->numbers[0] : 0);
    }
    lehr_add_flag(fields, "ladder.equilibrium", failed == 0);
    if (failed == 0)
        return;
    lehr_add_text(fields, "ladder.verdict",
                  "%zu of %zu problems are not in equilibrium at every temperature; the slowest "
                  "should run at least %.0f times as long",
                  flawed, self->count, longer);
    lehr_add_real(fields, "ladder.longer", longer);
}

static void add_all(average *self) {
    lehr_add_integer(&self->fields, "problems", (int64_t)self->count);
    add_common(self, "ladder.temperature");
    add_averages(self);
    add_mean(self, "ladder.acceptance", "ladder.acceptance");
    add_mean(self, "ladder.swap_rate", "ladder.swap_rate");
    add_verdict(self);
    add_common(self, "ladder.wavenumber");
    if (add_common(self, "ladder.q_edges"))
        add_mean(self, "ladder.q_histogram", "ladder.q_histogram");
}

lehr_result *lehr_average(const lehr_result *const *results, size_t count, lehr_error *error) {
    average self = {.results = lehr_alloc(count, sizeof(const lehr_result *))};
    if (!self.results) {
        lehr_out_of_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        if (results[i])
            self.results[self.count++] = results[i];
    lehr_result *result = NULL;
    if (!check_results(&self, error)) {
        self.fields.failed = !find_quantities(&self);
        if (!self.fields.failed)
            add_all(&self);
        result = lehr_result_new(&self.fields, (lehr_result){.objective = NAN}, error);
    }
    free(self.results);
    free(self.keys);
    free(self.names);
    free(self.bins.items);
    return result;
}
