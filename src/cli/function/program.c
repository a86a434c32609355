#include "cli/function/program.h"

#include "cli/function/failure.h"
#include "cli/function/folders.h"
#include "cli/function/invocation.h"
#include "cli/function/process.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    NUMBER_ROOM = 64,  /* bytes of output for each number, with its blanks */
    SPARE_ROOM = 4096, /* and for a last line that has more than it should */
    /* The search gets a few turns of each variable to find a point at which a run works. */
    FIRST_TRIES = 12,
    TRIES_PER_VARIABLE = 4,
};

struct cli_program {
    cli_call *call;
    const cli_variables *variables;
    cli_invocation invocation;
    cli_folders folders;
    size_t outputs;
    double timeout;

    pthread_mutex_t lock; /* over the rest, and the call's failure */
    bool has_worked;
    size_t failures;
    lehr_error last;
};

static lehr_status read_timeout(const char *text, double *seconds, lehr_error *error) {
    if (text && !(lehr_parse_time(text, seconds) && *seconds > 0))
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "--timeout %s: not a positive time, such as 30, 90s or 15m", text);
    return LEHR_OK;
}

cli_program *cli_program_new(cli_call *call, const cli_variables *variables, size_t outputs,
                             lehr_error *error) {
    cli_program *program = malloc(sizeof *program);
    if (!program) {
        cli_out_of_memory(error);
        return NULL;
    }
    *program = (cli_program){.call = call,
                             .variables = variables,
                             .folders = {.kept = cli_flag(call, "keep_runs")},
                             .outputs = outputs,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    if (read_timeout(cli_flag(call, "timeout"), &program->timeout, error) == LEHR_OK &&
        cli_invocation_read(&program->invocation, call, variables, error) == LEHR_OK)
        return program;
    cli_program_free(program);
    return NULL;
}

void cli_program_free(cli_program *program) {
    if (!program)
        return;
    cli_invocation_free(&program->invocation);
    pthread_mutex_destroy(&program->lock);
    free(program);
}

cli_digest cli_program_revision(const cli_program *program) {
    return program->invocation.revision;
}

/* ---- What a run printed. ---- */

/* Fortran writes 1.5D+00. */
static bool parse_number(const char *word, size_t length, double *value) {
    char text[NUMBER_ROOM], *end;
    if (length >= sizeof text)
        return false;
    snprintf(text, sizeof text, "%.*s", (int)length, word);
    char *exponent = strpbrk(text, "dD");
    if (exponent && !strpbrk(text, "xX"))
        *exponent = 'e';
    *value = strtod(text, &end);
    return *end == 0;
}

/* Reads F and the outputs, and counts the line's numbers; 0 if it holds anything else. */
static size_t parse_line(const cli_program *program, const char *line, double *value,
                         double *outputs) {
    const char *separators = program->outputs ? " \t," : " \t";
    size_t count = 0;
    for (size_t length; *(line += strspn(line, separators)); line += length, count++) {
        length = strcspn(line, separators);
        double number;
        if (!parse_number(line, length, &number))
            return 0;
        if (count == 0)
            *value = number;
        else if (count <= program->outputs)
            outputs[count - 1] = number;
    }
    return count;
}

/* Reads the numbers from a finished run, or says why there are none. */
static lehr_status judge(const cli_program *program, const cli_process *run, double *value,
                         double *outputs, lehr_error *error) {
    const char *line = strrchr(run->output, '\n');
    line = line ? line + 1 : run->output;
    size_t count = parse_line(program, line, value, outputs);
    char cause[300];
    if (run->timed_out)
        snprintf(cause, sizeof cause, "ran past the timeout of %g s", program->timeout);
    else if (run->signal)
        snprintf(cause, sizeof cause, "was ended by signal %d (%s)", run->signal,
                 strsignal(run->signal));
    else if (run->status)
        snprintf(cause, sizeof cause, "exited with status %d", run->status);
    else if (count == 1 + program->outputs)
        return LEHR_OK;
    else if (count > 0)
        snprintf(cause, sizeof cause,
                 "printed '%.100s' as its last line, where the count of numbers should be %zu: the "
                 "value, and then g1, g2 and so on for constraints such as --subject-to 'g1 <= 0'",
                 line, 1 + program->outputs);
    else if (*line)
        snprintf(cause, sizeof cause, "printed '%.100s' as its last line, not a number", line);
    else
        snprintf(cause, sizeof cause, "printed nothing");
    return lehr_fail(error, LEHR_ERROR_OBJECTIVE, "%s %s%s%s", program->invocation.words[0], cause,
                     *run->errors ? ":\n" : "", run->errors);
}

/* ---- Running it. ---- */

/* The values as one line; NULL if out of memory. */
static char *input_line(const cli_variables *variables, const double *x) {
    char *line = NULL;
    size_t size;
    FILE *text = open_memstream(&line, &size);
    if (!text)
        return NULL;
    for (size_t i = 0; i < variables->count; i++) {
        cli_variables_write(variables, i, x[i], text);
        fputc(i + 1 < variables->count ? ' ' : '\n', text);
    }
    if (fclose(text) == 0)
        return line;
    free(line);
    return NULL;
}

static lehr_status run_in_folder(cli_program *program, const double *x, cli_process *run,
                                 lehr_error *error) {
    char folder[PATH_MAX];
    lehr_status status = cli_folder_make(&program->folders, folder, error);
    if (status != LEHR_OK)
        return status;
    status = cli_inputs_write(&program->invocation.inputs, folder, program->variables, x, error);
    run->folder = folder;
    if (status == LEHR_OK)
        status = cli_process_run(run, error);
    run->folder = NULL;
    cli_folder_leave(&program->folders, folder);
    return status;
}

/* A batch system sends these to every process of a job. The point was not at fault, and a pause
 * must not change the result, so it is run again. */
static bool interrupted(const cli_process *run) {
    int by = run->timed_out ? 0 : run->signal;
    return by == SIGTERM || by == SIGINT || by == SIGHUP || by == SIGUSR1 || by == SIGUSR2;
}

static lehr_status evaluate(cli_program *program, const double *x, double *value, double *outputs,
                            lehr_error *error) {
    char **words = cli_invocation_words(&program->invocation, program->variables, x);
    char *input = input_line(program->variables, x);
    size_t room = SPARE_ROOM + NUMBER_ROOM * program->outputs;
    cli_process run = {.words = words,
                       .input = input,
                       .keeps_streams = program->folders.kept != NULL,
                       .timeout = program->timeout,
                       .output = calloc(room, 1),
                       .output_room = room};
    lehr_status status = words && input && run.output ? run_in_folder(program, x, &run, error)
                                                      : cli_out_of_memory(error);
    if (status == LEHR_OK && interrupted(&run))
        status = run_in_folder(program, x, &run, error);
    if (status == LEHR_OK)
        status = judge(program, &run, value, outputs, error);
    cli_free_words(words);
    free(input);
    free(run.output);
    return status;
}

/* Until a run has worked, the latest failure stands as the command's own. */
static void note(cli_program *program, const lehr_error *failure) {
    cli_call *call = program->call;
    size_t most_failures = FIRST_TRIES + TRIES_PER_VARIABLE * program->variables->count;
    pthread_mutex_lock(&program->lock);
    bool fatal = call->failure.status != LEHR_OK && call->failure.status != LEHR_ERROR_OBJECTIVE;
    bool given_up = fatal || (!program->has_worked && program->failures >= most_failures);
    if (!given_up && failure->status == LEHR_OK) {
        program->has_worked = true;
        call->failure.status = LEHR_OK;
    } else if (!given_up) {
        program->last = *failure;
        fatal = failure->status != LEHR_ERROR_OBJECTIVE;
        if (fatal || !program->has_worked)
            call->failure = *failure;
        if (fatal || (!program->has_worked && ++program->failures >= most_failures))
            lehr_cancel(call->control);
    }
    pthread_mutex_unlock(&program->lock);
}

double cli_program_run(cli_program *program, const double *x, double *outputs) {
    lehr_error failure = {0};
    double value = NAN;
    lehr_status status = evaluate(program, x, &value, outputs, &failure);
    note(program, &failure);
    for (size_t i = 0; status != LEHR_OK && i < program->outputs; i++)
        outputs[i] = NAN;
    return status == LEHR_OK ? value : NAN;
}

const char *cli_program_last_failure(const cli_program *program) {
    return program->last.status == LEHR_OK ? NULL : program->last.message;
}
