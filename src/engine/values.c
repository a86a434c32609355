#include "engine/values.h"

#include "machine/pinning.h"
#include "support/decimal.h"
#include "support/memory.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CPUS = 1 << 16 };

static const struct {
    double low, high;
    bool whole, list;
    const char *expects;
} KINDS[] = {
    [LEHR_KIND_REAL] = {-0x1.fp1023, 0x1.fp1023, false, false, "a finite number"},
    [LEHR_KIND_POSITIVE] = {1e-300, 1e300, false, false, "a finite number above 0"},
    [LEHR_KIND_SHARE] = {0, 0.9, false, false, "a number from 0 to 0.9"},
    [LEHR_KIND_DURATION] = {1e-9, 1e9, false, false,
                            "a time above 0 and up to 1e9 s, such as 2.5, 90s, 15m or 2h"},
    [LEHR_KIND_COUNT] = {1, 1e18, true, false, "a whole number from 1 to 1e18"},
    [LEHR_KIND_SMALL] = {1, 1e7, true, false, "a whole number from 1 to 1e7"},
    [LEHR_KIND_AMOUNT] = {0, 1e7, true, false, "a whole number from 0 to 1e7"},
    [LEHR_KIND_SEED] = {0, 0x1p53, true, false,
                        "a whole number from 0 to 2^63 - 1 (in digits, past 2^53)"},
    [LEHR_KIND_PATIENCE] = {1, 1e18, true, false,
                            "a count of steps, such as 1e6, or a time with its unit, such as 30s"},
    [LEHR_KIND_SWITCH] = {0, 1, true, false, "on or off"},
    [LEHR_KIND_CHOICE] = {1, 0, true, false, NULL},
    [LEHR_KIND_PATH] = {1, 0, false, false, "a file name"},
    [LEHR_KIND_LIST] = {-0x1.fp1023, 0x1.fp1023, false, true, "a list of finite numbers"},
    [LEHR_KIND_TEMPERATURES] = {0, INFINITY, false, true, "a list of numbers, none below 0"},
    [LEHR_KIND_CPUS] = {0, MOST_CPUS, true, true, "auto, on, off or a list such as 0,2,4-7"},
};

const char *lehr_kind_expects(lehr_kind kind, const char *words) {
    return kind == LEHR_KIND_CHOICE ? words : KINDS[kind].expects;
}

bool lehr_value_fits(const lehr_value *value, lehr_kind kind, const char *words) {
    if (kind == LEHR_KIND_CHOICE) {
        int64_t last = 0;
        for (; *words; words++)
            last += *words == '|';
        return value->whole >= 0 && value->whole <= last;
    }
    double number = KINDS[kind].whole ? (double)value->whole : value->real;
    return number >= KINDS[kind].low && (number <= KINDS[kind].high || kind == LEHR_KIND_SEED);
}

lehr_status lehr_value_from_list(lehr_value *value, lehr_kind kind, const double *numbers,
                                 size_t count) {
    if (!numbers || count == 0 || (count > 1 && !KINDS[kind].list))
        return LEHR_ERROR_USAGE;
    for (size_t i = 0; i < count; i++) {
        if (kind == LEHR_KIND_LIST && isnan(numbers[i])) /* a value that a start leaves open */
            continue;
        if (!(numbers[i] >= KINDS[kind].low && numbers[i] <= KINDS[kind].high) ||
            (KINDS[kind].whole && numbers[i] != floor(numbers[i])))
            return LEHR_ERROR_USAGE;
    }
    if (KINDS[kind].list) {
        if (!(value->list = lehr_alloc(count, sizeof *numbers)))
            return LEHR_ERROR_MEMORY;
        memcpy(value->list, numbers, count * sizeof *numbers);
        value->count = count;
        value->whole = kind == LEHR_KIND_CPUS ? LEHR_PIN_LIST : 0;
    } else if (KINDS[kind].whole) {
        value->whole = (int64_t)numbers[0];
    } else {
        value->real = numbers[0];
    }
    return LEHR_OK;
}

static lehr_status read_choice(lehr_value *value, const char *words, const char *text) {
    for (int64_t index = 0;; index++) {
        size_t length = strcspn(words, "|");
        if (strlen(text) == length && strncmp(words, text, length) == 0) {
            value->whole = index;
            return LEHR_OK;
        }
        if (!words[length])
            return LEHR_ERROR_USAGE;
        words += length + 1;
    }
}

static lehr_status read_list(lehr_value *value, lehr_kind kind, const char *text) {
    double *numbers = NULL, first, last;
    size_t count = 0, capacity = 0;
    lehr_status status = LEHR_OK;
    while (!status && *(text += strspn(text, ", "))) {
        const char *end = lehr_read_decimal(text, &first);
        size_t run = 1;
        if (end != text && kind == LEHR_KIND_CPUS && *end == '-') {
            text = end + 1;
            end = lehr_read_decimal(text, &last);
            bool range = end != text && first >= 0 && last >= first && last <= MOST_CPUS;
            run = range ? (size_t)(last - first) + 1 : 0;
        }
        if (end == text || run == 0 || !strchr(", ", *end))
            status = LEHR_ERROR_USAGE;
        else if (!LEHR_RESERVE(numbers, capacity, count + run))
            status = LEHR_ERROR_MEMORY;
        for (size_t i = 0; !status && numbers && i < run; i++)
            numbers[count++] = first + (double)i;
        text = end;
    }
    if (!status)
        status = lehr_value_from_list(value, kind, numbers, count);
    free(numbers);
    return status;
}

static double seconds_in(const char *unit) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcmp(unit, units[i].name) == 0)
            return units[i].seconds;
    return NAN;
}

lehr_status lehr_value_from_text(lehr_value *value, lehr_kind kind, const char *words,
                                 const char *text) {
    if (kind == LEHR_KIND_CHOICE || kind == LEHR_KIND_SWITCH)
        return read_choice(value, words ? words : "off|on", text);
    if (kind == LEHR_KIND_PATH)
        return !*text                         ? LEHR_ERROR_USAGE
               : (value->text = strdup(text)) ? LEHR_OK
                                              : LEHR_ERROR_MEMORY;
    if (kind == LEHR_KIND_CPUS && !read_choice(value, "auto|on|off", text))
        return LEHR_OK;
    if (KINDS[kind].list)
        return read_list(value, kind, text);
    if (kind == LEHR_KIND_SEED && *text && !text[strspn(text, "0123456789")]) {
        errno = 0;
        value->whole = strtoll(text, NULL, 10);
        return errno ? LEHR_ERROR_USAGE : LEHR_OK;
    }
    double number;
    const char *unit = lehr_read_decimal(text, &number);
    if (unit == text || (*unit && kind != LEHR_KIND_DURATION && kind != LEHR_KIND_PATIENCE))
        return LEHR_ERROR_USAGE;
    if (*unit) {
        number *= seconds_in(unit);
        kind = LEHR_KIND_DURATION;
    }
    return lehr_value_from_list(value, kind, &number, 1);
}

bool lehr_parse_time(const char *text, double *seconds) {
    lehr_value value = {0};
    bool valid = lehr_value_from_text(&value, LEHR_KIND_DURATION, NULL, text) == LEHR_OK;
    *seconds = value.real;
    return valid;
}
