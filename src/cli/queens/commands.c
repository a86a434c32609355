#include "cli/command.h"

const cli_command cli_queens_commands[] = {{0}};
