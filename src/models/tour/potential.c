/* Potentials for a matrix: the dual solution of the assignment problem, by shortest
 * augmenting paths. Taking them off the distances shortens every tour alike, and leaves short just
 * those edges that fit together, which near neighbours in such a matrix often do not. */
#include "models/tour/map.h"

#include "support/memory.h"

#include <stdlib.h>

/* Partial potentials are useful too, so the work stops at this many passes over the matrix. */
enum { MOST_PASSES = 100 };

typedef struct column {
    double price, path;  /* its potential, and the shortest path to it so far */
    int32_t row, before; /* the row assigned to it, and the column before it on that path; or -1 */
    bool reached;
} column;

/* Shortens paths through the row assigned to column `via`, or through `row` if that is -1. Returns
 * the nearest column not yet reached, preferring a free one. */
static int32_t scan_row(const lehr_space *space, column *columns, int32_t row, int32_t via) {
    row = via < 0 ? row : columns[via].row;
    const double *cost = space->matrix + (size_t)row * space->size;
    double base = via < 0 ? 0 : columns[via].path - (cost[via] - columns[via].price);
    const column *nearest = NULL;
    for (int32_t j = 0; j < space->size; j++) {
        column *to = &columns[j];
        if (to->reached)
            continue;
        double path = base + cost[j] - to->price;
        if (j != row && path < to->path) {
            to->path = path;
            to->before = via;
        }
        if (!nearest || to->path < nearest->path || (to->path == nearest->path && to->row < 0))
            nearest = to;
    }
    return (int32_t)(nearest - columns);
}

/* Gives a row a column, unless it is halted first. Returns the number of rows scanned. */
static int32_t augment(const lehr_space *space, column *columns, int32_t row, lehr_halt halt) {
    for (int32_t j = 0; j < space->size; j++) {
        columns[j].path = INFINITY;
        columns[j].reached = false;
    }
    int32_t scans = 1, end = scan_row(space, columns, row, -1);
    for (; columns[end].row >= 0; scans++) {
        if (lehr_halted(halt))
            return scans;
        columns[end].reached = true;
        end = scan_row(space, columns, row, end);
    }
    for (int32_t j = 0; j < space->size; j++)
        if (columns[j].reached)
            columns[j].price += columns[j].path - columns[end].path;
    for (; columns[end].before >= 0; end = columns[end].before)
        columns[end].row = columns[columns[end].before].row;
    columns[end].row = row;
    return scans;
}

/* Whether the assignment is whole and has few cycles. Random costs give about the logarithm of the
 * size, and distances between points more than a tenth of it. */
static bool is_nearly_a_tour(column *columns, int32_t size) {
    for (int32_t j = 0; j < size; j++) {
        if (columns[j].row < 0)
            return false;
        columns[j].reached = false;
    }
    int64_t cycles = 0;
    for (int32_t first = 0; first < size; first++) {
        cycles += !columns[first].reached;
        for (int32_t j = first; !columns[j].reached; j = columns[j].row)
            columns[j].reached = true;
    }
    return cycles * cycles <= size;
}

bool lehr_find_potentials(lehr_map *map) {
    const lehr_space *space = &map->problem->space;
    int32_t size = space->size;
    column *columns = lehr_alloc(size, sizeof *columns);
    double *potential = map->space.potential = lehr_alloc(map->space.size, sizeof *potential);
    if (!columns || !potential) {
        free(columns);
        return false;
    }
    for (int32_t j = 0; j < size; j++)
        columns[j].row = -1;
    int64_t scans = 0;
    for (int32_t i = 0;
         i < size && scans < (int64_t)MOST_PASSES * size && !lehr_halted(map->setup.halt); i++)
        scans += augment(space, columns, i, map->setup.halt);
    double sum = 0;
    for (int32_t i = 0; i < size; i++) {
        if (lehr_halted(map->setup.halt)) {
            sum = -INFINITY;
            break;
        }
        double least = INFINITY;
        for (int32_t j = 0; j < size; j++) {
            double cost = space->matrix[(size_t)i * size + j] - columns[j].price;
            least = j != i && cost < least ? cost : least;
        }
        sum += columns[i].price + least;
        if (map->problem->asymmetric) {
            potential[2 * (size_t)i] = columns[i].price;
            potential[2 * (size_t)i + 1] = least;
        } else {
            potential[i] = (columns[i].price + least) / 2;
        }
    }
    map->bound = sum;
    bool wanted = map->problem->asymmetric && is_nearly_a_tour(columns, size);
    map->assigned = wanted ? lehr_alloc(size, sizeof *map->assigned) : NULL;
    for (int32_t j = 0; map->assigned && j < size; j++)
        map->assigned[j] = columns[j].row;
    free(columns);
    return !wanted || map->assigned;
}
