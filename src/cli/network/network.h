/* lehr train and lehr predict. */
#ifndef LEHR_CLI_NETWORK_NETWORK_H
#define LEHR_CLI_NETWORK_NETWORK_H

#include "cli/command.h"

lehr_problem *cli_train_load(cli_call *call, lehr_error *error);
void cli_train_describe(const cli_call *call, const lehr_result *result, const json_t *document,
                        FILE *out);

lehr_status cli_predict(cli_call *call, lehr_error *error);

#endif
