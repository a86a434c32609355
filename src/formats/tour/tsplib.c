/* TSPLIB's syntax: keywords, and the sections of numbers that follow some of them. */
#include "formats/tour/tsplib.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 32 };

static bool is_letter(char c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

/* Copies the name at `text` in capitals, and returns where it ends. */
static char *take_name(char *text, char name[NAME_SIZE]) {
    size_t length = 0;
    for (; is_letter(*text) || *text == '_' || (*text >= '0' && *text <= '9'); text++)
        if (length + 1 < NAME_SIZE)
            name[length++] = (char)(*text >= 'a' ? *text - 'a' + 'A' : *text);
    name[length] = '\0';
    return text + strspn(text, " \t");
}

static bool is(const char *name, const char *expected) {
    return strcmp(name, expected) == 0;
}

bool lehr_tsplib_begins(lehr_scanner *scanner) {
    char line[2 * NAME_SIZE] = "", key[NAME_SIZE];
    for (size_t offset = 0; !*line;)
        if (!lehr_scan_peek(scanner, &offset, line, sizeof line))
            return false;
    const char *rest = take_name(line, key);
    bool specifies = is(key, "NAME") || is(key, "TYPE") || is(key, "COMMENT") ||
                     is(key, "DIMENSION") || is(key, "CAPACITY") || is(key, "NODE_COORD_TYPE") ||
                     is(key, "DISPLAY_DATA_TYPE") || strncmp(key, "EDGE_", 5) == 0;
    return (specifies && *rest == ':') || (strstr(key, "_SECTION") && *rest != ',');
}

bool lehr_tsplib_check_options(lehr_scanner *scanner, const lehr_reading *reading) {
    if (lehr_wants_table(reading))
        lehr_scan_fail(scanner, "--columns, --header and --separator are for tables, not TSPLIB");
    return !scanner->status;
}

/* Whether the section goes on: the next word, on whichever line, is no keyword. */
static bool more_data(lehr_scanner *scanner) {
    return lehr_scan_onward(scanner) && !is_letter(*scanner->at);
}

static bool append(lehr_scanner *scanner, lehr_integers *list, int64_t value) {
    if (!LEHR_RESERVE(list->at, list->capacity, list->count + 1))
        return lehr_scan_out_of_memory(scanner);
    list->at[list->count++] = (int32_t)value;
    return true;
}

static bool scan_real(lehr_scanner *scanner, const char *what, lehr_reals *list) {
    if (!LEHR_RESERVE(list->at, list->capacity, list->count + 1))
        return lehr_scan_out_of_memory(scanner);
    return lehr_scan_real(scanner, what, &list->at[list->count++]);
}

bool lehr_scan_node(lehr_scanner *scanner, lehr_integers *list) {
    int64_t node;
    return lehr_scan_integer(scanner, "a node's number", 0, INT32_MAX, &node) &&
           append(scanner, list, node);
}

/* Takes the -1 that ends a list, if it comes next. */
static bool list_ends(lehr_scanner *scanner) {
    if (strncmp(scanner->at, "-1", 2) != 0 || !strchr(" \t", scanner->at[2]))
        return false;
    scanner->at += 2;
    return true;
}

/* Appends nodes from any lines, up to a -1 or a keyword. With no count to check, a file that ends
 * before either is taken to be cut short: half a graph would pass for one without a cycle. */
static bool scan_node_list(lehr_scanner *scanner, lehr_integers *list) {
    size_t before = list->count;
    while (more_data(scanner)) {
        if (list_ends(scanner))
            return true;
        lehr_scan_node(scanner, list);
    }
    if (list->count > before && !lehr_scan_more(scanner))
        lehr_scan_fail(scanner, "the file ends in a list with no -1 or EOF: it may be truncated");
    return !scanner->status;
}

static void scan_edge_list(lehr_scanner *scanner, lehr_integers *ends) {
    if (scan_node_list(scanner, ends) && ends->count % 2)
        lehr_scan_fail(scanner, "the last edge has only one end, %d", ends->at[ends->count - 1]);
}

static void scan_adjacency_lists(lehr_scanner *scanner, lehr_integers *ends) {
    lehr_integers list = {0};
    while (scan_node_list(scanner, &list) && list.count > 0) {
        for (size_t i = 1; i < list.count && append(scanner, ends, list.at[0]); i++)
            append(scanner, ends, list.at[i]);
        list.count = 0;
    }
    free(list.at);
}

static void scan_edges(lehr_scanner *scanner, lehr_tsplib *file) {
    file->has_edges = true;
    if (is(file->edge_format, "ADJ_LIST"))
        scan_adjacency_lists(scanner, &file->edges);
    else if (is(file->edge_format, "EDGE_LIST") || !*file->edge_format)
        scan_edge_list(scanner, &file->edges);
    else
        lehr_scan_fail(scanner, "the EDGE_DATA_FORMAT %s is neither EDGE_LIST nor ADJ_LIST",
                       file->edge_format);
}

static void scan_coordinates(lehr_scanner *scanner, lehr_tsplib *file) {
    for (size_t width = 0; more_data(scanner) && !list_ends(scanner);) {
        size_t before = file->coordinates.count;
        lehr_scan_node(scanner, &file->numbers);
        while (lehr_scan_more(scanner))
            scan_real(scanner, "a coordinate", &file->coordinates);
        size_t found = file->coordinates.count - before;
        if (width ? found != width : found < 2 || found > 3)
            lehr_scan_fail(scanner, "expected a node's number and %s coordinates, found %zu values",
                           (const char *[]){"2 or 3", "", "2", "3"}[width], found + 1);
        width = found;
    }
}

static void scan_weights(lehr_scanner *scanner, lehr_tsplib *file) {
    lehr_error error;
    double bytes = (double)file->dimension * file->dimension * sizeof(double);
    lehr_scan_check(scanner, lehr_check_memory(bytes, "the distance matrix", &error), &error);
    while (more_data(scanner))
        scan_real(scanner, "a distance", &file->weights);
}

static bool scan_section(lehr_scanner *scanner, const char *key, lehr_tsplib *file) {
    if (is(key, "NODE_COORD_SECTION"))
        scan_coordinates(scanner, file);
    else if (is(key, "EDGE_WEIGHT_SECTION"))
        scan_weights(scanner, file);
    else if (is(key, "EDGE_DATA_SECTION"))
        scan_edges(scanner, file);
    else if (is(key, "FIXED_EDGES_SECTION") || is(key, "FIXED_EDGES"))
        scan_edge_list(scanner, &file->fixed);
    else if (is(key, "TOUR_SECTION")) {
        if (scan_node_list(scanner, &file->tour) && more_data(scanner) && !list_ends(scanner))
            lehr_scan_fail(scanner, "a second tour begins here, and lehr reads only one");
    } else if (is(key, "DISPLAY_DATA_SECTION"))
        while (more_data(scanner))
            scanner->at = "";
    else if (strstr(key, "_SECTION"))
        lehr_scan_fail(scanner, "%s is not supported", key);
    else
        return false;
    return true;
}

static void scan_specification(lehr_scanner *scanner, const char *key, lehr_tsplib *file) {
    char *name = is(key, "TYPE")                 ? file->type
                 : is(key, "EDGE_WEIGHT_TYPE")   ? file->weight_type
                 : is(key, "EDGE_WEIGHT_FORMAT") ? file->weight_format
                 : is(key, "EDGE_DATA_FORMAT")   ? file->edge_format
                                                 : NULL;
    int64_t dimension;
    if (name)
        take_name(scanner->at, name);
    else if (is(key, "DIMENSION") &&
             lehr_scan_integer(scanner, "a DIMENSION", 1, LEHR_MAX_CITIES, &dimension))
        file->dimension = (int32_t)dimension;
    scanner->at = "";
}

bool lehr_tsplib_scan(lehr_scanner *scanner, const char *type, const char *other_type,
                      lehr_tsplib *file) {
    *file = (lehr_tsplib){0};
    while (lehr_scan_onward(scanner)) {
        if (!is_letter(*scanner->at))
            return lehr_scan_fail(scanner, "expected a TSPLIB keyword, found \"%.40s\"",
                                  scanner->at);
        char key[NAME_SIZE];
        scanner->at = take_name(scanner->at, key);
        if (is(key, "EOF"))
            break;
        scanner->at += *scanner->at == ':';
        lehr_scan_more(scanner);
        if (!scan_section(scanner, key, file))
            scan_specification(scanner, key, file);
        if (*file->type && !is(file->type, type) && !is(file->type, other_type))
            return lehr_scan_fail(scanner, "the TYPE is %s, and this needs %s%s%s", file->type,
                                  type, *other_type ? " or " : "", other_type);
    }
    scanner->line = 0; /* what is wrong from here on is wrong with the file as a whole */
    return !scanner->status;
}

void lehr_tsplib_free(lehr_tsplib *file) {
    free(file->numbers.at);
    free(file->coordinates.at);
    free(file->weights.at);
    free(file->edges.at);
    free(file->fixed.at);
    free(file->tour.at);
}
