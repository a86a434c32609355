/* The loop over rounds, and all in it that goes by the clock: reports, saves, pauses and pins. */
#ifndef LEHR_ENGINE_LOOP_H
#define LEHR_ENGINE_LOOP_H

#include "checkpoint/checkpoint.h"

/* Together. Runs until run->stop or run->error is set. */
void lehr_run_rounds(lehr_run *run, lehr_checkpoint *checkpoint);

#endif
