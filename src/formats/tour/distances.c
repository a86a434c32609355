/* Tables that give the distances themselves: a matrix, or a list of legs. */
#include "formats/tour/city_table.h"

#include "formats/table/links.h"
#include "formats/table/matrix.h"
#include "support/finite.h"
#include "support/memory.h"

#include <stdlib.h>

/* Takes the distances over. */
static lehr_problem *make_problem(lehr_city_table *cities, double *distances, size_t size,
                                  const lehr_names *names, const int32_t *numbers) {
    lehr_error error;
    lehr_problem *problem = lehr_tsp_adopt_matrix(distances, size, &error);
    if (!problem) {
        lehr_scan_check(cities->scanner, error.status, &error);
        return NULL;
    }
    const char **texts = lehr_names_list(names);
    lehr_node_labels labels = {!cities->from_zero, numbers, names->count > 0 ? texts : NULL};
    lehr_status status =
        texts ? lehr_tour_label(problem, &labels, &error) : lehr_out_of_memory(&error);
    lehr_scan_check(cities->scanner, status, &error);
    free(texts);
    return problem;
}

/* A graph's matrix has 0 or -1 where there is no edge, which as a cost would be the best trip. A
 * few zeros are just cities in one place. */
static void check_free_trips(lehr_city_table *cities, const lehr_matrix *matrix) {
    size_t size = matrix->size, zeros = 0, minus_ones = 0, negatives = 0;
    for (size_t k = 0; k < size * size; k++) {
        zeros += matrix->values[k] == 0;
        minus_ones += matrix->values[k] == -1;
        negatives += matrix->values[k] < 0;
    }
    bool marked = minus_ones > 0 && minus_ones == negatives;
    if (cities->format == LEHR_CITIES_UNKNOWN &&
        (marked || (size > 2 && zeros - size >= size * (size - 1) / 4)))
        lehr_scan_fail(cities->scanner,
                       "the matrix has trips that cost %d: write inf where there is no way, or "
                       "give --format matrix if that is their cost",
                       marked ? -1 : 0);
}

lehr_problem *lehr_cities_from_matrix(lehr_city_table *cities) {
    lehr_matrix matrix;
    lehr_problem *problem = NULL;
    lehr_city_check(cities,
                    lehr_table_matrix(cities->table, false, true, &matrix, cities->scanner->error));
    if (cities->choices.count > 0)
        lehr_scan_fail(cities->scanner, "a matrix has no use for --columns");
    double *values = matrix.values;
    for (size_t i = 0, size = matrix.size; matrix.halved && i < size; i++)
        for (size_t j = 0; j < i; j++)
            values[j * size + i] = values[i * size + j] += values[j * size + i];
    if (!cities->scanner->status)
        check_free_trips(cities, &matrix);
    if (cities->scanner->status)
        free(values);
    else
        problem = make_problem(cities, values, matrix.size, &matrix.names, NULL);
    lehr_names_free(&matrix.names);
    return problem;
}

typedef struct legs {
    lehr_city_table *cities;
    lehr_link_columns columns;
    lehr_names names;
    int32_t *ends;    /* two cities for each row */
    int32_t *numbers; /* the cities' own, ascending, if they all have one */
    size_t size;
    double *distances; /* NaN until a leg is listed */
} legs;

static bool read_ends(legs *list) {
    const lehr_table *table = list->cities->table;
    lehr_scanner *scanner = list->cities->scanner;
    list->ends = lehr_alloc(lehr_table_rows(table), 2 * sizeof *list->ends);
    if (!list->ends)
        return lehr_scan_out_of_memory(scanner);
    for (size_t k = 0; k < 2 * lehr_table_rows(table); k++) {
        size_t column = k % 2 ? list->columns.to : list->columns.from;
        lehr_spare spare;
        const char *name = lehr_table_label(table, k / 2, column, &spare);
        if (lehr_table_is_missing(table, k / 2, column))
            return lehr_city_check(list->cities,
                                   lehr_table_fail(table, k / 2, column,
                                                   "but a leg needs two cities", scanner->error));
        list->ends[k] = lehr_names_add(&list->names, name);
        if (list->ends[k] < 0)
            return lehr_scan_out_of_memory(scanner);
    }
    list->size = (size_t)list->names.count;
    return lehr_city_check(list->cities,
                           lehr_table_check_text(table, list->columns.from, scanner->error)) &&
           lehr_city_check(list->cities,
                           lehr_table_check_text(table, list->columns.to, scanner->error));
}

