/* Results as JSON and CSV. Values go out one at a time, so that writing takes no memory. */
#include "cli/driver.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct json_writer {
    const lehr_field *fields;
    size_t count;
    FILE *out;
    bool starved; /* a value is missing, for want of memory */
} json_writer;

/* The fields whose names start with the same `length` characters as `name`, as "ladder." does. */
typedef struct field_group {
    const char *name;
    size_t length;
} field_group;

/* A file's name need not be UTF-8, which JSON must be. */
json_t *cli_text(const char *text) {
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

json_t *cli_real(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

/* Takes over the reference to `value`. */
static void put(json_writer *writer, json_t *value) {
    if (json_dumpf(value, writer->out, JSON_COMPACT | JSON_ENCODE_ANY) != 0 && !ferror(writer->out))
        writer->starved = true;
    json_decref(value);
}

static void put_value(json_writer *writer, const lehr_field *field, size_t index) {
    if (field->type == LEHR_TEXT) {
        put(writer, cli_text(field->texts[index]));
        return;
    }
    double number = field->numbers[index];
    if (field->type == LEHR_FLAG)
        fputs(number != 0 ? "true" : "false", writer->out);
    else if (field->type == LEHR_INTEGER && field->rank == 0)
        fprintf(writer->out, "%" PRId64, field->integer);
    else if (field->type == LEHR_INTEGER && fabs(number) < 0x1p63)
        fprintf(writer->out, "%" PRId64, (int64_t)number);
    else
        put(writer, cli_real(number));
}

static void put_list(json_writer *writer, const lehr_field *field, size_t first, size_t count) {
    putc('[', writer->out);
    for (size_t i = 0; i < count && !ferror_unlocked(writer->out); i++) {
        if (i > 0)
            putc_unlocked(',', writer->out);
        put_value(writer, field, first + i);
    }
    putc(']', writer->out);
}

static void put_field(json_writer *writer, const lehr_field *field) {
    if (field->rank == 0) {
        put_value(writer, field, 0);
    } else if (field->rank == 1) {
        put_list(writer, field, 0, field->count);
    } else {
        putc('[', writer->out);
        for (size_t first = 0; first < field->count; first += field->columns) {
            if (first > 0)
                putc(',', writer->out);
            put_list(writer, field, first, field->columns);
        }
        putc(']', writer->out);
    }
}

/* The first field that is named by these `length` characters, or nested under them; or NULL. */
static const lehr_field *first_under(const json_writer *writer, field_group group, const char *key,
                                     size_t length) {
    for (const lehr_field *field = writer->fields; field < writer->fields + writer->count;
         field++) {
        if (strncmp(field->name, group.name, group.length) != 0)
            continue;
        const char *rest = field->name + group.length;
        if (strcspn(rest, ".") == length && strncmp(rest, key, length) == 0)
            return field;
    }
    return NULL;
}

static void put_key(json_writer *writer, const char *key, size_t length, size_t *members) {
    if ((*members)++ > 0)
        putc(',', writer->out);
    put(writer, json_stringn(key, length));
    putc(':', writer->out);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a field's name has dots
static void put_group(json_writer *writer, field_group group, json_t *additions) {
    size_t members = 0;
    putc('{', writer->out);
    for (const lehr_field *field = writer->fields; field < writer->fields + writer->count;
         field++) {
        if (strncmp(field->name, group.name, group.length) != 0)
            continue;
        const char *key = field->name + group.length;
        size_t length = strcspn(key, ".");
        if (first_under(writer, group, key, length) != field)
            continue;
        put_key(writer, key, length, &members);
        json_t *added = json_object_getn(additions, key, length);
        if (key[length] == '.')
            put_group(writer, (field_group){field->name, group.length + length + 1}, added);
        else if (added)
            put(writer, json_incref(added));
        else
            put_field(writer, field);
    }
    const char *key;
    json_t *added;
    json_object_foreach(additions, key, added) {
        if (first_under(writer, group, key, strlen(key)))
            continue;
        put_key(writer, key, strlen(key), &members);
        put(writer, json_incref(added));
    }
    putc('}', writer->out);
}

lehr_status cli_write_json(const lehr_field *fields, size_t count, json_t *additions, FILE *out,
                           lehr_error *error) {
    json_writer writer = {.fields = fields, .count = count, .out = out};
    flockfile(out);
    put_group(&writer, (field_group){"", 0}, additions);
    putc('\n', out);
    funlockfile(out);
    return writer.starved ? lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory") : LEHR_OK;
}

void cli_write_trace(const lehr_result *result, FILE *out) {
    static const char PREFIX[] = "history.";
    const lehr_field *steps = lehr_result_field(result, "history.steps");
    for (size_t row = 0; steps && row <= steps->count; row++) {
        const char *separator = "";
        for (const lehr_field *field = result->fields; field < result->fields + result->field_count;
             field++) {
            if (strncmp(field->name, PREFIX, strlen(PREFIX)) != 0)
                continue;
            fputs(separator, out);
            separator = ",";
            if (row == 0)
                fputs(field->name + strlen(PREFIX), out);
            else if (isfinite(field->numbers[row - 1]))
                fprintf(out, "%.15g", field->numbers[row - 1]);
        }
        fputc('\n', out);
    }
}
