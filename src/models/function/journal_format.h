/* The lines of a log, as CSV (docs/programs.md): x, then F or the residuals, then the constraints,
 * and last a number that identifies the function. */
#ifndef LEHR_FUNCTION_JOURNAL_FORMAT_H
#define LEHR_FUNCTION_JOURNAL_FORMAT_H

#include "models/function/memo.h"

#include <lehr/function.h>
#include <locale.h>
#include <stdio.h>

typedef struct lehr_journal_format {
    size_t n, width; /* of x, and of the row that follows it */
    char *header;
    char ***labels; /* as in the spec, but written as cells */
    uint32_t identity;
    locale_t locale; /* C's, whatever the program's */
} lehr_journal_format;

/* False if out of memory. Free it in either case. */
bool lehr_journal_format_init(lehr_journal_format *format, const lehr_function_spec *spec,
                              size_t width);
void lehr_journal_format_free(lehr_journal_format *format);

/* An evaluation's line, with its end; NULL if out of memory. */
char *lehr_journal_line(const lehr_journal_format *format, const double *x, const double *row);

/* How much of a log has been read. Start from zeros. */
typedef struct lehr_journal_extent {
    size_t bytes; /* without a last line that was cut short */
    int64_t lines;
    bool needs_break; /* those do not end with a line's end */
} lehr_journal_extent;

/* Reads on from the extent, and adds the evaluations to `rows`. */
lehr_status lehr_journal_read(const lehr_journal_format *format, FILE *file, const char *path,
                              lehr_memo *rows, lehr_journal_extent *extent, lehr_error *error);

#endif
