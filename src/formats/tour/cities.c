/* Travelling salesman problems from files. */
#include "formats/tour/tsplib.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct numbered {
    int32_t number, row;
} numbered;

static int compare_numbers(const void *a, const void *b) {
    return ((const numbered *)a)->number - ((const numbered *)b)->number;
}

lehr_problem *lehr_numbered_cities(lehr_scanner *scanner, const double *coordinates, size_t count,
                                   size_t dimensions, const char *metric, const int32_t *numbers,
                                   const char *const *names) {
    numbered *order = lehr_alloc(count, sizeof *order);
    double *points = lehr_alloc(count, dimensions * sizeof *points);
    int32_t *sorted = lehr_alloc(count, sizeof *sorted);
    const char **labels = lehr_alloc(names ? count : 0, sizeof *labels);
    lehr_problem *problem = NULL;
    lehr_error error;
    if (order && points && sorted && labels) {
        for (size_t i = 0; i < count; i++)
            order[i] = (numbered){numbers[i], (int32_t)i};
        qsort(order, count, sizeof *order, compare_numbers);
        for (size_t i = 0; i < count; i++) {
            sorted[i] = order[i].number;
            memcpy(points + i * dimensions, coordinates + order[i].row * dimensions,
                   dimensions * sizeof *points);
            if (names)
                labels[i] = names[order[i].row];
            if (i > 0 && sorted[i] == sorted[i - 1])
                lehr_scan_fail(scanner, "two nodes have the number %d", sorted[i]);
        }
        problem = lehr_tsp_coordinates(points, count, dimensions, metric, &error);
        lehr_scan_check(
            scanner, problem ? lehr_tour_renumber(problem, sorted, &error) : error.status, &error);
    } else {
        lehr_scan_out_of_memory(scanner);
    }
    if (problem && names) {
        lehr_fields *kept = &((lehr_tour_problem *)problem)->names;
        lehr_add_texts(kept, "names", labels, count);
        problem->fields.failed |= kept->failed;
    }
    free(order);
    free(points);
    free(sorted);
    free(labels);
    return problem;
}

static lehr_problem *from_coordinates(lehr_scanner *scanner, const lehr_tsplib *file) {
    size_t count = file->numbers.count;
    if (lehr_metric_dimensions(file->weight_type) <= 0)
        lehr_scan_fail(scanner, "the EDGE_WEIGHT_TYPE %s is not supported", file->weight_type);
    else if (count == 0 || count != (size_t)file->dimension)
        lehr_scan_fail(scanner, "the DIMENSION is %d, but NODE_COORD_SECTION has %zu nodes",
                       file->dimension, count);
    else if (file->coordinates.count % count)
        lehr_scan_fail(scanner, "the nodes have different numbers of coordinates");
    else
        return lehr_numbered_cities(scanner, file->coordinates.at, count,
                                    file->coordinates.count / count, file->weight_type,
                                    file->numbers.at, NULL);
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
    lehr_scan_check(scanner, problem ? lehr_tour_renumber(problem, NULL, &error) : error.status,
                    &error);
    return problem;
}

static lehr_problem *from_tsplib(lehr_scanner *scanner, lehr_tsplib *file) {
    if (file->dimension == 0 || !*file->weight_type)
        lehr_scan_fail(scanner, "the file gives no %s",
                       file->dimension ? "EDGE_WEIGHT_TYPE" : "DIMENSION");
    if (file->has_edges)
        lehr_scan_fail(scanner, "an EDGE_DATA_SECTION is supported only for Hamiltonian cycles");
    if (scanner->status)
        return NULL;
    bool listed = strcmp(file->weight_type, "EXPLICIT") == 0;
    lehr_problem *problem = listed ? from_weights(scanner, file) : from_coordinates(scanner, file);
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

lehr_problem *lehr_tsp_read(const char *path, const char *format, lehr_error *error) {
    bool table = format && (strcmp(format, "xy") == 0 || strcmp(format, "latlon") == 0);
    if (format && !table && strcmp(format, "tsplib") != 0) {
        lehr_fail(error, LEHR_ERROR_USAGE, "unknown format \"%s\": use tsplib, xy or latlon",
                  format);
        return NULL;
    }
    lehr_scanner scanner;
    lehr_problem *problem = NULL;
    if (lehr_scan_open(&scanner, path, error) != LEHR_OK)
        return lehr_scan_finish(&scanner, NULL);
    if (format ? table : !lehr_tsplib_begins(&scanner))
        return lehr_scan_finish(&scanner, lehr_scan_city_table(&scanner, format));
    lehr_tsplib file;
    if (lehr_tsplib_scan(&scanner, "TSP", "ATSP", &file))
        problem = from_tsplib(&scanner, &file);
    lehr_tsplib_free(&file);
    return lehr_scan_finish(&scanner, problem);
}
