/* An objective that is a function in a shared object. */
#ifndef LEHR_CLI_PLUGIN_H
#define LEHR_CLI_PLUGIN_H

#include "cli/command.h"
#include "cli/function/digest.h"

typedef struct cli_plugin {
    lehr_value_fn *value;
    lehr_gradient_fn *gradient; /* or NULL */
    cli_digest revision;        /* of its file */
} cli_plugin;

/* From --plugin and --gradient. It is never unloaded, since it may have started threads or
 * registered exit handlers. */
lehr_status cli_plugin_load(cli_plugin *plugin, const cli_call *call, lehr_error *error);

#endif
