/* Tables as examples to train a network on. */
#include "formats/table/table.h"
#include "models/network/problem.h"
#include "support/memory.h"
#include "support/names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* What a column gives the network. */
typedef struct source {
    bool unused;
    char number[24];       /* its name, if the table has no header */
    size_t gaps;           /* missing cells */
    lehr_names categories; /* of a column of text */
} source;

typedef struct reading {
    const lehr_table *table;
    size_t label;
    size_t *rows, row_count; /* those that have a label */
    source *sources;         /* per column */
    lehr_names inputs, input_columns, categorical;
    lehr_names ignored; /* without being asked */
    size_t filled;
    const char **texts;
    double *features, *values;
    lehr_examples examples;
    size_t lone; /* a row with a label that no other has, where that is odd; or LEHR_NO_ROW */
} reading;

static const char *name_of(reading *read, size_t column) {
    if (lehr_table_has_header(read->table))
        return lehr_table_name(read->table, column);
    char *number = read->sources[column].number;
    snprintf(number, sizeof read->sources->number, "%zu", column + 1);
    return number;
}

static const char *cell_of(const reading *read, size_t k, size_t column) {
    return lehr_table_text(read->table, read->rows[k], column);
}

/* In letter case, or in a full stop at the end. Other signs matter: A+ is not A-. */
static bool spelt_alike(const char *a, const char *b) {
    size_t lengths[2] = {strlen(a), strlen(b)};
    lengths[0] -= lengths[0] > 1 && a[lengths[0] - 1] == '.';
    lengths[1] -= lengths[1] > 1 && b[lengths[1] - 1] == '.';
    return lengths[0] == lengths[1] && strncasecmp(a, b, lengths[0]) == 0;
}

/* Collects a column's words, up to one more than LEHR_MAX_CLASSES. "Yes" beside "yes" is more often
 * a slip than a category of its own. Other slips show as a word that occurs once, and `lone` gets
 * the first row of such a one. */
static lehr_status collect_words(reading *read, size_t column, lehr_names *words, size_t *lone,
                                 lehr_error *error) {
    size_t first[LEHR_MAX_CLASSES + 1];
    bool repeats[LEHR_MAX_CLASSES + 1];
    for (size_t k = 0; k < read->row_count && words->count <= LEHR_MAX_CLASSES; k++) {
        const char *text = cell_of(read, k, column);
        int32_t known = words->count, word = lehr_names_add(words, text);
        if (word < 0)
            return lehr_out_of_memory(error);
        repeats[word] = word < known;
        if (repeats[word])
            continue;
        first[word] = read->rows[k];
        /* Single letters, as in a genotype, differ by their case. */
        for (int32_t other = 0; other < known && (column == read->label || strlen(text) > 1);
             other++) {
            if (!spelt_alike(lehr_names_at(words, other), text))
                continue;
            char fault[320];
            snprintf(fault, sizeof fault,
                     "and line %" PRId64 " has \"%.80s\"; spell them alike, or %s",
                     lehr_table_line(read->table, first[other]), lehr_names_at(words, other),
                     column == read->label ? "set the task to classify if they are two classes"
                                           : "further apart if they are two categories");
            return lehr_table_fail(read->table, read->rows[k], column, fault, error);
        }
    }
    for (int32_t word = words->count - 1; lone && word >= 0; word--)
        *lone = repeats[word] ? *lone : first[word];
    return LEHR_OK;
}

/* `category` is NULL for the column's own number. */
static bool add_input(reading *read, const char *column, const char *category) {
    char *name = NULL;
    if (category && asprintf(&name, "%s=%s", column, category) < 0)
        return false;
    const char *input = category ? name : column;
    bool added = lehr_names_append(&read->inputs, input, strlen(input)) &&
                 lehr_names_append(&read->input_columns, column, strlen(column));
    free(name);
    return added;
}

