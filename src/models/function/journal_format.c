#include "models/function/journal_format.h"

#include "models/function/spec.h"
#include "support/decimal.h"
#include "support/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* ---- Writing. ---- */

/* Closes a stream of open_memstream's, and gives its text; NULL if memory ran out. */
static char *text_of(FILE *stream, char **text) {
    bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed)
        return *text;
    free(*text);
    return NULL;
}

/* Text that a spreadsheet would run as a formula gets an apostrophe before it. */
static void put_text(const char *text, FILE *out) {
    bool quoted = strpbrk(text, ",\"");
    if (quoted)
        fputc('"', out);
    if (*text && strchr("=+-@\t", *text))
        fputc('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text == '\n' || *text == '\r' ? ' ' : *text, out);
    }
    if (quoted)
        fputc('"', out);
}

static char *cell_for(const char *label) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    put_text(label, out);
    return text_of(out, &text);
}

static char *header_for(const lehr_function_spec *spec, size_t width) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (size_t i = 0; i < spec->n; i++) {
        if (spec->names)
            put_text(spec->names[i], out);
        else
            fprintf(out, "x%zu", i + 1);
        fputc(',', out);
    }
    size_t terms = width - spec->constraint_count;
    if (!lehr_spec_is_fit(spec))
        fputs("objective,", out);
    else
        for (size_t i = 0; i < terms; i++)
            fprintf(out, "residual%zu,", i + 1);
    for (size_t i = 0; i < spec->constraint_count; i++)
        fprintf(out, "constraint%zu,", i + 1);
    fputs("function", out);
    return text_of(out, &text);
}

static size_t count_of(const char *const *labels) {
    size_t count = 0;
    while (labels[count])
        count++;
    return count;
}

static bool copy_labels(lehr_journal_format *format, const lehr_function_spec *spec) {
    format->labels = lehr_alloc(spec->n, sizeof *format->labels);
    for (size_t i = 0; format->labels && spec->labels && i < spec->n; i++) {
        if (!spec->labels[i])
            continue;
        size_t count = count_of(spec->labels[i]);
        char **cells = format->labels[i] = lehr_alloc(count + 1, sizeof *cells);
        if (!cells)
            return false;
        for (size_t place = 0; place < count; place++) {
            cells[place] = cell_for(spec->labels[i][place]);
            if (!cells[place])
                return false;
        }
    }
    return format->labels;
}

bool lehr_journal_format_init(lehr_journal_format *format, const lehr_function_spec *spec,
                              size_t width) {
    *format = (lehr_journal_format){.n = spec->n,
                                    .width = width,
                                    .header = header_for(spec, width),
                                    .locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    const char *name = spec->fingerprint ? spec->fingerprint : "";
    uLong identity = crc32_z(0, (const Bytef *)name, strlen(name));
    identity ^= (uint32_t)spec->revision ^ spec->revision >> 32;
    format->identity = (uint32_t)identity;
    return format->header && format->locale && copy_labels(format, spec);
}

void lehr_journal_format_free(lehr_journal_format *format) {
    for (size_t i = 0; format->labels && i < format->n; i++) {
        for (char **cell = format->labels[i]; cell && *cell; cell++)
            free(*cell);
        free(format->labels[i]);
    }
    free(format->labels);
    free(format->header);
    if (format->locale)
        freelocale(format->locale);
}

/* In 15 digits if those read back exactly. No value is an empty cell. */
static void put_number(double value, FILE *out) {
    if (isnan(value))
        return;
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value)
        snprintf(text, sizeof text, "%.17g", value);
    fputs(text, out);
}

static const char *label_at(char *const *labels, double value) {
    for (size_t place = 0; labels && labels[place]; place++)
        if ((double)place == value)
            return labels[place];
    return NULL;
}

char *lehr_journal_line(const lehr_journal_format *format, const double *x, const double *row) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    locale_t former = uselocale(format->locale);
    for (size_t i = 0; i < format->n + format->width; i++) {
        const char *label = i < format->n ? label_at(format->labels[i], x[i]) : NULL;
        if (label)
            fputs(label, out);
        else
            put_number(i < format->n ? x[i] : row[i - format->n], out);
        fputc(',', out);
    }
    uselocale(former);
    fprintf(out, "%" PRIu32 "\n", format->identity);
    return text_of(out, &text);
}

/* ---- Reading. ---- */

typedef struct reader {
    const lehr_journal_format *format;
    const char *path;
    int64_t line;
    double *entry; /* x and then its row */
    lehr_memo *rows;
    lehr_memo failures; /* rows without a value, since the last that had one */
} reader;

