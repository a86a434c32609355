/* From a problem and options to a run that is ready for its first round. */
#ifndef LEHR_ENGINE_SETUP_H
#define LEHR_ENGINE_SETUP_H

#include "engine/run.h"

/* What set-up decided, and a resumed run keeps. */
typedef struct lehr_settled {
    lehr_setup setup;
    int chains;
    double hot, cold;
    uint64_t calibration;
} lehr_settled;

/* Together. Makes the context, and settles chains, threads, budget and temperatures: afresh, or
 * as in `saved`. */
lehr_status lehr_set_up(lehr_run *run, lehr_options *options, const lehr_settled *saved);
void lehr_tear_down(lehr_run *run);

/* Of this rank's work on one thread, or 0 if that is unknown. */
double lehr_expected_seconds(const lehr_run *run);

/* Decides once whether to pin, and does. */
void lehr_pin_team(lehr_run *run);

#endif
