/* The lasting layer: what is the user's. A change to it needs a new version, and a migration. */
#ifndef LEHR_CHECKPOINT_LASTING_H
#define LEHR_CHECKPOINT_LASTING_H

#include "engine/run.h"

/* Why the run ended if it has, the budget used, the anneal under way, the best state, the samples,
 * the history and the exchange's averages. */
void lehr_archive_run(lehr_run *run, lehr_archive *archive);

/* A pack's steps and counts, its chains' states, and its best state if the run has yet to see it.
 */
void lehr_save_chains(lehr_run *run, lehr_pack *pack, lehr_archive *archive);
/* Loads such a record into the pack that it came from. */
void lehr_load_chains(lehr_run *run, lehr_pack *pack, lehr_archive *archive);
/* Or, on every rank, into whichever packs now hold its `count` chains from `first` on. */
void lehr_adopt_chains(lehr_run *run, int first, int count, lehr_archive *archive);

/* ---- For migrations too. ---- */

/* These two check what has been loaded. */
void lehr_archive_ending(lehr_run *run, lehr_archive *archive);
void lehr_check_anneal(const lehr_run *run, lehr_archive *archive);

/* Moves a chain, if it is this rank's, to the state in best.spare. */
void lehr_adopt_spare(lehr_run *run, int chain, lehr_score score, lehr_archive *archive);
/* Counts what a saved pack had done towards the whole run. */
void lehr_adopt_work(lehr_run *run, uint64_t steps, const uint64_t tally[LEHR_TALLIES]);

/* Carries the loaded anneal on from where it stood, by this release's rules. */
void lehr_rebuild_workings(lehr_run *run);

#endif
