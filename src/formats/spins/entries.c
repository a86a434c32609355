/* Lists of entries, and the formats that are little more than one. */
#include "formats/spins/reader.h"

#include "support/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

bool lehr_next_spin_line(lehr_spin_reader *reader) {
    lehr_scanner *scanner = &reader->scanner;
    while (lehr_scan_onward(scanner)) {
        char first = *scanner->at;
        if (first != '#' && first != '%' && first != 'c' && first != 'C')
            return true;
        scanner->at += strlen(scanner->at);
    }
    return false;
}

static bool line_goes_on(lehr_scanner *scanner) {
    return *scanner->at && lehr_scan_more(scanner) && *scanner->at != '#';
}

bool lehr_end_spin_line(lehr_spin_reader *reader, const char *what) {
    lehr_scanner *scanner = &reader->scanner;
    if (line_goes_on(scanner))
        lehr_scan_fail(scanner, "found \"%.40s\" after %s", lehr_scan_word(scanner), what);
    return !scanner->status;
}

bool lehr_add_term(lehr_spin_reader *reader, int64_t i, int64_t j, double value) {
    if (!LEHR_RESERVE(reader->terms, reader->capacity, reader->count + 1))
        return lehr_scan_out_of_memory(&reader->scanner);
    reader->terms[reader->count++] = (lehr_term){(int32_t)i, (int32_t)j, value};
    return true;
}

static bool read_entry(lehr_spin_reader *reader) {
    lehr_scanner *scanner = &reader->scanner;
    bool graph = reader->kind == LEHR_MAXCUT;
    const char *index = graph ? "a vertex" : "a variable";
    int64_t i, j, first = reader->base, last = first + reader->variables - 1;
    double value = 1;
    if (!lehr_scan_integer(scanner, index, first, last, &i) ||
        !lehr_scan_integer(scanner, index, first, last, &j))
        return false;
    if (reader->columns == 0)
        reader->columns = !graph || line_goes_on(scanner) ? 3 : 2;
    if (reader->columns == 3 && !lehr_scan_real(scanner, graph ? "a weight" : "a value", &value))
        return false;
    return lehr_end_spin_line(reader,
                              reader->columns == 3
                                  ? "an entry's three numbers"
                                  : "two indices, but this list has no column of weights") &&
           lehr_add_term(reader, i - first, j - first, value);
}

static bool cut_short(lehr_spin_reader *reader, int64_t found, int64_t count) {
    return lehr_scan_fail(&reader->scanner,
                          "the file ends after %" PRId64 " of the %" PRId64
                          " entries that its header promises: it may be truncated",
                          found, count);
}

bool lehr_read_entries(lehr_spin_reader *reader, int64_t count) {
    for (int64_t k = 0; k < count; k++) {
        if (!lehr_scan_line(&reader->scanner) || !lehr_next_spin_line(reader) ||
            (reader->scanner.unterminated && k + 1 < count))
            return cut_short(reader, k, count);
        if (!read_entry(reader))
            return false;
    }
    return true;
}

bool lehr_end_entries(lehr_spin_reader *reader, int64_t count) {
    if (lehr_next_spin_line(reader))
        lehr_scan_fail(&reader->scanner,
                       "the file goes on after the %" PRId64 " entries that its header promises",
                       count);
    return !reader->scanner.status;
}

/* Compares the two triangles by sums of hashes, which need no sorting. */
bool lehr_check_one_triangle(lehr_spin_reader *reader) {
    uint64_t sums[2] = {0}, counts[2] = {0};
    for (size_t k = 0; k < reader->count; k++) {
        const lehr_term *term = &reader->terms[k];
        if (term->i == term->j)
            continue;
        bool lower = term->i > term->j;
        uint64_t hash, low = (uint64_t)(lower ? term->j : term->i);
        memcpy(&hash, &term->value, sizeof hash);
        hash += (low << 32 | (low ^ (uint64_t)(term->i ^ term->j))) * 0x9E3779B97F4A7C15;
        hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
        sums[lower] += hash ^ hash >> 32;
        counts[lower]++;
    }
    if (counts[0] < 2 || counts[0] != counts[1] || sums[0] != sums[1])
        return true;
    reader->scanner.line = 0;
    return lehr_scan_fail(&reader->scanner,
                          "every pair is listed in both directions, but this format lists each "
                          "once, so all would count double: keep only the entries with i <= j");
}

