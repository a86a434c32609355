#include "support/decimal.h"

#include <lehr/core.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *read_by_library(const char *text, double *value) {
    char *end = (char *)text;
    locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (locale) {
        *value = strtod_l(text, &end, locale);
        freelocale(locale);
    }
    return end;
}

/* strtod reads 40 MB/s, too slow for large graphs. Up to 15 digits and a point are exact as one
 * division of two whole doubles (Clinger), and the library takes the rest. */
const char *lehr_read_decimal(const char *text, double *value) {
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *at = text + (*text == '-' || *text == '+');
    uint64_t whole = 0;
    size_t digits = 0, decimals = 0;
    for (; is_digit(*at); at++, digits++)
        whole = whole * 10 + (uint64_t)(*at - '0');
    if (*at == '.')
        for (at++; is_digit(*at); at++, digits++, decimals++)
            whole = whole * 10 + (uint64_t)(*at - '0');
    if (digits == 0)
        return *at && strchr("iInN", *at) ? read_by_library(text, value) : text;
    if (digits > 15 || *at == 'e' || *at == 'E')
        return read_by_library(text, value);
    double size = decimals ? (double)whole / tens[decimals] : (double)whole;
    *value = *text == '-' ? -size : size;
    return at;
}

bool lehr_parse_number(const char *text, double *value) {
    const char *end = lehr_read_decimal(text, value);
    return end != text && *end == '\0';
}
