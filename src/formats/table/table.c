/* A table's cells, as text and as numbers. */
#include "formats/table/table.h"

#include "formats/table/cells.h"
#include "support/finite.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void lehr_table_free(lehr_table *table) {
    if (!table)
        return;
    lehr_records_free(&table->records);
    for (size_t c = 0; c < table->column_count; c++)
        free(table->columns[c].numbers);
    free(table->columns);
    free(table->by_name);
    free(table->file);
    free(table->roles);
    lehr_fields_free(&table->fields);
    free(table);
}

size_t lehr_table_rows(const lehr_table *table) {
    return table->records.count - table->start;
}

size_t lehr_table_columns(const lehr_table *table) {
    return table->column_count;
}

bool lehr_table_has_header(const lehr_table *table) {
    return table->named;
}

const char *lehr_table_file(const lehr_table *table) {
    return table->file;
}

int64_t lehr_table_line(const lehr_table *table, size_t row) {
    return table->records.items[table->start + row].line;
}

const char *lehr_table_format(const lehr_table *table) {
    return table->fields.items[0].texts[0];
}

const lehr_field *lehr_table_fields(const lehr_table *table, size_t *count) {
    *count = table->fields.count;
    return table->fields.items;
}

const char *lehr_table_name(const lehr_table *table, size_t column) {
    return table->columns[column].name;
}

const char *lehr_table_text(const lehr_table *table, size_t row, size_t column) {
    if (table->columns[column].numbers)
        return "";
    return lehr_record_cell(&table->records, table->start + row, table->columns[column].place);
}

bool lehr_table_is_numeric(const lehr_table *table, size_t column) {
    return table->columns[column].numeric;
}

/* The cell's number, if its column was given in memory as numbers; or NULL. */
static const double *given_number(const lehr_table *table, size_t row, size_t column) {
    const double *numbers = table->columns[column].numbers;
    return numbers ? numbers + lehr_table_line(table, row) : NULL;
}

const char *lehr_table_label(const lehr_table *table, size_t row, size_t column,
                             lehr_spare *spare) {
    const double *number = given_number(table, row, column);
    if (!number || lehr_is_nan(*number))
        return lehr_table_text(table, row, column);
    snprintf(spare->text, sizeof spare->text, "%.16g", *number);
    return spare->text;
}

bool lehr_table_lacks_number(const lehr_table *table, size_t row, size_t column) {
    const double *number = given_number(table, row, column);
    return number ? lehr_is_nan(*number)
                  : lehr_cell_is_missing(lehr_table_text(table, row, column));
}

bool lehr_table_is_missing(const lehr_table *table, size_t row, size_t column) {
    if (table->columns[column].numeric)
        return lehr_table_lacks_number(table, row, column);
    return !*lehr_table_text(table, row, column);
}

bool lehr_table_is_infinite(const lehr_table *table, size_t row, size_t column) {
    const double *number = given_number(table, row, column);
    if (number)
        return !lehr_is_nan(*number) && *number == INFINITY;
    lehr_cell cell = lehr_cell_read(lehr_table_text(table, row, column));
    return cell.infinite && cell.point > 0;
}

size_t lehr_table_drop_missing(lehr_table *table, const size_t *columns, size_t count) {
    size_t rows = lehr_table_rows(table), kept = 0;
    lehr_record *items = table->records.items + table->start;
    for (size_t row = 0; row < rows; row++) {
        size_t present = 0;
        while (present < count && !lehr_table_is_missing(table, row, columns[present]))
            present++;
        if (present == count)
            items[kept++] = items[row];
    }
    table->records.count = table->start + kept;
    return rows - kept;
}

void lehr_table_survey(lehr_table *table) {
    table->proven = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        lehr_table_column *column = &table->columns[c];
        size_t words = 0, numbers = 0;
        column->proven = 0;
        for (size_t r = 0; !column->numbers && r < lehr_table_rows(table); r++) {
            const char *text = lehr_table_text(table, r, c);
            lehr_cell cell = lehr_cell_read(text);
            if (cell.marks || cell.infinite)
                numbers++;
            else
                words += !lehr_cell_is_missing(text);
            column->proven |= cell.marks == LEHR_MARK_EITHER ? 0 : cell.marks;
        }
        column->numeric = column->numbers || (numbers > 0 && numbers >= words);
        table->proven |= column->numeric ? column->proven : 0;
    }
}

lehr_status lehr_table_refuse(const lehr_table *table, size_t row, lehr_error *error,
                              const char *format, ...) {
    char message[sizeof error->message], place[32] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (row != LEHR_NO_ROW)
        snprintf(place, sizeof place, "%s%" PRId64, table->in_memory ? ", row " : ":",
                 lehr_table_line(table, row));
    return lehr_fail(error, LEHR_ERROR_INPUT, "%s%s: %s", table->file, place, message);
}

