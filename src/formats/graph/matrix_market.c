/* Matrix Market. As a graph or an Ising model each pair counts once; as a QUBO the energy is x'Qx
 * of the whole matrix. */
#include "formats/graph/reader.h"

#include <inttypes.h>
#include <strings.h>

typedef struct banner {
    bool dense, symmetric;
} banner;

/* The next word's place among `choices`, which end in NULL; or -1 after failing. */
static int choose(lehr_scanner *scanner, const char *const *choices, const char *list) {
    const char *word = lehr_scan_word(scanner);
    for (int k = 0; word && choices[k]; k++)
        if (strcasecmp(word, choices[k]) == 0)
            return k;
    lehr_scan_fail(scanner, "expected %s in the Matrix Market banner, found \"%.40s\"", list,
                   word ? word : "");
    return -1;
}

static bool read_banner(lehr_graph_reader *reader, banner *says) {
    lehr_scanner *scanner = reader->scanner;
    const char *rest = lehr_after_banner(scanner->at);
    if (!rest)
        return lehr_scan_fail(scanner, "expected a banner such as \"%%%%MatrixMarket matrix "
                                       "coordinate real symmetric\" above this line");
    scanner->at += rest - scanner->at;
    choose(scanner, (const char *[]){"matrix", NULL}, "matrix");
    says->dense =
        choose(scanner, (const char *[]){"coordinate", "array", NULL}, "coordinate or array") == 1;
    int field = choose(
        scanner, (const char *[]){"pattern", "real", "integer", "double", "unsigned-integer", NULL},
        "real, integer or pattern");
    reader->columns = field == 0 ? 2 : 3;
    says->symmetric = choose(scanner, (const char *[]){"general", "symmetric", NULL},
                             "general or symmetric") == 1;
    return lehr_end_line(reader, "the banner");
}

/* Column by column; a symmetric matrix starts each at the diagonal. */
static bool read_array(lehr_graph_reader *reader, bool symmetric) {
    int64_t size = reader->edges->nodes, count = symmetric ? size * (size + 1) / 2 : size * size;
    for (int64_t j = 0; j < size; j++)
        for (int64_t i = symmetric ? j : 0; i < size; i++) {
            double value;
            if (!lehr_next_data_line(reader))
                return lehr_scan_fail(reader->scanner,
                                      "the file ends before row %" PRId64 " of column %" PRId64
                                      ": it may be truncated",
                                      i + 1, j + 1);
            if (!lehr_scan_real(reader->scanner, "a value", &value) ||
                (value != 0 && !lehr_add_term(reader, i, j, value)))
                return false;
        }
    return lehr_end_entries(reader, count);
}

bool lehr_read_matrix_market(lehr_graph_reader *reader) {
    lehr_scanner *scanner = reader->scanner;
    banner says = {0};
    if (!read_banner(reader, &says))
        return false;
    if (!lehr_next_data_line(reader))
        return lehr_scan_fail(scanner, "the file ends before the matrix's size");
    int64_t columns, count = 0;
    if (!lehr_scan_integer(scanner, "a count of rows", 0, LEHR_MOST_SPINS, &reader->edges->nodes) ||
        !lehr_scan_integer(scanner, "a count of columns", 0, INT64_MAX, &columns) ||
        (!says.dense && !lehr_scan_integer(scanner, "a count of entries", 0, INT64_MAX, &count)) ||
        !lehr_end_line(reader, "the matrix's size"))
        return false;
    if (columns != reader->edges->nodes)
        return lehr_scan_fail(scanner, "the matrix is %" PRId64 " by %" PRId64 ", not square",
                              reader->edges->nodes, columns);
    reader->edges->base = 1;
    reader->edges->doubled = says.symmetric && reader->purpose == LEHR_FOR_QUBO;
    bool read = says.dense ? read_array(reader, says.symmetric)
                           : lehr_read_entries(reader, count, 1, columns) &&
                                 lehr_end_entries(reader, count);
    if (!read)
        return false;
    if (says.symmetric && reader->purpose != LEHR_FOR_CYCLE)
        return lehr_check_one_triangle(reader, NULL);
    return lehr_fold_triangles(reader, says.symmetric);
}
