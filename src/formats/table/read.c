/* Tables from files. */
#include "formats/table/cells.h"
#include "formats/table/layout.h"
#include "formats/table/table.h"
#include "support/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    char sign;
    const char *one, *many;
} SEPARATORS[] = {{',', "comma", "commas"}, {';', "semicolon", "semicolons"},
                  {'|', "bar", "bars"},     {'\t', "tab", "tabs"},
                  {'\t', "\\t", "tabs"},    {' ', "blank", "blanks"},
                  {' ', "space", "spaces"}};
enum { SEPARATOR_COUNT = sizeof SEPARATORS / sizeof *SEPARATORS };

static lehr_status read_separator(const char *text, char *sign, lehr_error *error) {
    if (!text)
        return LEHR_OK;
    if (strlen(text) == 1 && (unsigned char)*text < 0x80 && !strchr("\"\r\n", *text))
        *sign = *text;
    for (int k = 0; k < SEPARATOR_COUNT; k++)
        if (strcmp(text, SEPARATORS[k].one) == 0 || strcmp(text, SEPARATORS[k].many) == 0)
            *sign = SEPARATORS[k].sign;
    if (*sign)
        return LEHR_OK;
    return lehr_fail(error, LEHR_ERROR_USAGE,
                     "--separator takes one character, tab or blanks, not \"%.40s\"", text);
}

static lehr_status read_header(const char *text, int64_t *header, lehr_error *error) {
    double line;
    if (!text)
        *header = LEHR_HEADER_UNKNOWN;
    else if (strcmp(text, "yes") == 0)
        *header = LEHR_HEADER_FIRST;
    else if (strcmp(text, "no") == 0)
        *header = LEHR_HEADER_NONE;
    else if (lehr_parse_number(text, &line) && isfinite(line) && line >= 1 && line <= INT32_MAX &&
             line == floor(line))
        *header = (int64_t)line;
    else
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "--header takes yes, no or a line's number from 1, not \"%.40s\"", text);
    return LEHR_OK;
}

static void describe_format(lehr_table *table) {
    static const char *const marks[] = {"", "", ", decimal commas", ", decimal points and commas"};
    const lehr_records *records = &table->records;
    char header[48] = "no header", comments[48] = "";
    const char *separator = (char[]){'"', records->separator, '"', '\0'};
    for (int k = SEPARATOR_COUNT - 1; k >= 0; k--)
        if (SEPARATORS[k].sign == records->separator)
            separator = SEPARATORS[k].many;
    if (table->header_line)
        snprintf(header, sizeof header, "header on line %" PRId64, table->header_line);
    else if (table->start > 0)
        snprintf(header, sizeof header, "no header, from line %" PRId64, lehr_table_line(table, 0));
    if (records->comments > 0)
        snprintf(comments, sizeof comments, ", %zu comment line%s skipped", records->comments,
                 records->comments == 1 ? "" : "s");
    lehr_add_text(&table->fields, "input.format", "CSV, %s%s, %s%s", separator,
                  marks[table->proven], header, comments);
}

/* Works out all that follows from the rows and the names. */
static bool settle(lehr_table *table) {
    lehr_table_survey(table);
    describe_format(table);
    return lehr_table_index(table) && !table->fields.failed;
}

static bool lay_out(lehr_table *table, const lehr_layout *layout) {
    table->columns = lehr_alloc(layout->column_count, sizeof *table->columns);
    if (!table->columns)
        return false;
    table->column_count = layout->column_count;
    for (size_t c = 0; c < table->column_count; c++) {
        table->columns[c].place = layout->columns[c];
        table->columns[c].name = lehr_layout_name(layout, &table->records, layout->columns[c]);
    }
    table->start = layout->start;
    table->named = layout->has_header;
    table->doubtful = layout->doubtful;
    table->header_line = layout->has_header ? table->records.items[layout->header].line : 0;
    return settle(table);
}

bool lehr_table_set_header(lehr_table *table, bool has_header) {
    for (size_t c = 0; c < table->column_count; c++)
        table->columns[c].name = has_header ? lehr_table_text(table, 0, c) : "";
    table->header_line = has_header ? lehr_table_line(table, 0) : 0;
    table->start = has_header ? table->start + 1 : table->start - 1;
    table->named = has_header;
    table->doubtful = false;
    return settle(table);
}

