/* Reading a formula's text (docs/formulas.md). */
#ifndef LEHR_CLI_PARSER_H
#define LEHR_CLI_PARSER_H

#include "cli/function/formula/formula.h"

#include <lehr.h>

/* Makes the term for a name, or fails. LEHR_ERROR_USAGE says that the name is unknown, and its
 * message goes on from the name, as in "is not declared". A name that is `reserved` for a constant,
 * such as pi, must be spelt exactly to be taken for anything else. */
typedef lehr_status cli_resolve_fn(cli_formula *formula, const char *name, bool reserved,
                                   void *user, cli_term *term, lehr_error *reason);

/* The part text[from .. to) of a text, into all of which errors point. */
typedef struct cli_source {
    const char *text;
    size_t from, to;
    cli_resolve_fn *resolve; /* NULL if there are no names but the constants */
    void *user;
} cli_source;

/* Adds the source's expression to a formula, and gives its term. */
lehr_status cli_parse_term(cli_formula *formula, const cli_source *source, cli_term *term,
                           lehr_error *error);
/* Makes it the whole formula. */
lehr_status cli_parse_formula(cli_formula *formula, const cli_source *source, lehr_error *error);

/* Where the next of these signs stands outside brackets, from text[from] on; or else the end. */
size_t cli_find_outside_brackets(const char *text, size_t from, const char *signs);
/* Where the next `=` or comparison stands, in the same way. Sets *length to its length. */
size_t cli_find_relation(const char *text, size_t from, size_t *length);

/* Fails with the message, and the text around `at` with a caret under it. */
lehr_status cli_point_at(const char *text, size_t at, const char *message, lehr_error *error);

#endif