static lehr_status plan_categories(reading *read, size_t column, lehr_error *error) {
    lehr_names *categories = &read->sources[column].categories;
    const char *name = name_of(read, column);
    lehr_status status = collect_words(read, column, categories, NULL, error);
    if (status)
        return status;
    if (categories->count > LEHR_MAX_CLASSES ||
        (categories->count > 2 && 2 * (size_t)categories->count > read->row_count))
        return lehr_table_fail(read->table, read->rows[0], column,
                               "and its texts repeat too seldom to be categories: write them as "
                               "numbers, or leave the column out with --ignore",
                               error);
    bool added = lehr_names_append(&read->categorical, name, strlen(name));
    for (int32_t k = 0; added && k < categories->count; k++)
        added = add_input(read, name, lehr_names_at(categories, k));
    return added ? LEHR_OK : lehr_out_of_memory(error);
}

/* In sorted rows, a network would learn the labels from their numbers. A column that the user
 * chose is kept. */
static bool numbers_rows(const lehr_table *table, size_t column) {
    static const char *const HEADINGS[] = {"id", "Unnamed: 0", NULL};
    return table->column_count > 2 && !table->roles &&
           lehr_likeness_to(lehr_table_name(table, column), HEADINGS) == LEHR_IS_WORD &&
           lehr_table_counts_rows(table, column);
}

/* Names the inputs that a column gives. */
static lehr_status plan_inputs(reading *read, size_t column, lehr_error *error) {
    const lehr_table *table = read->table;
    source *from = &read->sources[column];
    const char *name = name_of(read, column);
    for (size_t k = 0; !from->unused && k < read->row_count; k++)
        from->gaps += lehr_table_is_missing(table, read->rows[k], column);
    /* A column without a name, such as an index, could not be found again. */
    from->unused |= column == read->label || !*name;
    if (from->unused)
        return LEHR_OK;
    from->unused = from->gaps == read->row_count || numbers_rows(table, column);
    if (from->unused)
        return lehr_names_append(&read->ignored, name, strlen(name)) ? LEHR_OK
                                                                     : lehr_out_of_memory(error);
    if (lehr_table_pick(table, name, error) == LEHR_NO_COLUMN || /* two of one name */
        ((!lehr_table_is_numeric(table, column) || !lehr_is_utf8(name)) &&
         lehr_table_check_text(table, column, error)))
        return LEHR_ERROR_INPUT;
    if (!lehr_table_is_numeric(table, column))
        return plan_categories(read, column, error);
    read->filled += from->gaps;
    bool added = add_input(read, name, NULL) && (from->gaps == 0 || add_input(read, name, ""));
    return added ? LEHR_OK : lehr_out_of_memory(error);
}

static lehr_status read_row(const reading *read, size_t k, double *features, lehr_error *error) {
    const lehr_table *table = read->table;
    for (size_t c = 0; c < lehr_table_columns(table); c++) {
        const source *from = &read->sources[c];
        if (from->unused)
            continue;
        if (from->categories.count > 0) {
            features[lehr_names_find(&from->categories, cell_of(read, k, c))] = 1;
            features += from->categories.count;
            continue;
        }
        if (from->gaps > 0 && lehr_table_is_missing(table, read->rows[k], c)) {
            features[0] = NAN;
            features[1] = 1;
        } else if (lehr_table_number(table, read->rows[k], c, features, error)) {
            return LEHR_ERROR_INPUT;
        }
        features += from->gaps > 0 ? 2 : 1;
    }
    return LEHR_OK;
}

static lehr_status read_inputs(reading *read, lehr_error *error) {
    lehr_status status = LEHR_OK;
    for (size_t c = 0; !status && c < lehr_table_columns(read->table); c++)
        status = plan_inputs(read, c, error);
    size_t inputs = (size_t)read->inputs.count;
    double bytes = (double)read->row_count * (double)inputs * sizeof *read->features;
    if (status || (status = lehr_check_memory(bytes, "the table's inputs", error)))
        return status;
    read->features = lehr_alloc(read->row_count, inputs * sizeof *read->features);
    read->examples = (lehr_examples){.rows = read->row_count,
                                     .inputs = inputs,
                                     .features = read->features,
                                     .names = lehr_names_list(&read->inputs)};
    if (!read->features || !read->examples.names)
        return lehr_out_of_memory(error);
    for (size_t k = 0; !status && k < read->row_count; k++)
        status = read_row(read, k, read->features + k * inputs, error);
    return status;
}

