/* Errors, options, solving and results.
 *
 * Whatever a function returns through a non-const pointer is the caller's, to release with the
 * matching lehr_*_free, which accepts NULL. Problems and options may be shared by concurrent
 * solves as long as nobody changes them. */
#ifndef LEHR_CORE_H
#define LEHR_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
#define LEHR_API extern "C" __attribute__((visibility("default")))
#else
#define LEHR_API __attribute__((visibility("default")))
#endif

LEHR_API const char *lehr_version(void);

/* ---- Errors. Every lehr_error argument may be NULL, and is written only on failure. ---- */

typedef enum lehr_status {
    LEHR_OK,
    LEHR_ERROR_USAGE,     /* a bad argument or option */
    LEHR_ERROR_INPUT,     /* a bad problem, file or checkpoint */
    LEHR_ERROR_MEMORY,    /* out of memory, or an estimate beyond the machine's */
    LEHR_ERROR_SYSTEM,    /* a failed write, thread or library call */
    LEHR_ERROR_OBJECTIVE, /* the user's function failed or gave no usable value */
} lehr_status;

typedef struct lehr_error {
    lehr_status status;
    char message[1020];
} lehr_error;

/* Fills in an error, printf-style, and returns its status. */
LEHR_API lehr_status lehr_fail(lehr_error *error, lehr_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* ---- Problems. Constructors copy their arrays, and return NULL on failure. ---- */

typedef struct lehr_problem lehr_problem;

LEHR_API void lehr_problem_free(lehr_problem *problem);

/* Evaluates a solution, given as in lehr_result. `feasible` may be NULL. */
LEHR_API lehr_status lehr_evaluate(const lehr_problem *problem, const double *solution,
                                   size_t length, double *objective, bool *feasible,
                                   lehr_error *error);

/* ---- Options. A failed setter also makes lehr_solve fail, so that none goes unnoticed. ---- */

typedef struct lehr_options lehr_options;

LEHR_API lehr_options *lehr_options_new(void);
LEHR_API void lehr_options_free(lehr_options *options);

/* Sets an option from text, as on the command line: lehr_set(options, "time", "90s", &error). */
LEHR_API lehr_status lehr_set(lehr_options *options, const char *name, const char *value,
                              lehr_error *error);
LEHR_API lehr_status lehr_set_number(lehr_options *options, const char *name, double value,
                                     lehr_error *error);
/* For the options that are lists: "start", "starts", "temperatures", "coordinates" and "pin". */
LEHR_API lehr_status lehr_set_list(lehr_options *options, const char *name, const double *values,
                                   size_t count, lehr_error *error);

typedef struct lehr_option_info {
    const char *name;
    const char *value; /* what it takes, such as "TIME" or "on|off"; NULL for a switch */
    const char *help;
} lehr_option_info;

/* The table of options, a row at a time; NULL past its end. */
LEHR_API const lehr_option_info *lehr_option_at(size_t index);

/* Reads a number in the C locale, whatever the program's; false unless all of `text` is one. */
LEHR_API bool lehr_parse_number(const char *text, double *value);

/* Reads a time above zero as the option "time" does: seconds, or with a unit. */
LEHR_API bool lehr_parse_time(const char *text, double *seconds);

/* The temperature at `fraction` (0 to 1) of an anneal. `hot` and `cold` are the given or
 * calibrated ends. Called on the thread that called lehr_solve. */
typedef double lehr_schedule_fn(double fraction, double hot, double cold, void *user);
LEHR_API void lehr_set_schedule(lehr_options *options, lehr_schedule_fn *schedule, void *user);

typedef struct lehr_progress {
    double best, current; /* objective values: the best so far, and the mean over chains */
    double temperature, acceptance;
    double seconds, fraction; /* time used, and the share of the budget */
    uint64_t steps;
} lehr_progress;

/* Called about ten times a second and at the end, on the thread that called lehr_solve, while no
 * chain is running. Returning true cancels the run. */
typedef bool lehr_progress_fn(const lehr_progress *progress, void *user);
LEHR_API void lehr_set_progress(lehr_options *options, lehr_progress_fn *progress, void *user);

/* A switch that stops runs from outside. Start it zeroed, and keep it until they return.
 * lehr_cancel and lehr_pause are safe in other threads, callbacks and signal handlers. A pause
 * saves the checkpoint before it stops; without a checkpoint it is a cancel. */
typedef struct lehr_control {
    int request;
} lehr_control;
LEHR_API void lehr_set_control(lehr_options *options, lehr_control *control);
LEHR_API void lehr_cancel(lehr_control *control);
LEHR_API void lehr_pause(lehr_control *control);

/* Checkpoints in memory, in place of the "checkpoint" file. The run resumes from `bytes` unless
 * `size` is 0; they must outlive the solve. `save` gets each new checkpoint, and returns false if
 * it could not keep it. */
typedef bool lehr_save_fn(const void *bytes, size_t size, void *user);
LEHR_API void lehr_set_checkpoint(lehr_options *options, const void *bytes, size_t size,
                                  lehr_save_fn *save, void *user);

/* ---- Results. ---- */

typedef enum lehr_stop {
    LEHR_STOP_STEPS = 1,
    LEHR_STOP_TIME,
    LEHR_STOP_TARGET,
    LEHR_STOP_STALL,
    LEHR_STOP_SOLVED,
    LEHR_STOP_CANCELLED,
    LEHR_STOP_PAUSED,
    LEHR_STOP_FAILED, /* see lehr_solve */
} lehr_stop;

typedef enum lehr_type { LEHR_REAL, LEHR_INTEGER, LEHR_FLAG, LEHR_TEXT } lehr_type;

/* One named value. A dot in the name nests it, as in the JSON result: "ladder.swap_rate". */
typedef struct lehr_field {
    const char *name;
    lehr_type type;
    int rank;                 /* 0: one value; 1: a list; 2: rows of `columns` values */
    size_t count, columns;    /* `count` is of all values */
    const double *numbers;    /* unless the type is LEHR_TEXT */
    const char *const *texts; /* if it is */
    int64_t integer;          /* a single LEHR_INTEGER, exactly */
} lehr_field;

typedef struct lehr_result {
    double objective; /* evaluated afresh, in the problem's own terms */
    const double *solution;
    size_t length;
    const void *state; /* for a problem from lehr_custom, in place of `solution` */
    bool feasible;
    lehr_stop stop;
    uint64_t steps, seed;
    double seconds;
    int chains, threads;
    const lehr_field *fields; /* all that the run reports, the members above included */
    size_t field_count;
} lehr_result;

/* Returns NULL on failure. `options` may be NULL for the defaults. A NULL `problem` fails and
 * leaves `error` as its constructor wrote it, so one check covers both calls.
 *
 * If memory runs out or a checkpoint cannot be saved once a state has been found, the best so far
 * is still returned, with LEHR_STOP_FAILED, and the cause in `error` and the field "failure". */
LEHR_API lehr_result *lehr_solve(const lehr_problem *problem, const lehr_options *options,
                                 lehr_error *error);
LEHR_API void lehr_result_free(lehr_result *result);

/* NULL if the result has no such field. */
LEHR_API const lehr_field *lehr_result_field(const lehr_result *result, const char *name);

/* What the problem says of itself, such as how its file was read. Results repeat these. */
LEHR_API const lehr_field *lehr_problem_fields(const lehr_problem *problem, size_t *count);

/* Where a run with these options would put its threads, and why. Only the fields are set. */
LEHR_API lehr_result *lehr_topology(const lehr_options *options, lehr_error *error);

/* ---- Files. ---- */

/* Replaces a file whole or not at all: writes beside it, syncs, and renames. */
LEHR_API lehr_status lehr_write_file(const char *path, const void *bytes, size_t size,
                                     lehr_error *error);
/* The same for a file that is written piece by piece to its stream. lehr_output_close puts it in
 * place unless a write failed, and lehr_output_abandon keeps the old one. Both free the output. */
typedef struct lehr_output lehr_output;
LEHR_API lehr_output *lehr_output_open(const char *path, lehr_error *error);
LEHR_API FILE *lehr_output_stream(const lehr_output *output);
LEHR_API lehr_status lehr_output_close(lehr_output *output, lehr_error *error);
LEHR_API void lehr_output_abandon(lehr_output *output);
/* Fails if lehr_write_file would, for want of a folder or permission. Changes nothing. */
LEHR_API lehr_status lehr_check_writable(const char *path, lehr_error *error);

/* Reads numbers separated by blanks, commas or line ends, such as a plain list for "start". The
 * caller frees *values with free(). As for every reader, "-" is standard input and gzip is read. */
LEHR_API lehr_status lehr_read_numbers(const char *path, double **values, size_t *count,
                                       lehr_error *error);

#endif
