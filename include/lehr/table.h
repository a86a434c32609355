/* Tables: CSV as spreadsheets save it and as people type it (docs/tables.md).
 *
 * Rows and columns count from 0; the header is not a row. A table is immutable, and the text that
 * it returns lasts as long as it does. */
#ifndef LEHR_TABLE_H
#define LEHR_TABLE_H

#include "core.h"

typedef struct lehr_table lehr_table;

#define LEHR_NO_COLUMN SIZE_MAX

/* Reads a table of at least one row; "-" is standard input, and gzip is read. The separator (comma,
 * semicolon, tab or blanks), the decimal mark and the header are found from the file. Fails in a
 * build without libcsv. */
LEHR_API lehr_table *lehr_table_read(const char *path, lehr_error *error);
LEHR_API void lehr_table_free(lehr_table *table);

LEHR_API size_t lehr_table_rows(const lehr_table *table);
LEHR_API size_t lehr_table_columns(const lehr_table *table);
LEHR_API bool lehr_table_has_header(const lehr_table *table);

/* The file's name and a row's line in it, for messages. */
LEHR_API const char *lehr_table_file(const lehr_table *table);
LEHR_API int64_t lehr_table_line(const lehr_table *table, size_t row);
/* How it was read, such as "CSV, semicolons, decimal commas, header on line 3". */
LEHR_API const char *lehr_table_format(const lehr_table *table);

/* A column's name as the header spells it, or "" if it has none. */
LEHR_API const char *lehr_table_name(const lehr_table *table, size_t column);
/* The column of this name, or else the only one that differs from it in letter case or in blanks
 * for underscores. Otherwise LEHR_NO_COLUMN, with an error that lists the names. */
LEHR_API size_t lehr_table_find(const lehr_table *table, const char *name, lehr_error *error);

/* A cell, without quotes or surrounding blanks. */
LEHR_API const char *lehr_table_text(const lehr_table *table, size_t row, size_t column);
/* Whether the column is meant as numbers: most of its filled cells are. */
LEHR_API bool lehr_table_is_numeric(const lehr_table *table, size_t column);
/* Writes a column's numbers to values[row * stride]. An empty cell, or one that is not a finite
 * number, fails with its file, line, column and value. */
LEHR_API lehr_status lehr_table_numbers(const lehr_table *table, size_t column, double *values,
                                        size_t stride, lehr_error *error);

#endif
