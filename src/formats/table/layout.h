/* Which of a file's records and columns are the table. */
#ifndef LEHR_FORMATS_TABLE_LAYOUT_H
#define LEHR_FORMATS_TABLE_LAYOUT_H

#include "formats/table/records.h"

typedef struct lehr_layout {
    bool has_header;
    bool lacks_corner;    /* the header has no cell for the first column */
    bool doubtful;        /* there is no header, unless the first row of numbers is one */
    size_t header, start; /* the header's record, and the first row's */
    size_t *columns;      /* those that hold a name or a value; the caller frees it */
    size_t column_count;
} lehr_layout;

/* What the user said of the header, unless it was its line. */
enum { LEHR_HEADER_UNKNOWN = 0, LEHR_HEADER_NONE = -1, LEHR_HEADER_FIRST = -2 };

/* Fails unless there is a row, and all rows have the same cells. */
bool lehr_layout_find(lehr_layout *layout, const lehr_records *records, int64_t header,
                      lehr_scanner *scanner);

/* The header's cell above a column of the records, or "". */
static inline const char *lehr_layout_name(const lehr_layout *layout, const lehr_records *records,
                                           size_t column) {
    if (!layout->has_header || column < layout->lacks_corner)
        return "";
    return lehr_record_cell(records, layout->header, column - layout->lacks_corner);
}

#endif
