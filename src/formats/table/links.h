/* Tables in which each row links two nodes: the edges of a graph, or the legs of a journey. */
#ifndef LEHR_FORMATS_TABLE_LINKS_H
#define LEHR_FORMATS_TABLE_LINKS_H

#include "formats/table/table.h"

typedef struct lehr_link_columns {
    size_t from, to, weight; /* the last may be LEHR_NO_COLUMN */
} lehr_link_columns;

typedef enum lehr_weight_need {
    LEHR_WEIGHT_IGNORED,
    LEHR_WEIGHT_OPTIONAL,
    LEHR_WEIGHT_NEEDED,
} lehr_weight_need;

/* Whether two headings say "from" and "to", or the like. */
bool lehr_table_heads_links(const lehr_table *table);
/* Whether a heading says "weight" or "value". */
bool lehr_table_heads_weight(const lehr_table *table);
/* Whether a column is pandas' unnamed index, or is headed as one that numbers the rows. */
bool lehr_table_heads_counter(const lehr_table *table, size_t column);
/* Whether a role of --columns is one of a link's. */
bool lehr_is_link_role(const char *role);

/* Takes the columns that were chosen, and finds the others; or fails, and asks for --columns. */
lehr_status lehr_table_links(const lehr_table *table, const lehr_choices *choices,
                             lehr_weight_need need, lehr_link_columns *columns, lehr_error *error);
/* Adds "input.columns". */
void lehr_report_links(lehr_fields *fields, const lehr_link_columns *columns, const char *weight);

#endif
