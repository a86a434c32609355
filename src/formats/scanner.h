/* The one way into a text file: lines, words and numbers, with the position kept for messages.
 *
 * It reads gzip and standard input ("-"), drops a UTF-8 byte-order mark, takes LF, CRLF or CR as a
 * line's end, and ignores the locale. The first failure is kept in `status` and `error`; after it
 * lehr_scan_line returns false, so a reader checks once, at the end. */
#ifndef LEHR_FORMATS_SCANNER_H
#define LEHR_FORMATS_SCANNER_H

#include <lehr/core.h>

typedef struct lehr_scanner {
    const char *name;  /* of the file, for messages */
    char *at;          /* the rest of the line, ending in NUL; readers may look and move it */
    int64_t line;      /* from 1 */
    bool unterminated; /* this line is the last and has no line end: perhaps a cut download */
    lehr_status status;
    lehr_error *error;

    struct gzFile_s *file;
    struct lehr_decoder *decoder; /* or NULL for UTF-8 */
    bool takes_encoding;          /* the user can name one */
    char *buffer;
    size_t capacity, next, filled;
    bool drained;
} lehr_scanner;

lehr_status lehr_scan_open(lehr_scanner *scanner, const char *path, lehr_error *error);
/* The same for a reader that has the option --encoding, whose value may be NULL. */
lehr_status lehr_scan_open_as(lehr_scanner *scanner, const char *path, const char *encoding,
                              lehr_error *error);
/* Returns the scanner's status. Call it after a failed open too. */
lehr_status lehr_scan_close(lehr_scanner *scanner);

/* Moves to the next line, blank or not. False at the end of the file, or after a failure. */
bool lehr_scan_line(lehr_scanner *scanner);
/* Looks ahead, before the first line is read: copies the start of the line at *offset (0 at first),
 * less its indentation, and moves *offset to the next. False where lehr_scan_line would be. */
bool lehr_scan_peek(lehr_scanner *scanner, size_t *offset, char *start, size_t room);
/* Skips blanks, and says whether the line has more. */
bool lehr_scan_more(lehr_scanner *scanner);
/* Skips blanks and line ends, and says whether the file has more. */
bool lehr_scan_onward(lehr_scanner *scanner);

/* Turns the line's commas, semicolons, quotes and brackets into blanks. */
void lehr_blank_separators(lehr_scanner *scanner);
/* The line's next word, valid until the next line; or NULL. Blanks separate words. */
const char *lehr_scan_word(lehr_scanner *scanner);
/* These take the line's next word, or fail with a message such as
 * `g.txt:7: expected a weight, found "x"`, where `what` is "a weight". Reals must be finite. */
bool lehr_scan_integer(lehr_scanner *scanner, const char *what, int64_t low, int64_t high,
                       int64_t *value);
bool lehr_scan_real(lehr_scanner *scanner, const char *what, double *value);
/* Takes the next word if it is a few digits, and otherwise returns false without failing. */
bool lehr_scan_digits(lehr_scanner *scanner, int32_t *value);

/* Fails with LEHR_ERROR_INPUT and "file:line: message", unless it has failed already. Returns
 * false. */
bool lehr_scan_fail(lehr_scanner *scanner, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool lehr_scan_out_of_memory(lehr_scanner *scanner);

#endif
