/* A finished run as a result. */
#ifndef LEHR_ENGINE_REPORT_H
#define LEHR_ENGINE_REPORT_H

#include "engine/run.h"

/* Together. With `finals`, every chain needs a state and its score, even one whose turn never came.
 * A shortage of memory ends in run->failure. */
void lehr_complete_finals(lehr_run *run);

/* Together. NULL if run->error has been set. */
lehr_result *lehr_report(lehr_run *run);

#endif