lehr_table *lehr_table_scan(lehr_scanner *scanner, const lehr_reading *reading, char usual) {
    char separator = 0;
    int64_t header = 0;
    if (!scanner->status)
        scanner->status = read_separator(reading->separator, &separator, scanner->error);
    if (!scanner->status)
        scanner->status = read_header(reading->header, &header, scanner->error);
    if (scanner->status)
        return NULL;
    lehr_table *table = lehr_alloc(1, sizeof *table);
    lehr_layout layout = {0};
    if (!table || !(table->file = strdup(scanner->name))) {
        lehr_scan_out_of_memory(scanner);
    } else if (lehr_records_read(&table->records, scanner, separator, usual) &&
               lehr_layout_find(&layout, &table->records, header, scanner)) {
        bool laid_out = lay_out(table, &layout);
        lehr_report_reading(&table->fields, reading);
        if (!laid_out || table->fields.failed)
            lehr_scan_out_of_memory(scanner);
    }
    free(layout.columns);
    if (!scanner->status)
        return table;
    lehr_table_free(table);
    return NULL;
}

lehr_status lehr_table_doubt_header(const lehr_table *table, lehr_error *error) {
    return lehr_table_refuse(table, 0, error,
                             "the row that starts \"%.40s\" may be a header or data: say which "
                             "with --header yes or --header no",
                             lehr_table_text(table, 0, 0));
}

/* Keeps only the chosen columns, under the names of their roles. */
static lehr_status keep_columns(lehr_table *table, lehr_choices *choices, lehr_error *error) {
    lehr_table_column *kept = lehr_alloc(choices->count, sizeof *kept);
    if (!kept)
        return lehr_out_of_memory(error);
    for (size_t k = 0; k < choices->count; k++) {
        const lehr_choice *choice = &choices->items[k];
        kept[k] = table->columns[choice->column];
        if (*choice->role)
            kept[k].name = choice->role;
        else if (!*kept[k].name)
            kept[k].name = choice->name;
        table->named |= *choice->role != '\0';
    }
    for (size_t k = 0; !table->named && k < choices->count; k++)
        kept[k].name = "";
    free(table->columns);
    table->columns = kept;
    table->column_count = choices->count;
    table->roles = choices->text;
    choices->text = NULL;
    return lehr_table_index(table) ? LEHR_OK : lehr_out_of_memory(error);
}

/* In a table of words alone, a first row whose cells recur below them is just a row. */
static bool header_recurs(const lehr_table *table) {
    size_t recurring = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        if (table->columns[c].numeric)
            return false;
        size_t row = 0;
        while (row < lehr_table_rows(table) &&
               strcmp(lehr_table_text(table, row, c), table->columns[c].name) != 0)
            row++;
        recurring += row < lehr_table_rows(table);
    }
    return table->named && 2 * recurring > table->column_count;
}

static lehr_status check_and_choose(lehr_table *table, const lehr_reading *reading,
                                    lehr_error *error) {
    const char *columns = reading->columns;
    if (table->doubtful)
        return lehr_table_doubt_header(table, error);
    if (!reading->header && header_recurs(table))
        return lehr_table_refuse(table, LEHR_NO_ROW, error,
                                 "the first row's words recur below it, so it may be no header: "
                                 "say which with --header yes or --header no");
    lehr_choices choices;
    lehr_status status = lehr_choices_read(&choices, table, columns, error);
    if (!status)
        status = lehr_table_check_totals(table, error);
    if (!status && columns)
        status = keep_columns(table, &choices, error);
    lehr_choices_free(&choices);
    return status;
}

lehr_table *lehr_table_read_as(const char *path, const lehr_reading *reading, lehr_error *error) {
    lehr_reading how = lehr_reading_or_none(reading);
    lehr_scanner scanner;
    lehr_scan_open_as(&scanner, path, how.encoding, error);
    lehr_table *table = lehr_table_scan(&scanner, &how, ',');
    if (lehr_scan_close(&scanner) == LEHR_OK && !check_and_choose(table, &how, error))
        return table;
    lehr_table_free(table);
    return NULL;
}

lehr_table *lehr_table_read(const char *path, lehr_error *error) {
    return lehr_table_read_as(path, NULL, error);
}
