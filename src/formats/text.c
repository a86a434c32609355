#include "formats/text.h"

#include <stdint.h>
#include <string.h>
#include <strings.h>

/* Reads the character at *text and moves past it; or gives -1, and moves one byte (RFC 3629). */
static int32_t next_character(const char **text) {
    static const int32_t least[] = {0, 0x80, 0x800, 0x10000}; /* by the bytes that follow */
    const unsigned char *at = (const unsigned char *)(*text)++;
    if (*at < 0x80)
        return *at;
    if (*at < 0xC0 || *at > 0xF4)
        return -1;
    int following = 1 + (*at >= 0xE0) + (*at >= 0xF0);
    int32_t code = *at & (0x3F >> following);
    for (int i = 1; i <= following; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return -1;
        code = code << 6 | (at[i] & 0x3F);
    }
    if (code < least[following] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return -1;
    *text += following;
    return code;
}

bool lehr_is_utf8(const char *text) {
    while (*text)
        if (next_character(&text) < 0)
            return false;
    return true;
}

/* ASCII's signs, Latin-1's but for the micro sign, and Unicode's punctuation and currencies. */
static bool is_sign(int32_t code) {
    if (code < 0x80)
        return code > 0 && !(code >= '0' && code <= '9') && !(code >= 'a' && code <= 'z') &&
               !(code >= 'A' && code <= 'Z');
    return (code < 0xC0 && code != 0xB5) || (code >= 0x2000 && code <= 0x20CF);
}

static bool skip_signs(const char **text) {
    const char *start = *text;
    for (const char *next = start; *next && is_sign(next_character(&next));)
        *text = next;
    return *text != start;
}

static int32_t next_folded(const char **text) {
    if (skip_signs(text))
        return **text ? '_' : 0;
    if (!**text)
        return 0;
    int32_t byte = (unsigned char)**text, code = next_character(text);
    if (code < 0)
        return -byte;
    return code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
}

int lehr_compare_names(const char *a, const char *b) {
    skip_signs(&a);
    skip_signs(&b);
    for (;;) {
        int32_t first = next_folded(&a), second = next_folded(&b);
        if (first != second || first == 0)
            return first - second;
    }
}

/* Bytes beyond ASCII belong to a word, so that "Länge" has no word "nge". */
static size_t word_length(const char *text) {
    const char *end = text;
    for (const char *next = text; *next; end = next) {
        int32_t code = next_character(&next);
        if (is_sign(code) || (code >= '0' && code <= '9'))
            break;
    }
    return (size_t)(end - text);
}

static bool has_word(const char *heading, const char *word) {
    while (*heading) {
        size_t length = word_length(heading);
        if (length == strlen(word) && strncasecmp(heading, word, length) == 0)
            return true;
        heading += length;
        if (length == 0)
            next_character(&heading);
    }
    return false;
}

lehr_likeness lehr_likeness_to(const char *heading, const char *const *words) {
    lehr_likeness best = LEHR_UNLIKE;
    for (; *words; words++) {
        if (lehr_compare_names(heading, *words) == 0)
            return LEHR_IS_WORD;
        if (has_word(heading, *words))
            best = LEHR_HAS_WORD;
    }
    return best;
}
