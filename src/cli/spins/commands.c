#include "cli/command.h"

const cli_command cli_spin_commands[] = {{0}};
