/* Finds a file's separator, and cuts the file into cells with libcsv. */
#include "formats/table/records.h"

#include <stdlib.h>

void lehr_records_free(lehr_records *records) {
    free(records->text);
    free(records->cells);
    free(records->items);
}

#ifndef LEHR_HAVE_CSV

bool lehr_records_read(lehr_records *records, lehr_scanner *scanner, char separator, char usual) {
    *records = (lehr_records){.separator = (char)(separator ? separator : usual)};
    scanner->status = lehr_fail(scanner->error, LEHR_ERROR_USAGE,
                                "%s: this build of lehr cannot read tables: it was built without "
                                "libcsv",
                                scanner->name);
    return false;
}

#else

#include "formats/table/cells.h"
#include "support/memory.h"

#include <csv.h>
#include <string.h>

/* The separator is judged by the first lines: fewer if they are long, but more than a header. */
enum { SAMPLE_LINES = 200, SAMPLE_BYTES = 1 << 17, FEWEST_LINES = 3 };

/* Standard input cannot be read twice, so the lines are kept, each ending in a line feed. */
static bool gather(lehr_records *records, lehr_scanner *scanner) {
    size_t size = 0, capacity = 0;
    for (bool more = scanner->line > 0 || lehr_scan_line(scanner); more;
         more = lehr_scan_line(scanner)) {
        size_t length = strlen(scanner->at);
        if (!LEHR_RESERVE(records->text, capacity, size + length + 2))
            return lehr_scan_out_of_memory(scanner);
        memcpy(records->text + size, scanner->at, length);
        size += length;
        records->text[size++] = '\n';
        records->text[size] = '\0';
    }
    return scanner->status == LEHR_OK;
}

static size_t line_length(const char *line) {
    return strcspn(line, "\n") + 1;
}

static bool is_comment(const char *line) {
    return line[0] == '#' && (line[1] == ' ' || line[1] == '\n');
}

static void open_parser(struct csv_parser *parser, char separator, unsigned char options) {
    csv_init(parser, options | CSV_APPEND_NULL | CSV_EMPTY_IS_NULL);
    csv_set_delim(parser, (unsigned char)separator);
    csv_set_blk_size(parser, 1 << 16); /* its buffer grows by this much, not geometrically */
}

typedef struct tally {
    size_t filled, words, number_bytes;
} tally;

static void tally_cell(void *text, size_t length, void *user) {
    tally *line = user;
    if (length == 0)
        return;
    line->filled++;
    if (lehr_cell_is_number(text))
        line->number_bytes += length;
    else
        line->words++;
}

/* The right separator leaves most text in whole numbers: "1,5;2,5" has six such bytes when cut at
 * the semicolon, and two when cut at the commas. */
static size_t merit_of(const char *text, char separator) {
    struct csv_parser parser;
    open_parser(&parser, separator, 0);
    size_t merit = 0;
    int seen = 0;
    for (const char *line = text; *line && seen < SAMPLE_LINES; line += line_length(line)) {
        if (seen >= FEWEST_LINES && line - text > SAMPLE_BYTES)
            break;
        if (*line == '\n' || is_comment(line))
            continue;
        seen++;
        tally cells = {0};
        csv_parse(&parser, line, line_length(line), tally_cell, NULL, &cells);
        csv_fini(&parser, tally_cell, NULL, &cells);
        if (cells.filled < 2)
            continue;
        if (separator != ' ')
            merit += 1 + cells.number_bytes;
        else if (cells.words == 0 || line[strcspn(line, ",;|\t\n")] == '\n')
            merit += cells.number_bytes; /* otherwise the blanks may be within a name */
    }
    csv_free(&parser);
    return merit;
}

static char find_separator(const char *text, char usual) {
    char best = usual;
    size_t most = 0;
    for (const char *separator = "\t;,| "; *separator; separator++) {
        size_t merit = merit_of(text, *separator);
        if (merit > most) {
            most = merit;
            best = *separator;
        }
    }
    return best;
}

typedef struct cutter {
    lehr_records *records;
    char *out; /* cells are written back over the text, which the parser has already passed */
    size_t cell_count, cell_capacity, capacity;
    lehr_record record;
    bool open, filled, failed;
} cutter;

static void add_cell(void *cell, size_t length, void *user) {
    cutter *cut = user;
    if (!cell && cut->records->separator == ' ')
        return;
    if (!LEHR_RESERVE(cut->records->cells, cut->cell_capacity, cut->cell_count + 1)) {
        cut->failed = true;
        return;
    }
    const char *text = cell ? cell : "";
    for (; length > 0 && *text == ' '; length--)
        text++;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    cut->records->cells[cut->cell_count++] = cut->out;
    memcpy(cut->out, text, length);
    cut->out += length;
    *cut->out++ = '\0';
    cut->filled |= length > 0;
}

static void end_record(int terminator, void *user) {
    (void)terminator;
    cutter *cut = user;
    lehr_records *records = cut->records;
    cut->record.count = cut->cell_count - cut->record.first;
    if (!cut->filled)
        cut->cell_count = cut->record.first;
    else if (LEHR_RESERVE(records->items, cut->capacity, records->count + 1))
        records->items[records->count++] = cut->record;
    else
        cut->failed = true;
    cut->open = cut->filled = false;
}

/* Parsing is strict because a stray quote would otherwise swallow the rows up to the next one. */
static bool cut_lines(lehr_records *records, lehr_scanner *scanner, struct csv_parser *parser) {
    cutter cut = {.records = records, .out = records->text};
    for (const char *line = records->text, *next; *line; line = next, scanner->line++) {
        next = line + line_length(line);
        if (!cut.open) {
            bool comment = is_comment(line);
            if (comment && (records->count > 0 || is_comment(next) ||
                            memchr(line, '"', (size_t)(next - line)))) {
                records->comments += records->count > 0;
                continue;
            }
            line += comment;
            cut.record = (lehr_record){.first = cut.cell_count,
                                       .line = scanner->line,
                                       .quoted = *line == '"',
                                       .comment = comment};
            cut.open = true;
        }
        size_t length = (size_t)(next - line);
        bool parsed = csv_parse(parser, line, length, add_cell, end_record, &cut) == length;
        if (cut.failed || (!parsed && csv_error(parser) != CSV_EPARSE))
            return lehr_scan_out_of_memory(scanner);
        if (!parsed)
            break;
    }
    if (!cut.open)
        return true;
    scanner->line = cut.record.line;
    return lehr_scan_fail(scanner, "a quote (\") is out of place or never closed; a cell that "
                                   "holds one is written like \"a 12\"\" pipe\"");
}

bool lehr_records_read(lehr_records *records, lehr_scanner *scanner, char separator, char usual) {
    *records = (lehr_records){0};
    int64_t first_line = scanner->line > 0 ? scanner->line : 1;
    if (!gather(records, scanner))
        return false;
    scanner->line = first_line;
    if (!records->text)
        return true;
    records->separator = separator;
    if (!separator)
        records->separator = find_separator(records->text, usual);
    struct csv_parser parser;
    open_parser(&parser, records->separator, CSV_STRICT | CSV_REPALL_NL);
    bool cut = cut_lines(records, scanner, &parser);
    csv_free(&parser);
    return cut;
}

#endif
