/* The log of evaluations, `log_file`: each is appended as it is made, and none is made twice.
 * Any number of threads and processes may share one. */
#ifndef LEHR_FUNCTION_JOURNAL_H
#define LEHR_FUNCTION_JOURNAL_H

#include "models/function/calls.h"
#include "models/function/memo.h"

typedef struct lehr_journal lehr_journal;

/* Reads the file, or begins it. `spec` is the user's, whose rows have this width. */
lehr_journal *lehr_journal_open(const lehr_function_spec *spec, size_t width, lehr_error *error);
void lehr_journal_close(lehr_journal *journal);

/* The evaluations so far. Read them only while none is being made. */
const lehr_memo *lehr_journal_rows(const lehr_journal *journal);
/* Fails once an evaluation could not be written. */
lehr_status lehr_journal_check(lehr_journal *journal, lehr_error *error);

/* Copies the row of x, if the log has it. */
bool lehr_journal_recall(lehr_journal *journal, const double *x, double *row);
void lehr_journal_add(lehr_journal *journal, const double *x, const double *row);

/* As their namesakes in calls.h, but through the log unless that is NULL. */

static inline void lehr_logged_call(lehr_journal *journal, const lehr_function_spec *spec,
                                    const double *x, double *row) {
    if (journal && lehr_journal_recall(journal, x, row))
        return;
    lehr_call(spec, x, row);
    if (journal)
        lehr_journal_add(journal, x, row);
}

static inline void lehr_logged_call_derivatives(lehr_journal *journal,
                                                const lehr_function_spec *spec, const double *x,
                                                double *row) {
    lehr_call_derivatives(spec, x, row);
    if (journal)
        lehr_journal_add(journal, x, row);
}

void lehr_logged_call_batch(lehr_journal *journal, const lehr_function_spec *spec, const double *xs,
                            size_t count, double *rows, size_t stride);

#endif
