/* The OPB format of the pseudo-Boolean competitions, with products of literals. */
#include "formats/constrained/reader.h"
#include "support/decimal.h"

#include <math.h>
#include <string.h>

typedef struct opb {
    lehr_model_reader *reader;
    lehr_scanner *scanner;
    double variables, rows; /* as the first line's comment states them, or 0 */
} opb;

static double stated_count(const char *comment, const char *key) {
    const char *found = strstr(comment, key);
    double count = 0;
    if (found) {
        found += strlen(key);
        lehr_read_decimal(found + strspn(found, " \t"), &count);
    }
    return count >= 0 && count < INT32_MAX ? count : 0;
}

/* Skips blanks, line ends and comments, and says whether the file has more. */
static bool goes_on(opb *file) {
    lehr_scanner *scanner = file->scanner;
    while (!lehr_scan_more(scanner)) {
        if (!lehr_scan_line(scanner))
            return false;
        if (!lehr_scan_more(scanner) || *scanner->at != '*')
            continue;
        if (scanner->line == 1) {
            file->variables = stated_count(scanner->at, "#variable=");
            file->rows = stated_count(scanner->at, "#constraint=");
        }
        scanner->at += strlen(scanner->at);
    }
    return true;
}

static bool take(opb *file, const char *words) {
    size_t length = goes_on(file) ? lehr_match_words(file->scanner->at, words) : 0;
    file->scanner->at += length;
    return length > 0;
}

/* Takes a sign, a number or both. */
static bool take_number(opb *file, double *value, bool *has_digits) {
    lehr_scanner *scanner = file->scanner;
    bool negative = take(file, "-"), has_sign = negative || take(file, "+");
    *has_digits = goes_on(file) && lehr_starts_number(scanner->at);
    *value = 1;
    if (*has_digits) {
        const char *start = scanner->at;
        scanner->at = (char *)lehr_read_decimal(start, value);
        if (*value >= LEHR_INEXACT_WHOLE)
            return lehr_scan_fail(scanner, "%.*s is too large: numbers must be below 2^53",
                                  (int)fmin(40, (double)(scanner->at - start)), start);
    }
    *value = negative ? -*value : *value;
    return has_sign || *has_digits;
}

static bool at_literal(opb *file) {
    if (!goes_on(file))
        return false;
    char c = *file->scanner->at;
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '~';
}

/* Variables are named x1 to xN, and listed in that order. A file that uses other names gets its
 * variables in the order of their appearance. */
static bool add_stated_variables(opb *file, const char *first_name) {
    if (first_name[0] != 'x' || first_name[1] < '1' || first_name[1] > '9')
        return true;
    if (!lehr_reader_number_variables(file->reader, (int64_t)file->variables))
        return false;
    return lehr_names_index(&file->reader->problem->variable_names) ||
           lehr_scan_out_of_memory(file->scanner);
}

static bool read_literal(opb *file) {
    bool negated = take(file, "~");
    if (!at_literal(file) || *file->scanner->at == '~') {
        lehr_reader_expected(file->reader, "a variable's name");
        return false;
    }
    const char *name = file->scanner->at;
    size_t length = strcspn(name, " \t\f\v;<>=+-*~:");
    if (name[length] == ':') {
        lehr_reader_expected(file->reader, "a term (an objective starts with min: or max:)");
        return false;
    }
    file->scanner->at += length;
    if (file->reader->problem->variables == 0 && !add_stated_variables(file, name))
        return false;
    int32_t variable = lehr_reader_variable(file->reader, name, length, true);
    return variable >= 0 &&
           lehr_reader_factor(file->reader, negated ? LEHR_NOT(variable) : variable);
}

static bool read_sum(opb *file, int32_t row) {
    double coefficient;
    bool has_digits;
    while (take_number(file, &coefficient, &has_digits) || at_literal(file)) {
        if (!has_digits && !read_literal(file))
            return false;
        while (take(file, "*") || at_literal(file))
            if (!read_literal(file))
                return false;
        if (!lehr_reader_term(file->reader, row, coefficient))
            return false;
    }
    return file->scanner->status == LEHR_OK;
}

static void read_semicolon(opb *file) {
    if (!take(file, ";"))
        lehr_reader_expected(file->reader, "\";\"");
}

static void read_row(opb *file) {
    lehr_model_reader *reader = file->reader;
    if (take(file, "soft:") || take(file, "[")) {
        lehr_reader_unsupported(reader, "soft constraints (the WBO format)");
        return;
    }
    int32_t row = lehr_reader_row(reader, NULL, 0);
    if (row < 0 || !read_sum(file, row))
        return;
    /* LP files mean <= by <, but here the author may well mean what it says. */
    const char *at = file->scanner->at;
    bool strict = (*at == '<' || *at == '>') && at[1] != '=';
    lehr_relation relation = strict ? LEHR_NO_RELATION : lehr_reader_relation(reader);
    double side;
    bool has_digits;
    if (!relation) {
        lehr_reader_expected(reader, "a term, >=, <= or =");
    } else if (!take_number(file, &side, &has_digits) || !has_digits) {
        lehr_reader_expected(reader, "a number");
    } else {
        lehr_set_bounds(relation, side, &reader->problem->row_lower[row],
                        &reader->problem->row_upper[row]);
        read_semicolon(file);
    }
}

void lehr_read_opb(lehr_model_reader *reader) {
    opb file = {.reader = reader, .scanner = &reader->scanner};
    reader->maximize = take(&file, "max:");
    if ((reader->maximize || take(&file, "min:")) && read_sum(&file, LEHR_OBJECTIVE))
        read_semicolon(&file);
    while (goes_on(&file))
        read_row(&file);
    if (reader->problem->variables == 0)
        lehr_reader_number_variables(reader, (int64_t)file.variables);
    if (reader->problem->rows < file.rows)
        lehr_scan_fail(file.scanner, "the file ends after %d of its %.0f constraints",
                       reader->problem->rows, file.rows);
}
