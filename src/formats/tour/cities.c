/* Travelling salesman problems from files. */
#include "formats/tour/tsplib.h"

#include "formats/table/matrix.h"
#include "formats/tour/city_table.h"
#include "support/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* TSPLIB rounds every distance to a whole number. If fractional points are packed closer than half
 * a unit, that leaves nothing of the distances between neighbours. */
static bool lost_in_rounding(const lehr_tsplib *file, size_t dimensions, double *extent) {
    const double *at = file->coordinates.at;
    bool whole = true;
    *extent = 0;
    for (size_t axis = 0; axis < dimensions; axis++) {
        double low = at[axis], high = low;
        for (size_t k = axis; k < file->coordinates.count; k += dimensions) {
            low = at[k] < low ? at[k] : low;
            high = at[k] > high ? at[k] : high;
            whole = whole && at[k] == trunc(at[k]);
        }
        *extent = fmax(*extent, high - low);
    }
    double spacing = *extent / pow((double)file->numbers.count, 1 / (double)dimensions);
    return !whole && spacing > 0 && spacing < 0.5 && strcmp(file->weight_type, "GEO") != 0;
}

/* The metric that TSPLIB rounds. */
static const char *real_metric(const char *weight_type, lehr_city_format format) {
    if (format == LEHR_CITIES_LATLON)
        return "great-circle";
    if (strncmp(weight_type, "MAN", 3) == 0)
        return "manhattan";
    return strncmp(weight_type, "MAX", 3) == 0 ? "maximum" : "euclidean";
}

static lehr_problem *from_coordinates(lehr_scanner *scanner, const lehr_tsplib *file,
                                      lehr_city_format format) {
    size_t count = file->numbers.count;
    bool real = format == LEHR_CITIES_XY || format == LEHR_CITIES_LATLON;
    double extent;
    if (lehr_metric_dimensions(file->weight_type) <= 0)
        lehr_scan_fail(scanner, "the EDGE_WEIGHT_TYPE %s is not supported", file->weight_type);
    else if (count == 0 || count != (size_t)file->dimension)
        lehr_scan_fail(scanner, "the DIMENSION is %d, but NODE_COORD_SECTION has %zu nodes",
                       file->dimension, count);
    else if (file->coordinates.count % count)
        lehr_scan_fail(scanner, "the nodes have different numbers of coordinates");
    else if (real && strcmp(file->weight_type, "GEO") == 0)
        lehr_scan_fail(scanner, "GEO's coordinates are degrees and minutes: leave out --format");
    else if (!format && lost_in_rounding(file, file->coordinates.count / count, &extent))
        lehr_scan_fail(scanner,
                       "TSPLIB rounds distances to whole numbers, which leaves nothing of those "
                       "between %zu cities that span only %g: give --format xy for real distances "
                       "(or latlon for degrees), or --format tsplib to round them all the same",
                       count, extent);
    else
        return lehr_numbered_cities(
            scanner, file->coordinates.at, count, file->coordinates.count / count,
            real ? real_metric(file->weight_type, format) : file->weight_type, file->numbers.at,
            NULL);
    return NULL;
}

/* A triangle by columns is its mirror image by rows. */
typedef struct layout {
    const char *name;
    bool below, diagonal, above; /* the parts of each row that it lists */
} layout;

static const layout layouts[] = {
    {"FULL_MATRIX", true, true, true},     {"UPPER_ROW", false, false, true},
    {"LOWER_ROW", true, false, false},     {"UPPER_DIAG_ROW", false, true, true},
    {"LOWER_DIAG_ROW", true, true, false}, {"UPPER_COL", true, false, false},
    {"LOWER_COL", false, false, true},     {"UPPER_DIAG_COL", true, true, false},
    {"LOWER_DIAG_COL", false, true, true},
};

