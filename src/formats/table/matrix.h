/* Tables that are square matrices, with or without labels on their rows and columns. */
#ifndef LEHR_FORMATS_TABLE_MATRIX_H
#define LEHR_FORMATS_TABLE_MATRIX_H

#include "formats/table/table.h"
#include "support/names.h"

/* Below this size, a square of numbers is as likely a short list of points or edges. */
enum { LEHR_CLEAR_MATRIX = 4 };

typedef enum lehr_squareness {
    LEHR_NOT_SQUARE,
    LEHR_SQUARE,
    LEHR_SQUARE_HOLLOW,   /* and its diagonal holds zeros, or one mark throughout */
    LEHR_SQUARE_LABELLED, /* its rows and columns have the same labels, which leaves no doubt */
} lehr_squareness;

lehr_squareness lehr_table_squareness(const lehr_table *table);
/* Settles a doubtful header if the table is a clear matrix one way. False if out of memory. */
bool lehr_settle_matrix_header(lehr_table *table);

typedef struct lehr_matrix {
    size_t size;
    double *values;   /* by rows; "inf" is infinity */
    lehr_names names; /* of the rows, or none */
    bool halved;      /* one triangle was empty, and holds zeros */
} lehr_matrix;

/* With `diagonal` false, those cells are not read. Free the members after a failure too. */
lehr_status lehr_table_matrix(const lehr_table *table, bool diagonal, bool infinities,
                              lehr_matrix *matrix, lehr_error *error);

#endif
