#include "models/function/journal.h"

#include "models/function/journal_format.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct lehr_journal {
    lehr_journal_format format;
    char *path;
    FILE *file; /* read as a stream, and written through its descriptor */

    pthread_mutex_t lock; /* over the file and the rest */
    lehr_journal_extent extent;
    lehr_memo rows;
    lehr_error failure;
};

/* Keeps other processes out, since appending is not atomic on network file systems. Where locks are
 * not to be had, the log does without. */
static void set_lock(const lehr_journal *self, short type) {
    struct flock whole = {.l_type = type, .l_whence = SEEK_SET};
    while (fcntl(fileno(self->file), F_OFD_SETLKW, &whole) != 0 && errno == EINTR)
        continue;
}

static bool append(lehr_journal *self, const char *text) {
    size_t length = strlen(text);
    for (size_t done = 0; done < length;) {
        ssize_t written = write(fileno(self->file), text + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += (size_t)written;
    }
    self->extent.bytes += length;
    return true;
}

static lehr_status cannot_write(const lehr_journal *self, lehr_error *error) {
    return lehr_fail(error, LEHR_ERROR_SYSTEM, "cannot write the log %s: %s", self->path,
                     strerror(errno));
}

/* Reads what is new in the file, and leaves it with a header and whole lines. */
static lehr_status take_up(lehr_journal *self, lehr_error *error) {
    lehr_journal_extent *extent = &self->extent;
    lehr_status status =
        lehr_journal_read(&self->format, self->file, self->path, &self->rows, extent, error);
    if (status != LEHR_OK)
        return status;
    if (ftruncate(fileno(self->file), (off_t)extent->bytes) != 0)
        return cannot_write(self, error);
    if (extent->lines == 0) {
        if (!append(self, self->format.header))
            return cannot_write(self, error);
        extent->lines = 1;
        extent->needs_break = true;
    }
    if (extent->needs_break && !append(self, "\n"))
        return cannot_write(self, error);
    extent->needs_break = false;
    return LEHR_OK;
}

/* Whether another process has added to the file. */
static bool has_grown(const lehr_journal *self) {
    struct stat about;
    return self->failure.status == LEHR_OK && fstat(fileno(self->file), &about) == 0 &&
           (size_t)about.st_size > self->extent.bytes;
}

static lehr_status open_file(lehr_journal *self, lehr_error *error) {
    struct stat about;
    if (strcmp(self->path, "-") == 0 || (stat(self->path, &about) == 0 && !S_ISREG(about.st_mode)))
        return lehr_fail(error, LEHR_ERROR_USAGE, "the log %s must be a plain file", self->path);
    self->file = fopen(self->path, "a+e");
    if (!self->file)
        return cannot_write(self, error);
    set_lock(self, F_WRLCK);
    lehr_status status = take_up(self, error);
    set_lock(self, F_UNLCK);
    return status;
}

lehr_journal *lehr_journal_open(const lehr_function_spec *spec, size_t width, lehr_error *error) {
    lehr_journal *self = lehr_alloc(1, sizeof *self);
    if (!self) {
        lehr_out_of_memory(error);
        return NULL;
    }
    *self = (lehr_journal){.path = strdup(spec->log_file),
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .rows = {.n = spec->n, .width = width}};
    if (!lehr_journal_format_init(&self->format, spec, width) || !self->path)
        lehr_out_of_memory(error);
    else if (open_file(self, error) == LEHR_OK)
        return self;
    lehr_journal_close(self);
    return NULL;
}

void lehr_journal_close(lehr_journal *self) {
    if (!self)
        return;
    if (self->file)
        fclose(self->file);
    lehr_journal_format_free(&self->format);
    lehr_memo_free(&self->rows);
    pthread_mutex_destroy(&self->lock);
    free(self->path);
    free(self);
}

const lehr_memo *lehr_journal_rows(const lehr_journal *self) {
    return &self->rows;
}

lehr_status lehr_journal_check(lehr_journal *self, lehr_error *error) {
    pthread_mutex_lock(&self->lock);
    lehr_status status = self->failure.status;
    if (status != LEHR_OK)
        lehr_fail(error, status, "%s", self->failure.message);
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* After a failure nothing more is written, so that only the last line can be cut short. */
static void write_line(lehr_journal *self, const double *x, const double *row) {
    char *line = lehr_journal_line(&self->format, x, row);
    set_lock(self, F_WRLCK);
    if (has_grown(self))
        take_up(self, &self->failure);
    if (self->failure.status == LEHR_OK && (!line || !append(self, line)))
        cannot_write(self, &self->failure);
    self->extent.lines++;
    set_lock(self, F_UNLCK);
    free(line);
}

/* An evaluation that memory cannot hold is still written, and at worst made again. */
void lehr_journal_add(lehr_journal *self, const double *x, const double *row) {
    pthread_mutex_lock(&self->lock);
    if (!lehr_memo_find(&self->rows, x)) {
        write_line(self, x, row);
        (void)lehr_memo_add(&self->rows, x, row);
    }
    pthread_mutex_unlock(&self->lock);
}

bool lehr_journal_recall(lehr_journal *self, const double *x, double *row) {
    pthread_mutex_lock(&self->lock);
    if (has_grown(self)) {
        set_lock(self, F_WRLCK);
        take_up(self, &self->failure);
        set_lock(self, F_UNLCK);
    }
    const double *known = lehr_memo_find(&self->rows, x);
    if (known)
        memcpy(row, known, self->rows.width * sizeof *row);
    pthread_mutex_unlock(&self->lock);
    return known;
}

static bool is_among(const double *x, const double *xs, size_t count, size_t n) {
    for (size_t p = 0; p < count; p++)
        if (lehr_same_x(x, xs + p * n, n))
            return true;
    return false;
}

/* Each stretch of new and distinct points is a batch. */
void lehr_logged_call_batch(lehr_journal *self, const lehr_function_spec *spec, const double *xs,
                            size_t count, double *rows, size_t stride) {
    if (!self) {
        lehr_call_batch(spec, xs, count, rows, stride);
        return;
    }
    size_t n = spec->n;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !is_among(xs + end * n, xs + first * n, end - first, n) &&
               !lehr_journal_recall(self, xs + end * n, rows + end * stride))
            end++;
        if (end == first) {
            end++;
            continue;
        }
        lehr_call_batch(spec, xs + first * n, end - first, rows + first * stride, stride);
        for (size_t p = first; p < end; p++)
            lehr_journal_add(self, xs + p * n, rows + p * stride);
    }
}
