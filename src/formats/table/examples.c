/* Tables as examples to train a network on, or to predict for. */
#include "engine/model.h"
#include "formats/table/table.h"
#include "support/memory.h"

#include <inttypes.h>
#include <lehr/network.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct reading {
    const lehr_table *table;
    size_t label;
    bool *unused;        /* per column */
    char (*numbers)[24]; /* per column: its name, if the table has no header */
    const char **names, **texts;
    double *features, *values;
    lehr_examples examples;
    size_t lone; /* a row with a label that no other has, where that is odd; or SIZE_MAX */
} reading;

static const char *name_of(reading *read, size_t column) {
    if (lehr_table_has_header(read->table))
        return lehr_table_name(read->table, column);
    snprintf(read->numbers[column], sizeof *read->numbers, "%zu", column + 1);
    return read->numbers[column];
}

static lehr_status read_inputs(reading *read, lehr_error *error) {
    const lehr_table *table = read->table;
    size_t columns = lehr_table_columns(table), inputs = 0;
    /* A column without a name, such as an index, could not be found again. */
    for (size_t c = 0; c < columns; c++) {
        read->unused[c] |= c == read->label || !*name_of(read, c);
        inputs += !read->unused[c];
    }
    read->features = lehr_alloc(lehr_table_rows(table), inputs * sizeof *read->features);
    if (!read->features)
        return lehr_out_of_memory(error);
    for (size_t c = 0, i = 0; c < columns; c++) {
        if (read->unused[c])
            continue;
        if (lehr_table_check_text(table, c, error))
            return LEHR_ERROR_INPUT;
        if (!lehr_table_is_numeric(table, c))
            return lehr_table_fail(table, 0, c,
                                   "but an input needs numbers; name it as the label, or as a "
                                   "column to ignore",
                                   error);
        read->names[i] = name_of(read, c);
        if (lehr_table_pick(table, read->names[i], error) == LEHR_NO_COLUMN || /* two of one name */
            lehr_table_numbers(table, c, read->features + i++, inputs, error))
            return LEHR_ERROR_INPUT;
    }
    read->examples = (lehr_examples){.rows = lehr_table_rows(table),
                                     .inputs = inputs,
                                     .features = read->features,
                                     .names = read->names};
    return LEHR_OK;
}

/* In letter case, or in a full stop at the end. Other signs matter: A+ is not A-. */
static bool spelt_alike(const char *a, const char *b) {
    size_t lengths[2] = {strlen(a), strlen(b)};
    lengths[0] -= lengths[0] > 1 && a[lengths[0] - 1] == '.';
    lengths[1] -= lengths[1] > 1 && b[lengths[1] - 1] == '.';
    return lengths[0] == lengths[1] && strncasecmp(a, b, lengths[0]) == 0;
}

/* "Yes" beside "yes" is more often a slip than a class of its own. Other slips show as a label
 * that occurs once. */
static lehr_status check_spellings(reading *read, lehr_error *error) {
    size_t first[LEHR_MAX_CLASSES], count = 0;
    bool repeats[LEHR_MAX_CLASSES];
    for (size_t row = 0; row < read->examples.rows && count < LEHR_MAX_CLASSES; row++) {
        size_t k = 0;
        while (k < count && strcmp(read->texts[first[k]], read->texts[row]) != 0)
            k++;
        repeats[k] = k < count;
        if (repeats[k])
            continue;
        for (k = 0; k < count; k++) {
            if (!spelt_alike(read->texts[first[k]], read->texts[row]))
                continue;
            char fault[320];
            snprintf(fault, sizeof fault,
                     "and line %" PRId64 " has \"%s\"; spell them alike, or set the task to "
                     "classify if they are two classes",
                     lehr_table_line(read->table, first[k]), read->texts[first[k]]);
            return lehr_table_fail(read->table, row, read->label, fault, error);
        }
        first[count++] = row;
    }
    for (size_t k = count; k-- > 0 && 4 * count <= read->examples.rows;)
        read->lone = repeats[k] ? read->lone : first[k];
    return LEHR_OK;
}

/* Labels such as 01 are codes, which must come back as they were written. */
static bool has_codes(const reading *read) {
    for (size_t row = 0; row < read->examples.rows; row++) {
        const char *text = lehr_table_text(read->table, row, read->label);
        if (text[0] == '0' && text[1] && !text[strspn(text, "0123456789")])
            return true;
    }
    return false;
}

static lehr_status read_labels(reading *read, const char *task, lehr_error *error) {
    const lehr_table *table = read->table;
    read->examples.label = name_of(read, read->label);
    if (lehr_table_check_text(table, read->label, error))
        return LEHR_ERROR_INPUT;
    bool told_to_classify = task && strcmp(task, "classify") == 0;
    if ((lehr_table_is_numeric(table, read->label) && !has_codes(read)) ||
        (task && strcmp(task, "regress") == 0)) {
        read->examples.values = read->values;
        /* Classes may be 1, 2 and "3+", but only the user can tell that from a missing value. */
        if (!lehr_table_numbers(table, read->label, read->values, 1,
                                told_to_classify ? NULL : error))
            return LEHR_OK;
        if (!told_to_classify)
            return LEHR_ERROR_INPUT;
    }
    read->examples.values = NULL;
    read->examples.texts = read->texts;
    for (size_t row = 0; row < read->examples.rows; row++)
        if (!*(read->texts[row] = lehr_table_text(table, row, read->label)))
            return lehr_table_fail(table, row, read->label, "but every row needs a label", error);
    return told_to_classify ? LEHR_OK : check_spellings(read, error);
}

