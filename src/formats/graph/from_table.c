/* Graphs and QUBOs from tables: a row for each edge, or a square matrix. */
#include "formats/graph/reader.h"

#include "formats/table/links.h"
#include "formats/table/matrix.h"

#include <math.h>
#include <stdlib.h>

static bool check(lehr_graph_reader *reader, lehr_status status) {
    if (!reader->scanner->status)
        reader->scanner->status = status;
    return !reader->scanner->status;
}

static bool read_matrix(lehr_graph_reader *reader, const lehr_table *table) {
    lehr_edges *edges = reader->edges;
    bool model = reader->purpose == LEHR_FOR_ISING || reader->purpose == LEHR_FOR_QUBO;
    lehr_matrix matrix;
    check(reader, lehr_table_matrix(table, model, reader->purpose == LEHR_FOR_CYCLE, &matrix,
                                    reader->scanner->error));
    size_t size = matrix.size;
    for (size_t k = 0; k < size * size && !reader->scanner->status; k++)
        if (matrix.values[k] != 0 && isfinite(matrix.values[k]))
            lehr_add_term(reader, (int64_t)(k / size), (int64_t)(k % size), matrix.values[k]);
    free(matrix.values);
    edges->names = matrix.names;
    edges->nodes = (int64_t)size;
    edges->base = !table->in_memory;
    edges->weighted = true;
    reader->format = LEHR_FORMAT_MATRIX;
    if (matrix.halved && reader->purpose == LEHR_FOR_QUBO && size > 1)
        return lehr_scan_fail(reader->scanner,
                              "one triangle of the matrix is empty: fill it with zeros if each "
                              "entry counts once, or with the mirror image if twice");
    return !reader->scanner->status && lehr_fold_triangles(reader, false);
}

static bool read_row(lehr_graph_reader *reader, const lehr_table *table, size_t row,
                     const lehr_link_columns *columns) {
    lehr_error *error = reader->scanner->error;
    lehr_spare spares[2];
    const char *from = lehr_table_label(table, row, columns->from, &spares[0]);
    const char *to = lehr_table_label(table, row, columns->to, &spares[1]);
    double value = 1;
    reader->scanner->line = lehr_table_line(table, row);
    if (!*from || !*to)
        return check(reader, lehr_table_fail(table, row, *from ? columns->to : columns->from,
                                             "but an edge needs two nodes", error));
    if (strcmp(from, lehr_table_name(table, columns->from)) == 0 &&
        strcmp(to, lehr_table_name(table, columns->to)) == 0 && reader->named)
        return lehr_scan_fail(reader->scanner, "this row repeats the header: remove it");
    if (columns->weight != LEHR_NO_COLUMN &&
        !check(reader, lehr_table_number(table, row, columns->weight, &value, error)))
        return false;
    return lehr_add_edge(reader, from, to, value);
}

static bool read_rows(lehr_graph_reader *reader, const lehr_table *table) {
    static const lehr_weight_need needs[] = {[LEHR_FOR_MAXCUT] = LEHR_WEIGHT_OPTIONAL,
                                             [LEHR_FOR_ISING] = LEHR_WEIGHT_OPTIONAL,
                                             [LEHR_FOR_QUBO] = LEHR_WEIGHT_NEEDED,
                                             [LEHR_FOR_CYCLE] = LEHR_WEIGHT_IGNORED};
    lehr_error *error = reader->scanner->error;
    lehr_weight_need need = needs[reader->purpose];
    /* The third column of an Ising model holds its couplings, whatever it is called. */
    if (reader->purpose == LEHR_FOR_ISING && !reader->reading.columns && table->column_count == 3 &&
        lehr_table_is_numeric(table, 2) && *lehr_table_name(table, 0))
        need = LEHR_WEIGHT_NEEDED;
    lehr_choices choices;
    lehr_link_columns columns = {0};
    if (check(reader, lehr_choices_read(&choices, table, reader->reading.columns, error)))
        check(reader, lehr_table_links(table, &choices, need, &columns, error));
    lehr_choices_free(&choices);
    if (reader->scanner->status)
        return false;
    reader->edges->weighted = columns.weight != LEHR_NO_COLUMN;
    reader->columns = reader->edges->weighted ? 3 : 2;
    reader->named =
        !lehr_table_is_numeric(table, columns.from) && !lehr_table_is_numeric(table, columns.to);
    reader->commas = table->doubtful;
    lehr_report_links(&reader->edges->fields, &columns, "weight");
    /* A heading such as "nodes edges" may stand above the two counts. */
    bool headless = !table->in_memory && !reader->reading.header && !reader->reading.columns &&
                    (!table->named || table->records.separator == ' ') &&
                    !lehr_table_heads_links(table);
    for (size_t row = 0; row < lehr_table_rows(table); row++)
        if (!read_row(reader, table, row, &columns))
            return false;
    return lehr_settle_edge_list(reader, headless);
}