lehr_status lehr_table_fail(const lehr_table *table, size_t row, size_t column, const char *fault,
                            lehr_error *error) {
    lehr_spare spare;
    const char *text = lehr_table_label(table, row, column, &spare);
    const char *name = lehr_table_name(table, column);
    char title[100], value[100] = "is empty";
    if (*name)
        snprintf(title, sizeof title, "\"%.80s\"", name);
    else
        snprintf(title, sizeof title, "%zu", column + 1);
    if (*text)
        snprintf(value, sizeof value, "holds \"%.80s\"", text);
    return lehr_table_refuse(table, row, error, "column %s %s, %s", title, value, fault);
}

lehr_status lehr_table_check_text(const lehr_table *table, size_t column, lehr_error *error) {
    if (!lehr_is_utf8(lehr_table_name(table, column)))
        return lehr_table_refuse(table, LEHR_NO_ROW, error,
                                 "the header is not UTF-8 text: " LEHR_ENCODING_ADVICE);
    for (size_t row = 0; row < lehr_table_rows(table); row++)
        if (!lehr_is_utf8(lehr_table_text(table, row, column)))
            return lehr_table_refuse(table, row, error,
                                     "this is not UTF-8 text: " LEHR_ENCODING_ADVICE);
    return LEHR_OK;
}

/* The decimal mark of a cell such as 1,234: the one that its column's other cells use, or else
 * the table's. With no evidence it is the mark that goes with the separator, or none. */
static unsigned settle_mark(const lehr_table *table, size_t column, const char *text) {
    unsigned proven = table->columns[column].proven ? table->columns[column].proven : table->proven;
    if (proven)
        return proven == LEHR_MARK_EITHER ? 0 : proven;
    if (table->records.separator == ';')
        return strchr(text, ',') ? LEHR_MARK_COMMA : 0;
    return strchr(text, '.') ? LEHR_MARK_POINT : 0;
}

/* Whether the first row has words in all of several columns of numbers. */
static bool starts_with_words(const lehr_table *table) {
    size_t numeric = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        if (lehr_cell_is_number(lehr_table_text(table, 0, c)))
            return false;
        numeric += table->columns[c].numeric;
    }
    return table->header_line > 0 && numeric > 1;
}

static lehr_status need_number(const lehr_table *table, size_t row, size_t column,
                               lehr_error *error) {
    bool units = error && row == 0 && starts_with_words(table);
    return lehr_table_fail(table, row, column,
                           units ? "but needs a finite number (a header is one row, with no units "
                                   "below it)"
                                 : "but needs a finite number",
                           error);
}

lehr_status lehr_table_number(const lehr_table *table, size_t row, size_t column, double *value,
                              lehr_error *error) {
    const double *number = given_number(table, row, column);
    if (number) {
        *value = *number;
        return lehr_is_finite(*number) ? LEHR_OK : need_number(table, row, column, error);
    }
    const char *text = lehr_table_text(table, row, column);
    lehr_cell cell = lehr_cell_read(text);
    *value = cell.point;
    if (!cell.marks)
        return need_number(table, row, column, error);
    if (cell.marks == LEHR_MARK_EITHER && cell.point != cell.comma)
        cell.marks = settle_mark(table, column, text);
    if (!cell.marks)
        return lehr_table_fail(table, row, column,
                               "where the mark may be a decimal or a thousands separator; save it "
                               "with commas between cells, decimal points and no thousands "
                               "separators",
                               error);
    if (cell.marks == LEHR_MARK_COMMA)
        *value = cell.comma;
    return LEHR_OK;
}

lehr_status lehr_table_numbers(const lehr_table *table, size_t column, double *values,
                               size_t stride, lehr_error *error) {
    if (column >= table->column_count)
        return lehr_fail(error, LEHR_ERROR_USAGE, "%s has no column %zu", table->file, column);
    lehr_status status = LEHR_OK;
    for (size_t row = 0; !status && row < lehr_table_rows(table); row++)
        status = lehr_table_number(table, row, column, values + row * stride, error);
    return status;
}

bool lehr_table_counts_rows(const lehr_table *table, size_t column) {
    double first, value;
    if (lehr_table_number(table, 0, column, &first, NULL) || (first != 0 && first != 1))
        return false;
    for (size_t row = 1; row < lehr_table_rows(table); row++)
        if (lehr_table_number(table, row, column, &value, NULL) || value != first + (double)row)
            return false;
    return true;
}
