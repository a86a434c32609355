#include "formats/table/cells.h"

#include <lehr/core.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 400 }; /* the largest double, written out, has 309 digits */

static size_t prefix(const char *text, const char *start) {
    size_t length = strlen(start);
    return strncmp(text, start, length) == 0 ? length : 0;
}

static size_t digits_at(const char *text) {
    size_t count = 0;
    while (text[count] >= '0' && text[count] <= '9')
        count++;
    return count;
}

/* The bytes of a thousands separator at `text`: the other mark, or a no-break space. */
static size_t group_at(const char *text, char mark) {
    if (*text == (mark == '.' ? ',' : '.'))
        return 1;
    return prefix(text, "\u00a0") + prefix(text, "\u202f");
}

/* Respells the text as C would, and reads that. */
static bool read_with(const char *text, char mark, double *value) {
    char plain[LONGEST_NUMBER], *out = plain;
    if (strlen(text) >= sizeof plain)
        return false;
    size_t minus = prefix(text, "-") + prefix(text, "\u2212");
    if (minus)
        *out++ = '-';
    text += minus;

    size_t digits = digits_at(text);
    bool grouped = digits >= 1 && digits <= 3 && *text != '0';
    for (;;) {
        memcpy(out, text, digits);
        out += digits;
        text += digits;
        size_t gap = grouped && *text ? group_at(text, mark) : 0;
        if (!gap || digits_at(text + gap) != 3)
            break;
        text += gap;
        digits = 3;
    }
    for (; *text; text++) {
        if ((*text == '.' || *text == ',') && *text != mark)
            return false;
        if (*text == ',' && !digits_at(text + 1))
            return false;
        *out++ = (char)(*text == mark ? '.' : *text);
    }
    *out = '\0';
    return lehr_parse_number(plain, value) && isfinite(*value);
}

lehr_cell lehr_cell_read(const char *text) {
    lehr_cell cell = {0};
    if (read_with(text, '.', &cell.point))
        cell.marks = LEHR_MARK_POINT;
    if (!strpbrk(text, ".,"))
        return (lehr_cell){cell.marks ? LEHR_MARK_EITHER : 0, cell.point, cell.point};
    if (read_with(text, ',', &cell.comma))
        cell.marks |= LEHR_MARK_COMMA;
    return cell;
}
