/* The TSPLIB format (Reinelt, 1991), and what the readers of tour problems share. */
#ifndef LEHR_FORMATS_TOUR_TSPLIB_H
#define LEHR_FORMATS_TOUR_TSPLIB_H

#include "formats/reading.h"
#include "models/tour/problem.h"

/* Growing arrays. */
typedef struct lehr_integers {
    int32_t *at;
    size_t count, capacity;
} lehr_integers;

typedef struct lehr_reals {
    double *at;
    size_t count, capacity;
} lehr_reals;

/* What a file holds, checked only for its syntax. Names are in capitals, or "" if not given. */
typedef struct lehr_tsplib {
    char type[32], weight_type[32], weight_format[32], edge_format[32];
    int32_t dimension; /* or 0 */
    lehr_integers numbers;
    lehr_reals coordinates, weights;
    lehr_integers edges, fixed, tour; /* two nodes an edge */
    bool has_edges;
} lehr_tsplib;

/* Looks ahead to the first line that is not blank, and says whether it is one of TSPLIB's. */
bool lehr_tsplib_begins(lehr_scanner *scanner);
/* Fails on options that are for tables. False after any failure. */
bool lehr_tsplib_check_options(lehr_scanner *scanner, const lehr_reading *reading);
/* Reads the rest of the file, whose TYPE must be `type` or `other_type`. Free it either way. */
bool lehr_tsplib_scan(lehr_scanner *scanner, const char *type, const char *other_type,
                      lehr_tsplib *file);
void lehr_tsplib_free(lehr_tsplib *file);

/* Appends the line's next word, a node's number. */
bool lehr_scan_node(lehr_scanner *scanner, lehr_integers *list);

/* Makes a problem from points with these distinct numbers, in any order, and these names or NULL.
 */
lehr_problem *lehr_numbered_cities(lehr_scanner *scanner, const double *coordinates, size_t count,
                                   size_t dimensions, const char *metric, const int32_t *numbers,
                                   const char *const *names);

#endif
