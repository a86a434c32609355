/* When a fit that was given no budget is finished: once fresh starts keep finding its best minimum.
 */
#ifndef LEHR_FUNCTION_VERDICT_H
#define LEHR_FUNCTION_VERDICT_H

#include "models/function/polish.h"

typedef struct lehr_verdict {
    double energy;      /* of the best minimum */
    uint64_t found_at;  /* the evaluations by then */
    uint32_t confirmed; /* by this many fresh starts since */
    bool doubted;       /* its residuals or parameters suggest that there is a better one */
} lehr_verdict;

/* Notes a finished polish of a fit, `fresh` if it began anywhere, and says whether to end. */
bool lehr_verdict_add(lehr_verdict *verdict, const lehr_polish *polish, bool fresh, uint64_t spent);
void lehr_verdict_archive(lehr_verdict *verdict, lehr_archive *archive);

#endif
