/* lehr fit: least squares of an equation over a table's columns. */
#ifndef LEHR_CLI_FIT_H
#define LEHR_CLI_FIT_H

#include "cli/function/commands.h"
#include "cli/function/formula.h"

enum { LEFT, RIGHT, SIDES };

typedef struct fit {
    cli_call *call;
    cli_variables variables;
    lehr_table *table;
    size_t rows;
    double **columns; /* those in use, by their place in the table */
    cli_formula *sides[SIDES];
    double *observed; /* the left side, if no parameter is in it */
    double *roots;    /* of the weights, if there are any */
    size_t weightless;
    char *fingerprint;
    const lehr_problem *problem;
    double *errors;
} fit;

#endif
