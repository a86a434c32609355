/* The storage behind a lehr_result. */
#ifndef LEHR_ENGINE_RESULT_H
#define LEHR_ENGINE_RESULT_H

#include "engine/options.h"
#include "support/archive.h"
#include "support/fields.h"

/* Takes over the fields, also when it fails. */
lehr_result *lehr_result_new(lehr_fields *fields, lehr_result summary, lehr_error *error);

/* Hands the result its `state`, which it frees with `destroy`, or if that is NULL with free(). */
void lehr_result_own(lehr_result *result, void *state, void (*destroy)(void *state, void *user),
                     void *user);

/* Saves a result, which may be NULL, without its `state`; or loads one in place of a NULL. */
void lehr_result_archive(lehr_result **result, lehr_archive *archive);

/* Adds a field named after a CHOICE option, with the word for `value`. */
void lehr_add_choice(lehr_fields *fields, lehr_option option, int64_t value);

#endif
