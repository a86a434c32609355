#include "formats/constrained/lp_words.h"

#include "support/decimal.h"
#include "support/memory.h"

#include <math.h>
#include <string.h>

static const char BLANKS[] = " \t\f\v";

/* A keyword of several words comes before any that is its first word. */
static const lehr_lp_keyword KEYWORDS[] = {
    {"minimize multi-objectives", LEHR_LP_UNSUPPORTED, "multiple objectives"},
    {"maximize multi-objectives", LEHR_LP_UNSUPPORTED, "multiple objectives"},
    {"general constraints", LEHR_LP_UNSUPPORTED, "general constraints"},
    {"general constraint", LEHR_LP_UNSUPPORTED, "general constraints"},
    {"gencons", LEHR_LP_UNSUPPORTED, "general constraints"},
    {"semi-continuous", LEHR_LP_UNSUPPORTED, "semi-continuous variables"},
    {"semis", LEHR_LP_UNSUPPORTED, "semi-continuous variables"},
    {"semi", LEHR_LP_UNSUPPORTED, "semi-continuous variables"},
    {"sos", LEHR_LP_UNSUPPORTED, "SOS constraints"},
    {"pwlobj", LEHR_LP_UNSUPPORTED, "piecewise-linear objectives"},
    {"pwl", LEHR_LP_UNSUPPORTED, "piecewise-linear constraints"},
    {"scenario", LEHR_LP_UNSUPPORTED, "scenarios"},
    {"minimize", LEHR_LP_MINIMIZE, NULL},
    {"minimise", LEHR_LP_MINIMIZE, NULL},
    {"minimum", LEHR_LP_MINIMIZE, NULL},
    {"min", LEHR_LP_MINIMIZE, NULL},
    {"maximize", LEHR_LP_MAXIMIZE, NULL},
    {"maximise", LEHR_LP_MAXIMIZE, NULL},
    {"maximum", LEHR_LP_MAXIMIZE, NULL},
    {"max", LEHR_LP_MAXIMIZE, NULL},
    {"subject to", LEHR_LP_ROWS, NULL},
    {"such that", LEHR_LP_ROWS, NULL},
    {"s.t.", LEHR_LP_ROWS, NULL},
    {"st.", LEHR_LP_ROWS, NULL},
    {"st", LEHR_LP_ROWS, NULL},
    {"lazy constraints", LEHR_LP_ROWS, NULL},
    {"user cuts", LEHR_LP_ROWS, NULL},
    {"bounds", LEHR_LP_BOUNDS, NULL},
    {"bound", LEHR_LP_BOUNDS, NULL},
    {"generals", LEHR_LP_GENERALS, NULL},
    {"general", LEHR_LP_GENERALS, NULL},
    {"gen", LEHR_LP_GENERALS, NULL},
    {"integers", LEHR_LP_GENERALS, NULL},
    {"integer", LEHR_LP_GENERALS, NULL},
    {"int", LEHR_LP_GENERALS, NULL},
    {"binaries", LEHR_LP_BINARIES, NULL},
    {"binary", LEHR_LP_BINARIES, NULL},
    {"bin", LEHR_LP_BINARIES, NULL},
    {"end", LEHR_LP_END, NULL},
};

static bool is_among(char c, const char *set) {
    return c && strchr(set, c);
}

static const char *past_blanks(const char *text) {
    return text + strspn(text, BLANKS);
}

static bool ends_line(char c) {
    return c == '\0' || c == '\\';
}

static const lehr_lp_keyword *keyword_at(const char *text, size_t *length) {
    for (size_t i = 0; i < sizeof KEYWORDS / sizeof *KEYWORDS; i++) {
        *length = lehr_match_words(text, KEYWORDS[i].words);
        if (*length && (ends_line(text[*length]) || is_among(text[*length], BLANKS)))
            return &KEYWORDS[i];
    }
    return NULL;
}

/* A line may also start with a variable or a label that is spelled like a keyword, such as `end`
 * or `bin`. What follows the word, or else its indentation, tells which it is. */
