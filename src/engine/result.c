#include "engine/result.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct whole_result {
    lehr_result summary;
    lehr_fields fields;
    void (*destroy)(void *state, void *user);
    void *user;
} whole_result;

lehr_result *lehr_result_new(lehr_fields *fields, lehr_result summary, lehr_error *error) {
    whole_result *whole = fields->failed ? NULL : malloc(sizeof *whole);
    if (!whole) {
        lehr_fields_free(fields);
        lehr_out_of_memory(error);
        return NULL;
    }
    summary.fields = fields->items;
    summary.field_count = fields->count;
    *whole = (whole_result){.summary = summary, .fields = *fields};
    return &whole->summary;
}

void lehr_result_own(lehr_result *result, void *state, void (*destroy)(void *state, void *user),
                     void *user) {
    whole_result *whole = (whole_result *)result;
    result->state = state;
    whole->destroy = destroy;
    whole->user = user;
}

void lehr_result_free(lehr_result *result) {
    whole_result *whole = (whole_result *)result;
    if (!whole)
        return;
    lehr_fields_free(&whole->fields);
    if (whole->destroy)
        whole->destroy((void *)result->state, whole->user);
    else
        free((void *)result->state);
    free(whole);
}

const lehr_field *lehr_result_field(const lehr_result *result, const char *name) {
    for (size_t i = 0; i < result->field_count; i++)
        if (strcmp(result->fields[i].name, name) == 0)
            return &result->fields[i];
    return NULL;
}

void lehr_add_choice(lehr_fields *fields, lehr_option option, int64_t value) {
    int length;
    const char *word = lehr_option_word(option, value, &length);
    lehr_add_text(fields, lehr_option_at(option)->name, "%.*s", length, word);
}

/* ---- From one rank to another, which trusts it. ---- */

static size_t archive_size(lehr_archive *archive, size_t size) {
    uint64_t word = size;
    LEHR_ARCHIVE(archive, word);
    return (size_t)word;
}

/* Returns the text, which when loading lies in the archive. */
static const char *archive_text(lehr_archive *archive, const char *text) {
    if (!lehr_loading(archive)) {
        LEHR_ARCHIVE_ARRAY(archive, text, strlen(text) + 1);
        return text;
    }
    text = (const char *)archive->bytes + archive->at;
    archive->at += strlen(text) + 1;
    return text;
}

static void archive_heading(lehr_field *field, lehr_archive *archive) {
    field->name = archive_text(archive, field->name);
    field->type = (lehr_type)archive_size(archive, field->type);
    field->rank = (int)archive_size(archive, (size_t)field->rank);
    field->count = archive_size(archive, field->count);
    field->columns = archive_size(archive, field->columns);
    LEHR_ARCHIVE(archive, field->integer);
}

static void save_field(lehr_field field, lehr_archive *archive) {
    archive_heading(&field, archive);
    if (field.type != LEHR_TEXT)
        LEHR_ARCHIVE_ARRAY(archive, field.numbers, field.count);
    for (size_t i = 0; field.type == LEHR_TEXT && i < field.count; i++)
        archive_text(archive, field.texts[i]);
}

static void load_field(lehr_fields *fields, lehr_archive *archive) {
    lehr_field field = {.name = ""};
    archive_heading(&field, archive);
    void *values = lehr_alloc(field.count, sizeof(double));
    if (!lehr_archive_allocated(archive, values != NULL) || !values) {
        free(values);
        return;
    }
    const char **texts = values;
    for (size_t i = 0; field.type == LEHR_TEXT && i < field.count; i++)
        texts[i] = archive_text(archive, "");
    if (field.type != LEHR_TEXT)
        lehr_archive_words(archive, values, field.count, sizeof(double));
    field.texts = texts;
    field.numbers = values;
    lehr_add_fields(fields, &(lehr_fields){.items = &field, .count = 1});
    free(values);
}

static void archive_summary(lehr_result *summary, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, summary->objective);
    lehr_archive_flag(archive, &summary->feasible);
    summary->stop = (lehr_stop)archive_size(archive, summary->stop);
    LEHR_ARCHIVE(archive, summary->steps);
    LEHR_ARCHIVE(archive, summary->seed);
    LEHR_ARCHIVE(archive, summary->seconds);
    summary->chains = (int)archive_size(archive, (size_t)summary->chains);
    summary->threads = (int)archive_size(archive, (size_t)summary->threads);
    summary->field_count = archive_size(archive, summary->field_count);
}

void lehr_result_archive(lehr_result **result, lehr_archive *archive) {
    bool present = *result != NULL;
    lehr_result summary = present ? **result : (lehr_result){0};
    lehr_fields fields = {0};
    lehr_archive_flag(archive, &present);
    if (!present)
        return;
    archive_summary(&summary, archive);
    for (size_t i = 0; i < summary.field_count && !archive->failed; i++)
        if (*result)
            save_field(summary.fields[i], archive);
        else
            load_field(&fields, archive);
    if (*result)
        return;
    fields.failed |= archive->failed;
    *result = lehr_result_new(&fields, summary, NULL);
    const lehr_field *solution = *result ? lehr_result_field(*result, "solution") : NULL;
    if (lehr_archive_allocated(archive, *result != NULL) && solution) {
        (*result)->solution = solution->numbers;
        (*result)->length = solution->count;
    }
}
