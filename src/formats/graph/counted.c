/* The formats that begin with their counts. */
#include "formats/graph/reader.h"

#include <inttypes.h>
#include <strings.h>

static bool read_sizes(lehr_graph_reader *reader, int64_t *count) {
    lehr_scanner *scanner = reader->scanner;
    bool graph = reader->purpose == LEHR_FOR_MAXCUT || reader->purpose == LEHR_FOR_CYCLE;
    if (reader->commas)
        lehr_blank_separators(scanner);
    return lehr_scan_integer(scanner, graph ? "a count of vertices" : "a count of variables", 0,
                             LEHR_MOST_SPINS, &reader->edges->nodes) &&
           lehr_scan_integer(scanner, graph ? "a count of edges" : "a count of entries", 0,
                             INT64_MAX, count) &&
           lehr_end_line(reader, "the header's two counts");
}

static bool check_triangle(lehr_graph_reader *reader) {
    return reader->purpose == LEHR_FOR_CYCLE || lehr_check_one_triangle(reader, NULL);
}

bool lehr_read_counted(lehr_graph_reader *reader) {
    int64_t count;
    /* Graphs and Ising models are written from 0 too, and a 0 shows it. */
    int base = reader->edges->base = reader->purpose == LEHR_FOR_QUBO;
    return read_sizes(reader, &count) &&
           lehr_read_entries(reader, count, base, reader->edges->nodes) &&
           lehr_end_entries(reader, count) && (base || lehr_settle_base(reader)) &&
           check_triangle(reader);
}

bool lehr_read_orlib(lehr_graph_reader *reader) {
    lehr_scanner *scanner = reader->scanner;
    int64_t problems, count = 0;
    if (!lehr_scan_integer(scanner, "a count of problems", 1, INT32_MAX, &problems) ||
        !lehr_end_line(reader, "the count of problems"))
        return false;
    if (reader->number > problems || (reader->number == 0 && problems > 1))
        return lehr_scan_fail(scanner, "choose a problem with --problem, from 1 to %" PRId64,
                              problems);
    int64_t wanted = reader->number ? reader->number : 1;
    reader->edges->base = 1;
    for (int64_t number = 1; number <= wanted; number++) {
        reader->edges->count = 0;
        if (!lehr_scan_line(scanner) || !lehr_next_data_line(reader))
            return lehr_scan_fail(scanner, "the file ends before problem %" PRId64, number);
        if (!read_sizes(reader, &count) ||
            !lehr_read_entries(reader, count, 1, reader->edges->nodes))
            return false;
    }
    return (wanted < problems || lehr_end_entries(reader, count)) && check_triangle(reader);
}

static bool word_is(lehr_scanner *scanner, const char *expected) {
    const char *word = lehr_scan_word(scanner);
    return word && strcasecmp(word, expected) == 0;
}

bool lehr_read_qbsolv(lehr_graph_reader *reader) {
    lehr_scanner *scanner = reader->scanner;
    if (!word_is(scanner, "p") || !word_is(scanner, "qubo") || !lehr_scan_word(scanner))
        return lehr_scan_fail(scanner, "expected \"p qubo 0 maxNodes nNodes nCouplers\"");
    int64_t nodes, couplers;
    return lehr_scan_integer(scanner, "maxNodes", 0, LEHR_MOST_SPINS, &reader->edges->nodes) &&
           lehr_scan_integer(scanner, "nNodes", 0, INT64_MAX, &nodes) &&
           lehr_scan_integer(scanner, "nCouplers", 0, INT64_MAX, &couplers) &&
           lehr_end_line(reader, "nCouplers") &&
           lehr_read_entries(reader, nodes + couplers, 0, reader->edges->nodes - 1) &&
           lehr_end_entries(reader, nodes + couplers);
}

/* "e" begins an edge and "a" an arc. "n" gives a node a weight, which no cut or cycle heeds. */
static bool read_dimacs_line(lehr_graph_reader *reader) {
    lehr_scanner *scanner = reader->scanner;
    if (scanner->at[0] == 'e' && scanner->at[1] == ' ') {
        scanner->at += 2;
    } else if (*scanner->at < '0' || *scanner->at > '9') {
        const char *word = lehr_scan_word(scanner);
        if (strcasecmp(word, "n") == 0 && reader->purpose != LEHR_FOR_ISING) {
            scanner->at = "";
            return true;
        }
        if (strcasecmp(word, "a") == 0)
            reader->directed = true;
        else if (strcasecmp(word, "e") != 0)
            return lehr_scan_fail(scanner, "expected a line \"e i j\", found \"%.40s\"", word);
    }
    return lehr_read_entry(reader, 0, reader->edges->nodes);
}

bool lehr_read_dimacs(lehr_graph_reader *reader) {
    lehr_scanner *scanner = reader->scanner;
    const char *kind = word_is(scanner, "p") ? lehr_scan_word(scanner) : NULL;
    if (!kind)
        return lehr_scan_fail(scanner, "expected \"p edge NODES EDGES\"");
    if (strcasestr(kind, "cnf"))
        return lehr_scan_fail(scanner, "this file holds clauses, not a graph: use lehr solve");
    int64_t stated;
    if (!read_sizes(reader, &stated))
        return false;
    while (lehr_next_data_line(reader) && read_dimacs_line(reader))
        ;
    int64_t listed = (int64_t)reader->edges->count;
    scanner->line = 0;
    /* Some files list each edge both ways, and count it once. */
    if (listed != stated && listed != 2 * stated)
        lehr_scan_fail(scanner, "the file states %" PRId64 " edges, but has %" PRId64 "%s", stated,
                       listed, listed < stated ? ": it may be truncated" : "");
    return !scanner->status && lehr_settle_base(reader) && lehr_fold_repeats(reader);
}

/* Reads a line as row i, and counts its values. */
static bool read_dense_row(lehr_graph_reader *reader, int64_t i, int64_t *count) {
    lehr_scanner *scanner = reader->scanner;
    lehr_blank_separators(scanner);
    *count = 0;
    for (double value; *count < LEHR_MOST_SPINS && lehr_line_goes_on(scanner); ++*count)
        if (!lehr_scan_real(scanner, "a value", &value) ||
            (value != 0 && !lehr_add_term(reader, i, *count, value)))
            return false;
    return true;
}

/* A row on each line: after their count, or in brackets as Python prints them. */
bool lehr_read_dense(lehr_graph_reader *reader) {
    lehr_scanner *scanner = reader->scanner;
    bool bracketed = *scanner->at == '[';
    int64_t size, count;
    if (bracketed ? !read_dense_row(reader, 0, &size)
                  : !lehr_scan_integer(scanner, "a count of rows", 0, LEHR_MOST_SPINS, &size) ||
                        !lehr_end_line(reader, "the count of rows"))
        return false;
    reader->edges->nodes = size;
    reader->edges->base = 1;
    reader->edges->weighted = true;
    for (int64_t i = bracketed; i < size; i++) {
        if (!lehr_next_data_line(reader))
            return lehr_cut_short(reader, i * size, size * size);
        if (!read_dense_row(reader, i, &count))
            return false;
        if (count != size)
            return lehr_scan_fail(scanner,
                                  "the first line announces a matrix with %" PRId64
                                  " values a row, but this row has %" PRId64,
                                  size, count);
    }
    return lehr_end_entries(reader, size * size) && lehr_fold_triangles(reader, false);
}
