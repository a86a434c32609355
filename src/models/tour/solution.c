/* Solutions in the user's node numbers: checking and scoring them, and fixing their edges. */
#include "models/tour/problem.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

int32_t lehr_find_number(const int32_t *numbers, int32_t count, double number) {
    double guess = number - numbers[0]; /* right if the numbers have no gaps */
    if (guess >= 0 && guess < count && numbers[(int32_t)guess] == number)
        return (int32_t)guess;
    int32_t at = 0;
    for (; count > 1; count -= count / 2) {
        int32_t half = count / 2;
        at += numbers[at + half] <= number ? half : 0;
    }
    return numbers[at] == number ? at : -1;
}

int32_t lehr_find_city(const lehr_tour_problem *problem, double number, lehr_error *error) {
    int32_t size = lehr_city_count(problem), city = -1;
    if (problem->numbers)
        city = lehr_find_number(problem->numbers, size, number);
    else if (number >= 0 && number < size && number == trunc(number))
        city = (int32_t)number;
    if (city < 0)
        lehr_fail(error, LEHR_ERROR_INPUT, "there is no node %.15g: the nodes run from %d to %d",
                  number, lehr_city_number(problem, 0), lehr_city_number(problem, size - 1));
    return city;
}

lehr_status lehr_tour_find(const lehr_problem *base, const char *text, int32_t *number,
                           lehr_error *error) {
    if (!base || base->model->destroy != lehr_tour_destroy || !text || !number)
        return lehr_fail(error, LEHR_ERROR_USAGE, "finding a node takes a tour problem and a name");
    const lehr_tour_problem *problem = (const lehr_tour_problem *)base;
    size_t count;
    const char *const *names = lehr_tour_names(base, &count);
    int32_t city = -1;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(names[i], text) != 0)
            continue;
        if (city >= 0)
            return lehr_fail(
                error, LEHR_ERROR_INPUT, "nodes %d and %d are both named \"%s\": give a number",
                lehr_city_number(problem, city), lehr_city_number(problem, (int32_t)i), text);
        city = (int32_t)i;
    }
    double spelt;
    if (city < 0 && !lehr_parse_number(text, &spelt))
        return lehr_fail(error, LEHR_ERROR_INPUT, "no node is named \"%s\"", text);
    if (city < 0 && (city = lehr_find_city(problem, spelt, error)) < 0)
        return LEHR_ERROR_INPUT;
    *number = lehr_city_number(problem, city);
    return LEHR_OK;
}

int32_t *lehr_tour_cities(const lehr_tour_problem *problem, const double *solution, size_t length,
                          lehr_error *error) {
    size_t size = lehr_city_count(problem);
    bool closed = !problem->open && length == size + 1 && solution[0] == solution[size];
    if (length != size && !closed) {
        lehr_fail(error, LEHR_ERROR_INPUT, "the tour has %zu nodes, and the problem %zu", length,
                  size);
        return NULL;
    }
    int32_t *cities = lehr_alloc(problem->space.size, sizeof *cities);
    bool *seen = lehr_alloc(size, sizeof *seen), valid = cities && seen;
    if (!valid)
        lehr_out_of_memory(error);
    for (size_t i = 0; valid && i < size; i++) {
        cities[i] = lehr_find_city(problem, solution[i], error);
        valid = cities[i] >= 0 && !seen[cities[i]];
        if (valid)
            seen[cities[i]] = true;
        else if (cities[i] >= 0)
            lehr_fail(error, LEHR_ERROR_INPUT, "the tour visits node %.15g twice", solution[i]);
    }
    free(seen);
    if (valid && problem->open)
        cities[size] = (int32_t)size;
    if (valid)
        return cities;
    free(cities);
    return NULL;
}

/* Each stand-in outweighs a whole tour of the lesser ones, so a length tells how many it has. */
static lehr_score restore_markers(const lehr_tour_problem *problem, double length,
                                  int64_t unfixed) {
    lehr_score score = {.violation = (double)unfixed};
    double margin = problem->markers[problem->marker_count - 1].stand_in / 2;
    for (int k = 0; k < problem->marker_count; k++) {
        const lehr_marker *marker = &problem->markers[k];
        double used = floor((length + margin) / marker->stand_in);
        if (used <= 0)
            continue;
        length -= used * marker->stand_in;
        if (isinf(marker->cost))
            score.violation += used;
        else
            score.energy += used * marker->cost;
    }
    score.energy += length;
    return score;
}

lehr_score lehr_tour_rate(const lehr_tour_problem *problem, double length, int64_t unfixed) {
    if (problem->marker_count > 0)
        return restore_markers(problem, length, unfixed);
    if (problem->space.norm != LEHR_NORM_GRAPH)
        return (lehr_score){.energy = problem->space.size > 1 ? length : 0,
                            .violation = (double)unfixed};
    if (problem->space.size == 2) /* a cycle cannot use the one edge both ways */
        length = fmax(length, 1);
    return (lehr_score){.energy = length,
                        .violation = floor(fmin(length, LEHR_MAX_CITIES)) + (double)unfixed};
}