static const lehr_lp_keyword *opening_keyword(lehr_lp *lp, bool indented) {
    const char *text = lp->scanner->at;
    size_t length;
    const lehr_lp_keyword *keyword = keyword_at(text, &length);
    if (!keyword)
        return NULL;
    char next = *past_blanks(text + length);
    bool sense = keyword->section == LEHR_LP_MINIMIZE || keyword->section == LEHR_LP_MAXIMIZE;
    bool terms_follow = sense || keyword->section == LEHR_LP_ROWS;
    if (is_among(next, terms_follow ? "<>=:*^" : "<>=:*^+-"))
        return NULL;
    if (lehr_reader_find(lp->reader, text, length) < 0)
        return sense && lp->begun && !ends_line(next) ? NULL : keyword;
    if (!indented && !sense && ends_line(next))
        lehr_scan_fail(lp->scanner,
                       "\"%.*s\" may be the keyword or the variable; rename the variable",
                       (int)length, text);
    return NULL;
}

bool lehr_lp_line_goes_on(lehr_lp *lp) {
    return lehr_scan_more(lp->scanner) && !ends_line(*lp->scanner->at);
}

bool lehr_lp_goes_on(lehr_lp *lp) {
    while (!lp->keyword && !lehr_lp_line_goes_on(lp)) {
        if (!lehr_scan_line(lp->scanner))
            return false;
        const char *start = lp->scanner->at;
        if (lehr_lp_line_goes_on(lp))
            lp->keyword = opening_keyword(lp, lp->scanner->at != start);
    }
    return !lp->keyword;
}

const lehr_lp_keyword *lehr_lp_take_keyword(lehr_lp *lp) {
    const lehr_lp_keyword *keyword = lp->keyword;
    if (!keyword || lp->scanner->status)
        return NULL;
    lp->scanner->at += lehr_match_words(lp->scanner->at, keyword->words);
    lp->keyword = NULL;
    lp->begun = true;
    return keyword;
}

bool lehr_lp_take(lehr_lp *lp, char symbol) {
    if (!lehr_lp_goes_on(lp) || *lp->scanner->at != symbol)
        return false;
    lp->scanner->at++;
    return true;
}

size_t lehr_lp_label_length(const char *text) {
    size_t length = strcspn(text, " \t\f\v\\:<>=");
    return *past_blanks(text + length) == ':' ? length : 0;
}

size_t lehr_lp_take_label(lehr_lp *lp) {
    size_t length = lehr_lp_label_length(lp->scanner->at);
    if (length)
        lp->scanner->at = strchr(lp->scanner->at, ':') + 1;
    return length;
}

/* Operators belong to a name only between its own brackets, as in x[a-b]. */
size_t lehr_lp_name_length(const char *text) {
    if (lehr_starts_number(text) || is_among(*text, "[(/,"))
        return 0;
    size_t length = 0, depth = 0;
    for (;; length++) {
        length += strcspn(text + length, depth ? " \t\f\v\\[]()" : " \t\f\v\\[]()+-*^<>=:");
        char c = text[length];
        if (c == '[' || c == '(')
            depth++;
        else if (depth && (c == ']' || c == ')'))
            depth--;
        else if (c != ')')
            return length;
    }
}

int32_t lehr_lp_take_variable(lehr_lp *lp) {
    size_t length = lehr_lp_goes_on(lp) ? lehr_lp_name_length(lp->scanner->at) : 0;
    if (length == 0) {
        lehr_reader_expected(lp->reader, "a variable's name");
        return -1;
    }
    const char *name = lp->scanner->at;
    lp->scanner->at += length;
    int32_t known = lp->reader->problem->variables;
    int32_t variable = lehr_reader_variable(lp->reader, name, length, false);
    if (variable != known)
        return variable;
    if (!LEHR_RESERVE(lp->mentions, lp->mention_capacity, (size_t)known + 1)) {
        lehr_scan_out_of_memory(lp->scanner);
        return -1;
    }
    lp->mentions[variable] = (lehr_lp_mention){.first_line = lp->scanner->line};
    return variable;
}

const char *lehr_lp_value_end(const char *text, double *value) {
    const char *start = is_among(*text, "+-") ? past_blanks(text + 1) : text;
    size_t length = lehr_lp_name_length(start);
    const char *end = start + length;
    if (lehr_starts_number(start))
        end = lehr_read_decimal(start, value);
    else if (length && (lehr_match_words(start, "inf") == length ||
                        lehr_match_words(start, "infinity") == length))
        *value = INFINITY;
    else
        return text;
    *value = lehr_as_bound(*text == '-' ? -*value : *value);
    return end;
}
