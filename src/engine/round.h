/* One round: plan it, advance every pack, gather, reduce, learn and exchange. */
#ifndef LEHR_ENGINE_ROUND_H
#define LEHR_ENGINE_ROUND_H

#include "engine/run.h"

/* Asks the planner for the next anneal, and readies the chains for it. */
void lehr_begin_anneal(lehr_run *run);

/* Together: carries on the open round, or opens the next. Returns whether this rank finished it. */
bool lehr_advance_round(lehr_run *run);

/* Together: updates the best state and the samples from the chains as they are now. */
lehr_status lehr_reduce(lehr_run *run);

/* Together, once all ranks have finished the round, which took `seconds`. It may set run->stop. */
lehr_status lehr_finish_round(lehr_run *run, double seconds);

/* Adds the run's present state to its history. */
void lehr_note_progress(lehr_run *run);

#endif
