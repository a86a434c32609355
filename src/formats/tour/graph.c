/* Graphs from files: TSPLIB's HCP, and plain lists of edges. */
#include "formats/tour/tsplib.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static lehr_problem *make_graph(lehr_scanner *scanner, const int32_t *ends, size_t edges,
                                size_t nodes, const int32_t *numbers, bool from_one) {
    lehr_error error;
    lehr_problem *problem = lehr_hamilton(ends, edges, nodes, &error);
    if (!problem)
        lehr_scan_check(scanner, error.status, &error);
    else if (numbers || from_one)
        lehr_scan_check(scanner, lehr_tour_renumber(problem, numbers, &error), &error);
    return problem;
}

/* For a file that states how many nodes there are. They count from 1, unless one is 0. */
static lehr_problem *make_counted_graph(lehr_scanner *scanner, int32_t *ends, size_t edges,
                                        int32_t nodes) {
    if ((size_t)nodes > 1000000 + 100 * edges) {
        lehr_scan_fail(scanner, "%d nodes cannot be right for %zu edges", nodes, edges);
        return NULL;
    }
    int32_t first = 1;
    for (size_t i = 0; i < 2 * edges; i++)
        first &= ends[i] != 0;
    for (size_t i = 0; i < 2 * edges; i++) {
        if (ends[i] - first >= nodes) {
            lehr_scan_fail(scanner, "edge %zu has node %d, but the nodes run from %d to %d",
                           i / 2 + 1, ends[i], first, nodes - 1 + first);
            return NULL;
        }
        ends[i] -= first;
    }
    return make_graph(scanner, ends, edges, nodes, NULL, first);
}

static lehr_problem *scan_hcp(lehr_scanner *scanner) {
    lehr_tsplib file;
    lehr_problem *problem = NULL;
    lehr_error error;
    if (lehr_tsplib_scan(scanner, "HCP", "", &file) && (file.dimension == 0 || !file.has_edges))
        lehr_scan_fail(scanner, "the file gives no %s",
                       file.dimension ? "EDGE_DATA_SECTION" : "DIMENSION");
    if (!scanner->status)
        problem = make_counted_graph(scanner, file.edges.at, file.edges.count / 2, file.dimension);
    if (problem && !scanner->status && file.fixed.count > 0)
        lehr_scan_check(scanner,
                        lehr_tour_fix_edges(problem, file.fixed.at, file.fixed.count / 2, &error),
                        &error);
    if (problem)
        lehr_add_text(&problem->fields, "input.format", "TSPLIB, %s",
                      *file.edge_format ? file.edge_format : "EDGE_LIST");
    lehr_tsplib_free(&file);
    return problem;
}

typedef struct edge_list {
    lehr_integers ends; /* with the counts first, if the file has them */
    bool dimacs;
    int weighted; /* whether edges after the first have a third value, or -1 before the second */
} edge_list;

static bool starts_number(const char *text) {
    return *text && strchr("0123456789+-.", *text);
}

static void scan_edge_line(lehr_scanner *scanner, edge_list *list) {
    scanner->at[strcspn(scanner->at, "#%")] = '\0';
    lehr_blank_separators(scanner);
    if (!lehr_scan_more(scanner))
        return;
    if (!starts_number(scanner->at)) {
        const char *word = lehr_scan_word(scanner);
        bool heading = list->ends.count == 0;
        if (heading && strcmp(word, "p") == 0 && lehr_scan_word(scanner))
            list->dimacs = true;
        else if (strcmp(word, "c") == 0 ||
                 (heading && !(lehr_scan_more(scanner) && starts_number(scanner->at))))
            return;
        else if (!list->dimacs || strcmp(word, "e") != 0)
            lehr_scan_fail(scanner, "expected a node's number, found \"%.40s\"", word);
    }
    for (int end = 0; end < 2; end++)
        if (!lehr_scan_node(scanner, &list->ends))
            return;
    /* A weight, or NetworkX's attributes, mean nothing here. More values are no edge. */
    const char *third = lehr_scan_word(scanner);
    bool uneven = list->weighted >= 0 && list->weighted != (third != NULL);
    if (uneven || (third && *third != '{' && lehr_scan_more(scanner)))
        lehr_scan_fail(scanner, "expected one edge a line, with a weight on every line or on none");
    if (list->ends.count > 2)
        list->weighted = third != NULL;
}

