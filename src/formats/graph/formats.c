/* The formats of graphs and QUBOs, and what each can hold. */
#include "formats/graph/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MODELS = 1 << LEHR_FOR_MAXCUT | 1 << LEHR_FOR_ISING,
    GRAPHS = MODELS | 1 << LEHR_FOR_CYCLE,
    QUBOS = 1 << LEHR_FOR_QUBO,
};

typedef struct format {
    const char *name;
    bool (*read)(lehr_graph_reader *reader);
    unsigned purposes;
    bool doubled, maximize;
} format;

static const format formats[LEHR_GRAPH_FORMATS] = {
    [LEHR_FORMAT_UNKNOWN] = {"", lehr_read_edge_list, .purposes = GRAPHS | QUBOS},
    [LEHR_FORMAT_GSET] = {"gset", lehr_read_counted, .purposes = GRAPHS},
    [LEHR_FORMAT_QUBIST] = {"qubist", lehr_read_counted, .purposes = MODELS},
    [LEHR_FORMAT_DIMACS] = {"dimacs", lehr_read_dimacs, .purposes = GRAPHS},
    [LEHR_FORMAT_EDGES] = {"edges", lehr_read_edge_list, .purposes = GRAPHS},
    [LEHR_FORMAT_COO] = {"coo", lehr_read_edge_list, .purposes = MODELS | QUBOS},
    [LEHR_FORMAT_MATRIX] = {"matrix", lehr_read_dense, .purposes = GRAPHS | QUBOS},
    [LEHR_FORMAT_MTX] = {"mtx", lehr_read_matrix_market, .purposes = GRAPHS | QUBOS},
    [LEHR_FORMAT_QBSOLV] = {"qbsolv", lehr_read_qbsolv, .purposes = QUBOS},
    [LEHR_FORMAT_BIQMAC] = {"biqmac", lehr_read_counted, .purposes = QUBOS, .doubled = true},
    [LEHR_FORMAT_MQLIB] = {"mqlib", lehr_read_counted, QUBOS, .doubled = true, .maximize = true},
    [LEHR_FORMAT_ORLIB] = {"orlib", lehr_read_orlib, QUBOS, .doubled = true, .maximize = true},
};

static bool holds(lehr_graph_format which, lehr_purpose purpose) {
    return formats[which].purposes >> purpose & 1;
}

static bool choose_format(lehr_graph_reader *reader) {
    const char *name = reader->reading.format;
    if (!name)
        return true;
    if (strcasecmp(name, "counted") == 0)
        name = formats[LEHR_FORMAT_GSET].name;
    char known[128] = "", *end = known;
    for (lehr_graph_format f = LEHR_FORMAT_GSET; f < LEHR_GRAPH_FORMATS; f++) {
        if (!holds(f, reader->purpose))
            continue;
        reader->certain = strcasecmp(name, formats[f].name) == 0;
        if (reader->certain) {
            reader->format = f;
            return true;
        }
        end += sprintf(end, "%s%s", end > known ? ", " : "", formats[f].name);
    }
    reader->scanner->status = lehr_fail(
        reader->scanner->error, LEHR_ERROR_USAGE, "the format is one of %s%s, not \"%.40s\"",
        reader->purpose == LEHR_FOR_CYCLE ? "tsplib, " : "", known, reader->reading.format);
    return false;
}

static bool check_format(lehr_graph_reader *reader) {
    lehr_scanner *scanner = reader->scanner;
    const char *name = formats[reader->format].name;
    if (reader->format == LEHR_FORMAT_GSET && reader->purpose == LEHR_FOR_QUBO)
        return lehr_scan_fail(scanner, "this layout does not say whether to minimise or maximise: "
                                       "give --format biqmac to minimise, or --format mqlib to "
                                       "maximise (in both, entries off the diagonal count twice)");
    if (!holds(reader->format, reader->purpose) && holds(reader->format, LEHR_FOR_QUBO))
        return lehr_scan_fail(
            scanner, "this looks like a QUBO in the %s format: read it as qubo%s", name,
            reader->format == LEHR_FORMAT_BIQMAC ? ", or give --format gset" : "");
    if (!holds(reader->format, reader->purpose))
        return lehr_scan_fail(scanner, "this looks like the %s format: read it as %s", name,
                              reader->format == LEHR_FORMAT_QUBIST ? "ising"
                                                                   : "maxcut or hamilton");
    if (reader->number > 1 && reader->format != LEHR_FORMAT_ORLIB)
        return lehr_scan_fail(scanner, "this file holds one problem, so there is no problem %d",
                              reader->number);
    bool listed = formats[reader->format].read == lehr_read_edge_list;
    if (lehr_wants_table(&reader->reading) && !reader->tabular && !listed)
        return lehr_scan_fail(scanner,
                              "--columns, --header and --separator are for tables, and "
                              "this file's format is %s",
                              name);
    return true;
}

static bool finish(lehr_graph_reader *reader) {
    lehr_edges *edges = reader->edges;
    const format *used = &formats[reader->format];
    edges->doubled |= used->doubled;
    edges->maximize = used->maximize;
    if (reader->tabular)
        lehr_add_text(&edges->fields, "input.layout", "%s", used->name);
    else
        lehr_add_text(&edges->fields, "input.format", "%s", used->name);
    if (reader->reading.encoding)
        lehr_add_text(&edges->fields, "input.encoding", "%s", reader->reading.encoding);
    reader->scanner->line = 0;
    return edges->nodes <= LEHR_MOST_SPINS ||
           lehr_scan_fail(reader->scanner,
                          "its numbers make more than %d nodes: give --format edges to count only "
                          "those that appear",
                          LEHR_MOST_SPINS);
}

bool lehr_scan_edges(lehr_edges *edges, lehr_scanner *scanner, lehr_purpose purpose,
                     const lehr_reading *reading, int number) {
    *edges = (lehr_edges){.scale = 1};
    lehr_graph_reader reader = {.scanner = scanner,
                                .edges = edges,
                                .purpose = purpose,
                                .reading = *reading,
                                .number = number};
    if (scanner->status || !choose_format(&reader) || !lehr_recognise_graph(&reader) ||
        !check_format(&reader))
        return false;
    bool read =
        reader.tabular ? lehr_read_graph_table(&reader) : formats[reader.format].read(&reader);
    return read && finish(&reader);
}

bool lehr_table_edges(lehr_edges *edges, lehr_scanner *scanner, lehr_purpose purpose,
                      const lehr_reading *reading, const lehr_table *table) {
    *edges = (lehr_edges){.scale = 1};
    lehr_graph_reader reader = {.scanner = scanner,
                                .edges = edges,
                                .purpose = purpose,
                                .reading = *reading,
                                .tabular = true};
    if (!choose_format(&reader))
        return false;
    if (reader.format != LEHR_FORMAT_MATRIX && formats[reader.format].read != lehr_read_edge_list)
        return lehr_scan_fail(scanner, "a table cannot have the format %s", reading->format);
    return lehr_graph_from_table(&reader, table) && finish(&reader);
}

void lehr_edges_free(lehr_edges *edges) {
    free(edges->terms);
    free(edges->numbers);
    lehr_names_free(&edges->names);
    lehr_fields_free(&edges->fields);
}
