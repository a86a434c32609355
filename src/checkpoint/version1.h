/* The migration from version 1, whose records mixed the user's data with each search's workings.
 * All that is known of that layout is here and in version1.c. */
#ifndef LEHR_CHECKPOINT_VERSION1_H
#define LEHR_CHECKPOINT_VERSION1_H

#include "engine/run.h"

/* These load what lehr_archive_run and lehr_adopt_chains do, and skip the rest of their records. */
void lehr_migrate_run(lehr_run *run, lehr_archive *archive);
void lehr_migrate_chains(lehr_run *run, int first, int count, lehr_archive *archive);

#endif
