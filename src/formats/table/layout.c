/* Tells titles, the header and rows apart. When in doubt a record is kept as a row, where a wrong
 * guess ends in an error and not in lost data. */
#include "formats/table/cells.h"
#include "formats/table/records.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLE_RECORDS = 100 };

/* What rows look like, judged by the last ones, which no title can be among. */
typedef struct body {
    size_t width;  /* cells in a typical row */
    size_t used;   /* columns that hold anything */
    bool *numeric; /* per column */
    size_t numeric_count;
} body;

static bool survey(body *rows, const lehr_records *records) {
    size_t from = records->count / 2, votes = 0;
    if (records->count - from > SAMPLE_RECORDS)
        from = records->count - SAMPLE_RECORDS;
    for (size_t r = from; r < records->count; r++) { /* Boyer and Moore's majority vote */
        if (votes == 0)
            rows->width = records->items[r].count;
        votes = records->items[r].count == rows->width ? votes + 1 : votes - 1;
    }
    rows->numeric = lehr_alloc(rows->width, sizeof *rows->numeric);
    if (!rows->numeric)
        return false;
    for (size_t c = 0; c < rows->width; c++) {
        size_t filled = 0, numbers = 0;
        for (size_t r = from; r < records->count; r++) {
            const char *cell = lehr_record_cell(records, r, c);
            filled += *cell != '\0';
            numbers += lehr_cell_is_number(cell);
        }
        rows->used += filled > 0;
        rows->numeric[c] = numbers > 0 && 2 * numbers >= filled;
        rows->numeric_count += rows->numeric[c];
    }
    return true;
}

typedef struct shape {
    size_t filled, extent; /* its filled cells, and its cells up to the last of those */
    size_t numbers, words; /* what it has in the numeric columns */
} shape;

/* Such as 48.85N, 5% or "1 2", but not names such as 400nm or "2020 sales". */
static bool is_faulty_number(const char *cell) {
    static const char DIGITS[] = "0123456789";
    const char *digits = cell + strspn(cell, "+-$"), *rest = digits + strspn(digits, DIGITS);
    if (rest == digits)
        return false;
    return *rest == '%' || strncmp(rest, "\u00b0", 2) == 0 ||
           (*rest && strchr(".,; \t", *rest) && strspn(rest + 1, DIGITS) > 0);
}

static shape shape_of(const lehr_records *records, size_t record, const body *rows) {
    shape found = {0};
    for (size_t c = 0; c < records->items[record].count; c++) {
        const char *cell = lehr_record_cell(records, record, c);
        if (!*cell)
            continue;
        found.filled++;
        found.extent = c + 1;
        if (rows && c < rows->width && rows->numeric[c]) {
            bool number = lehr_cell_is_number(cell) || is_faulty_number(cell);
            found.numbers += number;
            found.words += !number;
        }
    }
    return found;
}

/* How well a record would serve as the header; 0 if not at all. */
static size_t header_merit(const lehr_records *records, size_t record, shape cells,
                           const body *rows) {
    bool comment = records->items[record].comment;
    /* pandas leaves its index unnamed. */
    bool index = !*lehr_record_cell(records, record, 0) && cells.filled + 1 == rows->used;
    if (cells.filled == 1 && rows->used > 1 && !index)
        return 0;
    if (rows->numeric_count > 0 && cells.words <= cells.numbers)
        return 0;
    if (comment || records->separator == ' ') { /* any sentence falls into cells here */
        if (cells.filled != rows->width || cells.numbers > 0)
            return 0;
    }
    return comment || cells.extent > rows->width ? 1 : 1 + cells.filled;
}

/* Without a header, what stands right above the numbers may be a row that lacks some. */
static bool may_be_row(const lehr_records *records, size_t record, const body *rows) {
    const lehr_record *item = &records->items[record];
    if (item->comment || item->line + 1 < item[1].line)
        return false;
    return is_faulty_number(lehr_record_cell(records, record, 0)) ||
           (item->count == rows->width && !rows->numeric[0] &&
            *lehr_record_cell(records, record + 1, 0));
}

