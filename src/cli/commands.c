/* The table of commands. */
#include "cli/driver.h"

#include <string.h>

static const cli_command *const FAMILIES[] = {
    cli_spin_commands,        cli_tour_commands,     cli_assignment_commands, cli_queens_commands,
    cli_constrained_commands, cli_function_commands, cli_network_commands,    cli_tool_commands,
};

const cli_command *cli_command_at(size_t index) {
    for (size_t family = 0; family < sizeof FAMILIES / sizeof(cli_command *); family++)
        for (const cli_command *command = FAMILIES[family]; command->name; command++)
            if (index-- == 0)
                return command;
    return NULL;
}

const cli_command *cli_command_named(const char *name, lehr_error *error) {
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        if (strcmp(command->name, name) == 0)
            return command;
    lehr_fail(error, LEHR_ERROR_USAGE, "unknown command \"%s\"; lehr --help lists them", name);
    return NULL;
}
