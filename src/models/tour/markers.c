/* Forbidden edges. Users mark them with infinity, or with huge costs that would swallow all others
 * in a sum. The least costs that rank the tours alike take their place. */
#include "models/tour/problem.h"

#include <float.h>
#include <string.h>

/* A marker is worth replacing if it is this many times its stand-in. */
static const double LEAST_GAIN = 1e3;
/* Costs this many times the ordinary ones cannot be left as they are, even if they lie too close
 * together for stand-ins to rank every tour that needs them as they would. */
static const double SWAMPING = 1e6;
/* The highest stand-in leaves the ordinary costs at least eight of a double's 53 bits. */
static const double WIDEST_RANGE = 0x1p45;

typedef struct extremes {
    double highest[LEHR_MOST_MARKERS + 1]; /* distinct and descending, then zeros */
    double lowest;
    double dearest_exit; /* the most that any city's cheapest way out costs, if that is finite */
} extremes;

static void note_cost(double *highest, double cost) {
    int place = LEHR_MOST_MARKERS;
    while (place > 0 && highest[place - 1] < cost)
        place--;
    if (place > 0 && highest[place - 1] == cost)
        return;
    memmove(highest + place + 1, highest + place, (LEHR_MOST_MARKERS - place) * sizeof *highest);
    highest[place] = cost;
}

static extremes find_extremes(const double *matrix, size_t size) {
    extremes found = {.lowest = 0};
    for (size_t i = 0; i < size; i++) {
        double cheapest = INFINITY;
        for (const double *cost = matrix + i * size; cost < matrix + (i + 1) * size; cost++) {
            if (*cost > found.highest[LEHR_MOST_MARKERS])
                note_cost(found.highest, *cost);
            if (*cost > 0)
                cheapest = *cost < cheapest ? *cost : cheapest;
            else if (*cost < found.lowest)
                found.lowest = *cost;
        }
        if (cheapest < INFINITY)
            found.dearest_exit = fmax(found.dearest_exit, cheapest);
    }
    return found;
}

/* Gives stand-ins to the `count` highest costs, if those are markers. The lowest outweighs any tour
 * of ordinary edges, and each of the others any tour of the one below it. */
static bool try_markers(lehr_tour_problem *problem, const extremes *found, int count) {
    double size = problem->space.size;
    double ordinary = fmax(found->highest[count], -found->lowest);
    double stand_in = ordinary > 0 ? 4 * size * ordinary : 1;
    if (found->highest[count - 1] < LEAST_GAIN * stand_in)
        return false;
    lehr_marker markers[LEHR_MOST_MARKERS];
    for (int k = count - 1; k >= 0; k--) {
        markers[k] = (lehr_marker){found->highest[k], stand_in};
        bool ranked = k == 0 || found->highest[k - 1] > size * found->highest[k];
        bool swamps = ordinary > 0 && found->highest[k] >= SWAMPING * ordinary;
        if ((!ranked && !swamps) || (ordinary > 0 && stand_in > WIDEST_RANGE * ordinary))
            return false;
        stand_in *= size + 1;
    }
    memcpy(problem->markers, markers, (size_t)count * sizeof *markers);
    problem->marker_count = count;
    problem->barrier = markers[0].cost;
    return true;
}

lehr_status lehr_lower_markers(lehr_tour_problem *problem, lehr_error *error) {
    size_t size = problem->space.size;
    double *matrix = problem->space.matrix;
    extremes found = find_extremes(matrix, size);
    int count = LEHR_MOST_MARKERS;
    while (count > 0 && !try_markers(problem, &found, count))
        count--;
    if (found.dearest_exit > 0 && found.highest[count] * DBL_EPSILON > found.dearest_exit)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "the matrix has too many different huge costs, such as %g, beside which "
                         "costs of %g vanish in a sum: mark forbidden edges with infinity",
                         found.highest[count], found.dearest_exit);
    for (size_t i = 0; count > 0 && i < size * size; i++)
        for (int k = 0; k < count && matrix[i] >= problem->markers[count - 1].cost; k++)
            if (matrix[i] == problem->markers[k].cost) {
                matrix[i] = problem->markers[k].stand_in;
                break;
            }
    return LEHR_OK;
}
