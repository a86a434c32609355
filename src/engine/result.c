#include "engine/result.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct whole_result {
    lehr_result summary;
    lehr_fields fields;
    lehr_owned_state owned;
} whole_result;

void lehr_owned_state_free(lehr_owned_state owned) {
    if (owned.state && owned.destroy)
        owned.destroy(owned.state, owned.user);
    else
        free(owned.state);
}

lehr_result *lehr_result_new(lehr_fields *fields, lehr_result summary, lehr_owned_state owned,
                             lehr_error *error) {
    whole_result *whole = fields->failed ? NULL : malloc(sizeof *whole);
    if (!whole) {
        lehr_fields_free(fields);
        lehr_owned_state_free(owned);
        lehr_out_of_memory(error);
        return NULL;
    }
    summary.fields = fields->items;
    summary.field_count = fields->count;
    summary.state = owned.state;
    *whole = (whole_result){summary, *fields, owned};
    return &whole->summary;
}

void lehr_result_free(lehr_result *result) {
    whole_result *whole = (whole_result *)result;
    if (!whole)
        return;
    lehr_fields_free(&whole->fields);
    lehr_owned_state_free(whole->owned);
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
