/* The records of a checkpoint, each saved and loaded by one function. docs/checkpoints.md has the
 * layout; a change to it needs a new version and a way to read the old. */
#ifndef LEHR_CHECKPOINT_SNAPSHOT_H
#define LEHR_CHECKPOINT_SNAPSHOT_H

#include "engine/run.h"

/* The problem, the options and the setup. On loading it sets run->error if they conflict with this
 * solve's, and otherwise takes over what this solve left out. */
void lehr_archive_identity(lehr_run *run, lehr_archive *archive);
/* What the engine holds between the packs. */
void lehr_archive_engine(lehr_run *run, lehr_archive *archive);
void lehr_archive_pack(lehr_run *run, lehr_pack *pack, lehr_archive *archive);

#endif
