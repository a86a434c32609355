/* What every reader does with its options, and with the problem that it has made. */
#ifndef LEHR_FORMATS_READING_H
#define LEHR_FORMATS_READING_H

#include "formats/scanner.h"
#include "support/fields.h"

#include <lehr/table.h>

static inline lehr_reading lehr_reading_or_none(const lehr_reading *reading) {
    return reading ? *reading : (lehr_reading){0};
}

/* Whether it has an option that only a table can follow. */
static inline bool lehr_wants_table(const lehr_reading *reading) {
    return reading->columns || reading->header || reading->separator;
}

/* Adds a field under "input" for each option that was given, but for the format. */
void lehr_report_reading(lehr_fields *fields, const lehr_reading *reading);

/* Fails the scanner with an error that is about the file, if `status` tells of one. */
bool lehr_scan_check(lehr_scanner *scanner, lehr_status status, const lehr_error *error);
/* Ends a reader: closes the file, and gives the problem unless anything failed. */
lehr_problem *lehr_scan_finish(lehr_scanner *scanner, lehr_problem *problem);
/* Gives the problem, or frees it if memory ran out for one of its fields. */
lehr_problem *lehr_keep_if_whole(lehr_problem *problem, lehr_error *error);

#endif
