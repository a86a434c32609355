/* Saving a run, and resuming it. docs/checkpoints.md has the layout.
 *
 * The lasting layer holds what is the user's, and every later release reads it. The workings of the
 * search are private: a release that has others rebuilds them from the lasting layer. */
#ifndef LEHR_CHECKPOINT_CHECKPOINT_H
#define LEHR_CHECKPOINT_CHECKPOINT_H

#include "checkpoint/identity.h"
#include "checkpoint/records.h"
#include "support/files.h"

typedef struct lehr_checkpoint {
    lehr_options *options;
    bool wanted; /* the run saves */
    double due;  /* the run's seconds at the next save */
    uint32_t fingerprint;
    lehr_lock lock;

    /* Of the run that this one continues. */
    bool resuming;
    lehr_records source;
    uint32_t version;
    lehr_settled settled;
    lehr_stop ended; /* why it had finished, if it had */
    double seconds;
    uint64_t steps;
} lehr_checkpoint;

/* All are together. Opening takes over the saved options; loading, after set-up, the rest. */
lehr_status lehr_checkpoint_open(lehr_checkpoint *checkpoint, lehr_run *run, lehr_options *options);
lehr_status lehr_checkpoint_load(lehr_checkpoint *checkpoint, lehr_run *run);
lehr_status lehr_checkpoint_save(lehr_checkpoint *checkpoint, lehr_run *run);
void lehr_checkpoint_close(lehr_checkpoint *checkpoint);

#endif
