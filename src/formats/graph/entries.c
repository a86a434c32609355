/* Lines that hold two nodes and perhaps a value. */
#include "formats/graph/reader.h"

#include "support/decimal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static bool is_graph(const lehr_graph_reader *reader) {
    return reader->purpose == LEHR_FOR_MAXCUT || reader->purpose == LEHR_FOR_CYCLE;
}

/* The attribute that --columns names, as "weight=cost" or "cost"; or networkx's own. */
static const char *weight_key(const lehr_graph_reader *reader) {
    const char *columns = reader->reading.columns;
    if (!columns)
        return "weight";
    const char *equals = strrchr(columns, '=');
    return equals ? equals + 1 : columns;
}

/* Where the value of a key starts in a dictionary that Python or JSON wrote; or NULL. */
static const char *find_attribute(const char *text, const char *key) {
    size_t length = strlen(key);
    for (const char *at = text; length > 0 && (at = strstr(at + 1, key));)
        if ((at[-1] == '\'' || at[-1] == '"') && at[length] == at[-1] && at[length + 1] == ':')
            return at + length + 2 + strspn(at + length + 2, " ");
    return NULL;
}

/* NumPy 2 writes its numbers as np.float64(2.5). */
static bool read_attribute(const char *text, double *value) {
    if (strncmp(text, "np.", 3) == 0 && strchr(text, '('))
        text = strchr(text, '(') + 1;
    const char *end = lehr_read_decimal(text, value);
    return end != text && *end && strchr(",)} ", *end) && isfinite(*value);
}

static bool has_numeric_attribute(const char *text) {
    double value;
    while ((text = strchr(text, ':'))) {
        text += 1 + strspn(text + 1, " ");
        if (read_attribute(text, &value))
            return true;
    }
    return false;
}

/* networkx's {'weight': 7, 'colour': 'red'}. As there, an edge without a weight weighs 1. */
static bool read_attributes(lehr_graph_reader *reader, const char *text, double *value) {
    if (!strchr(text, '}'))
        return lehr_scan_fail(reader->scanner, "the line ends within {...}: it may be truncated");
    if (reader->purpose == LEHR_FOR_CYCLE)
        return true;
    const char *key = weight_key(reader), *at = find_attribute(text, key);
    if (at) {
        reader->edges->weighted = true;
        return read_attribute(at, value) ||
               lehr_scan_fail(reader->scanner, "expected a weight, found \"%.40s\"", at);
    }
    if (!*key || (!reader->reading.columns && !has_numeric_attribute(text)))
        return true;
    return lehr_scan_fail(reader->scanner,
                          "%.80s has no '%s': name the attribute to use, as in --columns "
                          "weight=cost, or none with --columns weight=",
                          text, key);
}

/* Reads what follows the nodes. The first entry shows whether the list has values. */
static bool read_value(lehr_graph_reader *reader, double *value) {
    lehr_scanner *scanner = reader->scanner;
    *value = 1;
    if (reader->columns == 0)
        reader->columns = reader->purpose == LEHR_FOR_QUBO || lehr_line_goes_on(scanner) ? 3 : 2;
    if (reader->columns == 2)
        return lehr_end_line(reader, "two nodes, but this list has no column of weights");
    reader->edges->weighted = true;
    bool ignored = reader->purpose == LEHR_FOR_CYCLE && reader->format != LEHR_FORMAT_MTX &&
                   lehr_line_goes_on(scanner);
    if (ignored && !lehr_parse_number(lehr_scan_word(scanner), value))
        *value = 1;
    return (ignored || lehr_scan_real(scanner, is_graph(reader) ? "a weight" : "a value", value)) &&
           lehr_end_line(reader, "two nodes and a value; --columns chooses among more");
}

