/* The variables that --var, or --dim and --bounds, declare. */
#ifndef LEHR_CLI_VARIABLES_H
#define LEHR_CLI_VARIABLES_H

#include "cli/command.h"
#include "cli/function/formula/parser.h"

typedef struct cli_variables {
    size_t count;
    char **names;
    double *lower, *upper;
    int *kinds;
    lehr_choices *choices; /* a list of numbers, or none */
    char ***labels;        /* a list of words that ends in NULL, or NULL. They count from 0. */
} cli_variables;

/* Reads them, and describes them in `spec`. */
lehr_status cli_variables_read(cli_variables *variables, const cli_call *call,
                               lehr_function_spec *spec, lehr_error *error);
void cli_variables_free(cli_variables *variables);

/* A variable's place, or `count` if there is none of this name. */
size_t cli_variables_find(const cli_variables *variables, const char *name);
/* Gives formulas the names of the variables and of their labels. Its `user` is the cli_variables.
 */
cli_resolve_fn cli_variables_resolve;

/* Begins a fingerprint, as open_memstream does, with the function's source and the names in it. */
FILE *cli_variables_fingerprint(const cli_variables *variables, const char *source, char **text,
                                size_t *size);

/* Writes a value as a program gets it: a label, or a number that reads back exactly. */
void cli_variables_write(const cli_variables *variables, size_t i, double value, FILE *out);
/* Adds the solution's "labels" to a result, if any variable has them. */
lehr_status cli_variables_report(const cli_variables *variables, const lehr_result *result,
                                 json_t *document, lehr_error *error);

/* Prints a line for each of the first few dozen, with its standard error if `errors` is given. */
void cli_variables_print(const cli_variables *variables, const lehr_result *result,
                         const double *errors, FILE *out);

#endif
