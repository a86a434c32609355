/* The numbers in cells, whose decimal mark may be a point or a comma. */
#ifndef LEHR_FORMATS_TABLE_CELLS_H
#define LEHR_FORMATS_TABLE_CELLS_H

#include <stdbool.h>

/* Sets of decimal marks. */
enum { LEHR_MARK_POINT = 1, LEHR_MARK_COMMA = 2, LEHR_MARK_EITHER = 3 };

typedef struct lehr_cell {
    unsigned marks;      /* those with which the text is a finite number */
    double point, comma; /* its value with each: for "1,234" they are 1234 and 1.234 */
    bool infinite;       /* it is "inf" or the like, and `point` has the sign */
} lehr_cell;

lehr_cell lehr_cell_read(const char *text);
/* Whether the text is empty, or a way to say that there is no number. */
bool lehr_cell_is_missing(const char *text);

static inline bool lehr_cell_is_number(const char *text) {
    return lehr_cell_read(text).marks != 0;
}

#endif
