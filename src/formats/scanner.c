#include "formats/scanner.h"

#include "support/decimal.h"
#include "support/memory.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 16, DECODED_CHUNK = 4 * CHUNK }; /* a character has at most 4 bytes */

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

/* Reads up to `wanted` bytes, and returns how many; or -1 after failing. */
static int read_bytes(lehr_scanner *scanner, char *bytes, size_t wanted) {
    int count = gzread(scanner->file, bytes, (unsigned)wanted), code;
    int cause = errno;
    gzerror(scanner->file, &code); /* a cut stream shows only here */
    if (code == Z_MEM_ERROR)
        lehr_scan_out_of_memory(scanner);
    else if (code == Z_ERRNO)
        lehr_scan_fail(scanner, "%s", strerror(cause));
    else if (count < 0 || code != Z_OK)
        lehr_scan_fail(scanner, "the gzip data is %s",
                       code == Z_BUF_ERROR ? "truncated" : "damaged");
    scanner->drained = count < (int)wanted;
    return scanner->status ? -1 : count;
}

/* What turns another encoding into UTF-8. A chunk may end within a character, which then waits. */
typedef struct lehr_decoder {
    iconv_t state;
    const char *encoding;
    size_t waiting;
    char bytes[CHUNK];
} lehr_decoder;

/* As read_bytes, into the room for a decoded chunk. */
static int read_decoded(lehr_scanner *scanner, char *text) {
    lehr_decoder *decoder = scanner->decoder;
    int count = read_bytes(scanner, decoder->bytes + decoder->waiting, CHUNK - decoder->waiting);
    if (count < 0)
        return -1;
    char *in = decoder->bytes, *out = text;
    size_t room = DECODED_CHUNK;
    decoder->waiting += (size_t)count;
    if (iconv(decoder->state, &in, &decoder->waiting, &out, &room) == (size_t)-1 &&
        (errno != EINVAL || scanner->drained)) {
        scanner->line = 0;
        lehr_scan_fail(scanner, "this is not %s text: check --encoding", decoder->encoding);
        return -1;
    }
    memmove(decoder->bytes, in, decoder->waiting);
    return (int)(out - text);
}

/* Reads another chunk after what is left of the buffer, and keeps a NUL behind it. */
static bool refill(lehr_scanner *scanner) {
    scanner->filled -= scanner->next;
    if (scanner->next)
        memmove(scanner->buffer, scanner->buffer + scanner->next, scanner->filled);
    scanner->next = 0;
    size_t room = scanner->decoder ? DECODED_CHUNK : CHUNK;
    if (!LEHR_RESERVE(scanner->buffer, scanner->capacity, scanner->filled + room + 1))
        return lehr_scan_out_of_memory(scanner);
    char *end = scanner->buffer + scanner->filled;
    int count = scanner->decoder ? read_decoded(scanner, end) : read_bytes(scanner, end, CHUNK);
    if (count < 0)
        return false;
    scanner->filled += (size_t)count;
    scanner->buffer[scanner->filled] = '\0';
    return true;
}

static lehr_status open_decoder(lehr_scanner *scanner, const char *encoding) {
    lehr_decoder *decoder = lehr_alloc(1, sizeof *decoder);
    if (!decoder)
        return lehr_out_of_memory(scanner->error);
    decoder->encoding = encoding;
    decoder->state = iconv_open("UTF-8", *encoding ? encoding : "?"); /* "" is the locale's */
    if ((intptr_t)decoder->state != -1) {
        scanner->decoder = decoder;
        return LEHR_OK;
    }
    free(decoder);
    return lehr_fail(scanner->error, LEHR_ERROR_USAGE,
                     "unknown encoding \"%.40s\": use one that iconv -l lists, such as "
                     "windows-1252 or utf-16",
                     encoding);
}

