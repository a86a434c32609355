/* Lists with no counts above them: SNAP's, networkx's, dimod's, and rows of a table. */
#include "formats/graph/reader.h"

#include <inttypes.h>
#include <math.h>

/* The entries after the first, which may be a header. */
typedef struct rest {
    int64_t count;
    int32_t least, largest; /* of their nodes */
    bool repeats_first;     /* one has the first entry's nodes */
} rest;

static rest survey_rest(const lehr_edges *edges) {
    rest found = {.count = (int64_t)edges->count - 1, .least = INT32_MAX};
    const lehr_term *first = edges->terms;
    for (const lehr_term *term = first + 1; term < first + edges->count; term++) {
        int32_t low = term->i < term->j ? term->i : term->j;
        int32_t high = term->i < term->j ? term->j : term->i;
        found.least = low < found.least ? low : found.least;
        found.largest = high > found.largest ? high : found.largest;
        found.repeats_first |= term->i == first->i && term->j == first->j;
    }
    return found;
}

/* Whether a first line of two numbers holds the counts. Fails where it might be an edge too. */
static bool has_counts(lehr_graph_reader *reader, rest others) {
    int32_t nodes = reader->edges->terms[0].i, count = reader->edges->terms[0].j;
    bool fits = count == others.count, is_node = count - 1 <= others.largest;
    if (nodes < others.largest || (count < others.count && is_node))
        return false;
    /* Fewer edges than nodes can hold no cycle, so there an edge is the likelier reading. */
    if (!fits || (reader->purpose == LEHR_FOR_CYCLE && count < nodes))
        lehr_scan_fail(reader->scanner,
                       "the first line, \"%" PRId32 " %" PRId32 "\", may be an edge or the counts "
                       "of nodes and edges, and %" PRId64 " edges follow%s: say which with "
                       "--format edges or --format counted",
                       nodes, count, others.count,
                       count > others.count ? ", as if the file were truncated" : "");
    return true;
}

static bool take_counts(lehr_graph_reader *reader) {
    lehr_edges *edges = reader->edges;
    edges->nodes = edges->terms[0].i;
    memmove(edges->terms, edges->terms + 1, --edges->count * sizeof *edges->terms);
    reader->format = LEHR_FORMAT_GSET;
    return lehr_settle_base(reader) &&
           (reader->purpose == LEHR_FOR_CYCLE || lehr_check_one_triangle(reader, NULL));
}

/* Matrix Market's "n n entries" whose banner was lost, or "n entries" with a third number. */
static bool check_sizes(lehr_graph_reader *reader, rest others) {
    lehr_term first = reader->edges->terms[0];
    bool covers = others.count > 0 && first.i >= others.largest;
    bool market = first.i == first.j && first.value >= (double)others.count &&
                  first.value == floor(first.value) &&
                  (others.least > 0 || first.i > others.largest);
    /* A model's last variable may come first, with any field. A graph seldom starts with a loop. */
    if (reader->purpose == LEHR_FOR_ISING || reader->purpose == LEHR_FOR_QUBO)
        market &= first.value == (double)others.count || others.least > 0;
    bool counts = first.j == others.count && first.j - 1 > others.largest;
    if (!covers || !(market || counts))
        return true;
    return lehr_scan_fail(
        reader->scanner,
        "the first line, \"%" PRId32 " %" PRId32 " %.15g\", may be an entry or a header of sizes: "
        "give --format %s if it is an entry; otherwise %s",
        first.i, first.j, first.value, lehr_list_format(reader),
        market ? "put Matrix Market's banner above it, such as \"%%MatrixMarket matrix coordinate "
                 "real symmetric\""
               : "leave only its two counts");
}

/* pandas heads unnamed columns 0, 1 and 2. As that is an ordinary first edge too, it is doubted
 * only if the rest of the list speaks against it. */
static bool check_numbered_header(lehr_graph_reader *reader, rest others) {
    lehr_term first = reader->edges->terms[0];
    bool numbered = first.i == 0 && first.j == 1 && (reader->columns == 2 || first.value == 2);
    if (!numbered || others.count == 0 || (others.least == 0 && !others.repeats_first))
        return true;
    return lehr_scan_fail(reader->scanner, "the first row may be an edge from 0 to 1, or a header "
                                           "that numbers the columns: say which with --header no "
                                           "or --header yes");
}

/* SNAP counts an undirected edge once or twice, whichever way it lists it. */
static bool check_stated_edges(lehr_graph_reader *reader) {
    int64_t listed = (int64_t)reader->edges->count;
    return listed >= reader->stated_edges || lehr_cut_short(reader, listed, reader->stated_edges);
}

/* A node that no edge has cannot be listed, and a cycle through the others would be no answer. */
static bool check_stated_nodes(lehr_graph_reader *reader) {
    if (reader->purpose != LEHR_FOR_CYCLE || reader->edges->nodes >= reader->stated_nodes)
        return true;
    return lehr_scan_fail(reader->scanner,
                          "the file states %" PRId64 " nodes, but its edges have only %" PRId64,
                          reader->stated_nodes, reader->edges->nodes);
}

/* Entries add up in a QUBO, and in an Ising model that is written as dimod writes one. */
static bool adds_up(const lehr_graph_reader *reader) {
    if (reader->format != LEHR_FORMAT_UNKNOWN)
        return reader->format == LEHR_FORMAT_COO;
    return reader->purpose == LEHR_FOR_QUBO ||
           (reader->purpose == LEHR_FOR_ISING && reader->columns == 3);
}

static bool settle_sums(lehr_graph_reader *reader) {
    bool from_zero = reader->certain || (!reader->tabular && !reader->commas);
    reader->format = LEHR_FORMAT_COO;
    if (!lehr_settle_nodes(reader, from_zero))
        return false;
    if (reader->purpose == LEHR_FOR_MAXCUT)
        return lehr_check_one_triangle(reader, "give --format edges to count each once");
    if (reader->purpose == LEHR_FOR_ISING && !reader->certain)
        return lehr_check_one_triangle(reader, "give --format edges to count each once, or "
                                               "--format coo to add them up as dimod does");
    return true;
}

bool lehr_settle_edge_list(lehr_graph_reader *reader, bool headless) {
    lehr_edges *edges = reader->edges;
    reader->scanner->line = 0;
    if (!check_stated_edges(reader))
        return false;
    if (headless && !reader->named && edges->count > 0) {
        rest others = survey_rest(edges);
        if (reader->commas && !check_numbered_header(reader, others))
            return false;
        if (!reader->certain && reader->columns == 2 && has_counts(reader, others))
            return !reader->scanner->status && take_counts(reader);
        if (!reader->certain && reader->columns == 3 && !check_sizes(reader, others))
            return false;
    }
    if (adds_up(reader))
        return settle_sums(reader);
    bool settled =
        lehr_settle_nodes(reader, false) && check_stated_nodes(reader) && lehr_fold_repeats(reader);
    reader->format = LEHR_FORMAT_EDGES;
    return settled;
}

bool lehr_read_edge_list(lehr_graph_reader *reader) {
    while (lehr_next_data_line(reader) && lehr_read_free_entry(reader))
        ;
    return !reader->scanner->status && lehr_settle_edge_list(reader, true);
}
