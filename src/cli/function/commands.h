/* The members of the cli_command rows for minimize, maximize and fit. */
#ifndef LEHR_CLI_FUNCTION_COMMANDS_H
#define LEHR_CLI_FUNCTION_COMMANDS_H

#include "cli/command.h"

lehr_problem *cli_minimize_load(cli_call *call, lehr_error *error);
lehr_status cli_minimize_finish(cli_call *call, const lehr_result *result, json_t *document,
                                lehr_error *error);
void cli_minimize_describe(const cli_call *call, const lehr_result *result, const json_t *document,
                           FILE *out);
void cli_minimize_release(cli_call *call);

lehr_problem *cli_fit_load(cli_call *call, lehr_error *error);
lehr_status cli_fit_finish(cli_call *call, const lehr_result *result, json_t *document,
                           lehr_error *error);
void cli_fit_describe(const cli_call *call, const lehr_result *result, const json_t *document,
                      FILE *out);
void cli_fit_explain(cli_call *call, lehr_error *error);
void cli_fit_release(cli_call *call);

#endif
