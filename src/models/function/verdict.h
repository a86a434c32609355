/* When a fit that was given no budget is finished: once fresh starts keep finding its best minimum.
 * How often they must depends on what that minimum looks like. */
#ifndef LEHR_FUNCTION_VERDICT_H
#define LEHR_FUNCTION_VERDICT_H

#include "models/function/polish.h"

typedef enum lehr_doubt {
    LEHR_NO_DOUBT,    /* the residuals look like noise */
    LEHR_SOME_DOUBT,  /* they do not, as under any imperfect model */
    LEHR_GRAVE_DOUBT, /* a few rows hold most of the misfit, or a parameter is not fitted at all */
    LEHR_DOUBTS
} lehr_doubt;

typedef struct lehr_verdict {
    double energy; /* of the best minimum */
    uint32_t doubt;
    uint64_t found_at;  /* the evaluations by then */
    uint32_t descents;  /* since */
    uint32_t confirmed; /* by this many of them that began afresh */
} lehr_verdict;

/* Notes a finished polish of a fit, `fresh` if it began anywhere, and says whether to end. */
bool lehr_verdict_add(lehr_verdict *verdict, const lehr_polish *polish, bool fresh,
                      const lehr_probe *probe);
void lehr_verdict_archive(lehr_verdict *verdict, lehr_archive *archive);

#endif
