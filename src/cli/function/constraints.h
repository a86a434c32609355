/* The constraints that --subject-to states. */
#ifndef LEHR_CLI_CONSTRAINTS_H
#define LEHR_CLI_CONSTRAINTS_H

#include "cli/function/variables.h"

typedef struct cli_constraint {
    const char *text;
    size_t from, to; /* the part of it that `formula` stands for */
    cli_formula formula;
} cli_constraint;

typedef struct cli_constraints {
    cli_call *call;
    cli_variables *variables;
    size_t count;
    cli_constraint *items;
    double *lower, *upper;
    /* With a program, formulas may use g1, g2 and so on: the numbers that it prints after F. They
     * follow the variables in x. */
    bool takes_outputs;
    size_t outputs;
} cli_constraints;

/* Reads them, and gives `spec` their count, bounds and tolerance. */
lehr_status cli_constraints_read(cli_constraints *constraints, cli_call *call,
                                 cli_variables *variables, lehr_function_spec *spec,
                                 lehr_error *error);
void cli_constraints_free(cli_constraints *constraints);

/* These do as the spec's `constraints` and `constraint_jacobian`. */
void cli_constraints_evaluate(const cli_constraints *constraints, const double *x, double *values);
void cli_constraints_differentiate(const cli_constraints *constraints, const double *x,
                                   double *values, double *jacobian);

/* Adds what their values depend on to a fingerprint. */
void cli_constraints_fingerprint(const cli_constraints *constraints, FILE *text);
/* Prints a line for each, with its value. */
void cli_constraints_print(const cli_constraints *constraints, const lehr_result *result,
                           FILE *out);

#endif
