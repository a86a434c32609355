/* The table reader, for other readers. */
#ifndef LEHR_FORMATS_TABLE_TABLE_H
#define LEHR_FORMATS_TABLE_TABLE_H

#include "formats/scanner.h"

#include <lehr/table.h>

/* Reads the rest of an open file as a table, from scanner->at if a line has been read: a reader
 * can look at the first line of standard input and then decide. On failure it returns NULL and
 * fails the scanner, which the caller closes either way. */
lehr_table *lehr_table_scan(lehr_scanner *scanner);

/* Fails with `file:line: column "name" holds "text", ` and then `fault`. */
lehr_status lehr_table_fail(const lehr_table *table, size_t row, size_t column, const char *fault,
                            lehr_error *error);

/* Whether names differ at most in letter case, or in blanks for underscores. */
bool lehr_names_alike(const char *a, const char *b);

#endif