static int by_number(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* A city's name as a number, or -1. */
static int32_t number_of(const legs *list, int32_t city) {
    double number;
    bool whole = lehr_parse_number(lehr_names_at(&list->names, city), &number) &&
                 lehr_is_finite(number) && number >= 0 && number <= INT32_MAX &&
                 number == floor(number);
    return whole ? (int32_t)number : -1;
}

/* Cities that are called by numbers keep them, so that a solution lists those. */
static bool keep_numbers(legs *list) {
    for (int32_t city = 0; city < list->names.count; city++)
        if (list->cities->from_zero || number_of(list, city) < 0)
            return true;
    int32_t *numbers = list->numbers = lehr_alloc(list->size, sizeof *numbers);
    if (!numbers)
        return lehr_scan_out_of_memory(list->cities->scanner);
    for (int32_t city = 0; city < list->names.count; city++)
        numbers[city] = number_of(list, city);
    qsort(numbers, list->size, sizeof *numbers, by_number);
    size_t distinct = 1; /* 7 and 7.0 are one */
    for (size_t k = 1; k < list->size; k++)
        if (numbers[k] != numbers[distinct - 1])
            numbers[distinct++] = numbers[k];
    list->size = distinct;
    for (size_t k = 0; k < 2 * lehr_table_rows(list->cities->table); k++)
        list->ends[k] =
            lehr_find_number(numbers, (int32_t)distinct, number_of(list, list->ends[k]));
    lehr_names_free(&list->names);
    return true;
}

static double *leg_of(const legs *list, size_t row, bool back) {
    const int32_t *ends = list->ends + 2 * row;
    return &list->distances[(size_t)ends[back] * list->size + (size_t)ends[!back]];
}

static bool read_costs(legs *list) {
    const lehr_table *table = list->cities->table;
    lehr_error *error = list->cities->scanner->error;
    size_t size = list->size, column = list->columns.weight;
    double bytes = (double)size * (double)size * sizeof *list->distances;
    if (!lehr_city_check(list->cities, lehr_check_memory(bytes, "the distance matrix", error)))
        return false;
    list->distances = lehr_alloc(size, size * sizeof *list->distances);
    if (!list->distances)
        return lehr_scan_out_of_memory(list->cities->scanner);
    for (size_t k = 0; k < size * size; k++)
        list->distances[k] = NAN;
    for (size_t row = 0; row < lehr_table_rows(table); row++) {
        double cost = INFINITY, *leg = leg_of(list, row, false);
        if (!lehr_table_is_infinite(table, row, column) &&
            !lehr_city_check(list->cities, lehr_table_number(table, row, column, &cost, error)))
            return false;
        if (!lehr_is_nan(*leg) && *leg != cost)
            return lehr_city_check(list->cities,
                                   lehr_table_fail(table, row, column,
                                                   "but an earlier row gives this leg another cost",
                                                   error));
        *leg = cost;
    }
    return true;
}

/* A city that one leg alone reaches is most often another one, misspelt. */
static bool check_dead_ends(legs *list) {
    const lehr_table *table = list->cities->table;
    size_t *uses = lehr_alloc(list->size, sizeof *uses), ends = 2 * lehr_table_rows(table), k = 0;
    if (!uses)
        return lehr_scan_out_of_memory(list->cities->scanner);
    for (size_t end = 0; end < ends; end++)
        uses[list->ends[end]]++;
    while (k < ends && uses[list->ends[k]] > 1)
        k++;
    free(uses);
    return k == ends || list->size <= 2 ||
           lehr_city_check(list->cities,
                           lehr_table_fail(table, k / 2,
                                           k % 2 ? list->columns.to : list->columns.from,
                                           "which no other leg has, so no tour can pass through "
                                           "it: check its spelling, or add its legs",
                                           list->cities->scanner->error));
}

/* A list that gives the way back for some legs may mean the others to be one-way. */
static bool settle_directions(legs *list, lehr_city_format format) {
    const lehr_table *table = list->cities->table;
    size_t one_way = LEHR_NO_ROW;
    bool two_way = false;
    for (size_t row = lehr_table_rows(table); row-- > 0;) {
        if (lehr_is_nan(*leg_of(list, row, true)))
            one_way = row;
        else
            two_way |= list->ends[2 * row] != list->ends[2 * row + 1];
    }
    if (format == LEHR_CITIES_UNKNOWN && two_way && one_way != LEHR_NO_ROW)
        return lehr_city_check(
            list->cities,
            lehr_table_refuse(table, one_way, list->cities->scanner->error,
                              "other legs are listed both ways, but not this one: give --format "
                              "legs if it serves both ways, or --format arcs if it is one-way"));
    bool mirror = format != LEHR_CITIES_ARCS && one_way != LEHR_NO_ROW;
    for (size_t row = 0; mirror && row < lehr_table_rows(table); row++)
        if (lehr_is_nan(*leg_of(list, row, true)))
            *leg_of(list, row, true) = *leg_of(list, row, false);
    for (size_t k = 0; k < list->size * list->size; k++)
        if (lehr_is_nan(list->distances[k]))
            list->distances[k] = INFINITY;
    lehr_add_text(&list->cities->fields, "input.convention", "%s; a tour uses only listed legs",
                  mirror ? "a leg that is listed one way serves both" : "each leg is one-way");
    return true;
}

lehr_problem *lehr_cities_from_legs(lehr_city_table *cities) {
    legs list = {.cities = cities};
    lehr_problem *problem = NULL;
    lehr_city_check(cities, lehr_table_links(cities->table, &cities->choices, LEHR_WEIGHT_NEEDED,
                                             &list.columns, cities->scanner->error));
    if (!cities->scanner->status && read_ends(&list) && keep_numbers(&list) &&
        check_dead_ends(&list) && read_costs(&list) && settle_directions(&list, cities->format)) {
        lehr_report_links(&cities->fields, &list.columns, "cost");
        problem = make_problem(cities, list.distances, list.size, &list.names, list.numbers);
        list.distances = NULL;
    }
    lehr_names_free(&list.names);
    free(list.ends);
    free(list.numbers);
    free(list.distances);
    return problem;
}
