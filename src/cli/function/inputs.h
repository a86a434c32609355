/* The files that each run of a program finds in its folder: copies of the user's, which no run can
 * then harm, and templates with the run's values filled in. They are read once, at the start. */
#ifndef LEHR_CLI_INPUTS_H
#define LEHR_CLI_INPUTS_H

#include "cli/function/variables.h"

#include <sys/stat.h>

typedef struct cli_run_file {
    char *name; /* within the run's folder */
    mode_t mode;
    char *bytes;
    size_t size;
    bool is_template;
} cli_run_file;

typedef struct cli_inputs {
    cli_run_file *files;
    size_t count, bytes;
} cli_inputs;

/* Adds the file or folder at `path`, to be called `name`. */
lehr_status cli_inputs_add(cli_inputs *inputs, const char *path, const char *name, bool is_template,
                           lehr_error *error);
bool cli_inputs_have(const cli_inputs *inputs, const char *name);
lehr_status cli_inputs_write(const cli_inputs *inputs, const char *folder,
                             const cli_variables *variables, const double *x, lehr_error *error);
void cli_inputs_free(cli_inputs *inputs);

#endif