static lehr_problem *problem_from(reading *read, const char *label, const char *const *ignore,
                                  size_t ignored, const lehr_training *training,
                                  lehr_error *error) {
    const lehr_table *table = read->table;
    read->label = label ? lehr_table_pick(table, label, error) : lehr_table_columns(table) - 1;
    if (read->label == LEHR_NO_COLUMN)
        return NULL;
    for (size_t i = 0; i < ignored; i++) {
        size_t column = lehr_table_pick(table, ignore[i], error);
        if (column == LEHR_NO_COLUMN)
            return NULL;
        read->unused[column] = true;
    }
    while (!label && read->label > 0 && read->unused[read->label])
        read->label--;
    if (read_inputs(read, error) || read_labels(read, training ? training->task : NULL, error))
        return NULL;
    lehr_error cause;
    lehr_problem *problem = lehr_network(&read->examples, training, &cause);
    if (!problem) {
        bool in_file = cause.status == LEHR_ERROR_INPUT;
        lehr_fail(error, cause.status, "%s%s%s", in_file ? lehr_table_file(table) : "",
                  in_file ? ": " : "", cause.message);
        return NULL;
    }
    lehr_add_fields(&problem->fields, &table->fields);
    if (read->lone != SIZE_MAX)
        lehr_add_text(&problem->fields, "input.doubt",
                      "only line %" PRId64 " has the label \"%s\", which may be misspelt",
                      lehr_table_line(table, read->lone), read->texts[read->lone]);
    return lehr_keep_if_whole(problem, error);
}

lehr_problem *lehr_network_table(const lehr_table *table, const char *label,
                                 const char *const *ignore, size_t ignored,
                                 const lehr_training *training, lehr_error *error) {
    if (!table) /* its constructor has written the error */
        return NULL;
    size_t rows = lehr_table_rows(table), columns = lehr_table_columns(table);
    reading read = {.table = table,
                    .lone = SIZE_MAX,
                    .unused = lehr_alloc(columns, sizeof *read.unused),
                    .numbers = lehr_alloc(columns, sizeof *read.numbers),
                    .names = lehr_alloc(columns, sizeof *read.names),
                    .texts = lehr_alloc(rows, sizeof *read.texts),
                    .values = lehr_alloc(rows, sizeof *read.values)};
    lehr_problem *problem = NULL;
    if (read.unused && read.numbers && read.names && read.texts && read.values)
        problem = problem_from(&read, label, ignore, ignored, training, error);
    else
        lehr_out_of_memory(error);
    free(read.unused);
    free(read.numbers);
    free(read.names);
    free(read.texts);
    free(read.features);
    free(read.values);
    return problem;
}

lehr_problem *lehr_network_read(const char *path, const char *label, const char *const *ignore,
                                size_t ignored, const lehr_training *training, lehr_error *error) {
    lehr_table *table = lehr_table_read(path, error);
    lehr_problem *problem = lehr_network_table(table, label, ignore, ignored, training, error);
    lehr_table_free(table);
    return problem;
}

lehr_status lehr_predict_table(const lehr_predictor *predictor, const lehr_table *table,
                               double *predictions, lehr_error *error) {
    if (!predictor || !table)
        return lehr_fail(error, LEHR_ERROR_USAGE, "lehr_predict_table was given a null pointer");
    size_t inputs, rows = lehr_table_rows(table);
    const char *const *names = lehr_predictor_inputs(predictor, &inputs);
    /* Numbered columns close up when the label's column is left out. */
    double number;
    bool in_order = !lehr_table_has_header(table) && lehr_table_columns(table) == inputs &&
                    lehr_parse_number(names[0], &number);
    size_t *columns = lehr_alloc(inputs, sizeof *columns);
    if (!columns)
        return lehr_out_of_memory(error);
    lehr_status status = LEHR_OK;
    for (size_t i = 0; i < inputs && !status; i++) {
        columns[i] = in_order ? i : lehr_table_pick(table, names[i], error);
        status = columns[i] == LEHR_NO_COLUMN ? LEHR_ERROR_INPUT : LEHR_OK;
    }
    double *features = status ? NULL : lehr_alloc(rows, inputs * sizeof *features);
    if (!status && !features)
        status = lehr_out_of_memory(error);
    for (size_t i = 0; i < inputs && !status; i++)
        status = lehr_table_numbers(table, columns[i], features + i, inputs, error);
    if (!status)
        status = lehr_predict(predictor, features, rows, inputs, predictions, error);
    free(columns);
    free(features);
    return status;
}
