#include "cli/command.h"

const cli_command cli_network_commands[] = {{0}};
