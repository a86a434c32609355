#include "formats/table/cells.h"

#include <lehr/core.h>
#include <math.h>
#include <string.h>
#include <strings.h>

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

/* Whether a number in C's spelling, such as 1.234, could have a point between thousands. */
static bool may_be_grouped(const char *text, const char *point) {
    const char *digits = text + (*text == '-');
    return point > digits && point - digits <= 3 && *digits != '0' && *digits != '+' &&
           digits_at(point + 1) == 3;
}

bool lehr_cell_is_missing(const char *text) {
    static const char *const words[] = {"", "NA", "n/a", "#N/A", "NaN", "null", "None", "?", "-"};
    if (*text >= '0' && *text <= '9')
        return false;
    for (size_t k = 0; k < sizeof words / sizeof *words; k++)
        if (strcasecmp(text, words[k]) == 0)
            return true;
    return false;
}

lehr_cell lehr_cell_read(const char *text) {
    lehr_cell cell = {0};
    if (lehr_parse_number(text, &cell.point)) { /* the usual case needs no respelling */
        const char *point = text + (*text == '-' || *text == '+');
        point += digits_at(point);
        point = *point == '.' ? point : NULL;
        cell.comma = cell.point;
        cell.infinite = isinf(cell.point);
        if (isfinite(cell.point))
            cell.marks = point ? LEHR_MARK_POINT : LEHR_MARK_EITHER;
        if (point && may_be_grouped(text, point) && read_with(text, ',', &cell.comma))
            cell.marks |= LEHR_MARK_COMMA;
        return cell;
    }
    if (!strpbrk(text, "0123456789"))
        return cell;
    if (read_with(text, '.', &cell.point))
        cell.marks = LEHR_MARK_POINT;
    if (!strpbrk(text, ".,"))
        return (lehr_cell){cell.marks ? LEHR_MARK_EITHER : 0, cell.point, cell.point, false};
    if (read_with(text, ',', &cell.comma))
        cell.marks |= LEHR_MARK_COMMA;
    return cell;
}
