/* A solving command: check, load, solve, write. */
#include "cli/driver.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct session {
    cli_call *call;
    const cli_host *host;
    lehr_error *error;
    lehr_problem *problem;
    cli_progress progress;
    json_t *documents;
    lehr_result *best; /* of the trials so far */
    lehr_stop last_stop;
} session;

static lehr_status count_trials(const cli_call *call, long *trials, lehr_error *error) {
    const char *repeat = cli_flag(call, "repeat");
    double count = 1;
    if (repeat &&
        !(lehr_parse_number(repeat, &count) && count >= 1 && count <= 1e7 && count == floor(count)))
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "--repeat takes a whole number from 1 to 1e7, not \"%s\"", repeat);
    if (repeat && cli_flag(call, "checkpoint"))
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "a checkpoint holds one run, so it cannot go with --repeat");
    *trials = (long)count;
    return LEHR_OK;
}

static lehr_status read_start(session *run, const char *flag) {
    const char *path = cli_flag(run->call, flag);
    double *values = NULL;
    size_t count = 0;
    if (path && !cli_read_solution(run->call, run->problem, path, &values, &count, run->error))
        lehr_set_list(run->call->options, flag, values, count, run->error);
    free(values);
    return run->error->status;
}

static lehr_status load(session *run) {
    cli_call *call = run->call;
    if (run->host->speaks && cli_check_paths(call, CLI_SOLVE, run->error))
        return run->error->status;
    for (int i = 0; run->host->shared && i < call->operand_count; i++)
        if (strcmp(call->operands[i], "-") == 0)
            return lehr_fail(run->error, LEHR_ERROR_USAGE,
                             "every rank reads the input, so it must be a file");
    if (cli_flag(call, "repeat") && !cli_flag(call, "trace"))
        lehr_set_number(call->options, "history", 0, NULL);
    if (cli_set_options(call, run->error) ||
        !(run->problem = call->command->load(call, run->error)))
        return run->error->status;
    return read_start(run, "start") ? run->error->status : read_start(run, "starts");
}

static bool is_better(const lehr_result *result, const lehr_result *than) {
    bool maximize = strcmp(lehr_result_field(result, "sense")->texts[0], "max") == 0;
    return !than ||
           (maximize ? result->objective > than->objective : result->objective < than->objective);
}

static bool wants_documents(const cli_call *call) {
    return cli_flag(call, "json") || cli_flag(call, "output") || cli_flag(call, "repeat") ||
           call->command->finish;
}

/* A large solution costs more as JSON than it took to find, so it is left out where unused. */
static json_t *document_for(const cli_call *call, const lehr_result *result) {
    return wants_documents(call) ? cli_document(result->fields, result->field_count)
                                 : json_object();
}

static lehr_status publish(session *run, const lehr_result *result, json_t *document, bool best) {
    cli_call *call = run->call;
    const lehr_field *warning = lehr_result_field(result, "warning");
    if (warning)
        fprintf(stderr, "%s: warning: %s\n", run->host->name, warning->texts[0]);
    /* The command's own files hold the best trial. If they fail, the result is still printed. */
    if (call->command->finish && result->solution && best)
        call->command->finish(call, result, document, run->error);
    if (cli_flag(call, "json"))
        cli_write_documents(document, NULL, run->error);
    else if (cli_flag(call, "repeat"))
        printf("trial %zu: %.15g in %.3g s (stop %s, seed %" PRIu64 ")\n",
               json_array_size(run->documents), result->objective, result->seconds,
               lehr_result_field(result, "stop")->texts[0], result->seed);
    else
        cli_summarize(call, result, document);
    return run->error->status;
}

static lehr_status run_trial(session *run, bool last) {
    cli_call *call = run->call;
    lehr_result *result = run->host->solve(run->problem, call->options, run->error);
    cli_clear_progress(&run->progress);
    if (call->failure.status)
        *run->error = call->failure;
    else if (run->error->status == LEHR_ERROR_OBJECTIVE && call->command->explain)
        call->command->explain(call, run->error);
    if (run->host->agree(run->error) || !result) {
        lehr_result_free(result);
        return run->error->status;
    }
    run->last_stop = result->stop;
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, (result->seed + 1) & INT64_MAX);
    lehr_set(call->options, "seed", seed, NULL);
    bool best = is_better(result, run->best);
    json_t *document = run->host->speaks ? document_for(call, result) : NULL;
    if (run->host->speaks && json_array_append_new(run->documents, document) != 0) {
        lehr_fail(run->error, LEHR_ERROR_MEMORY, "out of memory");
    } else if (run->host->speaks) {
        if (cli_flag(call, "repeat") && (last || result->stop == LEHR_STOP_CANCELLED))
            json_object_set_new(document, "trials",
                                cli_trial_statistics(run->documents, cli_flag(call, "target")));
        publish(run, result, document, best);
        if (cli_flag(call, "repeat") && !cli_flag(call, "output"))
            json_object_del(document, "solution");
    }
    lehr_result_free(best ? run->best : result);
    if (best)
        run->best = result;
    return run->host->agree(run->error);
}

static void conclude(session *run) {
    const cli_call *call = run->call;
    const json_t *last = json_array_get(run->documents, json_array_size(run->documents) - 1);
    if (json_object_get(last, "trials") && !cli_flag(call, "json"))
        cli_print_statistics(json_object_get(last, "trials"));
    if (cli_flag(call, "output") && last)
        cli_write_documents(run->documents, cli_flag(call, "output"), run->error);
    if (cli_flag(call, "trace"))
        cli_write_trace(run->best, cli_flag(call, "trace"), run->error);
    if (run->last_stop == LEHR_STOP_PAUSED && !cli_flag(call, "quiet"))
        fprintf(stderr, "%s: paused; the same command resumes from %s\n", run->host->name,
                cli_flag(call, "checkpoint"));
}

static int exit_status(const session *run) {
    if (run->error->status || !run->best)
        return cli_exit_status(run->error->status);
    if (run->last_stop == LEHR_STOP_PAUSED)
        return CLI_PAUSED;
    if (run->last_stop ==
        LEHR_STOP_CANCELLED) /* under MPI the signal may have gone to another rank */
        return 128 + (cli_signal_caught() ? cli_signal_caught() : SIGTERM);
    return run->best->feasible ? 0 : CLI_NO_SOLUTION;
}

int cli_solve(cli_call *call, const cli_host *host, lehr_error *error) {
    session run = {.call = call, .host = host, .error = error, .documents = json_array()};
    run.progress =
        (cli_progress){.label = call->command->objective ? call->command->objective : "value",
                       .terminal = isatty(STDERR_FILENO)};
    long trials = 0;
    /* A job that is told to stop while it reads must still exit as paused. Otherwise there is
     * nothing to keep yet, and a signal may simply end the process. */
    bool checkpointing = cli_flag(call, "checkpoint") != NULL;
    if (checkpointing)
        cli_catch_signals(true);
    if (!count_trials(call, &trials, error))
        load(&run);
    cli_catch_signals(checkpointing);
    lehr_set_control(call->options, call->control);
    if (host->speaks && !cli_flag(call, "quiet") && trials == 1)
        lehr_set_progress(call->options, cli_show_progress, &run.progress);
    if (!host->agree(error))
        for (long trial = 1; trial <= trials && run.last_stop != LEHR_STOP_CANCELLED; trial++)
            if (run_trial(&run, trial == trials))
                break;
    if (run.best && host->speaks)
        conclude(&run);
    int status = exit_status(&run);
    json_decref(run.documents);
    lehr_result_free(run.best);
    lehr_problem_free(run.problem);
    return status;
}