/* Labels such as 01 are codes, which must come back as they were written. */
static bool has_codes(const reading *read) {
    for (size_t k = 0; k < read->row_count; k++) {
        const char *text = cell_of(read, k, read->label);
        if (text[0] == '0' && text[1] && !text[strspn(text, "0123456789")])
            return true;
    }
    return false;
}

/* Such as $2.50 or 15%. */
static bool is_amount(const char *text) {
    static const char *const SIGNS[] = {"$", "%", "\u20AC", "\u00A3", "\u00A5"};
    static const char FIGURES[] = "0123456789.,+- ";
    const char *sign = text + strspn(text, FIGURES);
    for (size_t i = 0; i < sizeof SIGNS / sizeof *SIGNS; i++) {
        size_t length = strlen(SIGNS[i]);
        if (strncmp(sign, SIGNS[i], length) == 0)
            return strpbrk(text, "0123456789") && !sign[length + strspn(sign + length, FIGURES)];
    }
    return false;
}

static bool has_amounts(const reading *read) {
    for (size_t k = 0; k < read->row_count; k++)
        if (!is_amount(cell_of(read, k, read->label)))
            return false;
    return true;
}

static lehr_status read_values(reading *read, lehr_error *error) {
    lehr_status status = LEHR_OK;
    for (size_t k = 0; !status && k < read->row_count; k++)
        status =
            lehr_table_number(read->table, read->rows[k], read->label, &read->values[k], error);
    read->examples.values = status ? NULL : read->values;
    return status;
}

static lehr_status read_labels(reading *read, const char *task, lehr_error *error) {
    const lehr_table *table = read->table;
    read->examples.label = name_of(read, read->label);
    if (lehr_table_check_text(table, read->label, error))
        return LEHR_ERROR_INPUT;
    bool told_to_classify = task && strcmp(task, "classify") == 0;
    if ((lehr_table_is_numeric(table, read->label) && !has_codes(read)) ||
        (task && strcmp(task, "regress") == 0)) {
        /* Classes may be 1, 2 and "3+", but only the user can tell that from a faulty value. */
        bool may_be_words = told_to_classify && !table->columns[read->label].numbers;
        lehr_status status = read_values(read, may_be_words ? NULL : error);
        if (!status || !may_be_words)
            return status;
    }
    read->examples.texts = read->texts;
    for (size_t k = 0; k < read->row_count; k++)
        read->texts[k] = cell_of(read, k, read->label);
    if (told_to_classify)
        return LEHR_OK;
    if (has_amounts(read))
        return lehr_table_fail(table, read->rows[0], read->label,
                               "which would be a class: write amounts as plain numbers, or set the "
                               "task to classify",
                               error);
    enum { ROWS_PER_CLASS = 4 }; /* with fewer, a class of one row is nothing odd */
    lehr_names classes = {0};
    lehr_status status = collect_words(read, read->label, &classes, &read->lone, error);
    if (ROWS_PER_CLASS * (size_t)classes.count > read->row_count)
        read->lone = LEHR_NO_ROW;
    lehr_names_free(&classes);
    return status;
}

