/* Cities that have numbers of their own, and come in any order. */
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
        lehr_node_labels given = {.numbers = sorted, .names = names ? labels : NULL};
        lehr_scan_check(scanner, problem ? lehr_tour_label(problem, &given, &error) : error.status,
                        &error);
    } else {
        lehr_scan_out_of_memory(scanner);
    }
    free(order);
    free(points);
    free(sorted);
    free(labels);
    return problem;
}
