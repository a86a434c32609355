/* Pairs of nodes that are listed more than once: one edge, two that add up, or two arcs. */
#include "formats/graph/reader.h"

#include "support/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t key_of(const lehr_term *term) {
    uint64_t i = (uint64_t)term->i, j = (uint64_t)term->j;
    return i < j ? i << 32 | j : j << 32 | i;
}

static int by_pair(const void *first, const void *second) {
    const lehr_term *a = first, *b = second;
    if (key_of(a) != key_of(b))
        return key_of(a) < key_of(b) ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static void sort_pairs(lehr_term *terms, size_t count) {
    if (count > 0)
        qsort(terms, count, sizeof *terms, by_pair);
}

/* All the entries of one pair. */
typedef struct pair {
    lehr_term first, last; /* the lightest and the heaviest */
    size_t along, against; /* how many go the first one's way, and the other */
    double sum_along, sum_against;
} pair;

/* Takes the pair at terms[*at] of a sorted list, and moves past it. */
static pair next_pair(const lehr_term *terms, size_t count, size_t *at) {
    pair found = {.first = terms[*at]};
    for (; *at < count && key_of(&terms[*at]) == key_of(&found.first); ++*at) {
        found.last = terms[*at];
        if (found.last.i == found.first.i) {
            found.along++;
            found.sum_along += found.last.value;
        } else {
            found.against++;
            found.sum_against += found.last.value;
        }
    }
    return found;
}

typedef struct label {
    char text[48];
} label;

static label label_of(const lehr_edges *edges, int32_t node) {
    label made;
    if (edges->names.count > 0)
        snprintf(made.text, sizeof made.text, "%.40s", lehr_names_at(&edges->names, node));
    else
        snprintf(made.text, sizeof made.text, "%" PRId32,
                 edges->numbers ? edges->numbers[node] : node + edges->base);
    return made;
}

/* Sorting every entry would take longer than reading it. A sample chosen by pair keeps mirror
 * images together, and tells "most" from "few" as well. */
bool lehr_check_one_triangle(lehr_graph_reader *reader, const char *remedy) {
    enum { SAMPLE = 4096 };
    const uint64_t golden = 0x9E3779B97F4A7C15; /* Knuth's multiplicative hash */
    const lehr_edges *edges = reader->edges;
    uint64_t most = UINT64_MAX / (edges->count / SAMPLE + 1);
    lehr_term *sample = NULL;
    size_t count = 0, capacity = 0, pairs = 0, mirrored = 0;
    for (size_t k = 0; k < edges->count; k++) {
        const lehr_term *term = &edges->terms[k];
        if (term->i == term->j || key_of(term) * golden > most)
            continue;
        if (!LEHR_RESERVE(sample, capacity, count + 1)) {
            free(sample);
            return lehr_scan_out_of_memory(reader->scanner);
        }
        sample[count++] = *term;
    }
    sort_pairs(sample, count);
    for (size_t at = 0; at < count; pairs++) {
        pair found = next_pair(sample, count, &at);
        mirrored += found.against > 0 && found.sum_along == found.sum_against;
    }
    free(sample);
    if (mirrored < 2 || 2 * mirrored <= pairs)
        return true;
    reader->scanner->line = 0;
    return lehr_scan_fail(reader->scanner,
                          "%s listed in both directions, and so would count double: %s",
                          mirrored == pairs ? "the pairs are" : "most pairs are",
                          remedy ? remedy : "keep only the entries with i <= j");
}

static bool refuse_arc(lehr_graph_reader *reader, lehr_term arc, const char *remedy) {
    reader->scanner->line = 0;
    return lehr_scan_fail(reader->scanner,
                          "the graph is directed, with an arc from %s to %s but none back, and "
                          "lehr hamilton takes undirected graphs: %s; or to follow the arcs, give "
                          "lehr tsp a cost for each, with --format arcs",
                          label_of(reader->edges, arc.i).text, label_of(reader->edges, arc.j).text,
                          remedy);
}

static bool refuse_weights(lehr_graph_reader *reader, lehr_term edge, double other,
                           const char *whose, const char *remedy) {
    reader->scanner->line = 0;
    return lehr_scan_fail(reader->scanner,
                          "entry (%s, %s) is %.15g but %s is %.15g, and an edge has one weight: %s",
                          label_of(reader->edges, edge.i).text,
                          label_of(reader->edges, edge.j).text, edge.value, whose, other, remedy);
}

static bool is_triangular(const lehr_edges *edges) {
    bool above = false, below = false;
    for (size_t k = 0; k < edges->count; k++) {
        const lehr_term *term = &edges->terms[k];
        above |= term->i < term->j && term->value != 0;
        below |= term->i > term->j && term->value != 0;
    }
    return !above || !below;
}

bool lehr_fold_triangles(lehr_graph_reader *reader, bool symmetric) {
    lehr_edges *edges = reader->edges;
    if (reader->purpose == LEHR_FOR_QUBO) /* x'Qx takes both */
        return true;
    bool cycle = reader->purpose == LEHR_FOR_CYCLE,
         mirrors = cycle && !symmetric && !is_triangular(edges);
    size_t kept = 0;
    sort_pairs(edges->terms, edges->count);
    for (size_t at = 0; at < edges->count;) {
        pair found = next_pair(edges->terms, edges->count, &at);
        lehr_term edge = {found.first.i, found.first.j, found.sum_along};
        lehr_term mirror = {edge.j, edge.i, found.sum_against};
        if (mirrors && edge.i != edge.j && (edge.value != 0) != (mirror.value != 0))
            return refuse_arc(reader, edge.value != 0 ? edge : mirror, "make the matrix symmetric");
        if (!cycle && edge.value != 0 && mirror.value != 0 && edge.value != mirror.value)
            return refuse_weights(reader, edge, mirror.value, "its mirror image",
                                  "make the matrix symmetric or triangular");
        edge.value = edge.value != 0 ? edge.value : mirror.value;
        if (!cycle || edge.value != 0)
            edges->terms[kept++] = edge;
    }
    edges->count = kept;
    return true;
}

static bool check_arcs(lehr_graph_reader *reader) {
    lehr_edges *edges = reader->edges;
    sort_pairs(edges->terms, edges->count);
    for (size_t at = 0; at < edges->count;) {
        pair found = next_pair(edges->terms, edges->count, &at);
        if (found.against == 0 && found.first.i != found.first.j)
            return refuse_arc(reader, found.first,
                              reader->format == LEHR_FORMAT_DIMACS
                                  ? "list each arc both ways"
                                  : "to ignore the directions, give --format edges");
    }
    return true;
}

bool lehr_fold_repeats(lehr_graph_reader *reader) {
    lehr_edges *edges = reader->edges;
    bool told = reader->format == LEHR_FORMAT_EDGES;
    if (reader->purpose == LEHR_FOR_CYCLE) /* repeats change nothing */
        return told || !reader->directed || check_arcs(reader);
    size_t kept = 0, once = 0, mirrored = 0, repeated = 0;
    lehr_term example = {0};
    sort_pairs(edges->terms, edges->count);
    for (size_t at = 0; at < edges->count;) {
        pair found = next_pair(edges->terms, edges->count, &at);
        if (found.first.value != found.last.value)
            return refuse_weights(reader, found.first, found.last.value, "a repeat of it",
                                  reader->format == LEHR_FORMAT_DIMACS
                                      ? "list it once"
                                      : "list it once, or give --format coo to add them up");
        if (found.along + found.against > 1)
            example = found.first;
        once += found.along + found.against == 1 && found.first.i != found.first.j;
        mirrored += found.along == 1 && found.against == 1;
        repeated += found.along > 1 || found.against > 1;
        edges->terms[kept++] = found.first;
    }
    edges->count = kept;
    if (reader->format != LEHR_FORMAT_UNKNOWN || (repeated == 0 && (once == 0 || mirrored == 0)))
        return true;
    reader->scanner->line = 0;
    return lehr_scan_fail(reader->scanner,
                          "some pairs, such as %s and %s, are listed more often than others: give "
                          "--format edges if each pair is one edge, or --format coo to add them up",
                          label_of(edges, example.i).text, label_of(edges, example.j).text);
}
