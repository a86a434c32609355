/* Text in which {name} stands for a variable's value, and {name:12.6f} for it in printf's format.
 * All other braces are left alone, and so is the shell's ${name}. */
#ifndef LEHR_CLI_PLACEHOLDERS_H
#define LEHR_CLI_PLACEHOLDERS_H

#include "cli/function/variables.h"

/* Writes the text with the values at x in it. */
void cli_fill_in(const char *text, size_t size, const cli_variables *variables, const double *x,
                 FILE *out);

/* What placeholders the texts so far have. Start from zeros and an array for `seen`. */
typedef struct cli_placeholders {
    bool *seen; /* for each variable */
    size_t count;
    char stranger[40]; /* the first that has the form of one, but names no variable */
} cli_placeholders;

/* Adds a text's placeholders, and returns how many those are. */
size_t cli_note_placeholders(cli_placeholders *found, const char *text, size_t size,
                             const cli_variables *variables);
/* Fails if one is likely a typo: it names no variable, and a variable has none. */
lehr_status cli_check_placeholders(const cli_placeholders *found, const cli_variables *variables,
                                   lehr_error *error);

#endif
