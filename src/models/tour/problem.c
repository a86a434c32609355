/* The constructors. */
#include "models/tour/problem.h"

#include "support/finite.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static bool count_allowed(size_t cities, lehr_error *error) {
    if (cities >= 1 && cities <= LEHR_MAX_CITIES)
        return true;
    lehr_fail(error, LEHR_ERROR_INPUT, "a tour needs from 1 to %d nodes, not %zu", LEHR_MAX_CITIES,
              cities);
    return false;
}

lehr_tour_problem *lehr_tour_problem_new(const lehr_model *model, size_t cities,
                                         lehr_error *error) {
    if (!count_allowed(cities, error))
        return NULL;
    lehr_tour_problem *problem = lehr_alloc(1, sizeof *problem);
    if (!problem) {
        lehr_out_of_memory(error);
        return NULL;
    }
    problem->base.model = model;
    problem->space.size = (int32_t)cities;
    lehr_add_integer(&problem->base.fields, "input.nodes", (int64_t)cities);
    return problem;
}

lehr_problem *lehr_tour_problem_finish(lehr_tour_problem *problem, lehr_status status,
                                       lehr_error *error) {
    if (status == LEHR_OK && problem->base.fields.failed)
        status = lehr_out_of_memory(error);
    if (status == LEHR_OK)
        return &problem->base;
    lehr_problem_free(&problem->base);
    return NULL;
}

void lehr_tour_destroy(lehr_problem *base) {
    lehr_tour_problem *problem = (lehr_tour_problem *)base;
    free(problem->space.points);
    free(problem->space.matrix);
    free(problem->space.first);
    free(problem->space.adjacent);
    free(problem->numbers);
    free(problem->fixed);
    lehr_fields_free(&problem->names);
    free(problem);
}

void lehr_tour_fingerprint(const lehr_problem *base, lehr_archive *archive) {
    const lehr_tour_problem *problem = (const lehr_tour_problem *)base;
    const lehr_space *space = &problem->space;
    size_t size = space->size;
    int32_t shape[] = {(int32_t)space->norm, (int32_t)space->rounding, space->size};
    LEHR_ARCHIVE_ARRAY(archive, shape, 3);
    LEHR_ARCHIVE_ARRAY(archive, space->points, size * space->dimensions);
    LEHR_ARCHIVE_ARRAY(archive, space->matrix, space->matrix ? size * size : 0);
    LEHR_ARCHIVE_ARRAY(archive, &problem->barrier, space->matrix ? 1 : 0);
    LEHR_ARCHIVE_ARRAY(archive, problem->ends, problem->open ? 2 : 0);
    for (int k = 1; k < problem->marker_count; k++)
        LEHR_ARCHIVE_ARRAY(archive, &problem->markers[k].cost, 1);
    LEHR_ARCHIVE_ARRAY(archive, problem->fixed, 2 * problem->fixed_count);
    for (size_t a = 0; space->first && a < size; a++) {
        int32_t degree = (int32_t)(space->first[a + 1] - space->first[a]);
        LEHR_ARCHIVE(archive, degree);
        LEHR_ARCHIVE_ARRAY(archive, space->adjacent + space->first[a], degree);
    }
}

lehr_problem *lehr_tsp_coordinates(const double *coordinates, size_t cities, size_t dimensions,
                                   const char *metric, lehr_error *error) {
    lehr_tour_problem *problem = lehr_tour_problem_new(&lehr_tsp_model, cities, error);
    if (!problem)
        return NULL;
    metric = metric ? metric : "euclidean";
    lehr_status status = coordinates
                             ? lehr_space_of_points(&problem->space, coordinates, (int32_t)cities,
                                                    dimensions, metric, error)
                             : lehr_fail(error, LEHR_ERROR_USAGE, "the coordinates are NULL");
    problem->integral = problem->space.rounding != LEHR_ROUND_NONE;
    lehr_add_text(&problem->base.fields, "input.distances", "%s", metric);
    return lehr_tour_problem_finish(problem, status, error);
}

static lehr_status inspect_matrix(lehr_tour_problem *problem, lehr_error *error) {
    size_t size = problem->space.size;
    double *matrix = problem->space.matrix, largest = 0;
    bool whole = true, filled[2] = {false, false}; /* the lower triangle, and the upper */
    for (size_t i = 0; i < size; i++) {
        matrix[i * size + i] = 0;
        for (size_t j = 0; j < size; j++) {
            double distance = matrix[i * size + j];
            if (lehr_is_nan(distance))
                return lehr_fail(error, LEHR_ERROR_INPUT,
                                 "the distance from city %zu to city %zu is nan: give a number, or "
                                 "infinity where there is no way",
                                 i, j);
            if (fabs(distance) <= 1e290)
                largest = fmax(largest, fabs(distance));
            else if (distance != INFINITY)
                return lehr_fail(error, LEHR_ERROR_INPUT,
                                 "the distance from city %zu to city %zu is %g: distances must lie "
                                 "between -1e290 and 1e290, or be infinity",
                                 i, j, distance);
            filled[j > i] |= distance != 0;
            whole = whole && distance == trunc(distance);
            problem->asymmetric =
                problem->asymmetric || (j < i && distance != matrix[j * size + i]);
        }
    }
    if (size > 2 && filled[0] != filled[1])
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "one triangle of the matrix is all zeros: mirror the other, or if those "
                         "trips are really free, add 1 to every distance");
    lehr_status status = lehr_lower_markers(problem, error);
    problem->integral =
        whole && fmax(largest, problem->markers[0].stand_in) * (double)size < 0x1p53;
    return status;
}

