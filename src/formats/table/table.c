/* A table's columns, by name and as numbers. */
#include "formats/table/table.h"

#include "formats/table/cells.h"
#include "formats/table/records.h"
#include "support/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct column_info {
    bool numeric;
    unsigned proven; /* the decimal marks that some cell can only be read with */
} column_info;

struct lehr_table {
    lehr_records records;
    lehr_layout layout;
    column_info *columns;
    unsigned proven; /* over all numeric columns */
    char *file;
    char format[160];
};

void lehr_table_free(lehr_table *table) {
    if (!table)
        return;
    lehr_records_free(&table->records);
    free(table->layout.columns);
    free(table->columns);
    free(table->file);
    free(table);
}

size_t lehr_table_rows(const lehr_table *table) {
    return table->records.count - table->layout.start;
}

size_t lehr_table_columns(const lehr_table *table) {
    return table->layout.column_count;
}

bool lehr_table_has_header(const lehr_table *table) {
    return table->layout.has_header;
}

const char *lehr_table_file(const lehr_table *table) {
    return table->file;
}

int64_t lehr_table_line(const lehr_table *table, size_t row) {
    return table->records.items[table->layout.start + row].line;
}

const char *lehr_table_format(const lehr_table *table) {
    return table->format;
}

const char *lehr_table_name(const lehr_table *table, size_t column) {
    if (!table->layout.has_header)
        return "";
    return lehr_record_cell(&table->records, table->layout.header, table->layout.columns[column]);
}

const char *lehr_table_text(const lehr_table *table, size_t row, size_t column) {
    return lehr_record_cell(&table->records, table->layout.start + row,
                            table->layout.columns[column]);
}

bool lehr_table_is_numeric(const lehr_table *table, size_t column) {
    return table->columns[column].numeric;
}

static void survey_columns(lehr_table *table) {
    for (size_t c = 0; c < lehr_table_columns(table); c++) {
        column_info *column = &table->columns[c];
        size_t filled = 0, numbers = 0;
        for (size_t r = 0; r < lehr_table_rows(table); r++) {
            const char *text = lehr_table_text(table, r, c);
            unsigned marks = lehr_cell_read(text).marks;
            filled += *text != '\0';
            numbers += marks != 0;
            column->proven |= marks == LEHR_MARK_EITHER ? 0 : marks;
        }
        column->numeric = numbers > 0 && 2 * numbers >= filled;
        table->proven |= column->numeric ? column->proven : 0;
    }
}

static void describe_format(lehr_table *table) {
    static const char *const marks[] = {"", "", ", decimal commas", ", decimal points and commas"};
    const lehr_records *records = &table->records;
    char header[48] = "no header", comments[48] = "";
    if (table->layout.has_header)
        snprintf(header, sizeof header, "header on line %" PRId64,
                 records->items[table->layout.header].line);
    else if (table->layout.start > 0)
        snprintf(header, sizeof header, "no header, from line %" PRId64, lehr_table_line(table, 0));
    if (records->comments > 0)
        snprintf(comments, sizeof comments, ", %zu comment line%s skipped", records->comments,
                 records->comments == 1 ? "" : "s");
    snprintf(table->format, sizeof table->format, "CSV, %s%s, %s%s",
             records->separator == ','    ? "commas"
             : records->separator == ';'  ? "semicolons"
             : records->separator == '\t' ? "tabs"
                                          : "blanks",
             marks[table->proven], header, comments);
}

lehr_table *lehr_table_scan(lehr_scanner *scanner) {
    lehr_table *table = lehr_alloc(1, sizeof *table);
    if (!table) {
        lehr_scan_out_of_memory(scanner);
        return NULL;
    }
    if (lehr_records_read(&table->records, scanner) &&
        lehr_layout_find(&table->layout, &table->records, scanner)) {
        table->file = strdup(scanner->name);
        table->columns = lehr_alloc(lehr_table_columns(table), sizeof *table->columns);
        if (table->file && table->columns) {
            survey_columns(table);
            describe_format(table);
            return table;
        }
        lehr_scan_out_of_memory(scanner);
    }
    lehr_table_free(table);
    return NULL;
}

lehr_table *lehr_table_read(const char *path, lehr_error *error) {
    lehr_scanner scanner;
    lehr_table *table = NULL;
    if (lehr_scan_open(&scanner, path, error) == LEHR_OK)
        table = lehr_table_scan(&scanner);
    if (lehr_scan_close(&scanner) == LEHR_OK)
        return table;
    lehr_table_free(table);
    return NULL;
}

