/* From a file's numbers or names for the nodes to their places, from 0. */
#include "formats/graph/reader.h"

#include "formats/text.h"
#include "models/tour/problem.h"
#include "support/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool lehr_add_term(lehr_graph_reader *reader, int64_t i, int64_t j, double value) {
    lehr_edges *edges = reader->edges;
    if (!LEHR_RESERVE(edges->terms, edges->capacity, edges->count + 1))
        return lehr_scan_out_of_memory(reader->scanner);
    edges->terms[edges->count++] = (lehr_term){(int32_t)i, (int32_t)j, value};
    return true;
}

static bool add_name(lehr_graph_reader *reader, const char *name, int32_t *node) {
    lehr_names *names = &reader->edges->names;
    int32_t known = names->count;
    *node = lehr_names_add(names, name);
    if (*node < 0)
        return lehr_scan_out_of_memory(reader->scanner);
    if (*node < known)
        return true;
    size_t length = strlen(name);
    if (!reader->certain && (name[length - 1] == ':' || strspn(name, "<->") == length))
        return lehr_scan_fail(
            reader->scanner,
            "expected one edge a line, as two nodes and perhaps a weight, but found \"%.40s\"",
            name);
    double number;
    if (lehr_parse_number(name, &number) && isfinite(number)) {
        reader->numeric_names++;
        if ((number < 0 || number != floor(number)) && !reader->certain)
            return lehr_scan_fail(reader->scanner,
                                  "expected a node's number or name, found \"%.40s\"; if that is a "
                                  "name, give --format %s",
                                  name, lehr_list_format(reader));
    } else if (reader->numeric_names == (size_t)known) {
        reader->first_word = *node;
        reader->first_word_line = reader->scanner->line;
    }
    return lehr_is_utf8(name) ||
           lehr_scan_fail(reader->scanner, "this is not UTF-8 text: " LEHR_ENCODING_ADVICE);
}

static bool rename_number(lehr_graph_reader *reader, int32_t *node) {
    char name[16];
    snprintf(name, sizeof name, "%" PRId32, *node);
    return add_name(reader, name, node);
}

static bool is_node_number(const char *text, int32_t *node) {
    double number;
    if (!lehr_parse_number(text, &number) || !isfinite(number) || number < 0 || number > INT32_MAX)
        return false;
    *node = (int32_t)number;
    return *node == number;
}

bool lehr_add_edge(lehr_graph_reader *reader, const char *from, const char *to, double value) {
    int32_t i, j;
    if (!reader->named && is_node_number(from, &i) && is_node_number(to, &j))
        return lehr_add_term(reader, i, j, value);
    lehr_edges *edges = reader->edges;
    for (size_t k = 0; !reader->named && k < edges->count; k++)
        if (!rename_number(reader, &edges->terms[k].i) ||
            !rename_number(reader, &edges->terms[k].j))
            return false;
    reader->named = true;
    return add_name(reader, from, &i) && add_name(reader, to, &j) &&
           lehr_add_term(reader, i, j, value);
}

static int32_t last_node(const lehr_edges *edges) {
    int32_t last = -1;
    for (size_t k = 0; k < edges->count; k++) {
        const lehr_term *term = &edges->terms[k];
        last = term->i > last ? term->i : last;
        last = term->j > last ? term->j : last;
    }
    return last;
}

