/* Open paths. A path is a tour through one more city, a hub that is at no distance from any other.
 */
#include "models/tour/problem.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* The hub's row and column of a matrix are zeros. Among points it takes the first one's place,
 * which only the searches for neighbours see. False if out of memory. */
static bool add_hub(const lehr_space *old, lehr_space *space) {
    size_t cities = old->size, width = old->dimensions;
    space->size++;
    space->has_hub = old->points != NULL;
    if (old->points) {
        space->points = lehr_alloc(cities + 1, width * sizeof *space->points);
        if (!space->points)
            return false;
        memcpy(space->points, old->points, cities * width * sizeof *space->points);
        memcpy(space->points + cities * width, old->points, width * sizeof *space->points);
        return true;
    }
    space->matrix = lehr_alloc(cities + 1, (cities + 1) * sizeof *space->matrix);
    for (size_t row = 0; space->matrix && row < cities; row++)
        memcpy(space->matrix + row * (cities + 1), old->matrix + row * cities,
               cities * sizeof *space->matrix);
    return space->matrix != NULL;
}

static lehr_status find_ends(lehr_tour_problem *path, const int32_t *numbers[2],
                             lehr_error *error) {
    for (int side = 0; side < 2; side++) {
        path->ends[side] = LEHR_NO_NODE;
        if (numbers[side] && (path->ends[side] = lehr_find_city(path, *numbers[side], error)) < 0)
            return LEHR_ERROR_INPUT;
    }
    if (numbers[0] && numbers[1] && *numbers[0] == *numbers[1] && lehr_city_count(path) > 1)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "a path cannot begin and end at the same city: that is a closed tour");
    return LEHR_OK;
}

/* The edges that were fixed before must agree with the ends. */
static lehr_status fix_again(const lehr_tour_problem *tour, lehr_tour_problem *path,
                             lehr_error *error) {
    int32_t *numbers = lehr_alloc(tour->fixed_count, 2 * sizeof *numbers);
    if (!numbers)
        return lehr_out_of_memory(error);
    for (size_t i = 0; i < 2 * tour->fixed_count; i++)
        numbers[i] = lehr_city_number(tour, tour->fixed[i]);
    lehr_status status = lehr_fix_edges(path, numbers, tour->fixed_count, error);
    free(numbers);
    return status;
}

static void free_own_parts(lehr_tour_problem *problem) {
    free(problem->space.points);
    free(problem->space.matrix);
    free(problem->fixed);
}

lehr_status lehr_tsp_open(lehr_problem *base, const int32_t *first, const int32_t *last,
                          lehr_error *error) {
    lehr_tour_problem *tour = (lehr_tour_problem *)base;
    if (!base || base->model != &lehr_tsp_model || tour->open)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "only a travelling salesman's closed tour can be opened");
    /* It is made in a copy, so that a failure leaves the problem as it was. */
    lehr_tour_problem path = *tour;
    path.open = true;
    path.fixed = NULL;
    lehr_status status = add_hub(&tour->space, &path.space) ? LEHR_OK : lehr_out_of_memory(error);
    if (status == LEHR_OK)
        status = find_ends(&path, (const int32_t *[]){first, last}, error);
    if (status == LEHR_OK)
        status = fix_again(tour, &path, error);
    free_own_parts(status == LEHR_OK ? tour : &path);
    if (status != LEHR_OK)
        return status;
    *tour = path;
    lehr_add_text(&base->fields, "input.tour", "open");
    return base->fields.failed ? lehr_out_of_memory(error) : LEHR_OK;
}
