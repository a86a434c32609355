/* A subcommand. The driver parses flags, solves, reports and writes; a command only loads. */
#ifndef LEHR_CLI_COMMAND_H
#define LEHR_CLI_COMMAND_H

#include <jansson.h>
#include <lehr.h>
#include <stdio.h>

typedef struct cli_command cli_command;

/* One run of a command. */
typedef struct cli_call {
    const cli_command *command;
    char **operands;
    int operand_count;
    lehr_options *options; /* already set from the flags; `load` may add to them */
    lehr_control *control; /* lehr_cancel on it stops the solve */
    void *data;            /* the command's own */
    /* A callback that cannot go on fills this in and cancels; the command then fails with it. */
    lehr_error failure;

    struct cli_given *given;
    int given_count;
} cli_call;

/* The value of any flag (the last, if repeated), "on" for a switch, or NULL if it was not given. */
const char *cli_flag(const cli_call *call, const char *name);
/* The values of a repeated flag in order, then NULL. */
const char *cli_flag_at(const cli_call *call, const char *name, int index);

/* A number as JSON, which has null for all that are not finite. */
json_t *cli_real(double value);
/* Text as JSON, even if it is not UTF-8. */
json_t *cli_text(const char *text);
/* A saved result, or the best of the trials in one. "-" is standard input. NULL on failure. */
json_t *cli_read_result(const char *path, lehr_error *error);

struct cli_command {
    const char *name;
    const char *operands; /* for the usage line, such as "FILE" */
    int least, most;      /* how many operands it takes */
    bool several;         /* it also takes more files than one, and solves each */
    const char *summary;  /* one line */
    const char *details;  /* optional: more for its --help, such as an example */
    /* Optional: its own flags, ending in a row of zeros. The name is without dashes. */
    const lehr_option_info *flags;
    const char *objective; /* what the value is called in the readable result, such as "cut" */
    const char *missing;   /* set if this build lacks a library that it needs: that library */

    /* A solving command. `lehr score KIND OPERANDS... SOLUTION` loads the same way. */
    lehr_problem *(*load)(cli_call *call, lehr_error *error);
    /* Optional: reads a --start or SOLUTION file that is not JSON, if not as plain numbers. */
    lehr_status (*read_solution)(cli_call *call, const lehr_problem *problem, const char *path,
                                 double **values, size_t *count, lehr_error *error);
    /* Optional: writes any files of its own, and adds to the JSON result through `document`, an
     * empty object. Objects that the result has already, such as "input", are merged by key. */
    lehr_status (*finish)(cli_call *call, const lehr_result *result, json_t *document,
                          lehr_error *error);
    /* Optional: prints readable lines in place of the default line for the solution. `document`
     * holds what `finish` added, which may be nothing if that failed. */
    void (*describe)(const cli_call *call, const lehr_result *result, const json_t *document,
                     FILE *out);
    /* Optional: says more of a solution that `lehr score` has evaluated: in `document`, or if that
     * is NULL on `out`. False if out of memory. */
    bool (*remark)(const cli_call *call, const double *solution, size_t length, json_t *document,
                   FILE *out);
    /* Optional: adds the likely cause to a solve's LEHR_ERROR_OBJECTIVE. */
    void (*explain)(cli_call *call, lehr_error *error);
    /* Optional: frees call->data. Called after a failed `load` too. */
    void (*release)(cli_call *call);

    /* Or any other command. It gets only its own flags. */
    lehr_status (*run)(cli_call *call, lehr_error *error);
};

/* Each family's commands, ending in a row of zeros. */
extern const cli_command cli_spin_commands[], cli_tour_commands[], cli_assignment_commands[],
    cli_queens_commands[], cli_constrained_commands[], cli_function_commands[],
    cli_network_commands[], cli_tool_commands[];

#endif
