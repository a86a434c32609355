/* Tables, for other readers. */
#ifndef LEHR_FORMATS_TABLE_TABLE_H
#define LEHR_FORMATS_TABLE_TABLE_H

#include "formats/reading.h"
#include "formats/table/records.h"
#include "formats/text.h"

typedef struct lehr_table_column {
    const char *name;
    size_t place;    /* among a record's cells */
    double *numbers; /* by line, in place of cells, if it was given in memory as numbers */
    bool numeric;
    unsigned proven; /* the decimal marks that some cell can only be read with */
} lehr_table_column;

typedef struct lehr_named_column {
    const char *name;
    size_t column;
} lehr_named_column;

struct lehr_table {
    lehr_records records;
    size_t start; /* the first row's record; those before it are titles and the header */
    lehr_table_column *columns;
    size_t column_count;
    lehr_named_column *by_name; /* the columns, in the order of lehr_compare_names */
    bool named, in_memory;
    bool doubtful;       /* the first row may be a header of numbers */
    int64_t header_line; /* or 0 */
    unsigned proven;     /* over all numeric columns */
    char *file, *roles;  /* `roles` holds the names that --columns gave */
    lehr_fields fields;
};

/* ---- Cells (table.c) ---- */

/* Finds which columns hold numbers, and with what decimal marks. */
void lehr_table_survey(lehr_table *table);

/* As lehr_table_numbers, for one cell. */
lehr_status lehr_table_number(const lehr_table *table, size_t row, size_t column, double *value,
                              lehr_error *error);
/* As lehr_table_is_missing, for a column that is known to be meant as numbers. */
bool lehr_table_lacks_number(const lehr_table *table, size_t row, size_t column);
/* Whether the cell is "inf" or the like. */
bool lehr_table_is_infinite(const lehr_table *table, size_t row, size_t column);

/* A cell's text. That of a number in memory is written into `spare`. */
typedef struct lehr_spare {
    char text[32];
} lehr_spare;
const char *lehr_table_label(const lehr_table *table, size_t row, size_t column, lehr_spare *spare);

/* Whether a column counts its rows, from 0 or 1. */
bool lehr_table_counts_rows(const lehr_table *table, size_t column);

/* Fails with the file, the row's line unless that is LEHR_NO_ROW, and the message. */
#define LEHR_NO_ROW SIZE_MAX
lehr_status lehr_table_refuse(const lehr_table *table, size_t row, lehr_error *error,
                              const char *format, ...) __attribute__((format(printf, 4, 5)));
/* Fails with `file:line: column "name" holds "text", ` and then `fault`. */
lehr_status lehr_table_fail(const lehr_table *table, size_t row, size_t column, const char *fault,
                            lehr_error *error);

/* ---- Columns by name (lookup.c) ---- */

/* Sorts the names for lehr_table_find. False if out of memory. */
bool lehr_table_index(lehr_table *table);
/* As lehr_table_find, but a number from 1 that is no column's name is a column's place. */
size_t lehr_table_pick(const lehr_table *table, const char *name, lehr_error *error);
/* The column whose heading is most like one of the words; `rival` gets one that is as like. Either
 * may be LEHR_NO_COLUMN. */
size_t lehr_table_headed(const lehr_table *table, const char *const *words, size_t *rival);
/* Whether the columns have no names but placeholders, such as pandas' 0, 1 or R's V1, V2. */
bool lehr_table_is_unlabelled(const lehr_table *table);
/* The first few headings, quoted, for a message. */
typedef struct lehr_headings {
    char text[400];
} lehr_headings;
lehr_headings lehr_table_headings(const lehr_table *table);

/* The value of --columns, taken apart. */
typedef struct lehr_choice {
    const char *role, *name; /* the role is "" if none was given */
    size_t column;
} lehr_choice;

typedef struct lehr_choices {
    char *text;
    lehr_choice *items;
    size_t count;
} lehr_choices;

/* NULL gives no choices. Free them after a failure too. */
lehr_status lehr_choices_read(lehr_choices *choices, const lehr_table *table, const char *columns,
                              lehr_error *error);
void lehr_choices_free(lehr_choices *choices);

/* ---- Rows that are no data (totals.c) ---- */

lehr_status lehr_table_check_totals(const lehr_table *table, lehr_error *error);

/* ---- Files (read.c) ---- */

/* Reads the rest of an open file as a table, from scanner->at if a line has been read. It leaves
 * `columns`, totals and a doubtful header to the caller. On failure it returns NULL and fails the
 * scanner, which the caller closes either way. `usual` is the separator if the file shows none. */
lehr_table *lehr_table_scan(lehr_scanner *scanner, const lehr_reading *reading, char usual);
/* Fails, and points to --header. */
lehr_status lehr_table_doubt_header(const lehr_table *table, lehr_error *error);
/* Makes the first row the header, or the header the first row. False if out of memory. */
bool lehr_table_set_header(lehr_table *table, bool has_header);

#endif
