/* How a program is called: the words of --command, and the files that go with them. */
#ifndef LEHR_CLI_INVOCATION_H
#define LEHR_CLI_INVOCATION_H

#include "cli/function/digest.h"
#include "cli/function/inputs.h"

typedef struct cli_invocation {
    char **words; /* ending in NULL */
    size_t count;
    cli_inputs inputs;
    cli_digest revision; /* of the program's own files and the inputs */
} cli_invocation;

/* From --command and --template. */
lehr_status cli_invocation_read(cli_invocation *invocation, const cli_call *call,
                                const cli_variables *variables, lehr_error *error);
void cli_invocation_free(cli_invocation *invocation);

/* The words with the values at x filled in; NULL if out of memory. */
char **cli_invocation_words(const cli_invocation *invocation, const cli_variables *variables,
                            const double *x);
void cli_free_words(char **words);

#endif
