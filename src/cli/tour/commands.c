#include "cli/command.h"

const cli_command cli_tour_commands[] = {{0}};
