#include "cli/function/program.h"

#include "cli/function/process.h"

#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct cli_program {
    cli_call *call;
    char **words;
    double timeout;

    pthread_mutex_t lock; /* over the rest, and the call's failure */
    bool has_worked;
    size_t failures;
    lehr_error last;
};

/* Moves the next word of *text to `word`, without its quotes; false if one is left open. */
static bool take_word(const char **text, char *word) {
    const char *at = *text;
    char quote = 0;
    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else
            *word++ = *at;
    }
    *word = 0;
    *text = at;
    return !quote;
}

/* The program runs in another folder, so a word that names a file here gets its full path. A bare
 * name for the program itself is left for PATH, as a shell would leave it. */
static char *anchor(const char *word, bool first) {
    bool here = word[0] != '/' && access(word, F_OK) == 0;
    if (!here || (first && !strchr(word, '/')))
        return strdup(word);
    char *folder = getcwd(NULL, 0), *path = NULL;
    if (folder && asprintf(&path, "%s/%s", folder, word) < 0)
        path = NULL;
    free(folder);
    return path;
}

static lehr_status split(cli_program *program, const char *line, lehr_error *error) {
    size_t length = strlen(line), count = 0;
    program->words = calloc(length + 2, sizeof *program->words);
    char *word = strdup(line);
    bool whole = strchr(line, '/') && access(line, F_OK) == 0, closed = true;
    bool allocated = program->words && word;
    for (const char *at = line; allocated && *(at += strspn(at, " \t\n\v\f\r")); count++) {
        if (whole)
            at = line + length;
        else
            closed = take_word(&at, word);
        program->words[count] = anchor(word, count == 0);
        allocated = program->words[count];
    }
    free(word);
    if (!allocated)
        return lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    if (!closed || count == 0)
        return lehr_fail(error, LEHR_ERROR_USAGE, "--command '%s': %s", line,
                         count ? "a quote is not closed" : "no program is named");
    return LEHR_OK;
}

static lehr_status read_timeout(const char *text, double *seconds, lehr_error *error) {
    if (text && !(lehr_parse_time(text, seconds) && *seconds > 0))
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "--timeout %s: not a positive time, such as 30, 90s or 15m", text);
    return LEHR_OK;
}

cli_program *cli_program_new(cli_call *call, lehr_error *error) {
    cli_program *program = calloc(1, sizeof *program);
    if (!program) {
        lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    program->call = call;
    pthread_mutex_init(&program->lock, NULL);
    if (read_timeout(cli_flag(call, "timeout"), &program->timeout, error) == LEHR_OK &&
        split(program, cli_flag(call, "command"), error) == LEHR_OK)
        return program;
    cli_program_free(program);
    return NULL;
}

void cli_program_free(cli_program *program) {
    if (!program)
        return;
    for (char **word = program->words; word && *word; word++)
        free(*word);
    free(program->words);
    pthread_mutex_destroy(&program->lock);
    free(program);
}

/* Fortran writes 1.5D+00. */
static bool parse_value(const char *line, double *value) {
    char text[64], *end;
    if (snprintf(text, sizeof text, "%s", line) >= (int)sizeof text)
        return false;
    char *exponent = strpbrk(text, "dD");
    if (exponent && !strpbrk(text, "xX"))
        *exponent = 'e';
    *value = strtod(text, &end);
    return end > text && *end == 0;
}

/* Reads the value from a finished run, or says why there is none. */
static lehr_status judge(const cli_program *program, const cli_process *run, double *value,
                         lehr_error *error) {
    const char *line = strrchr(run->output, '\n');
    line = line ? line + 1 : run->output;
    char cause[200];
    if (run->timed_out)
        snprintf(cause, sizeof cause, "ran past the timeout of %g s", program->timeout);
    else if (run->signal)
        snprintf(cause, sizeof cause, "was ended by signal %d (%s)", run->signal,
                 strsignal(run->signal));
    else if (run->status)
        snprintf(cause, sizeof cause, "exited with status %d", run->status);
    else if (parse_value(line, value))
        return LEHR_OK;
    else if (*line)
        snprintf(cause, sizeof cause, "printed '%.100s' as its last line, not a number", line);
    else
        snprintf(cause, sizeof cause, "printed nothing");
    return lehr_fail(error, LEHR_ERROR_OBJECTIVE, "%s %s%s%s", program->words[0], cause,
                     *run->errors ? ":\n" : "", run->errors);
}

/* Until a run has worked, the latest failure stands as the command's own. The search gets a few
 * turns of each variable to find a point at which one does. */
static void note(cli_program *program, size_t n, const lehr_error *failure) {
    cli_call *call = program->call;
    pthread_mutex_lock(&program->lock);
    bool fatal = call->failure.status != LEHR_OK && call->failure.status != LEHR_ERROR_OBJECTIVE;
    bool given_up = fatal || (!program->has_worked && program->failures >= 12 + 4 * n);
    if (!given_up && failure->status == LEHR_OK) {
        program->has_worked = true;
        call->failure.status = LEHR_OK;
    } else if (!given_up) {
        program->last = *failure;
        fatal = failure->status != LEHR_ERROR_OBJECTIVE;
        if (fatal || !program->has_worked)
            call->failure = *failure;
        if (fatal || (!program->has_worked && ++program->failures >= 12 + 4 * n))
            lehr_cancel(call->control);
    }
    pthread_mutex_unlock(&program->lock);
}

/* A batch system sends these to every process of a job. The point was not at fault, and a pause
 * must not change the result, so it is run again. */
static bool interrupted(const cli_process *run) {
    return !run->timed_out &&
           (run->signal == SIGTERM || run->signal == SIGINT || run->signal == SIGUSR1);
}

double cli_program_value(const double *x, size_t n, void *user) {
    cli_program *program = user;
    cli_process run;
    lehr_error failure = {0};
    lehr_status status = cli_process_run(&run, program->words, x, n, program->timeout, &failure);
    if (status == LEHR_OK && interrupted(&run))
        status = cli_process_run(&run, program->words, x, n, program->timeout, &failure);
    double value = NAN;
    if (status == LEHR_OK)
        status = judge(program, &run, &value, &failure);
    note(program, n, &failure);
    return status == LEHR_OK ? value : NAN;
}

const char *cli_program_last_failure(const cli_program *program) {
    return program->last.status == LEHR_OK ? NULL : program->last.message;
}