lehr_status lehr_tour_score(const lehr_problem *base, const double *solution, size_t length,
                            lehr_score *score, lehr_error *error) {
    const lehr_tour_problem *problem = (const lehr_tour_problem *)base;
    int32_t size = problem->space.size;
    lehr_error own;
    error = error ? error : &own;
    int32_t *cities = lehr_tour_cities(problem, solution, length, error);
    if (!cities)
        return error->status;
    int32_t *next = lehr_alloc(size, sizeof *next);
    if (!next) {
        free(cities);
        return lehr_out_of_memory(error);
    }
    double total = 0;
    for (int32_t i = 0; i < size; i++) {
        next[cities[i]] = cities[(i + 1) % size];
        total += lehr_distance(&problem->space, cities[i], next[cities[i]]);
    }
    int64_t unfixed = 0;
    for (size_t i = 0; i < problem->fixed_count; i++) {
        int32_t a = problem->fixed[2 * i], b = problem->fixed[2 * i + 1];
        bool directed = problem->asymmetric || (problem->open && (a == size - 1 || b == size - 1));
        unfixed += next[a] != b && (directed || next[b] != a);
    }
    *score = lehr_tour_rate(problem, total, unfixed);
    free(cities);
    free(next);
    return LEHR_OK;
}

/* Fixed edges as they are checked: the paths that they form, and the edges without repeats. */
typedef struct fixing {
    lehr_paths paths;
    int32_t *next; /* plus one, where a fixed edge leaves the city */
    int32_t *edges;
    size_t count;
} fixing;

/* Whether a fixed edge leads into the city. */
static bool entered(const fixing *fixed, int32_t city) {
    lehr_links links = fixed->paths.links[city];
    return (links.to[0] != LEHR_NO_NODE) + (links.to[1] != LEHR_NO_NODE) > (fixed->next[city] != 0);
}

/* Adds an edge, or says why no tour can have it beside the others. */
static const char *fix_edge(const lehr_tour_problem *problem, fixing *fixed, int32_t a, int32_t b) {
    if (a == b)
        return "is a loop";
    if (problem->asymmetric ? fixed->next[a] == b + 1 : lehr_linked(fixed->paths.links[a], b))
        return NULL;
    if (problem->space.norm == LEHR_NORM_GRAPH && lehr_distance(&problem->space, a, b) != 0)
        return "is not in the graph";
    if (!lehr_path_end(fixed->paths, a) || !lehr_path_end(fixed->paths, b))
        return "is the third at one node";
    if (problem->asymmetric && (fixed->next[a] || entered(fixed, b)))
        return "is the second to leave or to enter one node";
    if (fixed->paths.far_end[a] == b && fixed->count + 1 < (size_t)problem->space.size)
        return "closes a cycle that leaves out other nodes";
    lehr_paths_join(fixed->paths, a, b);
    fixed->next[a] = b + 1;
    fixed->edges[2 * fixed->count] = a;
    fixed->edges[2 * fixed->count++ + 1] = b;
    return NULL;
}

static lehr_status fix_all(const lehr_tour_problem *problem, fixing *fixed, const int32_t *ends,
                           size_t edges, lehr_error *error) {
    lehr_paths_clear(fixed->paths, problem->space.size);
    int32_t hub = problem->space.size - 1;
    if (problem->open && problem->ends[0] != LEHR_NO_NODE)
        fix_edge(problem, fixed, hub, problem->ends[0]);
    if (problem->open && problem->ends[1] != LEHR_NO_NODE)
        fix_edge(problem, fixed, problem->ends[1], hub);
    for (const int32_t *edge = ends; edges > 0; edges--, edge += 2) {
        int32_t a = lehr_find_city(problem, edge[0], error),
                b = lehr_find_city(problem, edge[1], error);
        if (a < 0 || b < 0)
            return LEHR_ERROR_INPUT;
        const char *fault = fix_edge(problem, fixed, a, b);
        if (fault)
            return lehr_fail(error, LEHR_ERROR_INPUT, "the fixed edge %d %d %s%s", edge[0], edge[1],
                             fault, problem->open ? ", if a given end counts as an edge" : "");
    }
    return LEHR_OK;
}

lehr_status lehr_fix_edges(lehr_tour_problem *problem, const int32_t *ends, size_t edges,
                           lehr_error *error) {
    size_t size = problem->space.size;
    fixing fixed = {
        .paths = {lehr_alloc(size, sizeof(lehr_links)), lehr_alloc(size, sizeof(int32_t))},
        .next = lehr_alloc(size, sizeof(int32_t)),
        .edges = lehr_alloc((edges < size ? edges : size) + 2, 2 * sizeof(int32_t)),
    };
    lehr_status status = fixed.paths.links && fixed.paths.far_end && fixed.next && fixed.edges
                             ? fix_all(problem, &fixed, ends, edges, error)
                             : lehr_out_of_memory(error);
    free(fixed.paths.links);
    free(fixed.paths.far_end);
    free(fixed.next);
    if (status != LEHR_OK) {
        free(fixed.edges);
        return status;
    }
    free(problem->fixed);
    problem->fixed = fixed.edges;
    problem->fixed_count = fixed.count;
    return LEHR_OK;
}

lehr_status lehr_tour_fix_edges(lehr_problem *base, const int32_t *ends, size_t edges,
                                lehr_error *error) {
    if (!base || base->model->destroy != lehr_tour_destroy || (edges > 0 && !ends))
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "fixing edges takes a tour problem and its edges");
    lehr_tour_problem *problem = (lehr_tour_problem *)base;
    lehr_status status = lehr_fix_edges(problem, ends, edges, error);
    if (status != LEHR_OK)
        return status;
    int64_t count = 0;
    for (const int32_t *edge = problem->fixed; edge < problem->fixed + 2 * problem->fixed_count;
         edge += 2)
        count += edge[0] < lehr_city_count(problem) && edge[1] < lehr_city_count(problem);
    lehr_add_integer(&base->fields, "input.fixed_edges", count);
    return base->fields.failed ? lehr_out_of_memory(error) : LEHR_OK;
}
