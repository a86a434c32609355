/* One run of a program, without a shell, in a scratch folder that is removed afterwards. */
#ifndef LEHR_CLI_PROCESS_H
#define LEHR_CLI_PROCESS_H

#include <lehr.h>

typedef struct cli_process {
    int status, signal; /* how it ended */
    bool timed_out;
    char output[256], errors[700]; /* the end of what it printed, without trailing blanks */
} cli_process;

/* Gives it x as one line on standard input. A `timeout` of 0 is none. Fails only if the program
 * could not be started. */
lehr_status cli_process_run(cli_process *process, char *const *words, const double *x, size_t n,
                            double timeout, lehr_error *error);

/* Kills every run under way, with its children. Safe in a signal handler. */
void cli_end_programs(void);

#endif
