#include "cli/publish.h"

#include "cli/driver.h"

#include <inttypes.h>

/* Where to put a failure, so that the first one stays. */
static lehr_error *first_error(cli_publisher *publisher) {
    return publisher->error.status ? NULL : &publisher->error;
}

/* The path that a flag gives, unless that leads to standard output. */
static const char *file_of(const cli_call *call, const char *flag) {
    const char *path = cli_flag(call, flag);
    return path && !cli_is_standard_output(path) ? path : NULL;
}

static bool is_printed(const cli_call *call, const char *flag) {
    return cli_flag(call, flag) && !file_of(call, flag);
}

static bool prints_json(const cli_call *call) {
    return cli_flag(call, "json") || is_printed(call, "output");
}

static lehr_status write_json(cli_publisher *publisher, const lehr_result *result,
                              json_t *additions, FILE *out) {
    return cli_write_json(result->fields, result->field_count, additions, out,
                          first_error(publisher));
}

/* The command's own files hold the best trial. */
static json_t *finish(cli_publisher *publisher, const lehr_result *best) {
    cli_call *call = publisher->call;
    json_decref(publisher->best_additions);
    publisher->best_additions = json_object();
    lehr_error error = {0};
    if (!publisher->best_additions)
        lehr_fail(&error, LEHR_ERROR_MEMORY, "out of memory");
    else if (call->command->finish && best->solution)
        call->command->finish(call, best, publisher->best_additions, &error);
    if (!publisher->error.status)
        publisher->error = error;
    return json_copy(publisher->best_additions);
}

static void close_files(cli_publisher *publisher, const lehr_result *best) {
    if (publisher->closed)
        return;
    publisher->closed = true;
    if (publisher->output)
        publisher->saved = !lehr_output_close(publisher->output, first_error(publisher));
    const char *path = file_of(publisher->call, "trace");
    lehr_output *trace = path ? lehr_output_open(path, first_error(publisher)) : NULL;
    if (trace) {
        cli_write_trace(best, lehr_output_stream(trace));
        lehr_output_close(trace, first_error(publisher));
    }
}

/* Adds a trial to --output. False if there is no use in adding more. */
static bool append(cli_publisher *publisher, const lehr_result *result, json_t *additions) {
    const char *path = file_of(publisher->call, "output");
    if (!path)
        return true;
    if (!publisher->output)
        publisher->output = lehr_output_open(path, first_error(publisher));
    if (!publisher->output)
        return false;
    FILE *out = lehr_output_stream(publisher->output);
    if (write_json(publisher, result, additions, out)) {
        lehr_output_abandon(publisher->output);
        publisher->output = NULL;
        return false;
    }
    return fflush(out) == 0 && !ferror(out);
}

static void print_readably(const cli_publisher *publisher, const lehr_result *result,
                           const json_t *additions) {
    if (!cli_flag(publisher->call, "repeat")) {
        cli_summarize(publisher->call, result, additions);
        return;
    }
    printf("trial %ld: %.15g%s in %.3g s (stop %s, seed %" PRIu64 ")\n", publisher->published,
           result->objective, result->feasible ? "" : ", not feasible,", result->seconds,
           lehr_result_field(result, "stop")->texts[0], result->seed);
}

void cli_publish(cli_publisher *publisher, const lehr_result *result, const lehr_result *best,
                 bool last) {
    const cli_call *call = publisher->call;
    publisher->published++;
    json_t *additions = result == best ? finish(publisher, best) : json_object();
    /* A trial that was cut short says nothing of how often or how soon a whole one succeeds. */
    if (result->stop != LEHR_STOP_CANCELLED && !lehr_result_field(result, "failure"))
        cli_count_trial(&publisher->trials, result);
    if (last && cli_flag(call, "repeat") && publisher->trials.count > 0)
        json_object_set_new(additions, "trials", cli_trial_statistics(&publisher->trials));
    if (!append(publisher, result, additions) || last)
        close_files(publisher, best);

    const lehr_field *warning = lehr_result_field(result, "warning");
    if (warning)
        fprintf(stderr, "%s: warning: %s\n", publisher->program, warning->texts[0]);
    if (!cli_flag(call, "json"))
        print_readably(publisher, result, additions);
    if (prints_json(call))
        write_json(publisher, result, additions, stdout);
    json_decref(additions);
    cli_flush(first_error(publisher));
}

/* The readable result shows only the start of a solution, so it cannot stand in for a file. */
static void rescue(cli_publisher *publisher, const lehr_result *best) {
    if (!ferror(stdout) && !prints_json(publisher->call)) {
        write_json(publisher, best, publisher->best_additions, stdout);
        cli_flush(NULL);
    }
    if (ferror(stdout))
        write_json(publisher, best, publisher->best_additions, stderr);
}

void cli_publish_end(cli_publisher *publisher, const lehr_result *best) {
    const cli_call *call = publisher->call;
    close_files(publisher, best);
    if (cli_flag(call, "repeat") && !cli_flag(call, "json") && publisher->trials.count > 0)
        cli_print_statistics(&publisher->trials);
    if (is_printed(call, "trace"))
        cli_write_trace(best, stdout);
    cli_flush(first_error(publisher));
    if (publisher->error.status && !publisher->saved)
        rescue(publisher, best);
    json_decref(publisher->best_additions);
}
