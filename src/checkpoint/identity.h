/* What a checkpoint belongs to: its problem, and the options that shape the run. The record is the
 * same in every version of the format. */
#ifndef LEHR_CHECKPOINT_IDENTITY_H
#define LEHR_CHECKPOINT_IDENTITY_H

#include "engine/setup.h"

typedef struct lehr_identity {
    const char *model;
    uint32_t fingerprint;
    lehr_options *options;
    bool begun; /* otherwise this is the only record */
    lehr_settled settled;
    lehr_exchange exchange; /* that ran */
} lehr_identity;

/* Loading refuses a model, fingerprint or options that conflict with those in `identity`, naming
 * the checkpoint as `name`. Otherwise it fills in the rest, and the options that were left out. */
void lehr_archive_identity(lehr_identity *identity, lehr_archive *archive, const char *name,
                           lehr_error *error);

#endif
