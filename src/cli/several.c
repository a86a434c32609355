/* A solving command with several files: a result for each, and then their average if they were
 * measured. All are read first, so that a bad file costs no time. */
#include "cli/driver.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct session {
    cli_call *call;
    const cli_host *host;
    lehr_error *error;
    size_t count;
    lehr_problem **problems;
    lehr_result **results, *average;
} session;

static lehr_status refuse_flags(const cli_call *call, lehr_error *error) {
    static const char *const FOR_ONE[] = {"repeat", "trace", "start", "starts"};
    const lehr_option_info *flag;
    bool own;
    for (size_t i = 0; (flag = cli_flag_info(call->command, CLI_SOLVE, i, &own)); i++) {
        bool for_one = own && flag->value && strcmp(flag->value, "FILE") == 0;
        for (size_t k = 0; k < sizeof FOR_ONE / sizeof *FOR_ONE; k++)
            for_one |= strcmp(flag->name, FOR_ONE[k]) == 0;
        if (for_one && cli_flag(call, flag->name))
            return lehr_fail(error, LEHR_ERROR_USAGE, "--%s goes with one file, not with %d",
                             flag->name, call->operand_count);
    }
    for (int i = 0; i < call->operand_count; i++)
        if (strcmp(call->operands[i], "-") == 0)
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             "standard input cannot be one of several files");
    return LEHR_OK;
}

static lehr_status load(session *run) {
    cli_call *call = run->call;
    if (refuse_flags(call, run->error) ||
        (run->host->speaks && cli_check_paths(call, CLI_SOLVE, run->error)))
        return run->error->status;
    lehr_set_number(call->options, "history", 0, NULL);
    if (cli_set_options(call, run->error))
        return run->error->status;
    run->problems = calloc(run->count, sizeof(lehr_problem *));
    run->results = calloc(run->count, sizeof(lehr_result *));
    if (!run->problems || !run->results)
        return lehr_fail(run->error, LEHR_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; i < run->count && !run->error->status; i++) {
        cli_call one = *call;
        one.operands += i;
        one.operand_count = 1;
        run->problems[i] = call->command->load(&one, run->error);
        if (call->command->release && one.data)
            call->command->release(&one);
    }
    return run->error->status;
}

static bool any_stopped(const session *run, lehr_stop stop) {
    for (size_t i = 0; i < run->count; i++)
        if (run->results[i] && run->results[i]->stop == stop)
            return true;
    return false;
}

static bool is_unfinished(const session *run) {
    for (size_t i = 0; i < run->count; i++)
        if (!run->results[i])
            return true;
    return any_stopped(run, LEHR_STOP_PAUSED) || any_stopped(run, LEHR_STOP_CANCELLED);
}

/* ---- Publishing. ---- */

/* Where to put a failure, so that the first one stays. */
static lehr_error *first_error(const session *run) {
    return run->error->status ? NULL : run->error;
}

static void write_lines(const session *run, FILE *out) {
    for (size_t i = 0; i < run->count; i++) {
        const lehr_result *result = run->results[i];
        json_t *file = json_pack("{s:o}", "file", cli_text(run->call->operands[i]));
        if (result)
            cli_write_json(result->fields, result->field_count, file, out, first_error(run));
        json_decref(file);
    }
    if (run->average)
        cli_write_json(run->average->fields, run->average->field_count, NULL, out,
                       first_error(run));
}

static void print_readably(const session *run) {
    const char *label = run->call->command->objective;
    for (size_t i = 0; i < run->count; i++) {
        const lehr_result *result = run->results[i];
        if (!result)
            continue;
        const lehr_field *equilibrium = lehr_result_field(result, "ladder.equilibrium");
        printf("%s: %s %.15g%s%s in %.3g s (stop %s)\n", run->call->operands[i],
               label ? label : "objective", result->objective,
               result->feasible ? "" : ", not feasible,",
               equilibrium && !equilibrium->integer ? ", not in equilibrium," : "", result->seconds,
               lehr_result_field(result, "stop")->texts[0]);
    }
    if (run->average)
        cli_print_ladder(run->average);
}

static void print_warnings(const session *run) {
    for (size_t i = 0; i < run->count; i++) {
        const lehr_result *result = run->results[i];
        const lehr_field *warning = result ? lehr_result_field(result, "warning") : NULL;
        if (warning)
            fprintf(stderr, "%s: %s: warning: %s\n", run->host->name, run->call->operands[i],
                    warning->texts[0]);
    }
}

/* If --output cannot be written, the results go to standard output. */
static void publish(session *run) {
    const char *path = cli_flag(run->call, "output");
    bool print_json = cli_flag(run->call, "json") || (path && cli_is_standard_output(path));
    /* An average of some would favour the problems that are quick, or early in the list. */
    if (cli_flag(run->call, "measure") && !is_unfinished(run))
        run->average =
            lehr_average((const lehr_result *const *)run->results, run->count, first_error(run));
    if (path && !cli_is_standard_output(path)) {
        lehr_output *output = lehr_output_open(path, first_error(run));
        if (output)
            write_lines(run, lehr_output_stream(output));
        print_json |= !output || lehr_output_close(output, first_error(run));
    }
    print_warnings(run);
    if (!cli_flag(run->call, "json"))
        print_readably(run);
    if (print_json)
        write_lines(run, stdout);
    cli_flush(first_error(run));
}

static int exit_status(const session *run) {
    const char *checkpoint = cli_flag(run->call, "checkpoint");
    if (run->error->status)
        return cli_exit_status(run->error->status);
    if (is_unfinished(run) && (!checkpoint || any_stopped(run, LEHR_STOP_CANCELLED)))
        return CLI_SIGNALLED + (cli_signal_caught() ? cli_signal_caught() : SIGTERM);
    if (is_unfinished(run)) {
        if (run->host->speaks && !cli_flag(run->call, "quiet"))
            fprintf(stderr, "%s: paused; the same command resumes from %s\n", run->host->name,
                    checkpoint);
        return CLI_PAUSED;
    }
    for (size_t i = 0; i < run->count; i++)
        if (!run->results[i]->feasible)
            return CLI_NO_SOLUTION;
    return 0;
}

static void solve(session *run) {
    cli_call *call = run->call;
    cli_progress progress = {.label = "", .terminal = isatty(STDERR_FILENO)};
    lehr_set_control(call->options, call->control);
    if (run->host->speaks && !cli_flag(call, "quiet"))
        lehr_set_progress(call->options, cli_show_progress, &progress);
    run->host->solve_all((const lehr_problem *const *)run->problems, run->count, call->options,
                         run->results, run->error);
    cli_clear_progress(&progress);
    bool any = false;
    for (size_t i = 0; i < run->count; i++)
        any |= run->results[i] != NULL;
    if (any && run->host->speaks)
        publish(run);
}

int cli_solve_several(cli_call *call, const cli_host *host, lehr_error *error) {
    session run = {
        .call = call, .host = host, .error = error, .count = (size_t)call->operand_count};
    bool checkpointing = cli_flag(call, "checkpoint") != NULL;
    if (checkpointing)
        cli_catch_signals(true);
    load(&run);
    cli_catch_signals(checkpointing);
    if (!host->agree(error) && run.results)
        solve(&run);
    int status = run.results ? exit_status(&run) : cli_exit_status(error->status);
    for (size_t i = 0; run.problems && run.results && i < run.count; i++) {
        lehr_problem_free(run.problems[i]);
        lehr_result_free(run.results[i]);
    }
    lehr_result_free(run.average);
    free(run.problems);
    free(run.results);
    return status;
}
