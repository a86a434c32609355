#include "engine/history.h"

#include "support/memory.h"

#include <math.h>
#include <string.h>

void lehr_history_init(lehr_history *history, size_t most) {
    *history = (lehr_history){
        .latest.progress = {.best = NAN, .current = NAN, .temperature = NAN, .acceptance = NAN},
        .most = most};
}

bool lehr_history_add(lehr_history *history, bool final) {
    size_t count = history->count;
    if (history->most == 0)
        return true;
    uint64_t gap = count
                       ? history->latest.progress.steps - history->points[count - 1].progress.steps
                       : UINT64_MAX;
    if (gap == 0 || (gap < history->spacing && !final))
        return true;
    if (count == history->most) {
        history->spacing = 2 * history->latest.progress.steps / count;
        count /= 2;
        for (size_t i = 0; i < count; i++)
            history->points[i] = history->points[2 * i];
    }
    if (!LEHR_RESERVE(history->points, history->capacity, count + 1))
        return false;
    history->points[count] = history->latest;
    history->count = count + 1;
    return true;
}

/* Adds the member at `offset` of each point, which is a double. */
static void add_column(const lehr_history *history, const char *name, size_t offset,
                       lehr_fields *fields) {
    double *values = lehr_add_list(fields, name, LEHR_REAL, NULL, history->count, 0);
    for (size_t i = 0; values && i < history->count; i++)
        memcpy(&values[i], (const char *)&history->points[i] + offset, sizeof *values);
}

void lehr_history_report(const lehr_history *history, lehr_fields *fields) {
    if (history->most == 0)
        return;
    bool violated = false;
    double *steps = lehr_add_list(fields, "history.steps", LEHR_INTEGER, NULL, history->count, 0);
    for (size_t i = 0; steps && i < history->count; i++) {
        steps[i] = (double)history->points[i].progress.steps;
        violated |= history->points[i].violation > 0;
    }
#define AT(member) offsetof(lehr_history_point, member)
    add_column(history, "history.seconds", AT(progress.seconds), fields);
    add_column(history, "history.best", AT(progress.best), fields);
    add_column(history, "history.current", AT(progress.current), fields);
    add_column(history, "history.temperature", AT(progress.temperature), fields);
    add_column(history, "history.acceptance", AT(progress.acceptance), fields);
    if (violated)
        add_column(history, "history.violation", AT(violation), fields);
#undef AT
}

static void archive_point(lehr_progress *point, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, point->steps);
    LEHR_ARCHIVE(archive, point->seconds);
    LEHR_ARCHIVE(archive, point->best);
    LEHR_ARCHIVE(archive, point->current);
    LEHR_ARCHIVE(archive, point->temperature);
    LEHR_ARCHIVE(archive, point->acceptance);
}

void lehr_history_archive(lehr_history *history, lehr_archive *archive) {
    uint64_t count = history->count;
    LEHR_ARCHIVE(archive, count);
    LEHR_ARCHIVE(archive, history->spacing);
    archive_point(&history->latest.progress, archive);
    lehr_archive_require(archive, count <= history->most);
    for (size_t i = 0;
         i < count &&
         lehr_archive_allocated(archive, LEHR_RESERVE(history->points, history->capacity, i + 1));
         i++) {
        if (lehr_loading(archive))
            history->points[i].violation = 0;
        archive_point(&history->points[i].progress, archive);
    }
    history->count = archive->failed && lehr_loading(archive) ? 0 : (size_t)count;
}

void lehr_history_archive_violations(lehr_history *history, lehr_archive *archive) {
    for (size_t i = 0; i < history->count; i++)
        LEHR_ARCHIVE(archive, history->points[i].violation);
}
