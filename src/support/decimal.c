#include "support/decimal.h"

#include <lehr/core.h>
#include <locale.h>
#include <math.h>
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

/* So many digits, and so high a power of five, fit 64 bits. */
enum { MOST_DIGITS = 19, MOST_POWER = 27 };

static const char *read_digits(const char *at, uint64_t *whole) {
    for (; is_digit(*at); at++)
        *whole = *whole * 10 + (uint64_t)(*at - '0');
    return at;
}

/* Adds an exponent of one or two digits to `power`. NULL if there is one of another form. */
static const char *read_exponent(const char *at, int64_t *power) {
    if (*at != 'e' && *at != 'E')
        return at;
    const char *first = at + 1 + (at[1] == '-' || at[1] == '+');
    uint64_t size = 0;
    const char *end = read_digits(first, &size);
    if (end == first || end > first + 2)
        return NULL;
    *power += at[1] == '-' ? -(int64_t)size : (int64_t)size;
    return end;
}

static uint64_t power_of_five(int exponent) {
    uint64_t power = 1;
    for (uint64_t base = 5; exponent; exponent /= 2, base *= base)
        power *= exponent % 2 ? base : 1;
    return power;
}

/* whole 10^power, rounded once. A quotient of over 53 bits rounds as the true one does, if its last
 * bit stands for the remainder. */
static double scale(uint64_t whole, int power) {
    __extension__ typedef unsigned __int128 wide;
    if (power >= 0 || whole == 0)
        return ldexp((double)((wide)whole * power_of_five(abs(power))), power);
    uint64_t five = power_of_five(-power);
    int shift = __builtin_clzll(whole) + 62 - __builtin_clzll(five);
    wide dividend = (wide)whole << shift;
    uint64_t quotient = (uint64_t)(dividend / five);
    quotient |= (wide)quotient * five != dividend;
    return ldexp((double)quotient, power - shift);
}

/* strtod reads 40 MB/s, too slow for large graphs and tables. Up to 15 digits and a point are exact
 * as one division of two whole doubles (Clinger). The 17 to 19 that programs print are exact in
 * integers, and the library takes the rest. */
const char *lehr_read_decimal(const char *text, double *value) {
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *first = text + (*text == '-' || *text == '+');
    uint64_t whole = 0;
    const char *point = read_digits(first, &whole);
    const char *at = *point == '.' ? read_digits(point + 1, &whole) : point;
    int64_t decimals = at > point ? at - point - 1 : 0, digits = point - first + decimals;
    if (digits == 0)
        return *at && strchr("iInN", *at) ? read_by_library(text, value) : text;
    double size;
    if (digits <= 15 && *at != 'e' && *at != 'E') {
        size = decimals ? (double)whole / tens[decimals] : (double)whole;
    } else {
        for (; first < at && (*first == '0' || *first == '.'); first++)
            digits -= *first == '0';
        int64_t power = -decimals;
        at = read_exponent(at, &power);
        if (!at || digits > MOST_DIGITS || llabs(power) > MOST_POWER)
            return read_by_library(text, value);
        size = scale(whole, (int)power);
    }
    *value = *text == '-' ? -size : size;
    return at;
}

bool lehr_parse_number(const char *text, double *value) {
    const char *end = lehr_read_decimal(text, value);
    return end != text && *end == '\0';
}
