/* An objective that is another program (docs/programs.md). */
#ifndef LEHR_CLI_PROGRAM_H
#define LEHR_CLI_PROGRAM_H

#include "cli/function/digest.h"
#include "cli/function/variables.h"

typedef struct cli_program cli_program;

/* From --command and its companions. The program prints F and then `outputs` further numbers. */
cli_program *cli_program_new(cli_call *call, const cli_variables *variables, size_t outputs,
                             lehr_error *error);
void cli_program_free(cli_program *program);

cli_digest cli_program_revision(const cli_program *program);

/* Runs it at x, writes the further numbers, and returns F; or NaN if the run fails. It is safe on
 * many threads at once. */
double cli_program_run(cli_program *program, const double *x, double *outputs);

/* What went wrong in the latest failed run; NULL if none has. */
const char *cli_program_last_failure(const cli_program *program);

#endif
