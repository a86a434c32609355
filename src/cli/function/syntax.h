/* Where the text of a formula, as people write it, differs from what muparser reads. */
#ifndef LEHR_CLI_SYNTAX_H
#define LEHR_CLI_SYNTAX_H

#include <stddef.h>

/* Where the first lone `=` stands in text + from, or else where the text ends. */
size_t cli_formula_equals(const char *text, size_t from);

/* Rewrites `**` and square brackets, leaving every character in its place. */
void cli_formula_respell(char *source);

/* Describes something that muparser would accept and misread, and sets *at to its place. NULL if
 * there is nothing. */
const char *cli_formula_trap(const char *source, size_t *at);

#endif
