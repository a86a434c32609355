/* A file cut into records of cells, before it is known which of them are the table. */
#ifndef LEHR_FORMATS_TABLE_RECORDS_H
#define LEHR_FORMATS_TABLE_RECORDS_H

#include "formats/scanner.h"

typedef struct lehr_record {
    size_t first, count; /* its cells, of which at least one is filled */
    int64_t line;
    bool quoted;  /* its first cell is */
    bool comment; /* a comment just above the first record, where NumPy writes the header */
} lehr_record;

typedef struct lehr_records {
    char separator; /* ' ' stands for runs of blanks */
    char *text;     /* the cells point into it */
    const char **cells;
    lehr_record *items;
    size_t count;
    size_t comments; /* lines skipped below the first record */
} lehr_records;

/* Reads the rest of the file. If `separator` is 0 it is found from the file, and is `usual` where
 * that shows none. The caller frees the records, after a failure too. */
bool lehr_records_read(lehr_records *records, lehr_scanner *scanner, char separator, char usual);
void lehr_records_free(lehr_records *records);

/* "" past the record's end. */
static inline const char *lehr_record_cell(const lehr_records *records, size_t record,
                                           size_t column) {
    const lehr_record *item = &records->items[record];
    return column < item->count ? records->cells[item->first + column] : "";
}

#endif
