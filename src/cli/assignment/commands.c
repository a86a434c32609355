#include "cli/command.h"

const cli_command cli_assignment_commands[] = {{0}};