lehr_status lehr_scan_open_as(lehr_scanner *scanner, const char *path, const char *encoding,
                              lehr_error *error) {
    bool input = path && strcmp(path, "-") == 0;
    *scanner = (lehr_scanner){
        .name = input ? "standard input" : path, .at = "", .error = error, .takes_encoding = true};
    if (!path)
        return scanner->status = lehr_fail(error, LEHR_ERROR_USAGE, "the path is a null pointer");
    if (encoding && (scanner->status = open_decoder(scanner, encoding)))
        return scanner->status;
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

lehr_status lehr_scan_open(lehr_scanner *scanner, const char *path, lehr_error *error) {
    lehr_status status = lehr_scan_open_as(scanner, path, NULL, error);
    scanner->takes_encoding = false;
    return status;
}

lehr_status lehr_scan_close(lehr_scanner *scanner) {
    if (scanner->file)
        gzclose(scanner->file);
    if (scanner->decoder)
        iconv_close(scanner->decoder->state);
    free(scanner->decoder);
    free(scanner->buffer);
    scanner->file = NULL;
    scanner->decoder = NULL;
    scanner->buffer = NULL;
    return scanner->status;
}

/* Brings the whole of the line that starts `offset` bytes ahead into the buffer. Returns its size
 * with its end, which is 0 at the end of the file or after a failure, and its `length` without. */
static inline size_t find_line(lehr_scanner *scanner, size_t offset, size_t *length) {
    *length = 0;
    while (!scanner->status) {
        const char *line = scanner->buffer + scanner->next + offset;
        size_t left = scanner->filled - scanner->next - offset;
        *length += strcspn(line + *length, "\r\n");
        if (*length + 1 >= left && !scanner->drained) { /* a CR may yet be followed by an LF */
            refill(scanner);
        } else if (*length == left) {
            return left;
        } else if (line[*length] != '\0') {
            return *length + 1 + (line[*length] == '\r' && line[*length + 1] == '\n');
        } else {
            scanner->line = offset ? 0 : scanner->line + 1;
            lehr_scan_fail(scanner, "this is not UTF-8 text: save it as plain text in UTF-8%s",
                           scanner->takes_encoding ? ", or if it is UTF-16 give --encoding utf-16"
                                                   : "");
        }
    }
    return 0;
}

bool lehr_scan_line(lehr_scanner *scanner) {
    scanner->at = "";
    size_t length, size = find_line(scanner, 0, &length);
    if (size == 0)
        return false;
    scanner->line++;
    scanner->unterminated = size == length;
    scanner->at = scanner->buffer + scanner->next;
    scanner->at[length] = '\0';
    scanner->next += size;
    return true;
}

bool lehr_scan_peek(lehr_scanner *scanner, size_t *offset, char *start, size_t room) {
    size_t length, size = find_line(scanner, *offset, &length);
    *start = '\0';
    if (size == 0)
        return false;
    const char *line = scanner->buffer + scanner->next + *offset;
    size_t blanks = strspn(line, " \t");
    length = length - blanks < room ? length - blanks : room - 1;
    memcpy(start, line + blanks, length);
    start[length] = '\0';
    *offset += size;
    return true;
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

void lehr_blank_separators(lehr_scanner *scanner) {
    for (char *at = scanner->at; (at = strpbrk(at, ",;\"[]()"));)
        *at = ' ';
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

bool lehr_scan_digits(lehr_scanner *scanner, int32_t *value) {
    enum { MOST_DIGITS = 9 }; /* which always fit */
    char *start = scanner->at, *end;
    while (is_blank(*start))
        start++;
    int32_t number = 0;
    for (end = start; *end >= '0' && *end <= '9' && end - start < MOST_DIGITS; end++)
        number = 10 * number + (*end - '0');
    if (end == start || (*end && !is_blank(*end)) || scanner->status)
        return false;
    scanner->at = end;
    *value = number;
    return true;
}

bool lehr_scan_integer(lehr_scanner *scanner, const char *what, int64_t low, int64_t high,
                       int64_t *value) {
    char *start = scanner->at;
    int32_t small;
    if (lehr_scan_digits(scanner, &small) && small >= low && small <= high) {
        *value = small;
        return true;
    }
    scanner->at = start;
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
