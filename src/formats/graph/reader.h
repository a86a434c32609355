/* What the parts of the graph reader share. Each returns false after failing the scanner. */
#ifndef LEHR_FORMATS_GRAPH_READER_H
#define LEHR_FORMATS_GRAPH_READER_H

#include "formats/graph/graph.h"

typedef enum lehr_graph_format {
    LEHR_FORMAT_UNKNOWN,
    LEHR_FORMAT_GSET,
    LEHR_FORMAT_QUBIST,
    LEHR_FORMAT_DIMACS,
    LEHR_FORMAT_EDGES,
    LEHR_FORMAT_COO,
    LEHR_FORMAT_MATRIX,
    LEHR_FORMAT_MTX,
    LEHR_FORMAT_QBSOLV,
    LEHR_FORMAT_BIQMAC,
    LEHR_FORMAT_MQLIB,
    LEHR_FORMAT_ORLIB,
    LEHR_GRAPH_FORMATS
} lehr_graph_format;

typedef struct lehr_graph_reader {
    lehr_scanner *scanner;
    lehr_edges *edges;
    lehr_purpose purpose;
    lehr_reading reading;
    int number; /* of the problem wanted, or 0 */

    lehr_graph_format format;
    bool certain; /* the user or the file named the format */
    bool tabular; /* the file is to be read as a table */
    bool commas;  /* its numbers have commas or brackets between them */
    int columns;  /* in an entry: 3, or 2 without values, or 0 until the first entry shows */

    /* What its comments say. */
    bool directed;
    int64_t stated_nodes, stated_edges;

    /* Where the nodes are those that appear. */
    bool named;
    size_t numeric_names;    /* names that are numbers */
    int32_t first_word;      /* the first that is not, */
    int64_t first_word_line; /* and where, or 0 */
} lehr_graph_reader;

/* The --format that takes a list as it stands, for messages. */
static inline const char *lehr_list_format(const lehr_graph_reader *reader) {
    return reader->purpose == LEHR_FOR_QUBO || reader->purpose == LEHR_FOR_ISING ? "coo" : "edges";
}

/* ---- comments.c ---- */

/* Moves to the next line that is neither blank nor a comment, and heeds what the comments say.
 * False at the end of the file too. */
bool lehr_next_data_line(lehr_graph_reader *reader);
/* Whether the line starts with # or %, and not with a spreadsheet's error such as #N/A. */
bool lehr_is_comment(const char *line);
/* Whether the line is a comment as DIMACS and qbsolv write them, unless nodes have names. */
bool lehr_is_lettered_comment(const char *line);
/* Heeds the comment at scanner->at, and moves past it. */
void lehr_read_comment(lehr_graph_reader *reader);
/* Fails if the line holds more than a comment. `what` names what came before. */
bool lehr_end_line(lehr_graph_reader *reader, const char *what);
bool lehr_line_goes_on(lehr_scanner *scanner);
/* What follows Matrix Market's name, if the line is its banner; or NULL. */
const char *lehr_after_banner(const char *line);

/* ---- nodes.c ---- */

bool lehr_add_term(lehr_graph_reader *reader, int64_t i, int64_t j, double value);
/* The same for nodes that may be any numbers or names. Once there is a name, all are names. */
bool lehr_add_edge(lehr_graph_reader *reader, const char *from, const char *to, double value);
/* Ends such a list: the nodes are those that appear, or with `from_zero` all up to the last. */
bool lehr_settle_nodes(lehr_graph_reader *reader, bool from_zero);
/* Ends a list of edges->nodes nodes, which count from 1 unless one of them is 0. */
bool lehr_settle_base(lehr_graph_reader *reader);

/* ---- pairs.c: pairs of nodes that are listed more than once ---- */

/* For formats whose entries add up: fails if most pairs are listed in both directions. */
bool lehr_check_one_triangle(lehr_graph_reader *reader, const char *remedy);
/* For a whole matrix, which gives an edge in either triangle or the same in both. Unless it is
 * declared `symmetric`, one that is neither that nor triangular is directed. */
bool lehr_fold_triangles(lehr_graph_reader *reader, bool symmetric);
/* For lists whose pairs are one edge each, however often they are listed. */
bool lehr_fold_repeats(lehr_graph_reader *reader);

/* ---- entries.c ---- */

/* Reads the line's entry, of two numbers from `first` to `last` and perhaps a value. */
bool lehr_read_entry(lehr_graph_reader *reader, int64_t first, int64_t last);
/* Reads the line's entry, whose nodes may be any numbers or names. */
bool lehr_read_free_entry(lehr_graph_reader *reader);
/* Reads exactly `count` entries from the lines after this one, of nodes from `first` to `last`. */
bool lehr_read_entries(lehr_graph_reader *reader, int64_t count, int64_t first, int64_t last);
bool lehr_cut_short(lehr_graph_reader *reader, int64_t found, int64_t count);
/* Fails if any entry follows the `count` that were promised. */
bool lehr_end_entries(lehr_graph_reader *reader, int64_t count);

/* ---- recognise.c ---- */

/* Looks ahead, and sets `tabular`, `commas` and, if it is unknown and the file shows it, `format`.
 * Then moves to the first line of data. */
bool lehr_recognise_graph(lehr_graph_reader *reader);

/* ---- The formats. Each starts on its first line of data, and reads to the end of the file. ----
 */

bool lehr_read_counted(lehr_graph_reader *reader); /* counted.c */
bool lehr_read_orlib(lehr_graph_reader *reader);
bool lehr_read_qbsolv(lehr_graph_reader *reader);
bool lehr_read_dimacs(lehr_graph_reader *reader);
bool lehr_read_dense(lehr_graph_reader *reader);
bool lehr_read_matrix_market(lehr_graph_reader *reader); /* matrix_market.c */
bool lehr_read_edge_list(lehr_graph_reader *reader);     /* edge_list.c */
/* Ends a list without counts, once its terms are read. If it is `headless`, the first may be one.
 */
bool lehr_settle_edge_list(lehr_graph_reader *reader, bool headless);
bool lehr_read_graph_table(lehr_graph_reader *reader); /* from_table.c */
bool lehr_graph_from_table(lehr_graph_reader *reader, const lehr_table *table);

#endif