static void find_header(lehr_layout *layout, const lehr_records *records, const body *rows) {
    size_t best = 0, first_number = records->count;
    for (size_t r = 0; r < records->count; r++) {
        const lehr_record *record = &records->items[r];
        shape cells = shape_of(records, r, rows);
        if (!record->comment && cells.numbers > 0 && first_number > r)
            first_number = r;
        if (!record->comment && 2 * cells.numbers > rows->numeric_count)
            break;
        size_t merit = header_merit(records, r, cells, rows);
        /* Of two equals the second is a row of units or of missing values, unless set apart. */
        bool apart = r > 0 && record->line > record[-1].line + 1;
        if (merit > best || (merit > 0 && merit == best && apart)) {
            best = merit;
            layout->header = r;
        }
        if (best > 0 && rows->numeric_count == 0)
            break;
    }
    layout->has_header = best > 0;
    if (layout->has_header)
        layout->start = layout->header + 1;
    else
        layout->start = rows->numeric_count > 0 ? first_number : records->items[0].comment;
    while (!layout->has_header && layout->start > 0 && layout->start < records->count &&
           may_be_row(records, layout->start - 1, rows))
        layout->start--;
}

static bool fail_ragged(const lehr_records *records, size_t record, size_t cells, size_t width,
                        const lehr_layout *layout, lehr_scanner *scanner) {
    const char *hint = "";
    if (cells > width && records->separator == ',')
        hint = "; a cell that holds a comma, such as a decimal comma, needs quotes";
    else if (cells > width && records->separator == ' ')
        hint = "; a cell that holds a blank needs quotes";
    scanner->line = records->items[record].line;
    return lehr_scan_fail(scanner, "the row that starts \"%.40s\" has %zu cell%s, but %s %zu%s",
                          lehr_record_cell(records, record, 0), cells, cells == 1 ? "" : "s",
                          layout->has_header ? "the header has" : "other rows have", width, hint);
}

/* Keeps the columns that hold anything, and checks that each row has them all and no more. */
static bool find_columns(lehr_layout *layout, const lehr_records *records, size_t width,
                         lehr_scanner *scanner) {
    layout->columns = lehr_alloc(width, sizeof *layout->columns);
    if (!layout->columns)
        return lehr_scan_out_of_memory(scanner);
    size_t *used = layout->columns, needed = 0;
    for (size_t r = layout->start - layout->has_header; r < records->count; r++)
        for (size_t c = 0; c < records->items[r].count && c < width; c++)
            used[c] |= *lehr_record_cell(records, r, c) != '\0';
    for (size_t c = 0; c < width; c++)
        if (used[c]) {
            layout->columns[layout->column_count++] = c;
            needed = c + 1;
        }
    for (size_t r = layout->start; r < records->count; r++) {
        size_t count = records->items[r].count;
        if (count < needed)
            return fail_ragged(records, r, count, needed, layout, scanner);
        size_t extent = count > width ? shape_of(records, r, NULL).extent : 0;
        if (extent > width)
            return fail_ragged(records, r, extent, width, layout, scanner);
    }
    return true;
}

bool lehr_layout_find(lehr_layout *layout, const lehr_records *records, lehr_scanner *scanner) {
    *layout = (lehr_layout){0};
    if (records->count == 0)
        return lehr_scan_fail(scanner, "the table is empty");
    body rows = {0};
    if (!survey(&rows, records))
        return lehr_scan_out_of_memory(scanner);
    find_header(layout, records, &rows);
    free(rows.numeric);
    if (layout->start == records->count) {
        scanner->line = records->items[records->count - 1].line;
        return lehr_scan_fail(scanner, "the table has no rows below its header");
    }
    size_t width = layout->has_header ? records->items[layout->header].count : rows.width;
    return find_columns(layout, records, width, scanner);
}
