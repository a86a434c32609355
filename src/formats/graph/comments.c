/* Comments, some of which change what a file means. */
#include "formats/graph/reader.h"

#include "support/decimal.h"

#include <math.h>
#include <strings.h>

/* What follows `key` and any colon or equals sign, if the text starts with it; or NULL. */
static const char *after(const char *text, const char *key) {
    if (strncasecmp(text, key, strlen(key)) != 0)
        return NULL;
    text += strlen(key);
    return text + strspn(text, " \t:=");
}

/* C's printf, and so Network Repository, halves the banner's two percent signs. */
const char *lehr_after_banner(const char *line) {
    const char *rest = *line == '%' ? after(line + strspn(line, "% "), "MatrixMarket") : NULL;
    return rest && after(rest, "matrix") ? rest : NULL;
}

/* Whether the comment is `key` and a number, and no more. */
static bool states(const char *text, const char *key, double *value) {
    const char *start = after(text, key);
    double number;
    const char *end = start ? lehr_read_decimal(start, &number) : NULL;
    if (end == start || end[strspn(end, " \t")] || !isfinite(number))
        return false;
    *value = number;
    return true;
}

static void declare(lehr_graph_reader *reader, lehr_graph_format format, const char *name) {
    if (reader->certain && reader->format != format)
        lehr_scan_fail(reader->scanner, "the file says that its format is %s: leave out --format",
                       name);
    reader->format = format;
    reader->certain = true;
}

/* dimod's comment, which decides between Ising and QUBO. */
static void read_vartype(lehr_graph_reader *reader, const char *value) {
    bool spin = after(value, "SPIN") != NULL;
    if (!spin && !after(value, "BINARY"))
        lehr_scan_fail(reader->scanner, "expected the vartype SPIN or BINARY, found \"%.40s\"",
                       value);
    else if (reader->purpose != (spin ? LEHR_FOR_ISING : LEHR_FOR_QUBO))
        lehr_scan_fail(reader->scanner, "the vartype is %s, so read this file as %s",
                       spin ? "SPIN" : "BINARY", spin ? "ising" : "qubo");
    else if (reader->edges->count == 0)
        declare(reader, LEHR_FORMAT_COO, "coo");
}

/* Zimpl and QOBLIB write an ObjectiveOffset above a matrix in Biq Mac's convention. QUBOTools
 * writes an offset and a scale. */
static void read_constants(lehr_graph_reader *reader, const char *text) {
    lehr_edges *edges = reader->edges;
    if (states(text, "ObjectiveOffset", &edges->offset)) {
        if (reader->format == LEHR_FORMAT_GSET && reader->purpose == LEHR_FOR_QUBO)
            reader->format = LEHR_FORMAT_BIQMAC;
    } else if (!states(text, "offset", &edges->offset) &&
               !states(text, "objective offset", &edges->offset) &&
               !states(text, "constant", &edges->offset)) {
        states(text, "scale", &edges->scale);
    }
}

static int64_t count_after(const char *text, const char *key) {
    const char *at = strcasestr(text, key);
    double count;
    if (!at)
        return 0;
    at = after(at, key);
    bool sound = lehr_read_decimal(at, &count) != at && isfinite(count);
    return sound && count > 0 && count < 0x1p53 ? (int64_t)count : 0;
}

/* The headers of SNAP and KONECT. */
static void read_graph_facts(lehr_graph_reader *reader, const char *text) {
    reader->directed |= after(text, "Directed graph") || after(text, "asym ");
    if (after(text, "bip "))
        lehr_scan_fail(reader->scanner, "in KONECT's bipartite graphs each side counts from 1: "
                                        "renumber one side, and remove this line");
    if (after(text, "Nodes:")) {
        reader->stated_nodes = count_after(text, "Nodes:");
        reader->stated_edges = count_after(text, "Edges:");
    }
}

void lehr_read_comment(lehr_graph_reader *reader) {
    lehr_scanner *scanner = reader->scanner;
    const char *text = scanner->at + 1 + strspn(scanner->at + 1, "#% \t");
    const char *vartype = *scanner->at == '#' ? strcasestr(text, "vartype") : NULL;
    if (vartype)
        read_vartype(reader, after(vartype, "vartype"));
    if (reader->purpose == LEHR_FOR_ISING || reader->purpose == LEHR_FOR_QUBO)
        read_constants(reader, text);
    read_graph_facts(reader, text);
    scanner->at += strlen(scanner->at);
}

bool lehr_is_comment(const char *line) {
    static const char *const spreadsheet_errors[] = {"#N/A",  "#DIV/0!", "#VALUE!",
                                                     "#REF!", "#NAME?",  "#NUM!"};
    for (size_t k = 0; *line == '#' && k < sizeof spreadsheet_errors / sizeof *spreadsheet_errors;
         k++)
        if (after(line, spreadsheet_errors[k]))
            return false;
    return *line == '#' || *line == '%';
}

/* A line that ends in networkx's attributes is an edge, from a node whose name starts with c. */
bool lehr_is_lettered_comment(const char *line) {
    return (*line == 'c' || *line == 'C') && !strstr(line, "{}") && !strstr(line, "{'");
}

bool lehr_next_data_line(lehr_graph_reader *reader) {
    lehr_scanner *scanner = reader->scanner;
    while (lehr_scan_onward(scanner)) {
        char first = *scanner->at;
        if (first >= '0' && first <= '9')
            return true;
        if (lehr_is_comment(scanner->at) ||
            (!reader->named && lehr_is_lettered_comment(scanner->at)))
            lehr_read_comment(reader);
        else if (reader->commas && !scanner->at[strspn(scanner->at, ", \t[]")])
            scanner->at = ""; /* a spreadsheet's empty row */
        else
            return true;
    }
    return false;
}

bool lehr_line_goes_on(lehr_scanner *scanner) {
    return *scanner->at && lehr_scan_more(scanner) && *scanner->at != '#' && *scanner->at != '%';
}

bool lehr_end_line(lehr_graph_reader *reader, const char *what) {
    lehr_scanner *scanner = reader->scanner;
    if (lehr_line_goes_on(scanner))
        lehr_scan_fail(scanner, "found \"%.40s\" after %s", lehr_scan_word(scanner), what);
    return !scanner->status;
}
