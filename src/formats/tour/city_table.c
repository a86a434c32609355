/* A plain table of cities: finding what its columns mean. */
#include "formats/tour/tsplib.h"

#include "formats/table/table.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum role { X, Y, Z, LATITUDE, LONGITUDE, NUMBER, NAME, ROLES } role;

static const char *const role_words[ROLES][6] = {
    [X] = {"x", "xcoord", "easting"},
    [Y] = {"y", "ycoord", "northing"},
    [Z] = {"z", "zcoord"},
    [LATITUDE] = {"latitude", "lat"},
    [LONGITUDE] = {"longitude", "lon", "lng", "long"},
    [NUMBER] = {"id", "node", "cityid", "index"},
    [NAME] = {"name", "city", "label", "town", "place"},
};

typedef struct columns {
    lehr_scanner *scanner;
    const lehr_table *table;
    size_t axis[3], dimensions;
    bool globe;
    size_t number; /* the column of the nodes' numbers */
} columns;

static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/* 2 if the heading is the word, 1 if it has the word among others, as in "Lat (deg)", or 0. */
static int likeness(const char *heading, const char *word) {
    if (strcasecmp(heading, word) == 0)
        return 2;
    for (size_t length; *heading; heading += length ? length : 1) {
        length = strspn(heading, LETTERS);
        if (length == strlen(word) && strncasecmp(heading, word, length) == 0)
            return 1;
    }
    return 0;
}

static size_t find_column(const columns *found, role wanted) {
    size_t best = LEHR_NO_COLUMN, rival = LEHR_NO_COLUMN;
    int best_likeness = 0;
    for (size_t column = 0; column < lehr_table_columns(found->table); column++)
        for (const char *const *word = role_words[wanted]; *word; word++) {
            int like = likeness(lehr_table_name(found->table, column), *word);
            if (like > best_likeness) {
                best_likeness = like;
                best = column;
                rival = LEHR_NO_COLUMN;
            } else if (like > 0 && like == best_likeness && column != best) {
                rival = column;
            }
        }
    if (rival != LEHR_NO_COLUMN && wanted < NUMBER)
        lehr_scan_fail(found->scanner, "the columns \"%s\" and \"%s\" could each be %s: rename one",
                       lehr_table_name(found->table, best), lehr_table_name(found->table, rival),
                       role_words[wanted][0]);
    return best;
}

/* Whether a column counts its rows, from 0 or 1. */
static bool counts_rows(const lehr_table *table, size_t column) {
    double first = 0, value;
    for (size_t row = 0; row < lehr_table_rows(table); row++) {
        if (!lehr_parse_number(lehr_table_text(table, row, column), &value))
            return false;
        first = row == 0 ? value : first;
        if ((first != 0 && first != 1) || value != first + (double)row)
            return false;
    }
    return true;
}

static bool find_named_axes(columns *found, bool globe) {
    found->globe = globe;
    found->axis[0] = find_column(found, globe ? LATITUDE : X);
    found->axis[1] = find_column(found, globe ? LONGITUDE : Y);
    found->axis[2] = globe ? LEHR_NO_COLUMN : find_column(found, Z);
    found->dimensions = found->axis[2] == LEHR_NO_COLUMN ? 2 : 3;
    return found->axis[0] != LEHR_NO_COLUMN && found->axis[1] != LEHR_NO_COLUMN &&
           found->axis[0] != found->axis[1];
}

/* Without telling names, the coordinates must be the only two columns of numbers but a counter. */
static void find_unnamed_axes(columns *found) {
    size_t numeric[3], count = 0;
    for (size_t column = 0; column < lehr_table_columns(found->table); column++)
        if (column != found->number && lehr_table_is_numeric(found->table, column) && count++ < 3)
            numeric[count - 1] = column;
    bool counter = count == 3 && counts_rows(found->table, numeric[0]);
    if (count != 2 && !counter) {
        lehr_scan_fail(found->scanner,
                       "expected TSPLIB, or a table with two columns of coordinates, but %zu %s "
                       "numbers: head the coordinates x and y (and z), or latitude and longitude",
                       count, count == 1 ? "column holds" : "columns hold");
        return;
    }
    for (int axis = 0; axis < 2; axis++) {
        const char *heading = lehr_table_name(found->table, numeric[counter + axis]);
        size_t digits = strspn(heading, "+-0123456789");
        if (digits > 0 && (heading[digits] == '.' || heading[digits] == ','))
            lehr_scan_fail(found->scanner,
                           "\"%s\" in the first row is neither a number nor a heading such as x",
                           heading);
    }
    found->number = counter ? numeric[0] : found->number;
    found->axis[0] = numeric[counter];
    found->axis[1] = numeric[counter + 1];
    found->dimensions = 2;
}

static void find_axes(columns *found, const char *format) {
    columns plane = *found, globe = *found;
    bool has_plane = find_named_axes(&plane, false), has_globe = find_named_axes(&globe, true);
    bool latlon = format ? strcmp(format, "latlon") == 0 : has_globe;
    if (!format && has_plane && has_globe) {
        lehr_scan_fail(found->scanner, "the table has both x, y and latitude, longitude: choose "
                                       "with --format xy or --format latlon");
    } else if (has_plane || has_globe) {
        bool named_globe = has_globe && (latlon || !has_plane);
        *found = named_globe ? globe : plane;
        if (named_globe != latlon) { /* on a map, x is the longitude */
            size_t first = found->axis[0];
            found->axis[0] = found->axis[1];
            found->axis[1] = first;
            found->dimensions = 2;
        }
    } else if (!format && (globe.axis[0] != LEHR_NO_COLUMN || globe.axis[1] != LEHR_NO_COLUMN)) {
        lehr_scan_fail(found->scanner, "only one of the columns latitude and longitude is there");
    } else {
        find_unnamed_axes(found);
    }
    found->globe = latlon;
}

