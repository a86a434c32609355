/* The run's course, at a bounded size: when it is full, every other point goes. */
#ifndef LEHR_ENGINE_HISTORY_H
#define LEHR_ENGINE_HISTORY_H

#include "support/archive.h"
#include "support/fields.h"

typedef struct lehr_history {
    lehr_progress latest;
    lehr_progress *points;
    size_t count, capacity, most;
    uint64_t spacing; /* least steps between points */
} lehr_history;

/* Keeps `latest` if it is far enough from the last point, or `final`. False if out of memory. */
bool lehr_history_add(lehr_history *history, bool final);
void lehr_history_report(const lehr_history *history, lehr_fields *fields);
void lehr_history_archive(lehr_history *history, lehr_archive *archive);

#endif
