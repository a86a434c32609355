/* An objective that is another program: it reads x on standard input, and prints F. */
#ifndef LEHR_CLI_PROGRAM_H
#define LEHR_CLI_PROGRAM_H

#include "cli/command.h"

typedef struct cli_program cli_program;

/* From --command and --timeout. */
cli_program *cli_program_new(cli_call *call, lehr_error *error);
void cli_program_free(cli_program *program);

/* A lehr_value_fn, safe on many threads at once. A run that fails gives NaN. */
double cli_program_value(const double *x, size_t n, void *program);

/* What went wrong in the latest failed run; NULL if none has. */
const char *cli_program_last_failure(const cli_program *program);

#endif
