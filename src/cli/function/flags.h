/* Reading the flags of minimize, maximize and fit. */
#ifndef LEHR_CLI_FUNCTION_FLAGS_H
#define LEHR_CLI_FUNCTION_FLAGS_H

#include "cli/command.h"

/* How often a flag was given. */
size_t cli_flag_count(const cli_call *call, const char *name);

/* These leave *value as it is if the flag was not given. */
lehr_status cli_positive_flag(const cli_call *call, const char *name, double *value,
                              lehr_error *error);
lehr_status cli_whole_flag(const cli_call *call, const char *name, size_t most, size_t *value,
                           lehr_error *error);

#endif
