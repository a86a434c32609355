/* Tells titles, the header and rows apart. When in doubt a record is kept as a row, where a wrong
 * guess ends in an error and not in lost data. */
#include "formats/table/layout.h"

#include "formats/table/cells.h"
#include "support/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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
        size_t filled = 0, present = 0, numbers = 0;
        for (size_t r = from; r < records->count; r++) {
            const char *cell = lehr_record_cell(records, r, c);
            filled += *cell != '\0';
            present += !lehr_cell_is_missing(cell);
            lehr_cell read = lehr_cell_read(cell);
            numbers += read.marks || read.infinite;
        }
        rows->used += filled > 0;
        rows->numeric[c] = numbers > 0 && 2 * numbers >= present;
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

/* What may stand among numbers, and names no column. "NA" might. */
static bool is_like_number(const char *cell) {
    lehr_cell read = lehr_cell_read(cell);
    return read.marks || read.infinite || is_faulty_number(cell) ||
           (lehr_cell_is_missing(cell) && strcasecmp(cell, "NA") != 0);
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
            bool number = is_like_number(cell);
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

/* Whether a record's cells from `first` on go up evenly from `start`. */
static bool counts_across(const lehr_records *records, size_t record, size_t first, size_t end,
                          double start, double step) {
    for (size_t c = first; c < end; c++) {
        double value;
        if (!lehr_parse_number(lehr_record_cell(records, record, c), &value) ||
            value != start + step * (double)(c - first))
            return false;
    }
    return true;
}

/* Whether the first cells of at least two records, from this one on, go up evenly. */
static bool counts_down(const lehr_records *records, size_t record) {
    double first = 0, step = 0, value;
    for (size_t r = record; r < records->count; r++) {
        if (!lehr_parse_number(lehr_record_cell(records, r, 0), &value))
            return false;
        if (r == record)
            first = value;
        else if (r == record + 1)
            step = value - first;
        else if (fabs(value - first - step * (double)(r - record)) > 1e-3 * step)
            return false;
    }
    return step > 0;
}

/* Whether a record's cells from `first` on are the labels of the rows below, as in a matrix. */
static bool labels_rows(const lehr_records *records, size_t record, size_t first) {
    size_t below = records->count - record - 1;
    if (below < 2 || shape_of(records, record, NULL).extent != first + below)
        return false;
    for (size_t k = 0; k < below; k++)
        if (strcmp(lehr_record_cell(records, record, first + k),
                   lehr_record_cell(records, record + 1 + k, 0)) != 0)
            return false;
    return true;
}

static void set_header(lehr_layout *layout, size_t record) {
    layout->has_header = true;
    layout->header = record;
    layout->start = record + 1;
}

/* R, and people who type a matrix, leave out the cell above the rows' labels. R quotes its 1, 2, 3;
 * without quotes they may be data, in rows that have a decimal comma or a column with no name. */
static bool lacks_corner(const lehr_records *records, size_t record, const body *rows) {
    const lehr_record *item = &records->items[record];
    if (item->comment || item->count + 1 != rows->width || record + 1 == records->count)
        return false;
    return labels_rows(records, record, 0) ||
           (item->count >= 2 && item[1].quoted && item->line + 1 == item[1].line &&
            shape_of(records, record, rows).numbers == 0 &&
            strcmp(lehr_record_cell(records, record + 1, 0), "1") == 0 &&
            counts_down(records, record + 1));
}

/* In a symmetric matrix too the first row is the first column, and the corner may be a mark such
 * as "-". Numbers that label a matrix ascend, and its corner is unlike its diagonal. */
static bool heads_matrix(const lehr_records *records, size_t record) {
    const char *corner = lehr_record_cell(records, record, 0);
    size_t end = records->count - record;
    if (lehr_cell_is_number(corner) || !labels_rows(records, record, 1))
        return false;
    if (counts_across(records, record, 1, end, 0, 1) ||
        counts_across(records, record, 1, end, 1, 1))
        return true;
    double last = -1, label;
    for (size_t c = 1; c < end; c++, last = label)
        if (!lehr_parse_number(lehr_record_cell(records, record, c), &label) || !isfinite(label) ||
            label <= last || label != floor(label))
            return false;
    return strcmp(corner, lehr_record_cell(records, record + 1, 1)) != 0 &&
           (!*corner || !is_like_number(corner));
}

/* Headers that are no row of words: those that label the rows too, and pandas' numbered columns. */
static void find_other_header(lehr_layout *layout, const lehr_records *records, const body *rows) {
    size_t first = layout->start;
    if (first == records->count)
        return;
    bool numbered = !*lehr_record_cell(records, first, 0) && rows->width >= 2 &&
                    records->items[first].count == rows->width && first + 1 < records->count &&
                    *lehr_record_cell(records, first + 1, 0) &&
                    counts_across(records, first, 1, rows->width, 0, 1);
    if (numbered || heads_matrix(records, first) || lacks_corner(records, first, rows))
        set_header(layout, first);
    else if (first > 0 && lacks_corner(records, first - 1, rows))
        set_header(layout, first - 1);
}

/* pandas heads unnamed columns 0, 1 and so on, and measurements may be headed by their years or
 * wavelengths. A row is seldom so even, unless its first cell begins an even column. */
static bool may_be_header(const lehr_records *records, size_t record, const body *rows) {
    enum { FEWEST_EVEN = 4 }; /* fewer numbers are often even by chance */
    if (records->separator == ' ' || record + 1 >= records->count || counts_down(records, record))
        return false;
    if (rows->used >= 2 && counts_across(records, record, 0, rows->used, 0, 1))
        return true;
    size_t first = !lehr_cell_is_number(lehr_record_cell(records, record, 0)), end = first;
    while (lehr_cell_is_number(lehr_record_cell(records, record, end)))
        end++;
    double start, next;
    return end - first >= FEWEST_EVEN &&
           lehr_parse_number(lehr_record_cell(records, record, first), &start) &&
           lehr_parse_number(lehr_record_cell(records, record, first + 1), &next) && next > start &&
           counts_across(records, record, first, end, start, next - start);
}

static bool place_header(lehr_layout *layout, const lehr_records *records, const body *rows,
                         int64_t wanted, lehr_scanner *scanner) {
    if (wanted > 0) {
        size_t record = 0;
        while (record < records->count && records->items[record].line != wanted)
            record++;
        if (record == records->count)
            return lehr_scan_fail(scanner, "line %" PRId64 " holds no header: check --header",
                                  wanted);
        set_header(layout, record);
        return true;
    }
    find_header(layout, records, rows);
    if (!layout->has_header && wanted != LEHR_HEADER_NONE)
        find_other_header(layout, records, rows);
    if (layout->has_header && wanted == LEHR_HEADER_NONE) {
        layout->has_header = false;
        layout->start = layout->header + records->items[layout->header].comment;
    } else if (!layout->has_header && wanted == LEHR_HEADER_FIRST &&
               layout->start < records->count) {
        set_header(layout, layout->start);
    } else if (!layout->has_header && wanted == LEHR_HEADER_UNKNOWN) {
        layout->doubtful = may_be_header(records, layout->start, rows);
    }
    return true;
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
    for (size_t c = 0; c < width; c++)
        used[c] = *lehr_layout_name(layout, records, c) != '\0';
    for (size_t r = layout->start; r < records->count; r++)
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

bool lehr_layout_find(lehr_layout *layout, const lehr_records *records, int64_t header,
                      lehr_scanner *scanner) {
    *layout = (lehr_layout){0};
    scanner->line = 0;
    if (records->count == 0)
        return lehr_scan_fail(scanner, "the table is empty");
    body rows = {0};
    if (!survey(&rows, records))
        return lehr_scan_out_of_memory(scanner);
    bool placed = place_header(layout, records, &rows, header, scanner);
    layout->lacks_corner = layout->has_header && lacks_corner(records, layout->header, &rows);
    free(rows.numeric);
    if (!placed)
        return false;
    if (layout->start == records->count) {
        scanner->line = records->items[records->count - 1].line;
        return lehr_scan_fail(scanner, "the table has no rows below its header");
    }
    size_t width = rows.width;
    if (layout->has_header)
        width = records->items[layout->header].count + layout->lacks_corner;
    return find_columns(layout, records, width, scanner);
}
