/* What the readers of spin files share: all of them are lists of `i j value`. */
#ifndef LEHR_FORMATS_SPINS_READER_H
#define LEHR_FORMATS_SPINS_READER_H

#include "formats/scanner.h"
#include "models/spins/graph.h"

typedef struct lehr_spin_reader {
    lehr_scanner scanner;
    lehr_spin_kind kind;
    int number; /* of the problem wanted, or 0 */

    int64_t variables;
    int base;    /* the first variable's number in the file */
    int columns; /* in an entry: 3, or 2 without values, or 0 until the first entry shows */
    lehr_term *terms;
    size_t count, capacity;
    bool doubled; /* each entry off the diagonal counts twice */
} lehr_spin_reader;

/* Moves to the next line that is neither blank nor a comment; false at the end of the file. */
bool lehr_next_spin_line(lehr_spin_reader *reader);
/* Fails if the line holds more. `what` names what came before. */
bool lehr_end_spin_line(lehr_spin_reader *reader, const char *what);
bool lehr_add_term(lehr_spin_reader *reader, int64_t i, int64_t j, double value);
/* Reads exactly `count` entries from the lines after this one. */
bool lehr_read_entries(lehr_spin_reader *reader, int64_t count);
/* Fails if any entry follows the `count` that were promised. */
bool lehr_end_entries(lehr_spin_reader *reader, int64_t count);
/* Fails if the entries are a whole symmetric matrix, where the format wants one triangle. */
bool lehr_check_one_triangle(lehr_spin_reader *reader);

/* Each starts on its format's first line, and reads to the end of the file. */
bool lehr_read_counted(lehr_spin_reader *reader);
bool lehr_read_orlib(lehr_spin_reader *reader);
bool lehr_read_qbsolv(lehr_spin_reader *reader);
bool lehr_read_coo(lehr_spin_reader *reader);
bool lehr_read_matrix_market(lehr_spin_reader *reader);

#endif
