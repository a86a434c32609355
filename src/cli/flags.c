/* Flags: the command's own, the library's options, and the driver's. */
#include "cli/driver.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FLAGS = 96, FIRST_FLAG = 256 };

static const lehr_option_info SOLVING[] = {
    {"repeat", "N", "Run N trials with consecutive seeds, and report the time to solution"},
    {"trace", "FILE", "Write the run's history as CSV"},
    {"output", "FILE", "Write the JSON result to a file"},
    {"quiet", NULL, "Show no progress"},
    {0},
};
static const lehr_option_info JSON[] = {{"json", NULL, "Print the result as JSON"}, {0}};
static const lehr_option_info HELP[] = {{"help", NULL, "Show this help"}, {0}};

static const lehr_option_info *from_list(const lehr_option_info *list, size_t *index) {
    for (; list && list->name; list++)
        if ((*index)-- == 0)
            return list;
    return NULL;
}

const lehr_option_info *cli_flag_info(const cli_command *command, cli_mode mode, size_t index,
                                      bool *own) {
    const lehr_option_info *flag = from_list(command->flags, &index);
    *own = flag != NULL;
    for (size_t i = 0; !flag && mode == CLI_SOLVE && lehr_option_at(i); i++)
        if (index-- == 0)
            flag = lehr_option_at(i);
    if (!flag && mode == CLI_SOLVE)
        flag = from_list(SOLVING, &index);
    if (!flag && mode != CLI_RUN)
        flag = from_list(JSON, &index);
    return flag ? flag : from_list(HELP, &index);
}

void cli_spell(const char *name, char spelled[32]) {
    snprintf(spelled, 32, "%s", name);
    for (char *at = spelled; (at = strchr(at, '_'));)
        *at = '-';
}

const char *cli_flag_at(const cli_call *call, const char *name, int index) {
    for (int i = 0; i < call->given_count; i++)
        if (strcmp(call->given[i].name, name) == 0 && index-- == 0)
            return call->given[i].value;
    return NULL;
}

const char *cli_flag(const cli_call *call, const char *name) {
    for (int i = call->given_count - 1; i >= 0; i--)
        if (strcmp(call->given[i].name, name) == 0)
            return call->given[i].value;
    return NULL;
}

/* All flags are long, so that a formula such as -x^2 is an operand. */
static bool is_flag(const char *argument) {
    return strncmp(argument, "--", 2) == 0 || strcmp(argument, "-h") == 0;
}

lehr_status cli_parse(cli_call *call, cli_mode mode, int argc, char **argv, lehr_error *error) {
    struct option table[MOST_FLAGS + 1] = {{0}};
    const lehr_option_info *flags[MOST_FLAGS];
    char names[MOST_FLAGS][32];
    bool own;
    for (int i = 0;
         i < MOST_FLAGS && (flags[i] = cli_flag_info(call->command, mode, (size_t)i, &own)); i++) {
        cli_spell(flags[i]->name, names[i]);
        table[i] = (struct option){names[i], flags[i]->value ? required_argument : no_argument,
                                   NULL, FIRST_FLAG + i};
    }
    call->given = calloc((size_t)argc, sizeof *call->given);
    call->operands = calloc((size_t)argc, sizeof *call->operands);
    call->options = lehr_options_new();
    if (!call->given || !call->operands || !call->options)
        return lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    optind = 1;
    for (bool ended = false; optind < argc;) {
        const char *argument = argv[optind];
        if (ended || !is_flag(argument)) {
            call->operands[call->operand_count++] = argv[optind++];
            continue;
        }
        if (strcmp(argument, "--") == 0) {
            ended = true;
            optind++;
            continue;
        }
        int found = getopt_long(argc, argv, "+:h", table, NULL);
        if (found == ':')
            return lehr_fail(error, LEHR_ERROR_USAGE, "%s needs a value", argument);
        if (found == '?')
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             optopt ? "%s takes no value; see lehr %s --help"
                                    : "unknown option %s; see lehr %s --help",
                             argument, call->command->name);
        const lehr_option_info *flag = found == 'h' ? HELP : flags[found - FIRST_FLAG];
        call->given[call->given_count++] =
            (struct cli_given){flag->name, flag->value ? optarg : "on"};
    }
    return LEHR_OK;
}

static lehr_status read_coordinates(cli_call *call, const char *path, lehr_error *error) {
    double *values = NULL;
    size_t count = 0;
    if (!lehr_read_numbers(path, &values, &count, error))
        lehr_set_list(call->options, "coordinates", values, count, error);
    free(values);
    return error->status;
}

lehr_status cli_set_options(cli_call *call, lehr_error *error) {
    const lehr_option_info *option;
    for (size_t i = 0; (option = lehr_option_at(i)); i++) {
        const char *value = cli_flag(call, option->name);
        if (value && strcmp(option->name, "coordinates") == 0) {
            if (read_coordinates(call, value, error))
                return error->status;
            continue;
        }
        /* A start names a file, which is read once the problem is known. */
        if (value && strncmp(option->name, "start", strlen("start")) != 0 &&
            lehr_set(call->options, option->name, value, error)) {
            char spelled[32];
            cli_spell(option->name, spelled);
            if (error->status == LEHR_ERROR_USAGE)
                lehr_fail(error, error->status, "--%s%s", spelled,
                          error->message + strlen(spelled));
            return error->status;
        }
    }
    return LEHR_OK;
}

void cli_call_free(cli_call *call) {
    lehr_options_free(call->options);
    free(call->given);
    free(call->operands);
}
