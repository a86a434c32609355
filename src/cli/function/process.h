/* One run of a program, without a shell. */
#ifndef LEHR_CLI_PROCESS_H
#define LEHR_CLI_PROCESS_H

#include <lehr.h>

typedef struct cli_process {
    char *const *words;
    const char *folder; /* in which it runs */
    const char *input;  /* for standard input */
    bool keeps_streams; /* as the files lehr.stdin, lehr.stdout and lehr.stderr */
    double timeout;     /* 0 for none */

    int status, signal; /* how it ended */
    bool timed_out;
    /* The ends of what it printed, without trailing blanks. The caller provides the first. */
    char *output;
    size_t output_room;
    char errors[700];
} cli_process;

/* Fails only if the program could not be started. */
lehr_status cli_process_run(cli_process *process, lehr_error *error);

/* Kills every run under way, with its children. Safe in a signal handler. */
void cli_end_programs(void);

#endif