static bool is_matrix(const lehr_graph_reader *reader, const lehr_table *table) {
    if (reader->format != LEHR_FORMAT_UNKNOWN || reader->reading.columns)
        return reader->format == LEHR_FORMAT_MATRIX;
    lehr_squareness squareness = lehr_table_squareness(table);
    if (squareness == LEHR_SQUARE_LABELLED)
        return true;
    if (lehr_table_heads_links(table) || lehr_table_heads_weight(table))
        return false;
    /* An index is no column of a matrix. */
    if (lehr_table_heads_counter(table, 0) && table->column_count == lehr_table_rows(table))
        return false;
    if (squareness == LEHR_NOT_SQUARE) /* so wide a table of numbers is a matrix gone wrong */
        return table->column_count > 2 * (size_t)LEHR_CLEAR_MATRIX &&
               lehr_table_is_numeric(table, 1);
    if (lehr_table_rows(table) >= LEHR_CLEAR_MATRIX)
        return true;
    /* A small square is a matrix if its first two columns cannot number nodes. */
    for (size_t k = 0; k < 2 * lehr_table_rows(table) && k % 2 < table->column_count; k++) {
        double value;
        if (lehr_table_number(table, k / 2, k % 2, &value, NULL) || value < 0 ||
            value != floor(value))
            return true;
    }
    return squareness == LEHR_SQUARE_HOLLOW && lehr_table_rows(table) > 1 &&
           !lehr_table_is_unlabelled(table);
}

/* Three headings above three rows may name a model's variables, unless they speak of entries. */
static bool may_be_small_model(const lehr_graph_reader *reader, const lehr_table *table) {
    static const char *const WORDS[] = {"i", "u", "row", "node", "spin", "from", "source", NULL};
    return (reader->purpose == LEHR_FOR_ISING || reader->purpose == LEHR_FOR_QUBO) &&
           !reader->certain && !reader->reading.columns && table->column_count == 3 &&
           lehr_table_squareness(table) != LEHR_NOT_SQUARE && lehr_table_rows(table) == 3 &&
           table->named && !lehr_table_heads_weight(table) &&
           lehr_likeness_to(lehr_table_name(table, 0), WORDS) == LEHR_UNLIKE;
}

bool lehr_graph_from_table(lehr_graph_reader *reader, const lehr_table *table) {
    lehr_add_fields(&reader->edges->fields, &table->fields);
    if (is_matrix(reader, table))
        return read_matrix(reader, table);
    if (may_be_small_model(reader, table))
        return lehr_scan_fail(reader->scanner, "these three rows may be a matrix or three entries: "
                                               "say which with --format matrix or --format coo");
    return read_rows(reader, table);
}

/* Whether a name in the header is in the first two columns too. */
static bool header_recurs(const lehr_table *table) {
    for (size_t row = 0; row < lehr_table_rows(table); row++)
        for (size_t k = 0; k < 4; k++)
            if (strcmp(lehr_table_text(table, row, k % 2), lehr_table_name(table, k / 2)) == 0)
                return true;
    return false;
}

/* In a table of words alone, nothing sets the header apart but what it says. */
static bool settle_header_of_words(lehr_graph_reader *reader, lehr_table *table) {
    static const char *const WORDS[] = {"node", "vertex", "u", "i", "start", "name", "id", NULL};
    bool words = table->header_line > 0 && table->column_count >= 2 && !reader->reading.header &&
                 !table->records.items[table->start - 1].comment;
    for (size_t c = 0; words && c < table->column_count; c++)
        words = !lehr_table_is_numeric(table, c);
    if (!words || lehr_table_heads_links(table))
        return true;
    if (header_recurs(table))
        return lehr_table_set_header(table, false) || lehr_scan_out_of_memory(reader->scanner);
    if (reader->reading.columns ||
        lehr_likeness_to(lehr_table_name(table, 0), WORDS) != LEHR_UNLIKE)
        return true;
    reader->scanner->line = table->header_line;
    return lehr_scan_fail(reader->scanner,
                          "%s may be a header or an edge: say which with --header yes or --header "
                          "no",
                          lehr_table_headings(table).text);
}

bool lehr_read_graph_table(lehr_graph_reader *reader) {
    lehr_table *table = lehr_table_scan(reader->scanner, &reader->reading, ' ');
    if (table && !lehr_settle_matrix_header(table))
        lehr_scan_out_of_memory(reader->scanner);
    else if (table && settle_header_of_words(reader, table))
        lehr_graph_from_table(reader, table);
    lehr_table_free(table);
    return !reader->scanner->status;
}