static int by_number(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* For numbers far apart: sorts those that appear, and searches among them. */
static bool close_wide_gaps(lehr_edges *edges) {
    int32_t *numbers = edges->numbers = lehr_alloc(edges->count, 2 * sizeof *numbers);
    if (!numbers)
        return false;
    for (size_t k = 0; k < edges->count; k++) {
        numbers[2 * k] = edges->terms[k].i;
        numbers[2 * k + 1] = edges->terms[k].j;
    }
    qsort(numbers, 2 * edges->count, sizeof *numbers, by_number);
    size_t nodes = 1;
    for (size_t k = 1; k < 2 * edges->count; k++)
        if (numbers[k] != numbers[nodes - 1])
            numbers[nodes++] = numbers[k];
    edges->nodes = (int64_t)nodes;
    for (lehr_term *term = edges->terms; term < edges->terms + edges->count; term++) {
        term->i = lehr_find_number(numbers, (int32_t)nodes, term->i);
        term->j = lehr_find_number(numbers, (int32_t)nodes, term->j);
    }
    return true;
}

/* Makes the nodes those numbers that appear, of which `last` is the largest. */
static bool close_gaps(lehr_edges *edges, int32_t last) {
    enum { WIDEST = 8 }; /* numbers per edge, so that their table is twice the terms at most */
    if ((size_t)last >= WIDEST * edges->count)
        return close_wide_gaps(edges);
    int32_t *place = lehr_alloc((size_t)last + 1, sizeof *place);
    edges->numbers = lehr_alloc((size_t)last + 1, sizeof *edges->numbers);
    bool allocated = place && edges->numbers;
    for (size_t k = 0; allocated && k < edges->count; k++)
        place[edges->terms[k].i] = place[edges->terms[k].j] = 1;
    for (int64_t number = 0; allocated && number <= last; number++)
        if (place[number]) {
            place[number] = (int32_t)edges->nodes;
            edges->numbers[edges->nodes++] = (int32_t)number;
        }
    for (size_t k = 0; allocated && k < edges->count; k++) {
        edges->terms[k].i = place[edges->terms[k].i];
        edges->terms[k].j = place[edges->terms[k].j];
    }
    free(place);
    return allocated;
}

/* "alder" beside "Alder" is more often a slip than another node, unlike "a" beside "A". */
static bool check_spellings(lehr_graph_reader *reader) {
    enum { SHORTEST = 3, LONGEST = 80 };
    const lehr_names *names = &reader->edges->names;
    lehr_names folded = {0};
    for (int32_t node = 0; node < names->count && !reader->scanner->status; node++) {
        const char *name = lehr_names_at(names, node);
        size_t length = strlen(name);
        if (length < SHORTEST || length >= LONGEST)
            continue;
        char small[LONGEST];
        for (size_t k = 0; k <= length; k++)
            small[k] = (char)(name[k] >= 'A' && name[k] <= 'Z' ? name[k] - 'A' + 'a' : name[k]);
        int32_t known = folded.count, number = lehr_names_add(&folded, small);
        if (number < 0)
            lehr_scan_out_of_memory(reader->scanner);
        else if (number < known)
            lehr_scan_fail(reader->scanner,
                           "\"%s\" differs from another node only in letter case: spell them "
                           "alike, or give --format %s if they are two",
                           name, lehr_list_format(reader));
    }
    lehr_names_free(&folded);
    return !reader->scanner->status;
}

/* A word among numbers is more often a fault, such as n/a, than a node. */
static bool settle_names(lehr_graph_reader *reader) {
    const lehr_names *names = &reader->edges->names;
    size_t words = (size_t)names->count - reader->numeric_names;
    reader->edges->nodes = names->count;
    if (words == 0 || reader->certain)
        return true;
    if (words >= reader->numeric_names)
        return check_spellings(reader);
    reader->scanner->line = reader->first_word_line;
    return lehr_scan_fail(reader->scanner,
                          "expected a node's number, found \"%.40s\"; if that is a node's name, "
                          "give --format %s",
                          lehr_names_at(names, reader->first_word), lehr_list_format(reader));
}

bool lehr_settle_nodes(lehr_graph_reader *reader, bool from_zero) {
    lehr_edges *edges = reader->edges;
    if (reader->named)
        return settle_names(reader);
    int32_t last = last_node(edges);
    if (from_zero || last < 0) {
        edges->nodes = (int64_t)last + 1;
        return true;
    }
    if (!close_gaps(edges, last))
        return lehr_scan_out_of_memory(reader->scanner);
    int32_t first = edges->numbers[0];
    if (first <= 1 && last - first == edges->nodes - 1) {
        edges->base = first;
        free(edges->numbers);
        edges->numbers = NULL;
    }
    return true;
}

bool lehr_settle_base(lehr_graph_reader *reader) {
    lehr_edges *edges = reader->edges;
    int base = reader->format != LEHR_FORMAT_QUBIST;
    for (size_t k = 0; k < edges->count; k++)
        base &= edges->terms[k].i != 0 && edges->terms[k].j != 0;
    edges->base = base;
    for (size_t k = 0; k < edges->count; k++) {
        lehr_term *term = &edges->terms[k];
        int32_t higher = term->i > term->j ? term->i : term->j;
        if (higher - base >= edges->nodes) {
            reader->scanner->line = 0;
            return lehr_scan_fail(reader->scanner,
                                  "edge %zu has node %" PRId32
                                  ", but the nodes run from %d to %" PRId64,
                                  k + 1, higher, base, edges->nodes - 1 + base);
        }
        term->i -= base;
        term->j -= base;
    }
    return true;
}
