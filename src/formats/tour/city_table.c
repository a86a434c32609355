/* Which kind of table the cities come in. */
#include "formats/tour/city_table.h"

#include "formats/table/links.h"
#include "formats/table/matrix.h"
#include "support/names.h"

/* Whether many of the second column's names are in the first too, as a country's are not. */
static bool share_names(lehr_city_table *cities, size_t first, size_t second) {
    const lehr_table *table = cities->table;
    lehr_names names = {0};
    size_t rows = lehr_table_rows(table), shared = 0;
    for (size_t row = 0; row < rows && !cities->scanner->status; row++)
        if (lehr_names_add(&names, lehr_table_text(table, row, first)) < 0)
            lehr_scan_out_of_memory(cities->scanner);
    for (size_t row = 0; row < rows; row++)
        shared += lehr_names_find(&names, lehr_table_text(table, row, second)) >= 0;
    lehr_names_free(&names);
    return 3 * shared >= rows; /* the three legs between three cities share one */
}

static bool has_two_columns_of_cities(lehr_city_table *cities) {
    size_t texts[2], count = 0;
    for (size_t c = 0; c < lehr_table_columns(cities->table) && count < 2; c++)
        if (!lehr_table_is_numeric(cities->table, c) && *lehr_table_text(cities->table, 0, c))
            texts[count++] = c;
    return count == 2 && share_names(cities, texts[0], texts[1]);
}

/* What --columns asks for, if that shows it. */
static lehr_city_format format_of_choices(lehr_city_table *cities) {
    const lehr_choices *choices = &cities->choices;
    for (size_t k = 0; k < choices->count; k++)
        if (*choices->items[k].role)
            return lehr_is_link_role(choices->items[k].role) ? LEHR_CITIES_LEGS
                                                             : LEHR_CITIES_UNKNOWN;
    bool named_ends = choices->count >= 2 &&
                      !lehr_table_is_numeric(cities->table, choices->items[0].column) &&
                      !lehr_table_is_numeric(cities->table, choices->items[1].column);
    if (choices->count == 1 || named_ends ||
        (choices->count == 3 && lehr_table_heads_links(cities->table)))
        return LEHR_CITIES_LEGS;
    return LEHR_CITIES_UNKNOWN;
}

static size_t count_positive(const lehr_table *table) {
    size_t count = 0;
    for (size_t row = 0; row < lehr_table_rows(table); row++)
        for (size_t c = 0; c < table->column_count; c++) {
            double value;
            count += !lehr_table_number(table, row, c, &value, NULL) && value > 0;
        }
    return count;
}

/* A table of points stays unknown: on a plane or the globe, as its headings say. */
static lehr_city_format recognise(lehr_city_table *cities) {
    const lehr_table *table = cities->table;
    if (cities->choices.count > 0)
        return format_of_choices(cities);
    lehr_squareness squareness = lehr_table_squareness(table);
    size_t rows = lehr_table_rows(table);
    if (squareness == LEHR_SQUARE_LABELLED)
        return LEHR_CITIES_MATRIX;
    bool points = lehr_table_heads_points(table);
    if (squareness == LEHR_SQUARE_HOLLOW && rows >= 3) {
        /* Three rows of three may be x, y and z, or numbers with x and y. */
        bool numbered = table->column_count == 3 && lehr_table_counts_rows(table, 0);
        if (rows >= LEHR_CLEAR_MATRIX || !(points || numbered))
            return LEHR_CITIES_MATRIX;
        if (count_positive(table) >= rows * (rows - 1))
            lehr_scan_fail(cities->scanner, "these three rows may be points or a matrix of "
                                            "distances: say which with --format xy or --format "
                                            "matrix");
    }
    /* Headings of coordinates give way only to both signs of legs. */
    bool headed = lehr_table_heads_links(table);
    if (points ? headed && has_two_columns_of_cities(cities)
               : headed || has_two_columns_of_cities(cities))
        return LEHR_CITIES_LEGS;
    return LEHR_CITIES_UNKNOWN;
}

static lehr_problem *make_problem(lehr_city_table *cities) {
    lehr_city_format format = cities->format ? cities->format : recognise(cities);
    if (cities->scanner->status)
        return NULL;
    if (format == LEHR_CITIES_MATRIX)
        return lehr_cities_from_matrix(cities);
    if (cities->table->doubtful) {
        lehr_city_check(cities, lehr_table_doubt_header(cities->table, cities->scanner->error));
        return NULL;
    }
    if (!lehr_city_check(cities, lehr_table_check_totals(cities->table, cities->scanner->error)))
        return NULL;
    if (format == LEHR_CITIES_LEGS || format == LEHR_CITIES_ARCS)
        return lehr_cities_from_legs(cities);
    return lehr_cities_from_points(cities);
}

lehr_problem *lehr_cities_from_table(lehr_scanner *scanner, const lehr_table *table,
                                     lehr_city_format format, const char *columns, bool from_zero) {
    lehr_city_table cities = {
        .scanner = scanner, .table = table, .format = format, .from_zero = from_zero};
    lehr_problem *problem = NULL;
    scanner->line = 0;
    lehr_add_fields(&cities.fields, &table->fields);
    if (lehr_city_check(&cities,
                        lehr_choices_read(&cities.choices, table, columns, scanner->error)))
        problem = make_problem(&cities);
    if (problem)
        lehr_add_fields(&problem->fields, &cities.fields);
    lehr_choices_free(&cities.choices);
    lehr_fields_free(&cities.fields);
    return problem;
}
