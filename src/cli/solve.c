/* A solving command: check, load, solve, publish. */
#include "cli/driver.h"
#include "cli/publish.h"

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
    cli_publisher publisher;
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

static void use_next_seed(cli_call *call, const lehr_result *result) {
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, (result->seed + 1) & INT64_MAX);
    lehr_set(call->options, "seed", seed, NULL);
}

/* A run that fails after it has found a state gives both a result and an error. */
static lehr_result *solve(session *run) {
    cli_call *call = run->call;
    lehr_result *result = run->host->solve(run->problem, call->options, run->error);
    cli_clear_progress(&run->progress);
    const lehr_field *failure = result ? lehr_result_field(result, "failure") : NULL;
    if (call->failure.status)
        *run->error = call->failure;
    else if (failure)
        lehr_fail(run->error, LEHR_ERROR_SYSTEM, "%s", failure->texts[0]);
    else if (run->error->status == LEHR_ERROR_OBJECTIVE && call->command->explain)
        call->command->explain(call, run->error);
    run->host->agree(run->error);
    return result;
}

static void heed_publisher(session *run) {
    if (!run->error->status)
        *run->error = run->publisher.error;
}

/* Whether another trial should follow. */
static bool run_trial(session *run, bool last) {
    lehr_result *result = solve(run);
    if (!result)
        return false;
    run->last_stop = result->stop;
    last |= run->error->status || result->stop == LEHR_STOP_CANCELLED;
    use_next_seed(run->call, result);
    lehr_result *loser = result;
    if (!run->best ||
        cli_ranks_before(cli_result_standing(result), cli_result_standing(run->best))) {
        loser = run->best;
        run->best = result;
    }
    if (run->host->speaks)
        cli_publish(&run->publisher, result, run->best, last);
    lehr_result_free(loser);
    heed_publisher(run);
    bool unheard = !run->host->shared && cli_reader_left() && !cli_writes_files(run->call);
    return !last && !run->host->agree(run->error) && !unheard;
}

static void conclude(session *run) {
    cli_publish_end(&run->publisher, run->best);
    heed_publisher(run);
    if (run->last_stop == LEHR_STOP_PAUSED && !cli_flag(run->call, "quiet"))
        fprintf(stderr, "%s: paused; the same command resumes from %s\n", run->host->name,
                cli_flag(run->call, "checkpoint"));
}

static int exit_status(const session *run) {
    if (run->error->status || !run->best)
        return cli_exit_status(run->error->status);
    if (run->last_stop == LEHR_STOP_PAUSED)
        return CLI_PAUSED;
    /* Under MPI the signal may have gone to another rank. */
    if (run->last_stop == LEHR_STOP_CANCELLED)
        return CLI_SIGNALLED + (cli_signal_caught() ? cli_signal_caught() : SIGTERM);
    return run->best->feasible ? 0 : CLI_NO_SOLUTION;
}

int cli_solve(cli_call *call, const cli_host *host, lehr_error *error) {
    session run = {.call = call, .host = host, .error = error};
    run.publisher = (cli_publisher){
        .call = call, .program = host->name, .trials = {.target = cli_flag(call, "target")}};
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
    bool going = !host->agree(error);
    for (long trial = 1; going; trial++)
        going = run_trial(&run, trial == trials);
    if (run.best && host->speaks)
        conclude(&run);
    int status = exit_status(&run);
    lehr_result_free(run.best);
    lehr_problem_free(run.problem);
    return status;
}
