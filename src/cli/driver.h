/* The parts of the command that all subcommands share. */
#ifndef LEHR_CLI_DRIVER_H
#define LEHR_CLI_DRIVER_H

#include "cli/command.h"

enum { CLI_FAILED = 1, CLI_BAD_USAGE = 2, CLI_NO_SOLUTION = 3, CLI_PAUSED = 75 };

struct cli_given {
    const char *name, *value;
};

/* What differs between lehr and lehr-mpi. */
typedef struct cli_host {
    const char *name;
    bool speaks; /* this process prints and writes; under MPI, only the first rank */
    bool shared; /* there are other ranks */
    lehr_result *(*solve)(const lehr_problem *, const lehr_options *, lehr_error *);
    /* Gives every rank the first error that any has, and returns its status. */
    lehr_status (*agree)(lehr_error *);
} cli_host;

/* dispatch.c */
int cli_main(int argc, char **argv, const cli_host *host);
/* The commands in order, then NULL. */
const cli_command *cli_command_at(size_t index);
const cli_command *cli_command_named(const char *name, lehr_error *error);
int cli_exit_status(lehr_status status);

/* flags.c */
typedef enum cli_mode { CLI_SOLVE, CLI_SCORE, CLI_RUN } cli_mode;
/* Every flag that the command takes in this mode, then NULL. `own` is set for the command's own. */
const lehr_option_info *cli_flag_info(const cli_command *command, cli_mode mode, size_t index,
                                      bool *own);
/* An option's name with dashes for underscores. */
void cli_spell(const char *name, char spelled[32]);
/* Fills the call's flags and operands; argv[0] is the command's name. */
lehr_status cli_parse(cli_call *call, cli_mode mode, int argc, char **argv, lehr_error *error);
void cli_call_free(cli_call *call);

/* paths.c: refuses an output that cannot be written, or that would replace a file in use. */
lehr_status cli_check_paths(const cli_call *call, cli_mode mode, lehr_error *error);
/* Passes the flags that are library options on to call->options. */
lehr_status cli_set_options(cli_call *call, lehr_error *error);

/* help.c */
void cli_overview(const cli_host *host, FILE *out);
void cli_help(const cli_command *command, cli_mode mode, FILE *out);

/* document.c */
json_t *cli_document(const lehr_field *fields, size_t count);
/* Writes an object, or an array of them, a line each. A NULL path is standard output. */
lehr_status cli_write_documents(const json_t *documents, const char *path, lehr_error *error);
lehr_status cli_write_trace(const lehr_result *result, const char *path, lehr_error *error);

/* solution.c: the caller frees *values, also on failure. */
lehr_status cli_read_solution(cli_call *call, const lehr_problem *problem, const char *path,
                              double **values, size_t *count, lehr_error *error);

/* summary.c */
void cli_summarize(const cli_call *call, const lehr_result *result, const json_t *document);

/* progress.c */
typedef struct cli_progress {
    const char *label;
    bool terminal, drawn;
    double next_line;
} cli_progress;
bool cli_show_progress(const lehr_progress *progress, void *state);
void cli_clear_progress(cli_progress *state);

/* signals.c: SIGINT, SIGTERM and SIGUSR1 pause or cancel through cli_control. Unless `patient`, a
 * second SIGINT ends the process. */
void cli_catch_signals(bool patient);
lehr_control *cli_control(void);
int cli_signal_caught(void);

/* trials.c: the success rate and time to solution over a list of results. */
json_t *cli_trial_statistics(const json_t *trials, const char *target);
void cli_print_statistics(const json_t *statistics);

/* solve.c, score.c: each returns the exit status, with the error set if that is 1 or 2. */
int cli_solve(cli_call *call, const cli_host *host, lehr_error *error);
int cli_score(cli_call *call, lehr_error *error);

#endif
