/* The fields of a line of an MPS file, in the free layout or the fixed one. */
#ifndef LEHR_FORMATS_CONSTRAINED_MPS_FIELDS_H
#define LEHR_FORMATS_CONSTRAINED_MPS_FIELDS_H

#include <stdbool.h>
#include <stddef.h>

enum { LEHR_MPS_FIELDS = 6, LEHR_MPS_FIXED_WIDTH = 61 };

/* Fields that are blank in the fixed layout are left out, so both layouts give the same list. */
typedef struct lehr_mps_fields {
    const char *text[LEHR_MPS_FIELDS + 1]; /* with room to show that there are too many */
    int count;
    char copy[LEHR_MPS_FIXED_WIDTH + 2];
} lehr_mps_fields;

/* Splits at blanks, in place. */
void lehr_mps_split_free(char *line, lehr_mps_fields *fields);

/* Splits a copy by columns, so that names may hold blanks. False if the line does not fit them. */
bool lehr_mps_split_fixed(const char *line, lehr_mps_fields *fields);

#endif