/* Reads a cell and its comma. Returns where the next begins, or NULL. */
static const char *read_cell(const char *at, char *const *labels, double *value) {
    for (size_t place = 0; labels && labels[place]; place++) {
        size_t length = strlen(labels[place]);
        if (strncmp(at, labels[place], length) == 0 && at[length] == ',') {
            *value = (double)place;
            return at + length + 1;
        }
    }
    *value = NAN;
    at = lehr_read_decimal(at, value);
    return *at == ',' ? at + 1 : NULL;
}

static lehr_status parse_line(reader *self, const char *at, lehr_error *error) {
    const lehr_journal_format *format = self->format;
    for (size_t i = 0; i < format->n + format->width; i++) {
        const char *cell = at;
        at = read_cell(cell, i < format->n ? format->labels[i] : NULL, &self->entry[i]);
        if (!at || (i < format->n && isnan(self->entry[i])))
            return lehr_fail(error, LEHR_ERROR_INPUT,
                             "%s:%" PRId64 ": cannot read column %zu, at \"%.40s\"; mend or delete "
                             "this line",
                             self->path, self->line, i + 1, cell);
    }
    double identity = format->identity;
    if (*lehr_read_decimal(at, &identity) || identity != format->identity)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "%s:%" PRId64 ": this evaluation is of another function, or its code or "
                         "input has changed since. Begin another log; or if the values still "
                         "hold, empty the cells of the column \"function\"",
                         self->path, self->line);
    return LEHR_OK;
}

/* Failures at the log's end are left out, and so tried again: their likely cause is whatever ended
 * that run. A row with a value outranks an earlier failure at its point. */
static bool keep_entry(reader *self, size_t *settled) {
    const double *row = self->entry + self->format->n;
    if (isnan(row[0]))
        return lehr_memo_add(&self->failures, self->entry, row);
    *settled = self->failures.count;
    return lehr_memo_add(self->rows, self->entry, row);
}

/* R's write.csv puts every heading in quotes. */
static bool same_but_for_quotes(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "\"");
        b += strspn(b, "\"");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static lehr_status check_header(const reader *self, const char *line, lehr_error *error) {
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    if (same_but_for_quotes(line, self->format->header))
        return LEHR_OK;
    return lehr_fail(error, LEHR_ERROR_INPUT,
                     "%s is no log of this function: its columns are \"%.300s\", not \"%.300s\"",
                     self->path, line, self->format->header);
}

static lehr_status read_lines(reader *self, FILE *file, lehr_journal_extent *extent,
                              lehr_error *error) {
    char *line = NULL;
    size_t room = 0, settled = 0;
    lehr_status status = LEHR_OK;
    for (ssize_t length; status == LEHR_OK && (length = getline(&line, &room, file)) > 0;) {
        bool ended = line[length - 1] == '\n';
        for (ssize_t end = length; end > 0 && strchr(" \r\n", line[end - 1]); end--)
            line[end - 1] = 0;
        bool filled = line[strspn(line, ", \t")];
        if (++self->line == 1)
            status = check_header(self, line, error);
        else if (!ended && parse_line(self, line, NULL) != LEHR_OK)
            break; /* cut short by a crash or a full disk */
        else if (filled)
            status = parse_line(self, line, error);
        if (status == LEHR_OK && self->line > 1 && filled && !keep_entry(self, &settled))
            status = lehr_out_of_memory(error);
        extent->bytes += (size_t)length;
        extent->lines = self->line;
        extent->needs_break = !ended;
    }
    if (status == LEHR_OK && !feof(file))
        status =
            lehr_fail(error, LEHR_ERROR_INPUT, "cannot read %s: %s", self->path, strerror(errno));
    free(line);
    for (size_t i = 0; status == LEHR_OK && i < settled; i++) {
        const double *entry = lehr_memo_entry(&self->failures, i);
        if (!lehr_memo_add(self->rows, entry, entry + self->format->n))
            status = lehr_out_of_memory(error);
    }
    return status;
}

lehr_status lehr_journal_read(const lehr_journal_format *format, FILE *file, const char *path,
                              lehr_memo *rows, lehr_journal_extent *extent, lehr_error *error) {
    reader self = {.format = format,
                   .path = path,
                   .line = extent->lines,
                   .entry = lehr_alloc(format->n + format->width, sizeof *self.entry),
                   .rows = rows,
                   .failures = {.n = format->n, .width = format->width}};
    fflush(file); /* which forgets what the stream has buffered */
    fseeko(file, (off_t)extent->bytes, SEEK_SET);
    lehr_status status =
        self.entry ? read_lines(&self, file, extent, error) : lehr_out_of_memory(error);
    lehr_memo_free(&self.failures);
    free(self.entry);
    return status;
}
