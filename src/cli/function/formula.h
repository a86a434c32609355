/* A formula, on muparser. Each thread that evaluates it gets a parser of its own. */
#ifndef LEHR_CLI_FORMULA_H
#define LEHR_CLI_FORMULA_H

#include "cli/function/syntax.h"
#include "cli/function/variables.h"

typedef struct cli_formula cli_formula;

/* Parses text[from .. to). Errors point into the whole text, which must outlive the formula. */
cli_formula *cli_formula_new(const char *text, size_t from, size_t to, lehr_error *error);
void cli_formula_free(cli_formula *formula);

/* Gives the values of a name, one for each row; or NULL with the reason: LEHR_ERROR_USAGE if there
 * is no such column. A name that is also a constant needs an `exact` match. */
typedef const double *cli_column_fn(const char *name, bool exact, void *user, lehr_error *reason);

/* Ties each name to a variable, or else a column if `column` is given, or else pi or e. */
lehr_status cli_formula_bind(cli_formula *formula, const cli_variables *variables,
                             cli_column_fn *column, void *user, lehr_error *error);
/* Whether it uses this variable. */
bool cli_formula_uses(const cli_formula *formula, size_t variable);
/* The name by which it uses this column, or NULL if it does not. */
const char *cli_formula_name_of(const cli_formula *formula, const double *column);

/* Writes its values at x for `count` rows from `first`. If memory runs out, it cancels the call. */
void cli_formula_evaluate(cli_formula *formula, cli_call *call, const double *x, size_t first,
                          size_t count, double *values);

#endif
