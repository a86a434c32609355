#include "cli/command.h"

const cli_command cli_function_commands[] = {{0}};
