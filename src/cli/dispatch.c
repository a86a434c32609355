/* From the arguments to a command, and from its outcome to an exit status. */
#include "cli/driver.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The first operand that looks like one, or NULL. */
static const char *short_option(const cli_call *call) {
    for (int i = 0; i < call->operand_count; i++) {
        const char *operand = call->operands[i];
        if (operand[0] == '-' && operand[1] &&
            !operand[1 + strspn(operand + 1, "abcdefghijklmnopqrstuvwxyz")])
            return operand;
    }
    return NULL;
}

static lehr_status check_call(const cli_call *call, cli_mode mode, lehr_error *error) {
    const cli_command *command = call->command;
    int operands = call->operand_count - (mode == CLI_SCORE);
    if (command->missing)
        return lehr_fail(error, LEHR_ERROR_USAGE, "%s needs %s, which this build of lehr lacks",
                         command->name, command->missing);
    const char *stray = operands > command->most ? short_option(call) : NULL;
    if (stray)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "unknown option %s: options are long, as in --help", stray);
    bool several = mode == CLI_SOLVE && command->several;
    if (operands < command->least || (operands > command->most && !several))
        return lehr_fail(
            error, LEHR_ERROR_USAGE, "too %s operands; usage: lehr %s%s %s%s [OPTIONS]",
            operands < command->least ? "few" : "many", mode == CLI_SCORE ? "score " : "",
            command->name, command->operands, mode == CLI_SCORE ? " SOLUTION" : "");
    return LEHR_OK;
}

static cli_mode mode_of(const cli_command *command, bool scoring) {
    if (scoring)
        return CLI_SCORE;
    return command->run ? CLI_RUN : CLI_SOLVE;
}

static int run_command(int argc, char **argv, const cli_host *host, lehr_error *error) {
    bool scoring = strcmp(argv[0], "score") == 0 && argc > 1 && argv[1][0] != '-';
    cli_call call = {.command = cli_command_named(argv[scoring], error), .control = cli_control()};
    if (!call.command)
        return CLI_BAD_USAGE;
    if (scoring && !call.command->load)
        return cli_exit_status(
            lehr_fail(error, LEHR_ERROR_USAGE, "%s has no solutions to score", argv[1]));
    cli_mode mode = mode_of(call.command, scoring);
    int status = 0;
    if (cli_parse(&call, mode, argc - scoring, argv + scoring, error)) {
        status = cli_exit_status(error->status);
    } else if (cli_flag(&call, "help")) {
        if (host->speaks)
            cli_help(call.command, mode, stdout);
    } else if (check_call(&call, mode, error)) {
        status = CLI_BAD_USAGE;
    } else if (mode == CLI_SOLVE && call.operand_count > call.command->most) {
        status = cli_solve_several(&call, host, error);
    } else if (mode == CLI_SOLVE) {
        status = cli_solve(&call, host, error);
    } else if (host->speaks && !cli_check_paths(&call, mode, error)) {
        status =
            scoring ? cli_score(&call, error) : cli_exit_status(call.command->run(&call, error));
    }
    if (call.command->release && call.data)
        call.command->release(&call);
    cli_call_free(&call);
    return status;
}

static bool is_one_of(const char *word, const char *a, const char *b, const char *c) {
    return strcmp(word, a) == 0 || strcmp(word, b) == 0 || strcmp(word, c) == 0;
}

/* A file that took the number of a closed standard stream would get what is printed. Its stand-in
 * is open the wrong way, so that using the stream still fails. */
static void hold_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int cli_main(int argc, char **argv, const cli_host *host) {
    hold_standard_streams();
    lehr_error error = {0};
    int status = 0;
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        status = run_command(2, (char *[]){argv[2], "--help", NULL}, host, &error);
    } else if (argc < 2 || is_one_of(argv[1], "--help", "-h", "help")) {
        status = argc < 2 ? CLI_BAD_USAGE : 0;
        if (host->speaks)
            cli_overview(host, status ? stderr : stdout);
    } else if (is_one_of(argv[1], "--version", "-V", "version")) {
        if (host->speaks)
            printf("lehr %s\n", lehr_version());
    } else {
        status = run_command(argc - 1, argv + 1, host, &error);
    }
    cli_flush(error.status ? NULL : &error);
    if (status == 0 && cli_reader_left())
        status = CLI_SIGNALLED + SIGPIPE;
    if (!host->agree(&error))
        return status;
    if (host->speaks)
        fprintf(stderr, "%s: %s\n", host->name, error.message);
    return cli_exit_status(error.status);
}
