#include "engine/history.h"

#include "support/memory.h"

bool lehr_history_add(lehr_history *history, bool final) {
    size_t count = history->count;
    if (history->most == 0)
        return true;
    uint64_t gap = count ? history->latest.steps - history->points[count - 1].steps : UINT64_MAX;
    if (gap == 0 || (gap < history->spacing && !final))
        return true;
    if (count == history->most) {
        history->spacing = 2 * history->latest.steps / count;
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

void lehr_history_report(const lehr_history *history, lehr_fields *fields) {
    static const char *const names[] = {"history.steps",       "history.seconds",
                                        "history.best",        "history.current",
                                        "history.temperature", "history.acceptance"};
    for (size_t column = 0; history->most && column < sizeof names / sizeof *names; column++) {
        double *values = lehr_add_list(fields, names[column], column ? LEHR_REAL : LEHR_INTEGER,
                                       NULL, history->count, 0);
        for (size_t i = 0; values && i < history->count; i++) {
            const lehr_progress *point = &history->points[i];
            values[i] =
                (double[]){(double)point->steps, point->seconds,     point->best,
                           point->current,       point->temperature, point->acceptance}[column];
        }
    }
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
    archive_point(&history->latest, archive);
    lehr_archive_require(archive, count <= history->most);
    for (size_t i = 0;
         i < count &&
         lehr_archive_allocated(archive, LEHR_RESERVE(history->points, history->capacity, i + 1));
         i++)
        archive_point(&history->points[i], archive);
    history->count = archive->failed && lehr_loading(archive) ? 0 : (size_t)count;
}