/* Whether the first line is the counts of nodes and edges. Fails where it might be either. */
static bool has_counts(lehr_scanner *scanner, const lehr_integers *ends) {
    int32_t nodes = ends->at[0], edges = ends->at[1], largest = 0;
    for (size_t i = 2; i < ends->count; i++)
        largest = ends->at[i] > largest ? ends->at[i] : largest;
    bool fits = (size_t)edges == ends->count / 2 - 1;
    if (nodes < largest || ends->count == 2 || (!fits && edges <= largest + 1))
        return false;
    if (!fits || edges < nodes)
        lehr_scan_fail(scanner,
                       "the first line, \"%d %d\", may be an edge or the counts of nodes and "
                       "edges, and %zu edges follow: say which with --format edges or --format "
                       "counted",
                       nodes, edges, ends->count / 2 - 1);
    return true;
}

static int compare_numbers(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* The nodes are the numbers that appear. */
static lehr_problem *make_bare_graph(lehr_scanner *scanner, lehr_integers *ends) {
    int32_t *numbers = lehr_alloc(ends->count, sizeof *numbers);
    if (!numbers) {
        lehr_scan_out_of_memory(scanner);
        return NULL;
    }
    memcpy(numbers, ends->at, ends->count * sizeof *numbers);
    qsort(numbers, ends->count, sizeof *numbers, compare_numbers);
    size_t nodes = 1;
    for (size_t i = 1; i < ends->count; i++)
        if (numbers[i] != numbers[nodes - 1])
            numbers[nodes++] = numbers[i];
    for (size_t i = 0; nodes <= LEHR_MAX_CITIES && i < ends->count; i++)
        ends->at[i] = lehr_find_number(numbers, (int32_t)nodes, ends->at[i]);
    lehr_problem *problem = make_graph(scanner, ends->at, ends->count / 2, nodes, numbers, false);
    free(numbers);
    return problem;
}

static lehr_problem *from_edge_list(lehr_scanner *scanner, edge_list *list, const char *format) {
    lehr_integers *ends = &list->ends;
    if (ends->count == 0) {
        lehr_scan_fail(scanner, "the file has no edges: expected two nodes' numbers a line");
        return NULL;
    }
    size_t rest = ends->count / 2 - 1;
    bool counted =
        list->dimacs || (format ? strcmp(format, "counted") == 0 : has_counts(scanner, ends));
    if (counted && (size_t)ends->at[1] != rest)
        lehr_scan_fail(scanner, "the file states %d edges, but has %zu", ends->at[1], rest);
    if (scanner->status)
        return NULL;
    lehr_problem *problem = counted ? make_counted_graph(scanner, ends->at + 2, rest, ends->at[0])
                                    : make_bare_graph(scanner, ends);
    if (problem)
        lehr_add_text(&problem->fields, "input.format", "%s%s",
                      list->dimacs ? "DIMACS"
                      : counted    ? "edge list after its counts"
                                   : "edge list",
                      list->weighted > 0 ? ", weights ignored" : "");
    return problem;
}

static lehr_problem *scan_edges(lehr_scanner *scanner, const char *format) {
    edge_list list = {.weighted = -1};
    for (; lehr_scan_onward(scanner); scanner->at = "")
        scan_edge_line(scanner, &list);
    scanner->line = 0;
    lehr_problem *problem = scanner->status ? NULL : from_edge_list(scanner, &list, format);
    free(list.ends.at);
    return problem;
}

lehr_problem *lehr_hamilton_read(const char *path, const char *format, lehr_error *error) {
    bool plain = format && (strcmp(format, "edges") == 0 || strcmp(format, "counted") == 0);
    if (format && !plain && strcmp(format, "tsplib") != 0) {
        lehr_fail(error, LEHR_ERROR_USAGE, "unknown format \"%s\": use tsplib, edges or counted",
                  format);
        return NULL;
    }
    lehr_scanner scanner;
    lehr_problem *problem = NULL;
    if (lehr_scan_open(&scanner, path, error) == LEHR_OK)
        problem = (format ? plain : !lehr_tsplib_begins(&scanner)) ? scan_edges(&scanner, format)
                                                                   : scan_hcp(&scanner);
    return lehr_scan_finish(&scanner, problem);
}