static bool read_sizes(lehr_spin_reader *reader, int64_t *count) {
    lehr_scanner *scanner = &reader->scanner;
    bool graph = reader->kind == LEHR_MAXCUT;
    reader->base = 1;
    return lehr_scan_integer(scanner, graph ? "a count of vertices" : "a count of variables", 0,
                             LEHR_MOST_SPINS, &reader->variables) &&
           lehr_scan_integer(scanner, graph ? "a count of edges" : "a count of entries", 0,
                             INT64_MAX, count) &&
           lehr_end_spin_line(reader, "the header's two counts (a list that has no header, and "
                                      "counts from 0, needs --format coo)");
}

bool lehr_read_counted(lehr_spin_reader *reader) {
    int64_t count;
    if (!read_sizes(reader, &count))
        return false;
    if (lehr_read_entries(reader, count) && lehr_end_entries(reader, count))
        return lehr_check_one_triangle(reader);
    /* A bare list of edges fails within its first few lines. */
    lehr_error *error = reader->scanner.error;
    if (error && error->status == LEHR_ERROR_INPUT && reader->columns != 3 && reader->count < 10) {
        size_t length = strlen(error->message);
        snprintf(error->message + length, sizeof error->message - length,
                 " (\"%" PRId64 " %" PRId64 "\" was read as the header, which holds two counts)",
                 reader->variables, count);
    }
    return false;
}

bool lehr_read_orlib(lehr_spin_reader *reader) {
    lehr_scanner *scanner = &reader->scanner;
    int64_t problems, count = 0;
    if (!lehr_scan_integer(scanner, "a count of problems", 1, INT32_MAX, &problems) ||
        !lehr_end_spin_line(reader, "the count of problems"))
        return false;
    if (reader->number > problems || (reader->number == 0 && problems > 1))
        return lehr_scan_fail(scanner, "choose a problem with --problem, from 1 to %" PRId64,
                              problems);
    int64_t wanted = reader->number ? reader->number : 1;
    for (int64_t number = 1; number <= wanted; number++) {
        reader->count = 0;
        if (!lehr_scan_line(scanner) || !lehr_next_spin_line(reader))
            return lehr_scan_fail(scanner, "the file ends before problem %" PRId64, number);
        if (!read_sizes(reader, &count) || !lehr_read_entries(reader, count))
            return false;
    }
    return (wanted < problems || lehr_end_entries(reader, count)) &&
           lehr_check_one_triangle(reader);
}

static bool word_is(lehr_scanner *scanner, const char *expected) {
    const char *word = lehr_scan_word(scanner);
    return word && strcasecmp(word, expected) == 0;
}

bool lehr_read_qbsolv(lehr_spin_reader *reader) {
    lehr_scanner *scanner = &reader->scanner;
    if (!word_is(scanner, "p") || !word_is(scanner, "qubo") || !lehr_scan_word(scanner))
        return lehr_scan_fail(scanner, "expected \"p qubo 0 maxNodes nNodes nCouplers\"");
    int64_t nodes, couplers;
    return lehr_scan_integer(scanner, "maxNodes", 0, LEHR_MOST_SPINS, &reader->variables) &&
           lehr_scan_integer(scanner, "nNodes", 0, INT64_MAX, &nodes) &&
           lehr_scan_integer(scanner, "nCouplers", 0, INT64_MAX, &couplers) &&
           lehr_end_spin_line(reader, "nCouplers") && lehr_read_entries(reader, nodes + couplers) &&
           lehr_end_entries(reader, nodes + couplers);
}

bool lehr_read_coo(lehr_spin_reader *reader) {
    reader->variables = LEHR_MOST_SPINS;
    while (lehr_next_spin_line(reader) && read_entry(reader))
        ;
    reader->variables = 0;
    for (size_t k = 0; k < reader->count; k++) {
        const lehr_term *term = &reader->terms[k];
        int32_t last = term->i > term->j ? term->i : term->j;
        reader->variables = last < reader->variables ? reader->variables : last + 1;
    }
    /* As a model, both directions add up; as a graph, they are likely one edge. */
    return !reader->scanner.status &&
           (reader->kind != LEHR_MAXCUT || lehr_check_one_triangle(reader));
}
