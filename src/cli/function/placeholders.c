#include "cli/function/placeholders.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 200, MOST_DIGITS = 2 };

typedef struct placeholder {
    const char *start, *end;
    char name[LONGEST];
    char format[16]; /* for printf, or empty */
} placeholder;

/* Whether this is a width, a precision or both, and a letter that prints a double. */
static bool is_format(const char *text) {
    size_t digits = strspn(text, "0123456789");
    text += digits;
    if (digits <= MOST_DIGITS && *text == '.') {
        digits = strspn(++text, "0123456789");
        text += digits;
    }
    return digits <= MOST_DIGITS && *text && strchr("eEfgG", *text) && !text[1];
}

/* Finds the next pair of braces, from `at` on, that holds a name and perhaps a format. */
static bool next_placeholder(const char *text, size_t size, const char *at, placeholder *found) {
    for (const char *end = text + size; (at = memchr(at, '{', (size_t)(end - at))); at++) {
        size_t reach = end - at < LONGEST ? (size_t)(end - at) : LONGEST;
        const char *closing = memchr(at, '}', reach);
        if (!closing || (at > text && at[-1] == '$') || memchr(at + 1, '{', closing - at - 1))
            continue;
        *found = (placeholder){.start = at, .end = closing + 1};
        memcpy(found->name, at + 1, (size_t)(closing - at - 1));
        char *colon = strchr(found->name, ':');
        if (colon && is_format(colon + 1)) {
            snprintf(found->format, sizeof found->format, "%%%s", colon + 1);
            *colon = 0;
        }
        return true;
    }
    return false;
}

void cli_fill_in(const char *text, size_t size, const cli_variables *variables, const double *x,
                 FILE *out) {
    const char *written = text;
    for (placeholder next = {.end = text}; next_placeholder(text, size, next.end, &next);) {
        size_t i = cli_variables_find(variables, next.name);
        if (i == variables->count)
            continue;
        fwrite(written, 1, (size_t)(next.start - written), out);
        written = next.end;
        if (*next.format && !variables->labels[i])
            fprintf(out, next.format, x[i]);
        else
            cli_variables_write(variables, i, x[i], out);
    }
    fwrite(written, 1, size - (size_t)(written - text), out);
}

size_t cli_note_placeholders(cli_placeholders *found, const char *text, size_t size,
                             const cli_variables *variables) {
    size_t before = found->count;
    for (placeholder next = {.end = text}; next_placeholder(text, size, next.end, &next);) {
        size_t i = cli_variables_find(variables, next.name);
        if (i < variables->count) {
            found->seen[i] = true;
            found->count++;
        } else if (!*found->stranger && isalpha((unsigned char)*next.name) &&
                   !strpbrk(next.name, " \t\n")) {
            snprintf(found->stranger, sizeof found->stranger, "%.30s", next.name);
        }
    }
    return found->count - before;
}

lehr_status cli_check_placeholders(const cli_placeholders *found, const cli_variables *variables,
                                   lehr_error *error) {
    for (size_t i = 0; found->count > 0 && *found->stranger && i < variables->count; i++)
        if (!found->seen[i])
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             "{%s} names no --var, and no {%s} gives the program that one",
                             found->stranger, variables->names[i]);
    return LEHR_OK;
}