static double *mirror_triangle(const double *weights, size_t size, const layout *form) {
    double *matrix = lehr_alloc(size, size * sizeof *matrix);
    for (size_t i = 0; matrix && i < size; i++) {
        size_t end = form->above ? size : i + form->diagonal;
        for (size_t j = form->below ? 0 : i + !form->diagonal; j < end; j++)
            matrix[i * size + j] = matrix[j * size + i] = *weights++;
    }
    return matrix;
}

static double *take_matrix(lehr_scanner *scanner, lehr_tsplib *file) {
    const layout *form = NULL;
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (strcmp(file->weight_format, layouts[i].name) == 0)
            form = &layouts[i];
    if (!form) {
        lehr_scan_fail(scanner,
                       "EXPLICIT distances need an EDGE_WEIGHT_FORMAT such as FULL_MATRIX or "
                       "UPPER_ROW, not \"%s\"",
                       file->weight_format);
        return NULL;
    }
    size_t size = file->dimension;
    size_t count = size * (size - 1) / 2 * (form->below + form->above) + size * form->diagonal;
    if (file->weights.count != count) {
        lehr_scan_fail(scanner, "%s for %zu nodes has %zu distances, but the file has %zu",
                       form->name, size, count, file->weights.count);
        return NULL;
    }
    double *matrix = file->weights.at;
    if (form->below && form->above)
        file->weights.at = NULL;
    else
        matrix = mirror_triangle(matrix, size, form);
    if (!matrix)
        lehr_scan_out_of_memory(scanner);
    return matrix;
}

static lehr_problem *from_weights(lehr_scanner *scanner, lehr_tsplib *file) {
    double *matrix = take_matrix(scanner, file);
    if (!matrix)
        return NULL;
    lehr_error error;
    lehr_problem *problem = lehr_tsp_adopt_matrix(matrix, file->dimension, &error);
    lehr_scan_check(scanner,
                    problem ? lehr_tour_label(problem, &(lehr_node_labels){.first = 1}, &error)
                            : error.status,
                    &error);
    return problem;
}

static lehr_problem *from_tsplib(lehr_scanner *scanner, lehr_tsplib *file,
                                 lehr_city_format format) {
    if (file->dimension == 0 || !*file->weight_type)
        lehr_scan_fail(scanner, "the file gives no %s",
                       file->dimension ? "EDGE_WEIGHT_TYPE" : "DIMENSION");
    if (file->has_edges)
        lehr_scan_fail(scanner, "an EDGE_DATA_SECTION is supported only for Hamiltonian cycles");
    bool listed = strcmp(file->weight_type, "EXPLICIT") == 0;
    if (!listed && file->weights.count > 0)
        lehr_scan_fail(scanner,
                       "the file lists distances, but its EDGE_WEIGHT_TYPE is %s: make that "
                       "EXPLICIT, or remove them",
                       file->weight_type);
    if (scanner->status)
        return NULL;
    lehr_problem *problem =
        listed ? from_weights(scanner, file) : from_coordinates(scanner, file, format);
    if (scanner->status || !problem)
        return problem;
    lehr_add_text(&problem->fields, "input.format", "TSPLIB%s%s", listed ? ", " : "",
                  listed ? file->weight_format : "");
    if (file->fixed.count > 0) {
        /* An ATSP's fixed edges have a direction even if its distances happen to have none. */
        ((lehr_tour_problem *)problem)->asymmetric |=
            listed && file->dimension > 1 && strcmp(file->type, "ATSP") == 0;
        lehr_error error;
        lehr_scan_check(scanner,
                        lehr_tour_fix_edges(problem, file->fixed.at, file->fixed.count / 2, &error),
                        &error);
    }
    return problem;
}

static lehr_status read_format(const char *name, lehr_city_format *format, lehr_error *error) {
    static const char *const names[] = {"", "tsplib", "xy", "latlon", "matrix", "legs", "arcs"};
    *format = LEHR_CITIES_UNKNOWN;
    for (lehr_city_format f = LEHR_CITIES_TSPLIB; name && f <= LEHR_CITIES_ARCS; f++)
        if (strcmp(name, names[f]) == 0)
            *format = f;
    if (!name || *format)
        return LEHR_OK;
    return lehr_fail(error, LEHR_ERROR_USAGE,
                     "unknown format \"%s\": use tsplib, xy, latlon, matrix, legs or arcs", name);
}

