/* The file: a header, and records with checksums. Rank 0 reads and writes it. The other ranks'
 * records travel in batches, so that messages are few and no rank ever holds all the packs. */
#ifndef LEHR_CHECKPOINT_RECORDS_H
#define LEHR_CHECKPOINT_RECORDS_H

#include "machine/world.h"

#include <stdio.h>

typedef struct lehr_records {
    FILE *file;       /* on rank 0 */
    const char *name; /* for messages */
    lehr_world *world;
    lehr_error *error;
    lehr_archive archive; /* the record in hand */
    lehr_archive batch;   /* records as they are in the file, on their way to or from rank 0 */
} lehr_records;

void lehr_release_records(lehr_records *records);

/* On rank 0. Reading gives the format's version. */
void lehr_write_header(const lehr_records *records, uint32_t version);
uint32_t lehr_read_header(const lehr_records *records);

/* Empties the record in hand, for saving to. */
lehr_archive *lehr_new_record(lehr_records *records);
/* Rank 0 writes the record in hand, and another adds it to its batch. */
void lehr_write_record(lehr_records *records);
/* Together: writes the batch of rank `from`, and empties it. */
lehr_status lehr_write_batch(lehr_records *records, int from);

/* Together: gives the next record to every rank, for loading from. */
lehr_status lehr_share_record(lehr_records *records);
/* Together: gives the next `count` records to rank `to`, */
lehr_status lehr_read_batch(lehr_records *records, int to, int count);
/* which takes them in hand one by one. */
lehr_status lehr_read_record(lehr_records *records);

/* These set the error unless one is set already. */
lehr_status lehr_refuse_records(const lehr_records *records, const char *cause);
/* Unless the record in hand has been loaded to its end, and was sound. */
lehr_status lehr_check_record(const lehr_records *records);
/* Together: unless the file ends here. */
lehr_status lehr_check_last_record(const lehr_records *records);

#endif
