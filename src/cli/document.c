/* Results as JSON and CSV. */
#include "cli/driver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A file's name need not be UTF-8, which JSON must be. */
static json_t *text_value(const char *text) {
    json_t *value = json_string(text);
    char *plain = value ? NULL : strdup(text);
    for (char *at = plain; at && *at; at++)
        if (*at & 0x80)
            *at = '?';
    if (plain)
        value = json_string(plain);
    free(plain);
    return value;
}

static json_t *value_at(const lehr_field *field, size_t index) {
    if (field->type == LEHR_TEXT)
        return text_value(field->texts[index]);
    double number = field->numbers[index];
    if (field->type == LEHR_FLAG)
        return json_boolean(number != 0);
    if (field->type == LEHR_INTEGER && (field->rank == 0 || fabs(number) < 0x1p63))
        return json_integer(field->rank ? (json_int_t)number : field->integer);
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *appended(json_t *array, json_t *value) {
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *list_of(const lehr_field *field, size_t first, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; list && i < count; i++)
        list = appended(list, value_at(field, first + i));
    return list;
}

static json_t *value_of(const lehr_field *field) {
    if (field->rank < 2)
        return field->rank ? list_of(field, 0, field->count) : value_at(field, 0);
    json_t *rows = json_array();
    for (size_t first = 0; rows && first < field->count; first += field->columns)
        rows = appended(rows, list_of(field, first, field->columns));
    return rows;
}

json_t *cli_document(const lehr_field *fields, size_t count) {
    json_t *document = json_object();
    for (size_t i = 0; i < count; i++) {
        json_t *parent = document;
        const char *name = fields[i].name;
        for (const char *dot; (dot = strchr(name, '.')); name = dot + 1) {
            size_t length = (size_t)(dot - name);
            if (!json_object_getn(parent, name, length))
                json_object_setn_new(parent, name, length, json_object());
            parent = json_object_getn(parent, name, length);
        }
        if (json_object_set_new(parent, name, value_of(&fields[i])) != 0) {
            json_decref(document);
            return NULL;
        }
    }
    return document;
}

/* Closes a stream from open_memstream, and writes what it gathered. */
static lehr_status save(FILE *stream, char **text, const size_t *size, bool sound, const char *path,
                        lehr_error *error) {
    sound = stream && !(ferror(stream) | fclose(stream)) && sound;
    lehr_status status = LEHR_OK;
    fflush(stdout); /* the path may lead there too */
    if (!sound)
        status = lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    else if (!path || strcmp(path, "-") == 0)
        fwrite(*text, 1, *size, stdout);
    else
        status = lehr_write_file(path, *text, *size, error);
    free(*text);
    return status;
}

lehr_status cli_write_documents(const json_t *documents, const char *path, lehr_error *error) {
    char *text = NULL;
    size_t size = 0, count = json_is_array(documents) ? json_array_size(documents) : 1;
    FILE *stream = open_memstream(&text, &size);
    bool sound = stream != NULL;
    for (size_t i = 0; sound && i < count; i++)
        sound = json_dumpf(json_is_array(documents) ? json_array_get(documents, i) : documents,
                           stream, JSON_COMPACT) == 0 &&
                fputc('\n', stream) != EOF;
    return save(stream, &text, &size, sound, path, error);
}

lehr_status cli_write_trace(const lehr_result *result, const char *path, lehr_error *error) {
    static const char PREFIX[] = "history.";
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    const lehr_field *steps = lehr_result_field(result, "history.steps");
    for (size_t row = 0; stream && steps && row <= steps->count; row++) {
        const char *separator = "";
        for (const lehr_field *field = result->fields; field < result->fields + result->field_count;
             field++) {
            if (strncmp(field->name, PREFIX, strlen(PREFIX)) != 0)
                continue;
            fputs(separator, stream);
            separator = ",";
            if (row == 0)
                fputs(field->name + strlen(PREFIX), stream);
            else if (isfinite(field->numbers[row - 1]))
                fprintf(stream, "%.15g", field->numbers[row - 1]);
        }
        fputc('\n', stream);
    }
    return save(stream, &text, &size, true, path, error);
}