/* ASCII only, since the C library's case follows the locale. */
static int folded(char letter) {
    return letter == ' ' ? '_' : letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool lehr_names_alike(const char *a, const char *b) {
    for (; *a && folded(*a) == folded(*b); a++)
        b++;
    return !*a && !*b;
}

static void fail_to_find(const lehr_table *table, const char *name, lehr_error *error) {
    if (!table->layout.has_header) {
        lehr_fail(error, LEHR_ERROR_INPUT,
                  "%s: no column \"%s\": the table has no header, which is a row of names above "
                  "the numbers",
                  table->file, name);
        return;
    }
    char names[600];
    size_t used = 0, c = 0;
    for (; c < lehr_table_columns(table) && used < sizeof names - 100; c++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s\"%.80s\"", c ? ", " : "",
                                 lehr_table_name(table, c));
    lehr_fail(error, LEHR_ERROR_INPUT, "%s:%" PRId64 ": no column \"%s\"; the header has %s%s",
              table->file, table->records.items[table->layout.header].line, name, used ? names : "",
              c < lehr_table_columns(table) ? ", ..." : "");
}

size_t lehr_table_find(const lehr_table *table, const char *name, lehr_error *error) {
    for (int exact = 1; exact >= 0 && *name; exact--) {
        size_t found = LEHR_NO_COLUMN;
        for (size_t c = 0; c < lehr_table_columns(table); c++) {
            const char *own = lehr_table_name(table, c);
            if (exact ? strcmp(own, name) != 0 : !lehr_names_alike(own, name))
                continue;
            if (found != LEHR_NO_COLUMN) {
                lehr_fail(error, LEHR_ERROR_INPUT,
                          "%s:%" PRId64 ": columns %zu and %zu are both called \"%s\"", table->file,
                          table->records.items[table->layout.header].line,
                          table->layout.columns[found] + 1, table->layout.columns[c] + 1, name);
                return LEHR_NO_COLUMN;
            }
            found = c;
        }
        if (found != LEHR_NO_COLUMN)
            return found;
    }
    fail_to_find(table, name, error);
    return LEHR_NO_COLUMN;
}

lehr_status lehr_table_fail(const lehr_table *table, size_t row, size_t column, const char *fault,
                            lehr_error *error) {
    const char *text = lehr_table_text(table, row, column), *name = lehr_table_name(table, column);
    char title[100], value[100] = "is empty";
    if (*name)
        snprintf(title, sizeof title, "\"%.80s\"", name);
    else
        snprintf(title, sizeof title, "%zu", table->layout.columns[column] + 1);
    if (*text)
        snprintf(value, sizeof value, "holds \"%.80s\"", text);
    return lehr_fail(error, LEHR_ERROR_INPUT, "%s:%" PRId64 ": column %s %s, %s", table->file,
                     lehr_table_line(table, row), title, value, fault);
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

static bool starts_with_words(const lehr_table *table) {
    for (size_t c = 0; c < lehr_table_columns(table); c++)
        if (lehr_cell_is_number(lehr_table_text(table, 0, c)))
            return false;
    return table->layout.has_header;
}

lehr_status lehr_table_numbers(const lehr_table *table, size_t column, double *values,
                               size_t stride, lehr_error *error) {
    if (column >= lehr_table_columns(table))
        return lehr_fail(error, LEHR_ERROR_USAGE, "%s has no column %zu", table->file, column);
    for (size_t r = 0; r < lehr_table_rows(table); r++) {
        const char *text = lehr_table_text(table, r, column);
        lehr_cell cell = lehr_cell_read(text);
        if (!cell.marks)
            return lehr_table_fail(table, r, column,
                                   r == 0 && starts_with_words(table)
                                       ? "but needs a finite number (a header is one row, "
                                         "with no units below it)"
                                       : "but needs a finite number",
                                   error);
        if (cell.marks == LEHR_MARK_EITHER && cell.point != cell.comma)
            cell.marks = settle_mark(table, column, text);
        if (!cell.marks)
            return lehr_table_fail(table, r, column,
                                   "where the mark may be a decimal or a thousands separator; "
                                   "save it with commas between cells, decimal points and no "
                                   "thousands separators",
                                   error);
        values[r * stride] = cell.marks == LEHR_MARK_COMMA ? cell.comma : cell.point;
    }
    return LEHR_OK;
}
