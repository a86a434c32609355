/* The storage behind a lehr_result. */
#ifndef LEHR_ENGINE_RESULT_H
#define LEHR_ENGINE_RESULT_H

#include "engine/options.h"
#include "support/fields.h"

typedef struct lehr_owned_state {
    void *state, *user;
    void (*destroy)(void *state, void *user); /* NULL for free() */
} lehr_owned_state;

void lehr_owned_state_free(lehr_owned_state owned);

/* Takes over the fields and the state, also when it fails. */
lehr_result *lehr_result_new(lehr_fields *fields, lehr_result summary, lehr_owned_state owned,
                             lehr_error *error);

/* Adds a field named after a CHOICE option, with the word for `value`. */
void lehr_add_choice(lehr_fields *fields, lehr_option option, int64_t value);

#endif