static lehr_problem *scan_tsplib(lehr_scanner *scanner, const lehr_reading *reading,
                                 lehr_city_format format) {
    lehr_tsplib file;
    lehr_problem *problem = NULL;
    lehr_tsplib_scan(scanner, "TSP", "ATSP", &file);
    if (lehr_tsplib_check_options(scanner, reading))
        problem = from_tsplib(scanner, &file, format);
    if (problem)
        lehr_report_reading(&problem->fields, reading);
    lehr_tsplib_free(&file);
    return problem;
}

/* Takes a first line that holds a whole number alone, as the count of the rows; or gives 0. */
static int64_t scan_count(lehr_scanner *scanner) {
    char line[16];
    size_t offset = 0;
    int64_t count = 0;
    lehr_scan_peek(scanner, &offset, line, sizeof line);
    size_t digits = strspn(line, "0123456789");
    if (digits > 0 && *line != '0' && strlen(line) + 1 < sizeof line &&
        !line[digits + strspn(line + digits, " \t")] && lehr_scan_line(scanner) &&
        lehr_scan_integer(scanner, "a count of rows", 1, LEHR_MAX_CITIES, &count))
        scanner->at = "";
    return count;
}

static lehr_problem *scan_table(lehr_scanner *scanner, const lehr_reading *reading,
                                lehr_city_format format) {
    int64_t count = scan_count(scanner);
    lehr_table *table = lehr_table_scan(scanner, reading, ',');
    lehr_problem *problem = NULL;
    if (table && !lehr_settle_matrix_header(table))
        lehr_scan_out_of_memory(scanner);
    else if (table && count > 0 && (size_t)count != lehr_table_rows(table))
        lehr_scan_fail(scanner,
                       "the first line says that there are %" PRId64 " rows, but %zu follow", count,
                       lehr_table_rows(table));
    else if (table)
        problem = lehr_cities_from_table(scanner, table, format, reading->columns, false);
    lehr_table_free(table);
    return problem;
}

lehr_problem *lehr_tsp_read_as(const char *path, const lehr_reading *reading, lehr_error *error) {
    lehr_reading how = lehr_reading_or_none(reading);
    lehr_city_format format;
    if (read_format(how.format, &format, error))
        return NULL;
    lehr_scanner scanner;
    lehr_scan_open_as(&scanner, path, how.encoding, error);
    bool tsplib = format == LEHR_CITIES_TSPLIB ||
                  (format < LEHR_CITIES_MATRIX && lehr_tsplib_begins(&scanner));
    lehr_problem *problem =
        tsplib ? scan_tsplib(&scanner, &how, format) : scan_table(&scanner, &how, format);
    return lehr_scan_finish(&scanner, problem);
}

lehr_problem *lehr_tsp_read(const char *path, const char *format, lehr_error *error) {
    return lehr_tsp_read_as(path, &(lehr_reading){.format = format}, error);
}

lehr_problem *lehr_tsp_table(const lehr_table *table, const lehr_reading *reading,
                             lehr_error *error) {
    lehr_reading how = lehr_reading_or_none(reading);
    lehr_city_format format;
    if (!table || read_format(how.format, &format, error))
        return NULL;
    lehr_scanner scanner = {.name = lehr_table_file(table), .error = error};
    lehr_problem *problem = NULL;
    if (format == LEHR_CITIES_TSPLIB)
        lehr_scan_fail(&scanner, "a table cannot have the format tsplib");
    else
        problem = lehr_cities_from_table(&scanner, table, format, how.columns, true);
    return lehr_scan_finish(&scanner, problem);
}
