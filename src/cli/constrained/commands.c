#include "cli/command.h"

const cli_command cli_constrained_commands[] = {
    {0},
};
