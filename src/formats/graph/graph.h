/* The one reader of graphs, Ising models and QUBOs: all of them are lists of `i j value`. */
#ifndef LEHR_FORMATS_GRAPH_GRAPH_H
#define LEHR_FORMATS_GRAPH_GRAPH_H

#include "formats/reading.h"
#include "models/spins/graph.h"
#include "support/names.h"

typedef enum lehr_purpose {
    LEHR_FOR_MAXCUT = LEHR_MAXCUT,
    LEHR_FOR_ISING = LEHR_ISING,
    LEHR_FOR_QUBO = LEHR_QUBO,
    LEHR_FOR_CYCLE,
} lehr_purpose;

typedef struct lehr_edges {
    int64_t nodes; /* the terms count them from 0 */
    lehr_term *terms;
    size_t count, capacity;
    /* What the file calls the nodes: their names if there are any, or else these ascending numbers,
     * or if that is NULL the numbers from `base`. */
    lehr_names names;
    int32_t *numbers;
    int base;
    bool weighted;
    bool doubled; /* each entry off the diagonal counts twice */
    bool maximize;
    double offset, scale; /* the objective is scale * (the terms + offset) */
    lehr_fields fields;   /* how it was read */
} lehr_edges;

/* Reads an open file, of which no line has been read yet. `number` is of the problem wanted, or 0.
 * The caller frees the edges, after a failure too. */
bool lehr_scan_edges(lehr_edges *edges, lehr_scanner *scanner, lehr_purpose purpose,
                     const lehr_reading *reading, int number);
/* The same for a table. The scanner needs only a name and an error. */
bool lehr_table_edges(lehr_edges *edges, lehr_scanner *scanner, lehr_purpose purpose,
                      const lehr_reading *reading, const lehr_table *table);
void lehr_edges_free(lehr_edges *edges);

#endif
