/* lehr fit: least squares of an equation over a table's columns. */
#ifndef LEHR_CLI_FIT_H
#define LEHR_CLI_FIT_H

#include "cli/function/commands.h"
#include "cli/function/constraints.h"

enum { LEFT, RIGHT, SIDES };

typedef struct fit_column {
    bool used;
    double *values;  /* in the rows in use, once those are read */
    char *predictor; /* its name on the equation's right side, if it is there */
} fit_column;

typedef struct fit {
    cli_call *call;
    cli_variables variables;
    cli_constraints constraints;
    lehr_table *table;
    fit_column *columns; /* by their place in the table */
    size_t rows;         /* those in use */
    size_t incomplete;   /* rows left out for a missing cell */
    size_t *places;      /* of those rows in the table */
    double *roots;       /* of the weights, if there are any */
    cli_formula sides[SIDES];
    cli_formula residual;
    double observed; /* the sum of squares of the weighted left side; 0 if it has parameters */
    char *fingerprint;
    const lehr_problem *problem;
    bool robust;
    double *errors;
} fit;

/* The line of the table's file on which a row in use stands. */
static inline long long fit_line(const fit *self, size_t row) {
    return (long long)lehr_table_line(self->table, self->places[row]);
}

/* fit_equation.c. The check marks the columns in use, and the rest need their rows. */
lehr_status fit_check_equation(fit *self, lehr_error *error);
lehr_status fit_parse_weights(fit *self, cli_formula *formula, lehr_error *error);
lehr_status fit_build_sides(fit *self, lehr_error *error);
lehr_status fit_build_residual(fit *self, lehr_error *error);

/* fit_rows.c. Choosing the rows reads the columns in use, and sets the fingerprint. */
lehr_status fit_choose_rows(fit *self, lehr_error *error);
lehr_status fit_read_left_side(fit *self, lehr_error *error);

#endif
