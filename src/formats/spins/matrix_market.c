/* Matrix Market. As a graph or an Ising model each pair counts once; as a QUBO the energy is x'Qx
 * of the whole matrix. */
#include "formats/spins/reader.h"

#include <inttypes.h>
#include <stdlib.h>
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

static bool read_banner(lehr_spin_reader *reader, banner *says) {
    lehr_scanner *scanner = &reader->scanner;
    choose(scanner, (const char *[]){"%%MatrixMarket", NULL}, "%%MatrixMarket");
    choose(scanner, (const char *[]){"matrix", NULL}, "matrix");
    says->dense =
        choose(scanner, (const char *[]){"coordinate", "array", NULL}, "coordinate or array") == 1;
    int field = choose(scanner, (const char *[]){"pattern", "real", "integer", "double", NULL},
                       "real, integer or pattern");
    reader->columns = field == 0 ? 2 : 3;
    says->symmetric = choose(scanner, (const char *[]){"general", "symmetric", NULL},
                             "general or symmetric") == 1;
    return lehr_end_spin_line(reader, "the banner");
}

/* Column by column; a symmetric matrix starts each at the diagonal. */
static bool read_array(lehr_spin_reader *reader, bool symmetric) {
    int64_t size = reader->variables, count = symmetric ? size * (size + 1) / 2 : size * size;
    for (int64_t j = 0; j < size; j++)
        for (int64_t i = symmetric ? j : 0; i < size; i++) {
            double value;
            if (!lehr_next_spin_line(reader))
                return lehr_scan_fail(&reader->scanner,
                                      "the file ends before row %" PRId64 " of column %" PRId64
                                      ": it may be truncated",
                                      i + 1, j + 1);
            if (!lehr_scan_real(&reader->scanner, "a value", &value) ||
                (value != 0 && !lehr_add_term(reader, i, j, value)))
                return false;
        }
    return lehr_end_entries(reader, count);
}

static uint64_t pair_of(const lehr_term *term) {
    uint64_t i = (uint64_t)term->i, j = (uint64_t)term->j;
    return i < j ? i << 32 | j : j << 32 | i;
}

static int by_pair(const void *first, const void *second) {
    const lehr_term *a = first, *b = second;
    if (pair_of(a) != pair_of(b))
        return pair_of(a) < pair_of(b) ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

/* A general matrix gives an edge in either triangle, or the same in both. */
static bool fold_triangles(lehr_spin_reader *reader) {
    lehr_term *terms = reader->terms;
    size_t kept = 0;
    if (reader->count > 0)
        qsort(terms, reader->count, sizeof *terms, by_pair);
    for (size_t k = 0; k < reader->count;) {
        lehr_term edge = terms[k];
        double along = 0, against = 0;
        for (; k < reader->count && pair_of(&terms[k]) == pair_of(&edge); k++)
            *(terms[k].i == edge.i ? &along : &against) += terms[k].value;
        if (along != 0 && against != 0 && along != against) {
            reader->scanner.line = 0;
            return lehr_scan_fail(&reader->scanner,
                                  "entry (%" PRId32 ", %" PRId32 ") is %.15g but its mirror image "
                                  "is %.15g, and an edge has one weight: make the matrix symmetric "
                                  "or triangular",
                                  edge.i + 1, edge.j + 1, along, against);
        }
        terms[kept++] = (lehr_term){edge.i, edge.j, along != 0 ? along : against};
    }
    reader->count = kept;
    return true;
}

bool lehr_read_matrix_market(lehr_spin_reader *reader) {
    lehr_scanner *scanner = &reader->scanner;
    banner says;
    if (!read_banner(reader, &says))
        return false;
    if (!lehr_next_spin_line(reader))
        return lehr_scan_fail(scanner, "the file ends before the matrix's size");
    int64_t columns, count = 0;
    if (!lehr_scan_integer(scanner, "a count of rows", 0, LEHR_MOST_SPINS, &reader->variables) ||
        !lehr_scan_integer(scanner, "a count of columns", 0, INT64_MAX, &columns) ||
        (!says.dense && !lehr_scan_integer(scanner, "a count of entries", 0, INT64_MAX, &count)) ||
        !lehr_end_spin_line(reader, "the matrix's size"))
        return false;
    if (columns != reader->variables)
        return lehr_scan_fail(scanner, "the matrix is %" PRId64 " by %" PRId64 ", not square",
                              reader->variables, columns);
    reader->base = 1;
    reader->doubled = says.symmetric && reader->kind == LEHR_QUBO;
    if (says.dense ? !read_array(reader, says.symmetric)
                   : !lehr_read_entries(reader, count) || !lehr_end_entries(reader, count))
        return false;
    if (says.symmetric)
        return lehr_check_one_triangle(reader);
    return reader->kind == LEHR_QUBO || fold_triangles(reader);
}
