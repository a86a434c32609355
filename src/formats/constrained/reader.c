#include "formats/constrained/reader.h"

#include "formats/text.h"
#include "support/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* CPLEX, Gurobi, SCIP and HiGHS all take bounds from this size up as infinite. */
static const double INFINITE_BOUND = 1e20;
/* A variable's bounds, name and index, with room to grow. */
static const double VARIABLE_BYTES = 80;
/* Variables between checks of the memory limit, which is slow to read. */
enum { CHECKED_EVERY = 1 << 16 };

/* Passes a failure of the builder on to the scanner. */
static bool is_sound(lehr_model_reader *reader) {
    const lehr_error *failure = &reader->builder->failure;
    if (failure->status == LEHR_ERROR_MEMORY)
        lehr_scan_out_of_memory(&reader->scanner);
    else if (failure->status)
        lehr_scan_fail(&reader->scanner, "%s", failure->message);
    return reader->scanner.status == LEHR_OK;
}

/* Results carry names as JSON. Comments may be in any encoding. */
static void check_name(lehr_model_reader *reader, const lehr_names *names, int32_t number) {
    if (number >= 0 && !lehr_is_utf8(lehr_names_at(names, number)))
        lehr_scan_fail(&reader->scanner, "a name is not UTF-8 text: save the file as UTF-8");
}

int32_t lehr_reader_find(const lehr_model_reader *reader, const char *name, size_t length) {
    return lehr_names_find_part(&reader->problem->variable_names, name, length);
}

int32_t lehr_reader_variable(lehr_model_reader *reader, const char *name, size_t length,
                             bool binary) {
    int32_t variable = lehr_reader_find(reader, name, length);
    if (variable >= 0)
        return variable;
    variable =
        lehr_builder_variable(reader->builder, name, length, 0, binary ? 1 : INFINITY, binary);
    check_name(reader, &reader->problem->variable_names, variable);
    if (!lehr_names_index(&reader->problem->variable_names))
        lehr_scan_out_of_memory(&reader->scanner);
    return is_sound(reader) ? variable : -1;
}

bool lehr_reader_number_variables(lehr_model_reader *reader, int64_t count) {
    lehr_scanner *scanner = &reader->scanner;
    if (!scanner->status && count / CHECKED_EVERY > reader->problem->variables / CHECKED_EVERY)
        scanner->status =
            lehr_check_memory((double)count * VARIABLE_BYTES, "the model", scanner->error);
    while (reader->problem->variables < count && is_sound(reader)) {
        char name[16];
        int length = snprintf(name, sizeof name, "x%d", reader->problem->variables + 1);
        lehr_builder_variable(reader->builder, name, (size_t)length, 0, 1, true);
    }
    return is_sound(reader);
}

int32_t lehr_reader_row(lehr_model_reader *reader, const char *name, size_t length) {
    char line[32];
    if (!name) {
        length = (size_t)snprintf(line, sizeof line, "line %" PRId64, reader->scanner.line);
        name = line;
    }
    int32_t row = lehr_builder_row(reader->builder, name, length, -INFINITY, INFINITY);
    check_name(reader, &reader->problem->row_names, row);
    return is_sound(reader) ? row : -1;
}

bool lehr_reader_factor(lehr_model_reader *reader, int32_t factor) {
    if (!LEHR_RESERVE(reader->factors, reader->factor_capacity, reader->degree + 1))
        return lehr_scan_out_of_memory(&reader->scanner);
    reader->factors[reader->degree++] = factor;
    return true;
}

bool lehr_reader_term(lehr_model_reader *reader, int32_t row, double coefficient) {
    lehr_builder_term(reader->builder, row, coefficient, reader->factors, reader->degree);
    reader->degree = 0;
    return is_sound(reader);
}

void lehr_reader_expected(lehr_model_reader *reader, const char *what) {
    const char *word = lehr_scan_word(&reader->scanner);
    if (word)
        lehr_scan_fail(&reader->scanner, "expected %s, found \"%.40s\"", what, word);
    else
        lehr_scan_fail(&reader->scanner, "expected %s, but nothing follows", what);
}

void lehr_reader_unsupported(lehr_model_reader *reader, const char *features) {
    lehr_scan_fail(&reader->scanner, "%s are not supported", features);
}

lehr_relation lehr_reader_relation(lehr_model_reader *reader) {
    static const struct {
        const char *text;
        lehr_relation relation;
    } SPELLINGS[] = {
        {"<=", LEHR_AT_MOST},  {"=<", LEHR_AT_MOST}, {"<", LEHR_AT_MOST},   {">=", LEHR_AT_LEAST},
        {"=>", LEHR_AT_LEAST}, {">", LEHR_AT_LEAST}, {"==", LEHR_EQUAL_TO}, {"=", LEHR_EQUAL_TO},
    };
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof *SPELLINGS; i++) {
        size_t length = lehr_match_words(reader->scanner.at, SPELLINGS[i].text);
        reader->scanner.at += length;
        if (length)
            return SPELLINGS[i].relation;
    }
    return LEHR_NO_RELATION;
}

void lehr_set_bounds(lehr_relation relation, double value, double *lower, double *upper) {
    if (relation != LEHR_AT_MOST)
        *lower = value;
    if (relation != LEHR_AT_LEAST)
        *upper = value;
}

double lehr_as_bound(double value) {
    return fabs(value) >= INFINITE_BOUND ? copysign(INFINITY, value) : value;
}

size_t lehr_match_words(const char *text, const char *words) {
    const char *at = text;
    for (; *words; words++) {
        bool capital = *words >= 'a' && *words <= 'z' && *at == *words - 'a' + 'A';
        if (*words == ' ' && (*at == ' ' || *at == '\t'))
            at += strspn(at, " \t");
        else if (*at == *words || capital)
            at++;
        else
            return 0;
    }
    return (size_t)(at - text);
}

bool lehr_is_word(const char *text, const char *word) {
    size_t length = lehr_match_words(text, word);
    return length && text[length] == '\0';
}
