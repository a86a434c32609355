/* When a run has done enough. Targets are judged on fresh evaluations alone. */
#ifndef LEHR_ENGINE_STOPS_H
#define LEHR_ENGINE_STOPS_H

#include "engine/run.h"

/* How far a running energy may be from a fresh one by rounding. */
double lehr_rounding(const lehr_run *run, double energy);

/* The energy that a chain must reach to claim the target, or to have solved the problem. */
double lehr_aim(const lehr_run *run);

/* Together: evaluates the best state afresh, if the budget has room. */
lehr_status lehr_evaluate_best(lehr_run *run);
/* Together: does so at once if it claims the target, and the budget could bear a false claim. */
lehr_status lehr_check_claim(lehr_run *run);

/* 0 if there is none. */
lehr_stop lehr_reason_to_stop(const lehr_run *run);

#endif
