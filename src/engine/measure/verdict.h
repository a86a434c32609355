/* Which temperatures of a measurement can be trusted, and what to do about the others. */
#ifndef LEHR_MEASURE_VERDICT_H
#define LEHR_MEASURE_VERDICT_H

#include "support/fields.h"

/* In rising order of how much they explain. */
typedef enum lehr_flaw {
    LEHR_FLAWLESS,
    LEHR_FLAW_DRIFT,
    LEHR_FLAW_SLOW,
    LEHR_FLAW_FROZEN,
    LEHR_FLAW_FEW_TRIPS,
    LEHR_FLAW_SMALL_POPULATION,
    LEHR_FLAW_UNREACHED,
    LEHR_FLAW_UNSETTLED,
    LEHR_FLAW_IRREVERSIBLE,
} lehr_flaw;

typedef struct lehr_verdict {
    double *equilibrated; /* the result's column */
    size_t rows, failed, frozen;
    lehr_flaw flaw;
    double longer;
} lehr_verdict;

/* Adds the column. False if out of memory. */
bool lehr_verdict_open(lehr_verdict *verdict, size_t rows, lehr_fields *fields);
/* `longer` is the factor of more work that should mend the flaw. */
void lehr_verdict_note(lehr_verdict *verdict, size_t row, lehr_flaw flaw, double longer);
void lehr_verdict_report(const lehr_verdict *verdict, lehr_fields *fields);

#endif