bool lehr_read_entry(lehr_graph_reader *reader, int64_t first, int64_t last) {
    lehr_scanner *scanner = reader->scanner;
    const char *what = is_graph(reader) ? "a vertex" : "a variable";
    int64_t i, j;
    double value;
    if (reader->commas)
        lehr_blank_separators(scanner);
    return lehr_scan_integer(scanner, what, first, last, &i) &&
           lehr_scan_integer(scanner, what, first, last, &j) && read_value(reader, &value) &&
           lehr_add_term(reader, i - first, j - first, value);
}

/* Cuts the next node off the line. It ends at one of `signs`, but not within a tuple: networkx
 * calls a grid's nodes (0, 0), (0, 1) and so on. */
static const char *next_node(lehr_scanner *scanner, const char *signs) {
    if (!lehr_line_goes_on(scanner))
        return NULL;
    char *node = scanner->at, *end = node;
    for (int depth = 0; *end && (depth > 0 || !strchr(signs, *end)); end++)
        depth += (*end == '(') - (*end == ')');
    scanner->at = end + (*end != '\0');
    while (end > node && end[-1] == ' ')
        end--;
    *end = '\0';
    return *node ? node : NULL;
}

/* A line of networkx's has its one delimiter just before the attributes. */
static bool read_networkx_entry(lehr_graph_reader *reader, char *brace) {
    lehr_scanner *scanner = reader->scanner;
    char signs[] = {brace[-1], '\0'};
    double value = 1;
    brace[-1] = '\0';
    const char *from = next_node(scanner, signs), *to = next_node(scanner, signs);
    if (!from || !to || lehr_scan_more(scanner))
        return lehr_scan_fail(scanner, "expected two nodes before the attributes; if names hold "
                                       "blanks, write the list with another delimiter");
    return read_attributes(reader, brace, &value) && lehr_add_edge(reader, from, to, value);
}

bool lehr_read_free_entry(lehr_graph_reader *reader) {
    lehr_scanner *scanner = reader->scanner;
    /* Two plain numbers are the usual case, and need no search for attributes. */
    char *start = scanner->at;
    int32_t i, j;
    double value;
    if (!reader->named && lehr_scan_digits(scanner, &i) && lehr_scan_digits(scanner, &j) &&
        !(lehr_line_goes_on(scanner) && (*scanner->at == '{' || reader->commas)))
        return read_value(reader, &value) && lehr_add_term(reader, i, j, value);
    scanner->at = start;
    char *brace = scanner->at + strcspn(scanner->at, "{#");
    if (*brace == '{' && brace > scanner->at)
        return read_networkx_entry(reader, brace);
    if (reader->commas)
        lehr_blank_separators(scanner);
    bool tuples = *scanner->at == '(';
    const char *from = tuples ? next_node(scanner, " \t") : lehr_scan_word(scanner), *to = NULL;
    if (lehr_line_goes_on(scanner))
        to = tuples ? next_node(scanner, " \t") : lehr_scan_word(scanner);
    if (!from || !to)
        return lehr_scan_fail(scanner, "expected two nodes, but the line ends");
    return read_value(reader, &value) && lehr_add_edge(reader, from, to, value);
}

bool lehr_cut_short(lehr_graph_reader *reader, int64_t found, int64_t count) {
    return lehr_scan_fail(reader->scanner,
                          "the file ends after %" PRId64 " of the %" PRId64
                          " entries that its header promises: it may be truncated",
                          found, count);
}

bool lehr_read_entries(lehr_graph_reader *reader, int64_t count, int64_t first, int64_t last) {
    for (int64_t k = 0; k < count; k++) {
        if (!lehr_scan_line(reader->scanner) || !lehr_next_data_line(reader) ||
            (reader->scanner->unterminated && k + 1 < count))
            return lehr_cut_short(reader, k, count);
        if (!lehr_read_entry(reader, first, last))
            return false;
    }
    return true;
}

bool lehr_end_entries(lehr_graph_reader *reader, int64_t count) {
    if (lehr_next_data_line(reader))
        lehr_scan_fail(reader->scanner,
                       "the file goes on after the %" PRId64 " entries that its header promises",
                       count);
    return !reader->scanner->status;
}