lehr_problem *lehr_tsp_adopt_matrix(double *distances, size_t cities, lehr_error *error) {
    lehr_tour_problem *problem = lehr_tour_problem_new(&lehr_tsp_model, cities, error);
    if (!problem) {
        free(distances);
        return NULL;
    }
    problem->space.norm = LEHR_NORM_MATRIX;
    problem->space.matrix = distances;
    lehr_status status = inspect_matrix(problem, error);
    lehr_add_text(&problem->base.fields, "input.distances", "%s matrix",
                  problem->asymmetric ? "asymmetric" : "symmetric");
    return lehr_tour_problem_finish(problem, status, error);
}

lehr_problem *lehr_tsp_matrix(const double *distances, size_t cities, lehr_error *error) {
    double bytes = (double)cities * (double)cities * sizeof *distances;
    if (!count_allowed(cities, error) || lehr_check_memory(bytes, "the distance matrix", error))
        return NULL;
    if (!distances) {
        lehr_fail(error, LEHR_ERROR_USAGE, "the distances are NULL");
        return NULL;
    }
    double *copy = lehr_alloc(cities, cities * sizeof *copy);
    if (!copy) {
        lehr_out_of_memory(error);
        return NULL;
    }
    return lehr_tsp_adopt_matrix(memcpy(copy, distances, cities * cities * sizeof *copy), cities,
                                 error);
}

static int compare_nodes(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* Most nodes have few neighbours, and for those a call of qsort costs more than the sorting. */
static void sort_nodes(int32_t *nodes, size_t count) {
    enum { FEW = 24 };
    if (count > FEW) {
        qsort(nodes, count, sizeof *nodes, compare_nodes);
        return;
    }
    for (size_t k = 1; k < count; k++) {
        int32_t node = nodes[k];
        size_t at = k;
        for (; at > 0 && nodes[at - 1] > node; at--)
            nodes[at] = nodes[at - 1];
        nodes[at] = node;
    }
}

/* Sorts each node's neighbours, and drops loops and repeats. On entry first[a] is a list's end. */
static void tidy_lists(lehr_space *space) {
    size_t from = 0, kept = 0;
    for (int32_t a = 0; a < space->size; a++) {
        size_t end = space->first[a];
        sort_nodes(space->adjacent + from, end - from);
        space->first[a] = kept;
        for (int32_t last = -1; from < end; from++) {
            int32_t b = space->adjacent[from];
            if (b != last && b != a)
                space->adjacent[kept++] = b;
            last = b;
        }
    }
    space->first[space->size] = kept;
}

static lehr_status connect(lehr_space *space, const int32_t *ends, size_t edges,
                           lehr_error *error) {
    if (edges > 0 && !ends)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the edges are NULL");
    space->norm = LEHR_NORM_GRAPH;
    space->first = lehr_alloc((size_t)space->size + 1, sizeof *space->first);
    space->adjacent = lehr_alloc(edges, 2 * sizeof *space->adjacent);
    if (!space->first || !space->adjacent)
        return lehr_out_of_memory(error);
    for (size_t i = 0; i < 2 * edges; i++) {
        if (ends[i] < 0 || ends[i] >= space->size)
            return lehr_fail(error, LEHR_ERROR_INPUT,
                             "edge %zu ends at node %d, but the nodes are 0 to %d", i / 2, ends[i],
                             space->size - 1);
        space->first[ends[i] + 1]++;
    }
    for (int32_t a = 0; a < space->size; a++)
        space->first[a + 1] += space->first[a];
    for (size_t i = 0; i < 2 * edges; i++)
        space->adjacent[space->first[ends[i]]++] = ends[i ^ 1];
    tidy_lists(space);
    return LEHR_OK;
}

lehr_status lehr_tour_label(lehr_problem *base, const lehr_node_labels *labels, lehr_error *error) {
    lehr_tour_problem *problem = (lehr_tour_problem *)base;
    int32_t size = problem->space.size;
    if (labels->names)
        lehr_add_texts(&problem->names, "names", labels->names, (size_t)size);
    if (labels->numbers || labels->first != 0) {
        problem->numbers = lehr_alloc(size, sizeof *problem->numbers);
        if (!problem->numbers)
            return lehr_out_of_memory(error);
        for (int32_t city = 0; city < size; city++)
            problem->numbers[city] = labels->numbers ? labels->numbers[city] : labels->first + city;
    }
    return problem->names.failed ? lehr_out_of_memory(error) : LEHR_OK;
}

const char *const *lehr_tour_names(const lehr_problem *base, size_t *count) {
    const lehr_tour_problem *problem = (const lehr_tour_problem *)base;
    bool named = base && base->model->destroy == lehr_tour_destroy && problem->names.count > 0;
    *count = named ? problem->names.items[0].count : 0;
    return named ? problem->names.items[0].texts : NULL;
}

lehr_problem *lehr_labelled_hamilton(const int32_t *ends, size_t edges, size_t nodes,
                                     const lehr_node_labels *labels, lehr_error *error) {
    lehr_tour_problem *problem = lehr_tour_problem_new(&lehr_hamilton_model, nodes, error);
    if (!problem)
        return NULL;
    problem->integral = true;
    lehr_status status = connect(&problem->space, ends, edges, error);
    if (status == LEHR_OK)
        status = lehr_tour_label(&problem->base, labels, error);
    if (status == LEHR_OK) {
        lehr_add_integer(&problem->base.fields, "input.edges",
                         (int64_t)problem->space.first[nodes] / 2);
        status = lehr_seek_obstacle(problem, error);
    }
    return lehr_tour_problem_finish(problem, status, error);
}

lehr_problem *lehr_hamilton(const int32_t *ends, size_t edges, size_t nodes, lehr_error *error) {
    return lehr_labelled_hamilton(ends, edges, nodes, &(lehr_node_labels){0}, error);
}
