#include "formats/scanner.h"

#include "support/decimal.h"
#include "support/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 16 };

bool lehr_scan_fail(lehr_scanner *scanner, const char *format, ...) {
    if (scanner->status)
        return false;
    char message[sizeof scanner->error->message], line[24] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (scanner->line > 0)
        snprintf(line, sizeof line, ":%" PRId64, scanner->line);
    scanner->status =
        lehr_fail(scanner->error, LEHR_ERROR_INPUT, "%s%s: %s", scanner->name, line, message);
    return false;
}

bool lehr_scan_out_of_memory(lehr_scanner *scanner) {
    if (!scanner->status)
        scanner->status = lehr_out_of_memory(scanner->error);
    return false;
}

/* Reads another chunk after what is left of the buffer, and keeps a NUL behind it. */
static bool refill(lehr_scanner *scanner) {
    scanner->filled -= scanner->next;
    if (scanner->next)
        memmove(scanner->buffer, scanner->buffer + scanner->next, scanner->filled);
    scanner->next = 0;
    if (!LEHR_RESERVE(scanner->buffer, scanner->capacity, scanner->filled + CHUNK + 1))
        return lehr_scan_out_of_memory(scanner);
    int count = gzread(scanner->file, scanner->buffer + scanner->filled, CHUNK), code;
    int cause = errno;
    gzerror(scanner->file, &code); /* a cut stream shows only here */
    if (code == Z_MEM_ERROR)
        return lehr_scan_out_of_memory(scanner);
    if (count < 0 || code != Z_OK)
        return lehr_scan_fail(scanner, "%s",
                              code == Z_ERRNO       ? strerror(cause)
                              : code == Z_BUF_ERROR ? "the gzip data is truncated"
                                                    : "the gzip data is damaged");
    scanner->filled += (size_t)count;
    scanner->buffer[scanner->filled] = '\0';
    scanner->drained = count < CHUNK;
    return true;
}

lehr_status lehr_scan_open(lehr_scanner *scanner, const char *path, lehr_error *error) {
    bool input = path && strcmp(path, "-") == 0;
    *scanner = (lehr_scanner){.name = input ? "standard input" : path, .at = "", .error = error};
    if (!path)
        return scanner->status = lehr_fail(error, LEHR_ERROR_USAGE, "the path is a null pointer");
    int descriptor = input ? dup(STDIN_FILENO) : -1;
    scanner->file = input ? gzdopen(descriptor, "rb") : gzopen(path, "rbe");
    if (!scanner->file) {
        lehr_scan_fail(scanner, "%s", strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
    } else if (refill(scanner) && strncmp(scanner->buffer, "\xEF\xBB\xBF", 3) == 0) {
        scanner->next = 3;
    }
    return scanner->status;
}

lehr_status lehr_scan_close(lehr_scanner *scanner) {
    if (scanner->file)
        gzclose(scanner->file);
    free(scanner->buffer);
    scanner->file = NULL;
    scanner->buffer = NULL;
    return scanner->status;
}

bool lehr_scan_line(lehr_scanner *scanner) {
    scanner->at = "";
    size_t length = 0;
    while (!scanner->status) {
        char *line = scanner->buffer + scanner->next;
        size_t left = scanner->filled - scanner->next;
        length += strcspn(line + length, "\r\n");
        if (length + 1 >= left && !scanner->drained) { /* a CR may yet be followed by an LF */
            refill(scanner);
            continue;
        }
        if (left == 0)
            return false;
        scanner->line++;
        if (length < left && line[length] == '\0')
            return lehr_scan_fail(scanner, "this is not UTF-8 text (it may be UTF-16, or binary); "
                                           "save it as UTF-8");
        scanner->unterminated = length == left;
        scanner->next +=
            length + (length < left) + (line[length] == '\r' && line[length + 1] == '\n');
        line[length] = '\0';
        scanner->at = line;
        return true;
    }
    return false;
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

bool lehr_scan_more(lehr_scanner *scanner) {
    while (is_blank(*scanner->at))
        scanner->at++;
    return *scanner->at && !scanner->status;
}

bool lehr_scan_onward(lehr_scanner *scanner) {
    while (!lehr_scan_more(scanner))
        if (!lehr_scan_line(scanner))
            return false;
    return true;
}

const char *lehr_scan_word(lehr_scanner *scanner) {
    if (!lehr_scan_more(scanner))
        return NULL;
    const char *word = scanner->at;
    while (*scanner->at && !is_blank(*scanner->at))
        scanner->at++;
    if (*scanner->at)
        *scanner->at++ = '\0';
    return word;
}

/* Where the number that is the line's next word ends, or NULL if that word is something else. */
static char *number_end(lehr_scanner *scanner, double *value) {
    if (!lehr_scan_more(scanner))
        return NULL;
    char *end = (char *)lehr_read_decimal(scanner->at, value);
    return end != scanner->at && (!*end || is_blank(*end)) && isfinite(*value) ? end : NULL;
}

static bool expected(lehr_scanner *scanner, const char *what, const char *range) {
    const char *word = lehr_scan_word(scanner);
    return word ? lehr_scan_fail(scanner, "expected %s%s, found \"%.40s\"", what, range, word)
                : lehr_scan_fail(scanner, "expected %s, but the line ends", what);
}

bool lehr_scan_real(lehr_scanner *scanner, const char *what, double *value) {
    char *end = number_end(scanner, value);
    if (!end)
        return expected(scanner, what, "");
    scanner->at = end;
    return true;
}

bool lehr_scan_integer(lehr_scanner *scanner, const char *what, int64_t low, int64_t high,
                       int64_t *value) {
    /* Programs that write everything as floating point spell 3 as 3.0 or 3e+00. */
    const int64_t exact = (INT64_C(1) << 53) - 1;
    low = low < -exact ? -exact : low;
    high = high > exact ? exact : high;
    double real;
    char *end = number_end(scanner, &real);
    if (!end)
        return expected(scanner, what, "");
    if (real < (double)low || real > (double)high) {
        char range[64];
        snprintf(range, sizeof range, " from %" PRId64 " to %" PRId64, low, high);
        return expected(scanner, what, range);
    }
    *value = (int64_t)real;
    if ((double)*value != real)
        return expected(scanner, what, " (a whole number)");
    scanner->at = end;
    return true;
}
