#include "cli/network/network.h"

#include "cli/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void free_fields(lehr_field *fields, size_t count) {
    for (size_t i = 0; fields && i < count; i++) {
        free((void *)fields[i].name);
        free((void *)fields[i].numbers);
        free((void *)fields[i].texts);
    }
    free(fields);
}

/* A value that is neither all words nor all numbers becomes NaN, which the library refuses. */
static bool to_field(const char *key, const json_t *value, lehr_field *field) {
    size_t count = json_is_array(value) ? json_array_size(value) : 1, words = 0;
    char *name = NULL;
    double *numbers = calloc(count + 1, sizeof *numbers);
    const char **texts = calloc(count + 1, sizeof *texts);
    if (asprintf(&name, "network.%s", key) < 0)
        name = NULL;
    *field = (lehr_field){.name = name, .count = count, .numbers = numbers, .texts = texts};
    if (!name || !numbers || !texts)
        return false;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
        numbers[i] = json_is_number(item) ? json_number_value(item) : NAN;
        texts[i] = json_string_value(item);
        words += texts[i] != NULL;
    }
    field->type = words == count ? LEHR_TEXT : LEHR_REAL;
    return true;
}

static lehr_predictor *predictor_in(json_t *network, lehr_error *error) {
    lehr_field *fields = calloc(json_object_size(network) + 1, sizeof *fields);
    size_t count = 0;
    bool sound = fields != NULL;
    for (void *at = json_object_iter(network); at && sound; at = json_object_iter_next(network, at))
        sound = to_field(json_object_iter_key(at), json_object_iter_value(at), &fields[count++]);
    lehr_predictor *predictor = sound ? lehr_predictor_new(fields, count, error) : NULL;
    if (!sound)
        lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    free_fields(fields, count);
    return predictor;
}

static lehr_predictor *read_model(const char *path, lehr_error *error) {
    json_t *document = cli_read_result(path, error);
    if (!document)
        return NULL;
    lehr_error fault;
    lehr_predictor *predictor = predictor_in(json_object_get(document, "network"), &fault);
    if (!predictor)
        lehr_fail(error, fault.status, "%s: %s", path, fault.message);
    json_decref(document);
    return predictor;
}

/* Text that a spreadsheet would run as a formula gets an apostrophe before it. */
static void print_cell(const char *text, char end, FILE *out) {
    double number;
    bool formula = *text && strchr("=+-@\t\r", *text) &&
                   !(lehr_parse_number(text, &number) && isfinite(number));
    bool quoted = formula || strpbrk(text, ",;\"\t\r\n") || *text == '#';
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fprintf(out, "%s%c", quoted ? "\"" : "", end);
}

typedef struct job {
    lehr_predictor *predictor;
    lehr_table *table;
    size_t *kept, kept_count;
    double *predictions;
} job;

static void print_rows(const job *work, FILE *out) {
    size_t class_count;
    const char *const *classes = lehr_predictor_classes(work->predictor, &class_count);
    for (size_t k = 0; k < work->kept_count; k++)
        print_cell(lehr_table_name(work->table, work->kept[k]), ',', out);
    const char *label = lehr_predictor_label(work->predictor);
    print_cell(*label ? label : "prediction", '\n', out);
    for (size_t row = 0; row < lehr_table_rows(work->table); row++) {
        for (size_t k = 0; k < work->kept_count; k++)
            print_cell(lehr_table_text(work->table, row, work->kept[k]), ',', out);
        if (classes)
            print_cell(classes[(size_t)work->predictions[row]], '\n', out);
        else
            fprintf(out, "%.15g\n", work->predictions[row]);
    }
}

static lehr_status write_rows(const job *work, const char *path, lehr_error *error) {
    if (!path || strcmp(path, "-") == 0) {
        print_rows(work, stdout);
        return LEHR_OK;
    }
    lehr_output *output = lehr_output_open(path, error);
    if (!output)
        return error->status;
    print_rows(work, lehr_output_stream(output));
    return lehr_output_close(output, error);
}

static lehr_status run(const cli_call *call, job *work, lehr_error *error) {
    lehr_reading reading = cli_reading(call);
    if (!(work->predictor = read_model(call->operands[0], error)) ||
        !(work->table = lehr_table_read_as(call->operands[1], &reading, error)))
        return error->status;
    work->kept = calloc((size_t)call->given_count + 1, sizeof *work->kept);
    work->predictions = calloc(lehr_table_rows(work->table), sizeof *work->predictions);
    if (!work->kept || !work->predictions)
        return lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    for (const char *name; (name = cli_flag_at(call, "keep", (int)work->kept_count));) {
        size_t column = lehr_table_find(work->table, name, error);
        if (column == LEHR_NO_COLUMN || lehr_table_check_text(work->table, column, error))
            return error->status;
        work->kept[work->kept_count++] = column;
    }
    if (lehr_predict_table(work->predictor, work->table, work->predictions, error))
        return error->status;
    return write_rows(work, cli_flag(call, "output"), error);
}

lehr_status cli_predict(cli_call *call, lehr_error *error) {
    job work = {0};
    lehr_status status = run(call, &work, error);
    lehr_predictor_free(work.predictor);
    lehr_table_free(work.table);
    free(work.kept);
    free(work.predictions);
    return status;
}
