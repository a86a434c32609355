/* Tables from columns in memory, such as a data frame's. Numbers stay numbers. */
#include "formats/table/table.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static const char *append(char **end, const char *text) {
    char *copy = *end;
    *end = stpcpy(copy, or_empty(text)) + 1;
    return copy;
}

/* Makes room for the names, and for records that hold the columns of text. */
static bool make_records(lehr_records *records, const lehr_column *columns, size_t count,
                         size_t rows) {
    size_t bytes = 0, width = 0;
    for (size_t c = 0; c < count; c++) {
        bytes += strlen(or_empty(columns[c].name)) + 1;
        width += columns[c].texts != NULL;
        for (size_t row = 0; columns[c].texts && row < rows; row++)
            bytes += strlen(or_empty(columns[c].texts[row])) + 1;
    }
    *records = (lehr_records){.separator = ',',
                              .text = lehr_alloc(bytes, 1),
                              .cells = lehr_alloc(rows, width * sizeof *records->cells),
                              .items = lehr_alloc(rows, sizeof *records->items),
                              .count = rows};
    if (!records->text || !records->cells || !records->items)
        return false;
    for (size_t row = 0; row < rows; row++)
        records->items[row] =
            (lehr_record){.first = row * width, .count = width, .line = (int64_t)row};
    return true;
}

static bool fill(lehr_table *table, const lehr_column *columns, size_t count, size_t rows) {
    lehr_records *records = &table->records;
    table->columns = lehr_alloc(count, sizeof *table->columns);
    if (!table->columns || !make_records(records, columns, count, rows))
        return false;
    table->column_count = count;
    char *end = records->text;
    for (size_t c = 0, place = 0; c < count; c++) {
        lehr_table_column *column = &table->columns[c];
        column->name = append(&end, columns[c].name);
        table->named |= *column->name != '\0';
        if (columns[c].texts) {
            for (size_t row = 0; row < rows; row++)
                records->cells[records->items[row].first + place] =
                    append(&end, columns[c].texts[row]);
            column->place = place++;
            continue;
        }
        column->numbers = lehr_alloc(rows, sizeof *column->numbers);
        if (!column->numbers)
            return false;
        memcpy(column->numbers, columns[c].numbers, rows * sizeof *column->numbers);
    }
    lehr_table_survey(table);
    lehr_add_text(&table->fields, "input.format", "%s", table->file);
    return lehr_table_index(table) && !table->fields.failed;
}

lehr_table *lehr_table_new(const char *title, const lehr_column *columns, size_t count, size_t rows,
                           lehr_error *error) {
    bool sound = columns && count > 0 && rows > 0;
    for (size_t c = 0; sound && c < count; c++)
        sound = !columns[c].numbers != !columns[c].texts;
    if (!sound) {
        lehr_fail(error, LEHR_ERROR_USAGE,
                  "a table needs at least one row, and columns of either numbers or texts");
        return NULL;
    }
    lehr_table *table = lehr_alloc(1, sizeof *table);
    if (table) {
        table->in_memory = true;
        table->file = strdup(title ? title : "table");
    }
    if (!table || !table->file || !fill(table, columns, count, rows))
        lehr_out_of_memory(error);
    else if (lehr_table_check_totals(table, error) == LEHR_OK)
        return table;
    lehr_table_free(table);
    return NULL;
}
