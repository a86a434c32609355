/* The run's course, at a bounded size: when it is full, every other point goes. */
#ifndef LEHR_ENGINE_HISTORY_H
#define LEHR_ENGINE_HISTORY_H

#include "support/archive.h"
#include "support/fields.h"

typedef struct lehr_history_point {
    lehr_progress progress;
    double violation; /* of the best state */
} lehr_history_point;

typedef struct lehr_history {
    lehr_history_point latest;
    lehr_history_point *points;
    size_t count, capacity, most;
    uint64_t spacing; /* least steps between points */
} lehr_history;

void lehr_history_init(lehr_history *history, size_t most);
/* Keeps `latest` if it is far enough from the last point, or `final`. False if out of memory. */
bool lehr_history_add(lehr_history *history, bool final);
void lehr_history_report(const lehr_history *history, lehr_fields *fields);
/* The violations follow apart, once the points are there. */
void lehr_history_archive(lehr_history *history, lehr_archive *archive);
void lehr_history_archive_violations(lehr_history *history, lehr_archive *archive);

#endif
