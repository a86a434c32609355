/* Graphs for Hamiltonian cycles: TSPLIB's HCP, and all that the graph reader takes. */
#include "formats/graph/graph.h"
#include "formats/tour/tsplib.h"
#include "support/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A node takes memory even without edges, and a few of those already rule out a cycle. */
static bool check_nodes(lehr_scanner *scanner, int64_t nodes, size_t edges) {
    enum { ALWAYS_ALLOWED = 1000000, MOST_PER_EDGE = 100 };
    return (size_t)nodes <= ALWAYS_ALLOWED + MOST_PER_EDGE * edges ||
           lehr_scan_fail(scanner, "%" PRId64 " nodes cannot be right for %zu edges", nodes, edges);
}

static lehr_problem *make_graph(lehr_scanner *scanner, const int32_t *ends, size_t edges,
                                int64_t nodes, const lehr_node_labels *labels) {
    if (!check_nodes(scanner, nodes, edges))
        return NULL;
    lehr_error error;
    lehr_problem *problem = lehr_labelled_hamilton(ends, edges, (size_t)nodes, labels, &error);
    if (!problem)
        lehr_scan_check(scanner, error.status, &error);
    return problem;
}

/* The nodes count from 1, unless one is 0. */
static lehr_problem *from_hcp(lehr_scanner *scanner, lehr_tsplib *file) {
    int32_t *ends = file->edges.at, first = 1;
    for (size_t i = 0; i < file->edges.count; i++)
        first &= ends[i] != 0;
    for (size_t i = 0; i < file->edges.count; i++) {
        if (ends[i] - first >= file->dimension) {
            lehr_scan_fail(scanner, "edge %zu has node %d, but the nodes run from %d to %d",
                           i / 2 + 1, ends[i], first, file->dimension - 1 + first);
            return NULL;
        }
        ends[i] -= first;
    }
    return make_graph(scanner, ends, file->edges.count / 2, file->dimension,
                      &(lehr_node_labels){.first = first});
}

static lehr_problem *scan_hcp(lehr_scanner *scanner, const lehr_reading *reading) {
    lehr_tsplib file;
    lehr_problem *problem = NULL;
    lehr_error error;
    if (lehr_tsplib_scan(scanner, "HCP", "", &file) && (file.dimension == 0 || !file.has_edges))
        lehr_scan_fail(scanner, "the file gives no %s",
                       file.dimension ? "EDGE_DATA_SECTION" : "DIMENSION");
    if (lehr_tsplib_check_options(scanner, reading))
        problem = from_hcp(scanner, &file);
    if (problem && file.fixed.count > 0)
        lehr_scan_check(scanner,
                        lehr_tour_fix_edges(problem, file.fixed.at, file.fixed.count / 2, &error),
                        &error);
    if (problem) {
        lehr_add_text(&problem->fields, "input.format", "TSPLIB, %s",
                      *file.edge_format ? file.edge_format : "EDGE_LIST");
        lehr_report_reading(&problem->fields, reading);
    }
    lehr_tsplib_free(&file);
    return problem;
}

/* `first` is the number of the first of named nodes. */
static lehr_problem *from_edges(lehr_scanner *scanner, lehr_edges *edges, int first) {
    bool named = edges->names.count > 0;
    int32_t *ends = lehr_alloc(edges->count, 2 * sizeof *ends);
    const char **names = lehr_names_list(&edges->names);
    lehr_problem *problem = NULL;
    if (ends && names) {
        for (size_t k = 0; k < edges->count; k++) {
            ends[2 * k] = edges->terms[k].i;
            ends[2 * k + 1] = edges->terms[k].j;
        }
        free(edges->terms);
        edges->terms = NULL;
        lehr_node_labels labels = {named ? first : edges->base, edges->numbers,
                                   named ? names : NULL};
        problem = make_graph(scanner, ends, edges->count, edges->nodes, &labels);
    } else {
        lehr_scan_out_of_memory(scanner);
    }
    if (problem) {
        lehr_add_fields(&problem->fields, &edges->fields);
        if (edges->weighted)
            lehr_add_text(&problem->fields, "input.weights", "ignored");
    }
    free(ends);
    free(names);
    return problem;
}

lehr_problem *lehr_hamilton_read_as(const char *path, const lehr_reading *reading,
                                    lehr_error *error) {
    lehr_reading how = lehr_reading_or_none(reading);
    lehr_scanner scanner;
    lehr_scan_open_as(&scanner, path, how.encoding, error);
    if (how.format ? strcmp(how.format, "tsplib") == 0 : lehr_tsplib_begins(&scanner))
        return lehr_scan_finish(&scanner, scan_hcp(&scanner, &how));
    lehr_edges edges;
    lehr_problem *problem = NULL;
    if (lehr_scan_edges(&edges, &scanner, LEHR_FOR_CYCLE, &how, 0))
        problem = from_edges(&scanner, &edges, 1);
    lehr_edges_free(&edges);
    return lehr_scan_finish(&scanner, problem);
}

lehr_problem *lehr_hamilton_read(const char *path, const char *format, lehr_error *error) {
    return lehr_hamilton_read_as(path, &(lehr_reading){.format = format}, error);
}

lehr_problem *lehr_hamilton_table(const lehr_table *table, const lehr_reading *reading,
                                  lehr_error *error) {
    if (!table)
        return NULL;
    lehr_reading how = lehr_reading_or_none(reading);
    lehr_scanner scanner = {.name = lehr_table_file(table), .error = error};
    lehr_edges edges;
    lehr_problem *problem = NULL;
    if (lehr_table_edges(&edges, &scanner, LEHR_FOR_CYCLE, &how, table))
        problem = from_edges(&scanner, &edges, 0);
    lehr_edges_free(&edges);
    return lehr_scan_finish(&scanner, problem);
}