/* A spreadsheet's last row may be its totals, which would pass for a distant city. */
static bool ends_in_totals(const columns *found, const double *points) {
    size_t last = lehr_table_rows(found->table) - 1;
    bool labelled = false;
    for (size_t column = 0; column < lehr_table_columns(found->table); column++) {
        const char *cell = lehr_table_text(found->table, last, column);
        labelled |= likeness(cell, "total") || likeness(cell, "sum");
    }
    double sum = 0;
    for (size_t row = 0; row < last; row++)
        sum += points[row * found->dimensions];
    return labelled && fabs(points[last * found->dimensions] - sum) <= 1e-3 * fabs(sum);
}

static bool read_points(const columns *found, double *points) {
    lehr_scanner *scanner = found->scanner;
    for (size_t axis = 0; axis < found->dimensions && !scanner->status; axis++)
        scanner->status = lehr_table_numbers(found->table, found->axis[axis], points + axis,
                                             found->dimensions, scanner->error);
    if (!scanner->status && ends_in_totals(found, points)) {
        scanner->line = lehr_table_line(found->table, lehr_table_rows(found->table) - 1);
        lehr_scan_fail(scanner, "this row holds the totals, not a city: remove it");
    }
    for (size_t i = 0; found->globe && !scanner->status && i < 2 * lehr_table_rows(found->table);
         i++)
        if (fabs(points[i]) > (i % 2 ? 360 : 90)) {
            scanner->line = lehr_table_line(found->table, i / 2);
            lehr_scan_fail(scanner, "%g is not a %s in degrees", points[i],
                           i % 2 ? "longitude" : "latitude");
        }
    return !scanner->status;
}

/* Takes the nodes' numbers from their column if it has only such; otherwise counts from 1. */
static bool read_numbers(const columns *found, int32_t *numbers) {
    size_t rows = lehr_table_rows(found->table);
    bool own = found->number != LEHR_NO_COLUMN;
    for (size_t row = 0; own && row < rows; row++) {
        double value;
        own = lehr_parse_number(lehr_table_text(found->table, row, found->number), &value) &&
              value >= 0 && value <= INT32_MAX && value == trunc(value);
        numbers[row] = own ? (int32_t)value : 0;
    }
    for (size_t row = 0; !own && row < rows; row++)
        numbers[row] = (int32_t)row + 1;
    return own;
}

static size_t find_names(const columns *found, bool numbered) {
    size_t name = find_column(found, NAME);
    if (name != LEHR_NO_COLUMN && name != found->axis[0] && name != found->axis[1] &&
        !(numbered && name == found->number))
        return name;
    for (size_t column = 0; column < lehr_table_columns(found->table); column++)
        if (!lehr_table_is_numeric(found->table, column) &&
            *lehr_table_text(found->table, 0, column))
            return column;
    return numbered ? LEHR_NO_COLUMN : found->number;
}

static lehr_problem *make_problem(columns *found) {
    size_t rows = lehr_table_rows(found->table);
    double *points = lehr_alloc(rows, found->dimensions * sizeof *points);
    int32_t *numbers = lehr_alloc(rows, sizeof *numbers);
    const char **names = lehr_alloc(rows, sizeof *names);
    lehr_problem *problem = NULL;
    if (!points || !numbers || !names) {
        lehr_scan_out_of_memory(found->scanner);
    } else if (read_points(found, points)) {
        size_t name = find_names(found, read_numbers(found, numbers));
        for (size_t row = 0; name != LEHR_NO_COLUMN && row < rows; row++)
            names[row] = lehr_table_text(found->table, row, name);
        problem = lehr_numbered_cities(found->scanner, points, rows, found->dimensions,
                                       found->globe ? "great-circle" : "euclidean", numbers,
                                       name != LEHR_NO_COLUMN ? names : NULL);
    }
    free(points);
    free(numbers);
    free(names);
    return problem;
}

lehr_problem *lehr_scan_city_table(lehr_scanner *scanner, const char *format) {
    lehr_table *table = lehr_table_scan(scanner, &(lehr_reading){0});
    if (!table)
        return NULL;
    scanner->line = 0;
    columns found = {.scanner = scanner, .table = table};
    found.number = find_column(&found, NUMBER);
    find_axes(&found, format);
    lehr_problem *problem = scanner->status ? NULL : make_problem(&found);
    if (problem) {
        lehr_add_text(&problem->fields, "input.format", "%s", lehr_table_format(table));
        char third[40] = "";
        if (found.dimensions == 3)
            snprintf(third, sizeof third, ", z in %zu", found.axis[2] + 1);
        lehr_add_text(&problem->fields, "input.columns", "%s in column %zu, %s in %zu%s",
                      found.globe ? "latitude" : "x", found.axis[0] + 1,
                      found.globe ? "longitude" : "y", found.axis[1] + 1, third);
    }
    lehr_table_free(table);
    return problem;
}
