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