static lehr_status choose_columns(reading *read, const char *label, const char *const *ignore,
                                  size_t ignored, lehr_error *error) {
    const lehr_table *table = read->table;
    read->label = label ? lehr_table_pick(table, label, error) : lehr_table_columns(table) - 1;
    if (read->label == LEHR_NO_COLUMN)
        return LEHR_ERROR_INPUT;
    for (size_t i = 0; i < ignored; i++) {
        size_t column = lehr_table_pick(table, ignore[i], error);
        if (column == LEHR_NO_COLUMN)
            return LEHR_ERROR_INPUT;
        read->sources[column].unused = true;
    }
    while (!label && read->label > 0 && read->sources[read->label].unused)
        read->label--;
    for (size_t row = 0; row < lehr_table_rows(table); row++)
        if (!lehr_table_is_missing(table, row, read->label))
            read->rows[read->row_count++] = row;
    if (read->row_count > 0)
        return LEHR_OK;
    return lehr_table_refuse(table, LEHR_NO_ROW, error,
                             "no row has a label in column \"%.80s\": name another with --label",
                             name_of(read, read->label));
}

static void add_names(lehr_fields *fields, const char *field, const lehr_names *names) {
    const char **list = lehr_names_list(names);
    if (list)
        lehr_add_texts(fields, field, list, (size_t)names->count);
    else
        fields->failed = true;
    free(list);
}

static void describe(const reading *read, lehr_fields *fields) {
    const lehr_table *table = read->table;
    size_t left_out = lehr_table_rows(table) - read->row_count;
    lehr_add_fields(fields, &table->fields);
    if (read->categorical.count > 0 || read->filled > 0)
        add_names(fields, "network.input_columns", &read->input_columns);
    if (read->categorical.count > 0)
        add_names(fields, "input.categorical", &read->categorical);
    if (read->ignored.count > 0)
        add_names(fields, "input.ignored", &read->ignored);
    if (read->filled > 0)
        lehr_add_integer(fields, "input.filled_cells", (int64_t)read->filled);
    if (left_out > 0)
        lehr_add_integer(fields, "input.rows_left_out", (int64_t)left_out);
    if (read->lone != LEHR_NO_ROW)
        lehr_add_text(fields, "input.doubt",
                      "only line %" PRId64 " has the label \"%s\", which may be misspelt",
                      lehr_table_line(table, read->lone),
                      lehr_table_text(table, read->lone, read->label));
}

static lehr_problem *make_problem(reading *read, const lehr_training *training, lehr_error *error) {
    if (read_inputs(read, error) || read_labels(read, training ? training->task : NULL, error))
        return NULL;
    lehr_error cause;
    lehr_problem *problem = lehr_network_with_gaps(
        &read->examples, read->filled > 0 ? read->features : NULL, training, &cause);
    if (problem)
        describe(read, &problem->fields);
    else if (cause.status == LEHR_ERROR_INPUT)
        lehr_table_refuse(read->table, LEHR_NO_ROW, error, "%s", cause.message);
    else
        lehr_fail(error, cause.status, "%s", cause.message);
    return lehr_keep_if_whole(problem, error);
}

lehr_problem *lehr_network_table(const lehr_table *table, const char *label,
                                 const char *const *ignore, size_t ignored,
                                 const lehr_training *training, lehr_error *error) {
    if (!table) /* its constructor has written the error */
        return NULL;
    size_t rows = lehr_table_rows(table), columns = lehr_table_columns(table);
    reading read = {.table = table,
                    .lone = LEHR_NO_ROW,
                    .rows = lehr_alloc(rows, sizeof *read.rows),
                    .sources = lehr_alloc(columns, sizeof *read.sources),
                    .texts = lehr_alloc(rows, sizeof *read.texts),
                    .values = lehr_alloc(rows, sizeof *read.values)};
    lehr_problem *problem = NULL;
    if (!read.rows || !read.sources || !read.texts || !read.values)
        lehr_out_of_memory(error);
    else if (choose_columns(&read, label, ignore, ignored, error) == LEHR_OK)
        problem = make_problem(&read, training, error);
    for (size_t c = 0; read.sources && c < columns; c++)
        lehr_names_free(&read.sources[c].categories);
    lehr_names_free(&read.inputs);
    lehr_names_free(&read.input_columns);
    lehr_names_free(&read.categorical);
    lehr_names_free(&read.ignored);
    free((void *)read.examples.names);
    free(read.rows);
    free(read.sources);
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
