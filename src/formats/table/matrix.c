#include "formats/table/matrix.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Whether a column could hold a row's worth of a matrix, of which a triangle may be empty. */
static bool holds_values(const lehr_table *table, size_t column) {
    if (lehr_table_is_numeric(table, column))
        return true;
    size_t filled = 0;
    for (size_t row = 0; row < lehr_table_rows(table); row++)
        filled += !lehr_table_is_missing(table, row, column);
    return filled <= 1;
}

/* The column that a row's label heads, or LEHR_NO_COLUMN. */
static size_t column_of_row(const lehr_table *table, size_t row) {
    lehr_spare spare;
    const char *label = lehr_table_label(table, row, 0, &spare);
    if (*label && strcmp(label, lehr_table_name(table, row + 1)) == 0)
        return row + 1;
    size_t column = lehr_table_find(table, label, NULL);
    return column > 0 ? column : LEHR_NO_COLUMN;
}

static size_t count_labelled_rows(const lehr_table *table) {
    size_t count = 0;
    for (size_t row = 0; row < lehr_table_rows(table); row++)
        count += column_of_row(table, row) != LEHR_NO_COLUMN;
    return count;
}

static bool is_hollow(const lehr_table *table, size_t first) {
    lehr_spare spares[2];
    const char *corner = lehr_table_label(table, 0, first, &spares[0]);
    for (size_t k = 1; k < lehr_table_rows(table); k++) {
        double value;
        bool zero = !lehr_table_number(table, k, first + k, &value, NULL) && value == 0 &&
                    !lehr_table_number(table, 0, first, &value, NULL) && value == 0;
        if (!zero && strcmp(lehr_table_label(table, k, first + k, &spares[1]), corner) != 0)
            return false;
    }
    return true;
}

lehr_squareness lehr_table_squareness(const lehr_table *table) {
    size_t size = lehr_table_rows(table), first = table->column_count - size;
    if (table->column_count < size || first > 1)
        return LEHR_NOT_SQUARE;
    if (first == 1 && size > 1 && count_labelled_rows(table) == size)
        return LEHR_SQUARE_LABELLED;
    if (first == 1 && lehr_table_is_numeric(table, 0) && !lehr_table_counts_rows(table, 0))
        return LEHR_NOT_SQUARE;
    for (size_t c = first; c < table->column_count; c++)
        if (!holds_values(table, c))
            return LEHR_NOT_SQUARE;
    return is_hollow(table, first) ? LEHR_SQUARE_HOLLOW : LEHR_SQUARE;
}

bool lehr_settle_matrix_header(lehr_table *table) {
    size_t rows = lehr_table_rows(table), columns = table->column_count;
    if (!table->doubtful || columns < LEHR_CLEAR_MATRIX)
        return true;
    table->doubtful = rows != columns;
    return rows != columns + 1 || lehr_table_set_header(table, true);
}

/* Finds each row's column, by its label if the labels are the headings, and otherwise in order. */
static lehr_status match_columns(const lehr_table *table, size_t *columns, lehr_error *error) {
    size_t size = lehr_table_rows(table), first = table->column_count - size;
    size_t labelled = first ? count_labelled_rows(table) : 0;
    /* Rows from 0 under headings from 1 match in part, and mean nothing by it. */
    bool by_label = labelled == size || (labelled > 0 && !lehr_table_counts_rows(table, 0));
    for (size_t row = 0; row < size; row++) {
        columns[row] = by_label ? column_of_row(table, row) : first + row;
        if (columns[row] == LEHR_NO_COLUMN)
            return lehr_table_fail(table, row, 0, "but no column of the matrix has that heading",
                                   error);
    }
    return LEHR_OK;
}

static lehr_status read_names(const lehr_table *table, lehr_names *names, lehr_error *error) {
    size_t size = lehr_table_rows(table), first = table->column_count - size;
    bool headed = !lehr_table_is_unlabelled(table);
    bool from_rows = first && (!lehr_table_counts_rows(table, 0) || !headed);
    for (size_t k = 0; (from_rows || headed) && k < size; k++) {
        lehr_spare spare;
        const char *name =
            from_rows ? lehr_table_label(table, k, 0, &spare) : lehr_table_name(table, first + k);
        int32_t number = lehr_names_add(names, name);
        if (number < 0)
            return lehr_out_of_memory(error);
        if (!lehr_is_utf8(name))
            return lehr_table_refuse(table, from_rows ? k : LEHR_NO_ROW, error,
                                     "a name is not UTF-8 text: " LEHR_ENCODING_ADVICE);
        if ((size_t)number != k)
            return lehr_table_refuse(table, from_rows ? k : LEHR_NO_ROW, error,
                                     "the matrix has the name \"%.80s\" twice", name);
    }
    return LEHR_OK;
}

static bool is_triangle_empty(const lehr_table *table, const size_t *columns, bool upper) {
    size_t size = lehr_table_rows(table);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < i; j++)
            if (!lehr_table_is_missing(table, upper ? j : i, columns[upper ? i : j]))
                return false;
    return true;
}

static lehr_status read_values(const lehr_table *table, const size_t *columns, bool diagonal,
                               bool infinities, lehr_matrix *matrix, lehr_error *error) {
    size_t size = matrix->size;
    bool no_upper = is_triangle_empty(table, columns, true);
    bool no_lower = !no_upper && is_triangle_empty(table, columns, false);
    matrix->halved = no_upper || no_lower;
    for (size_t i = 0; i < size; i++)
        for (size_t j = no_lower ? i : 0; j < (no_upper ? i + 1 : size); j++) {
            double *value = &matrix->values[i * size + j];
            if ((i == j && !diagonal) || !lehr_table_number(table, i, columns[j], value, NULL))
                continue;
            if (infinities && lehr_table_is_infinite(table, i, columns[j]))
                *value = INFINITY;
            else if (infinities && lehr_table_is_missing(table, i, columns[j]))
                return lehr_table_fail(table, i, columns[j],
                                       "but needs a number, or inf where there is no way", error);
            else
                return lehr_table_number(table, i, columns[j], value, error);
        }
    return LEHR_OK;
}

lehr_status lehr_table_matrix(const lehr_table *table, bool diagonal, bool infinities,
                              lehr_matrix *matrix, lehr_error *error) {
    size_t size = lehr_table_rows(table);
    *matrix = (lehr_matrix){.size = size};
    if (table->column_count != size && table->column_count != size + 1)
        return lehr_table_refuse(table, LEHR_NO_ROW, error,
                                 "%zu rows of %zu columns are no square matrix: check that none is "
                                 "missing, and give --header if the header was not found",
                                 size, table->column_count);
    size_t *columns = lehr_alloc(size, sizeof *columns);
    matrix->values = lehr_alloc(size, size * sizeof *matrix->values);
    if (!columns || !matrix->values) {
        free(columns);
        return lehr_out_of_memory(error);
    }
    lehr_status status = read_names(table, &matrix->names, error);
    if (!status)
        status = match_columns(table, columns, error);
    if (!status)
        status = read_values(table, columns, diagonal, infinities, matrix, error);
    free(columns);
    return status;
}
