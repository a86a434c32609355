/* The parts of the command that all subcommands share. A file calls only those listed after it. */
#ifndef LEHR_CLI_DRIVER_H
#define LEHR_CLI_DRIVER_H

#include "cli/command.h"

enum {
    CLI_FAILED = 1,
    CLI_BAD_USAGE = 2,
    CLI_NO_SOLUTION = 3,
    CLI_PAUSED = 75,
    CLI_SIGNALLED = 128, /* plus the signal */
};

typedef enum cli_mode { CLI_SOLVE, CLI_SCORE, CLI_RUN } cli_mode;

struct cli_given {
    const char *name, *value;
};

/* What differs between lehr and lehr-mpi. */
typedef struct cli_host {
    const char *name;
    bool speaks; /* this process prints and writes; under MPI, only the first rank */
    bool shared; /* there are other ranks */
    lehr_result *(*solve)(const lehr_problem *, const lehr_options *, lehr_error *);
    lehr_status (*solve_all)(const lehr_problem *const *, size_t, const lehr_options *,
                             lehr_result **, lehr_error *);
    /* Gives every rank the first error that any has, and returns its status. */
    lehr_status (*agree)(lehr_error *);
} cli_host;

/* dispatch.c */
int cli_main(int argc, char **argv, const cli_host *host);

/* solve.c, several.c, score.c: each returns the exit status, with the error set if that is 1 or 2.
 */
int cli_solve(cli_call *call, const cli_host *host, lehr_error *error);
int cli_solve_several(cli_call *call, const cli_host *host, lehr_error *error);
int cli_score(cli_call *call, lehr_error *error);

/* help.c */
void cli_overview(const cli_host *host, FILE *out);
void cli_help(const cli_command *command, cli_mode mode, FILE *out);

/* commands.c: the commands in order, then NULL. */
const cli_command *cli_command_at(size_t index);
const cli_command *cli_command_named(const char *name, lehr_error *error);

/* summary.c */
void cli_summarize(const cli_call *call, const lehr_result *result, const json_t *document);

/* ladder.c: prints nothing if the result has no ladder. */
void cli_print_ladder(const lehr_result *result);

/* progress.c */
typedef struct cli_progress {
    const char *label;
    bool terminal, drawn;
    double next_line;
} cli_progress;
bool cli_show_progress(const lehr_progress *progress, void *state);
void cli_clear_progress(cli_progress *state);

/* signals.c: signals that would end the process pause or cancel through cli_control instead. Unless
 * `patient`, a second SIGINT does end it. */
void cli_catch_signals(bool patient);
lehr_control *cli_control(void);
int cli_signal_caught(void);

/* solution.c: the caller frees *values, also on failure. */
lehr_status cli_read_solution(cli_call *call, const lehr_problem *problem, const char *path,
                              double **values, size_t *count, lehr_error *error);

/* saved.c: passes blanks and a byte order mark, counting lines, and shows the byte that is next. */
int cli_skip_blanks(FILE *file, int *line);
/* As cli_read_result, from an open file that is at this line. Of the results of several files,
 * it gives that of `input`. */
json_t *cli_load_result(FILE *file, const char *name, int line, const char *input,
                        lehr_error *error);

/* paths.c: refuses an output that cannot be written, or that would replace a file in use. */
lehr_status cli_check_paths(const cli_call *call, cli_mode mode, lehr_error *error);
bool cli_is_same_file(const char *a, const char *b);
bool cli_is_standard_output(const char *path);
/* Whether a solving command was given any file to write. */
bool cli_writes_files(const cli_call *call);

/* flags.c: every flag that the command takes in this mode, then NULL. `own` is set for its own. */
const lehr_option_info *cli_flag_info(const cli_command *command, cli_mode mode, size_t index,
                                      bool *own);
/* An option's name with dashes for underscores. */
void cli_spell(const char *name, char spelled[32]);
/* Fills the call's flags and operands; argv[0] is the command's name. */
lehr_status cli_parse(cli_call *call, cli_mode mode, int argc, char **argv, lehr_error *error);
/* Passes the flags that are library options on to call->options. */
lehr_status cli_set_options(cli_call *call, lehr_error *error);
void cli_call_free(cli_call *call);

/* document.c: writes the fields and any `additions` as one line. A failed write shows in ferror. */
lehr_status cli_write_json(const lehr_field *fields, size_t count, json_t *additions, FILE *out,
                           lehr_error *error);
void cli_write_trace(const lehr_result *result, FILE *out);

/* status.c */
int cli_exit_status(lehr_status status);
/* Whether a write to standard output has failed because nobody reads it any more. */
bool cli_reader_left(void);
/* Fails if a write to standard output has failed for any other reason. */
lehr_status cli_flush(lehr_error *error);

#endif
