#include "support/fields.h"

#include "support/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A field owns one block, which holds its values and then its name. */
static void *block_of(const lehr_field *field) {
    return field->type == LEHR_TEXT ? (void *)field->texts : (void *)field->numbers;
}

static void *add(lehr_fields *fields, lehr_field field, size_t bytes) {
    size_t name_size = strlen(field.name) + 1;
    char *block = malloc(bytes + name_size);
    if (!block || !LEHR_RESERVE(fields->items, fields->capacity, fields->count + 1)) {
        free(block);
        fields->failed = true;
        return NULL;
    }
    field.name = memcpy(block + bytes, field.name, name_size);
    field.texts = field.type == LEHR_TEXT ? (void *)block : NULL;
    field.numbers = field.type == LEHR_TEXT ? NULL : (void *)block;
    size_t at = 0;
    while (at < fields->count && strcmp(fields->items[at].name, field.name) != 0)
        at++;
    if (at < fields->count)
        free(block_of(&fields->items[at]));
    else
        fields->count++;
    fields->items[at] = field;
    return block;
}

static void *add_copy(lehr_fields *fields, lehr_field field) {
    if (field.type != LEHR_TEXT) {
        double *numbers = add(fields, field, field.count * sizeof *numbers);
        if (numbers && field.numbers)
            memcpy(numbers, field.numbers, field.count * sizeof *numbers);
        return numbers;
    }
    size_t bytes = field.count * sizeof(char *);
    for (size_t i = 0; i < field.count; i++)
        bytes += strlen(field.texts[i]) + 1;
    char **texts = add(fields, field, bytes);
    if (!texts)
        return NULL;
    char *next = (char *)(texts + field.count);
    for (size_t i = 0; i < field.count; i++) {
        texts[i] = next;
        next = stpcpy(next, field.texts[i]) + 1;
    }
    return texts;
}

static void add_number(lehr_fields *fields, const char *name, lehr_type type, double value,
                       int64_t integer) {
    add_copy(fields,
             (lehr_field){
                 .name = name, .type = type, .count = 1, .numbers = &value, .integer = integer});
}

void lehr_add_real(lehr_fields *fields, const char *name, double value) {
    add_number(fields, name, LEHR_REAL, value, 0);
}

void lehr_add_integer(lehr_fields *fields, const char *name, int64_t value) {
    add_number(fields, name, LEHR_INTEGER, (double)value, value);
}

void lehr_add_flag(lehr_fields *fields, const char *name, bool value) {
    add_number(fields, name, LEHR_FLAG, value, value);
}

void lehr_add_text(lehr_fields *fields, const char *name, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        fields->failed = true;
        return;
    }
    const char *texts[] = {text};
    add_copy(fields, (lehr_field){.name = name, .type = LEHR_TEXT, .count = 1, .texts = texts});
    free(text);
}

void lehr_add_texts(lehr_fields *fields, const char *name, const char *const *texts, size_t count) {
    add_copy(
        fields,
        (lehr_field){.name = name, .type = LEHR_TEXT, .rank = 1, .count = count, .texts = texts});
}

double *lehr_add_list(lehr_fields *fields, const char *name, lehr_type type, const double *values,
                      size_t count, size_t columns) {
    return add_copy(fields, (lehr_field){.name = name,
                                         .type = type,
                                         .rank = columns ? 2 : 1,
                                         .count = count,
                                         .columns = columns,
                                         .numbers = values});
}

void lehr_add_fields(lehr_fields *fields, const lehr_fields *others) {
    fields->failed |= others->failed;
    for (size_t i = 0; i < others->count; i++)
        add_copy(fields, others->items[i]);
}

void lehr_fields_free(lehr_fields *fields) {
    for (size_t i = 0; i < fields->count; i++)
        free(block_of(&fields->items[i]));
    free(fields->items);
    *fields = (lehr_fields){0};
}
