/* Tables: CSV as spreadsheets save it and as people type it (docs/tables.md).
 *
 * Rows and columns count from 0; the header is not a row. The text that a table returns lasts as
 * long as it does. Threads may share a table, as long as none drops rows from it. */
#ifndef LEHR_TABLE_H
#define LEHR_TABLE_H

#include "core.h"

/* How to read a file, in the words of the command's flags. A NULL member leaves the matter to the
 * file, and so does a NULL lehr_reading. */
typedef struct lehr_reading {
    const char *format;    /* one of the names that the reader lists */
    const char *columns;   /* names or numbers from 1, each with an optional role: "x=east,y=3" */
    const char *header;    /* "yes", "no", or the header's line */
    const char *separator; /* one character, "tab" or "blanks" */
    const char *encoding;  /* one that iconv knows, such as "windows-1252" or "utf-16" [UTF-8] */
} lehr_reading;

typedef struct lehr_table lehr_table;

#define LEHR_NO_COLUMN SIZE_MAX

/* Reads a table of at least one row; "-" is standard input, and gzip is read. The separator, the
 * decimal mark and the header are found from the file. A row of totals is refused. Fails in a build
 * without libcsv. */
LEHR_API lehr_table *lehr_table_read(const char *path, lehr_error *error);
/* The same with options, of which `format` is not used. Only the `columns` are kept, in that order,
 * and a role becomes its column's name. */
LEHR_API lehr_table *lehr_table_read_as(const char *path, const lehr_reading *reading,
                                        lehr_error *error);

/* A column of a table in memory. Give either `numbers`, where NaN is an empty cell, or `texts`,
 * where NULL is one. */
typedef struct lehr_column {
    const char *name;
    const double *numbers;
    const char *const *texts;
} lehr_column;

/* Copies columns of `rows` cells into a table, whose `title` stands for the file in messages. */
LEHR_API lehr_table *lehr_table_new(const char *title, const lehr_column *columns, size_t count,
                                    size_t rows, lehr_error *error);
LEHR_API void lehr_table_free(lehr_table *table);

LEHR_API size_t lehr_table_rows(const lehr_table *table);
LEHR_API size_t lehr_table_columns(const lehr_table *table);
/* Whether the columns have names. */
LEHR_API bool lehr_table_has_header(const lehr_table *table);

/* The file's name and a row's line in it, for messages. In memory, the lines count from 0. */
LEHR_API const char *lehr_table_file(const lehr_table *table);
LEHR_API int64_t lehr_table_line(const lehr_table *table, size_t row);
/* How it was read, such as "CSV, semicolons, decimal commas, header on line 3". */
LEHR_API const char *lehr_table_format(const lehr_table *table);
/* The same as the field "input.format", with one such as "input.encoding" for each option given. */
LEHR_API const lehr_field *lehr_table_fields(const lehr_table *table, size_t *count);

/* A column's name as the header spells it, or "" if it has none. */
LEHR_API const char *lehr_table_name(const lehr_table *table, size_t column);
/* The column of this name, or else the only one that differs from it in letter case and in signs:
 * "pmax_bar" finds "Pmax (bar)". Otherwise LEHR_NO_COLUMN, with an error that lists the names. */
LEHR_API size_t lehr_table_find(const lehr_table *table, const char *name, lehr_error *error);

/* A cell, without quotes or surrounding blanks; "" in a column that was given as numbers. */
LEHR_API const char *lehr_table_text(const lehr_table *table, size_t row, size_t column);
/* Fails unless the column's name and cells are UTF-8. Call it before passing them on. */
LEHR_API lehr_status lehr_table_check_text(const lehr_table *table, size_t column,
                                           lehr_error *error);
/* Whether the column is meant as numbers: most of its cells that are not missing are. */
LEHR_API bool lehr_table_is_numeric(const lehr_table *table, size_t column);
/* Writes a column's numbers to values[row * stride]. An empty cell, or one that is not a finite
 * number, fails with its file, line, column and value. */
LEHR_API lehr_status lehr_table_numbers(const lehr_table *table, size_t column, double *values,
                                        size_t stride, lehr_error *error);

/* Whether a cell is empty, or in a column of numbers says that it has none: NA, n/a, NaN, ?, -. */
LEHR_API bool lehr_table_is_missing(const lehr_table *table, size_t row, size_t column);
/* Drops the rows in which one of these columns is missing, and returns how many those were. The
 * others keep their lines. There may be none left. */
LEHR_API size_t lehr_table_drop_missing(lehr_table *table, const size_t *columns, size_t count);

/* For a table with a row for each edge: the columns that a graph's reader would take as its two
 * nodes and its weight. The last is LEHR_NO_COLUMN if there is none, or unless `weighted`. */
LEHR_API lehr_status lehr_table_edge_columns(const lehr_table *table, const lehr_reading *reading,
                                             bool weighted, size_t places[3], lehr_error *error);

#endif
