/* Travelling salesman problems from tables: of points, of legs, or a matrix. */
#ifndef LEHR_FORMATS_TOUR_CITY_TABLE_H
#define LEHR_FORMATS_TOUR_CITY_TABLE_H

#include "formats/table/table.h"
#include "models/tour/problem.h"

typedef enum lehr_city_format {
    LEHR_CITIES_UNKNOWN,
    LEHR_CITIES_TSPLIB,
    LEHR_CITIES_XY,
    LEHR_CITIES_LATLON,
    LEHR_CITIES_MATRIX,
    LEHR_CITIES_LEGS,
    LEHR_CITIES_ARCS,
} lehr_city_format;

typedef struct lehr_city_table {
    lehr_scanner *scanner; /* keeps the first failure */
    const lehr_table *table;
    lehr_city_format format; /* as the user gave it */
    lehr_choices choices;
    bool from_zero;     /* the cities count from 0 in order, whatever the table calls them */
    lehr_fields fields; /* how it was read */
} lehr_city_table;

/* Keeps a status whose message is already in the scanner's error. False after any failure. */
static inline bool lehr_city_check(lehr_city_table *cities, lehr_status status) {
    if (!cities->scanner->status)
        cities->scanner->status = status;
    return !cities->scanner->status;
}

/* Whether the headings name coordinates. */
bool lehr_table_heads_points(const lehr_table *table);
lehr_problem *lehr_cities_from_points(lehr_city_table *cities);

lehr_problem *lehr_cities_from_matrix(lehr_city_table *cities);
lehr_problem *lehr_cities_from_legs(lehr_city_table *cities);

/* Finds what kind of table it is, and makes the problem. */
lehr_problem *lehr_cities_from_table(lehr_scanner *scanner, const lehr_table *table,
                                     lehr_city_format format, const char *columns, bool from_zero);

#endif
