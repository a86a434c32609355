#include "cli/function/syntax.h"

#include <string.h>

size_t cli_formula_equals(const char *text, size_t from) {
    size_t at = from;
    while (text[at] && text[at] != '=')
        at += strchr("<>!", text[at]) && text[at + 1] == '=' ? 2 : 1;
    return text[at] && text[at + 1] == '=' ? cli_formula_equals(text, at + 2) : at;
}

void cli_formula_respell(char *source) {
    for (char *power = source; (power = strstr(power, "**"));) {
        power[0] = '^';
        power[1] = ' ';
    }
    for (char *bracket = source; (bracket = strpbrk(bracket, "[]"));)
        *bracket = *bracket == '[' ? '(' : ')';
}

static size_t outer_comma(const char *source) {
    size_t at = 0;
    for (int depth = 0; source[at] && (depth > 0 || source[at] != ','); at++)
        depth += (source[at] == '(') - (source[at] == ')');
    return at;
}

/* Where a comparison takes another as its left side, or else where the source ends. */
static size_t chained_comparison(const char *source) {
    for (const char *first = source; (first = strpbrk(first, "<>=!"));) {
        first += first[1] == '=' ? 2 : 1;
        const char *at = first;
        for (int depth = 0; *at && (depth > 0 || !strchr("<>=!&|?:,)", *at)); at++)
            depth += (*at == '(') - (*at == ')');
        if (*at && strchr("<>=!", *at))
            return (size_t)(at - source);
    }
    return strlen(source);
}

const char *cli_formula_trap(const char *source, size_t *at) {
    if (source[ *at = cli_formula_equals(source, 0)])
        return "'=' has no place here";
    if (source[ *at = outer_comma(source)])
        return "a comma outside a function; write decimals with a point";
    if (source[ *at = chained_comparison(source)])
        return "comparisons do not chain; write a < b && b < c";
    return NULL;
}
