/* A table's rows as a trained network's inputs. */
#include "formats/table/table.h"
#include "models/network/problem.h"
#include "support/memory.h"
#include "support/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct job {
    const lehr_table *table;
    const char *const *names, *const
                                  *columns; /* of the inputs, and of the columns they come from */
    const double *means;
    size_t inputs;
    double *features;
} job;

/* What follows "COLUMN=" in an input's name, or NULL if the input is the column's number. */
static const char *category_of(const job *work, size_t input) {
    const char *rest = work->names[input] + strlen(work->columns[input]);
    return *rest ? rest + 1 : NULL;
}

/* Where the inputs end that come from the same column as this one. */
static size_t end_of_group(const job *work, size_t first) {
    size_t end = first + 1;
    while (end < work->inputs && category_of(work, end) &&
           strcmp(work->columns[end], work->columns[first]) == 0)
        end++;
    return end;
}

/* If the column had empty cells in training, the next input flags them. */
static lehr_status read_numbers(const job *work, size_t column, size_t input, bool flagged,
                                lehr_error *error) {
    for (size_t row = 0; row < lehr_table_rows(work->table); row++) {
        double *features = work->features + row * work->inputs + input;
        if (flagged && lehr_table_lacks_number(work->table, row, column)) {
            features[0] = work->means[input];
            features[1] = 1;
        } else if (lehr_table_number(work->table, row, column, features, error)) {
            return LEHR_ERROR_INPUT;
        }
    }
    return LEHR_OK;
}

static lehr_status read_categories(const job *work, size_t column, size_t first, size_t end,
                                   lehr_error *error) {
    lehr_names categories = {0};
    lehr_status status = lehr_table_check_text(work->table, column, error);
    for (size_t input = first; !status && input < end; input++)
        if (lehr_names_add(&categories, category_of(work, input)) < 0)
            status = lehr_out_of_memory(error);
    for (size_t row = 0; !status && row < lehr_table_rows(work->table); row++) {
        lehr_spare spare;
        int32_t category =
            lehr_names_find(&categories, lehr_table_label(work->table, row, column, &spare));
        if (category >= 0)
            work->features[row * work->inputs + first + (size_t)category] = 1;
        else
            status = lehr_table_fail(work->table, row, column,
                                     "which is no category that the network was trained on: spell "
                                     "it as there, or remove the row",
                                     error);
    }
    lehr_names_free(&categories);
    return status;
}

static lehr_status read_features(const job *work, lehr_error *error) {
    size_t groups = 0;
    for (size_t first = 0; first < work->inputs; first = end_of_group(work, first))
        groups++;
    /* Numbered columns close up when the label's column is left out. */
    double number;
    bool in_order = !lehr_table_has_header(work->table) &&
                    lehr_table_columns(work->table) == groups &&
                    lehr_parse_number(work->columns[0], &number);
    lehr_status status = LEHR_OK;
    for (size_t group = 0, first = 0; !status && group < groups; group++) {
        size_t end = end_of_group(work, first);
        size_t column =
            in_order ? group : lehr_table_pick(work->table, work->columns[first], error);
        if (column == LEHR_NO_COLUMN)
            status = LEHR_ERROR_INPUT;
        else if (category_of(work, first))
            status = read_categories(work, column, first, end, error);
        else
            status = read_numbers(work, column, first, end > first + 1, error);
        first = end;
    }
    return status;
}

lehr_status lehr_predict_table(const lehr_predictor *predictor, const lehr_table *table,
                               double *predictions, lehr_error *error) {
    if (!predictor || !table)
        return lehr_fail(error, LEHR_ERROR_USAGE, "lehr_predict_table was given a null pointer");
    size_t rows = lehr_table_rows(table);
    job work = {.table = table,
                .columns = lehr_predictor_columns(predictor),
                .means = lehr_predictor_means(predictor)};
    work.names = lehr_predictor_inputs(predictor, &work.inputs);
    double bytes = (double)rows * (double)work.inputs * sizeof *work.features;
    if (lehr_check_memory(bytes, "the table's inputs", error))
        return LEHR_ERROR_MEMORY;
    work.features = lehr_alloc(rows, work.inputs * sizeof *work.features);
    lehr_status status = work.features ? read_features(&work, error) : lehr_out_of_memory(error);
    if (!status)
        status = lehr_predict(predictor, work.features, rows, work.inputs, predictions, error);
    free(work.features);
    return status;
}
