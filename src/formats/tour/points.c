/* A table with a row for each city: finding what its columns mean. */
#include "formats/tour/city_table.h"

#include "formats/tour/tsplib.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum role { X, Y, Z, LATITUDE, LONGITUDE, NUMBER, NAME, ROLES } role;

static const char *const role_words[ROLES][6] = {
    [X] = {"x", "xcoord", "easting"},
    [Y] = {"y", "ycoord", "northing"},
    [Z] = {"z", "zcoord"},
    [LATITUDE] = {"latitude", "lat"},
    [LONGITUDE] = {"longitude", "lon", "lng", "long"},
    [NUMBER] = {"id", "node", "cityid", "index"},
    [NAME] = {"name", "city", "label", "town", "place"},
};

#define CHOOSE "--columns x=A,y=B for a plane, or --columns lat=A,lon=B for degrees"

typedef struct columns {
    lehr_city_table *cities;
    const lehr_table *table;
    size_t of[ROLES];
    size_t axis[3], dimensions;
    bool globe;
} columns;

static bool has_pair(const size_t *of, role first) {
    return of[first] != LEHR_NO_COLUMN && of[first + 1] != LEHR_NO_COLUMN &&
           of[first] != of[first + 1];
}

bool lehr_table_heads_points(const lehr_table *table) {
    size_t of[ROLES], rival;
    for (role r = 0; r < ROLES; r++)
        of[r] = lehr_table_headed(table, role_words[r], &rival);
    return has_pair(of, X) || has_pair(of, LATITUDE);
}

static lehr_likeness likeness(const columns *found, role wanted) {
    size_t column = found->of[wanted];
    if (column == LEHR_NO_COLUMN)
        return LEHR_UNLIKE;
    return lehr_likeness_to(lehr_table_name(found->table, column), role_words[wanted]);
}

static void find_headed_axes(columns *found) {
    for (role r = 0; r < NUMBER; r++) {
        size_t rival, best = found->of[r] = lehr_table_headed(found->table, role_words[r], &rival);
        if (rival != LEHR_NO_COLUMN)
            lehr_scan_fail(found->cities->scanner,
                           "the columns \"%s\" and \"%s\" could each be %s: choose with " CHOOSE,
                           lehr_table_name(found->table, best),
                           lehr_table_name(found->table, rival), role_words[r][0]);
    }
    if (likeness(found, Z) < likeness(found, X)) /* a "z score" beside x and y is no height */
        found->of[Z] = LEHR_NO_COLUMN;
}

/* Takes the columns that have roles, and lists those without in `axis`. */
static bool take_choices(columns *found) {
    const lehr_choices *choices = &found->cities->choices;
    for (size_t k = 0; k < choices->count; k++) {
        const lehr_choice *choice = &choices->items[k];
        role r = 0;
        while (r < ROLES && lehr_likeness_to(choice->role, role_words[r]) != LEHR_IS_WORD)
            r++;
        if (r < ROLES)
            found->of[r] = choice->column;
        else if (!*choice->role && !lehr_table_is_numeric(found->table, choice->column))
            found->of[NAME] = choice->column;
        else if (!*choice->role && found->dimensions < 3)
            found->axis[found->dimensions++] = choice->column;
        else
            return lehr_city_check(found->cities,
                                   lehr_fail(found->cities->scanner->error, LEHR_ERROR_USAGE,
                                             "--columns takes two or three coordinates, or roles "
                                             "among x, y, z, lat, lon, name and id"));
    }
    return true;
}

static bool all_within(const lehr_table *table, size_t column, double limit) {
    for (size_t row = 0; row < lehr_table_rows(table); row++) {
        double value;
        if (!lehr_table_number(table, row, column, &value, NULL) && fabs(value) > limit)
            return false;
    }
    return true;
}

static bool may_be_degrees(const columns *found) {
    const lehr_table *table = found->table;
    const size_t *axis = found->axis;
    return found->dimensions == 2 && all_within(table, axis[0], 360) &&
           all_within(table, axis[1], 360) &&
           (all_within(table, axis[0], 90) || all_within(table, axis[1], 90));
}

static bool starts_with(const columns *found, size_t axis, const char *start) {
    return strncasecmp(lehr_table_name(found->table, found->axis[axis]), start, strlen(start)) == 0;
}

/* Many languages begin latitude and longitude as English does. Puts the latitude first. */
static bool order_degrees(columns *found) {
    if (found->dimensions == 2 && starts_with(found, 0, "lon") && starts_with(found, 1, "lat")) {
        size_t longitude = found->axis[0];
        found->axis[0] = found->axis[1];
        found->axis[1] = longitude;
    }
    return found->dimensions == 2 && starts_with(found, 0, "lat") && starts_with(found, 1, "lon");
}

/* For coordinates that --columns lists without roles. */
static void settle_listed_axes(columns *found) {
    lehr_scanner *scanner = found->cities->scanner;
    lehr_city_format format = found->cities->format;
    bool degrees = format != LEHR_CITIES_XY && order_degrees(found);
    bool plane = lehr_likeness_to(lehr_table_name(found->table, found->axis[0]), role_words[X]);
    found->globe = degrees || format == LEHR_CITIES_LATLON;
    if (found->dimensions < 2 || (found->globe && found->dimensions > 2))
        lehr_scan_fail(scanner, "--columns needs two coordinates, or three in space");
    else if (format != LEHR_CITIES_UNKNOWN || degrees || plane)
        return;
    else if (found->dimensions == 3)
        lehr_scan_fail(scanner, "three columns of numbers may be points in space or legs with "
                                "their costs: add --format xy or --format legs");
    else if (may_be_degrees(found))
        lehr_scan_fail(scanner, "the columns may lie on a plane, or be latitude and longitude: add "
                                "--format xy or --format latlon");
}

/* Real places have names of letters, and degrees with decimals. */
static bool looks_like_places(const columns *found) {
    size_t name = 0;
    while (name < found->table->column_count && lehr_table_is_numeric(found->table, name))
        name++;
    if (name == found->table->column_count || !may_be_degrees(found))
        return false;
    size_t rows = lehr_table_rows(found->table), places = 0;
    for (size_t row = 0; row < rows; row++) {
        const char *text = lehr_table_text(found->table, row, name);
        double value;
        places += strlen(text) > 2 && !strpbrk(text, "0123456789") &&
                  !lehr_table_number(found->table, row, found->axis[0], &value, NULL) &&
                  value != floor(value) && fabs(value) > 1;
    }
    return 2 * places > rows;
}

/* Such as "Latitude (deg) Longitude (deg)", which blanks cut into too many cells for a header. */
static bool title_mentions_degrees(const lehr_table *table) {
    for (size_t record = 0; record < table->start; record++)
        for (size_t c = 0; c < table->records.items[record].count; c++)
            if (lehr_likeness_to(lehr_record_cell(&table->records, record, c),
                                 role_words[LATITUDE]))
                return true;
    return false;
}

/* Without telling names, the coordinates must be the only two columns of numbers but a counter. */
static void find_unnamed_axes(columns *found) {
    const lehr_table *table = found->table;
    lehr_scanner *scanner = found->cities->scanner;
    size_t numeric[3] = {0}, count = 0;
    for (size_t column = 0; column < table->column_count; column++)
        if (column != found->of[NUMBER] && lehr_table_is_numeric(table, column) && count++ < 3)
            numeric[count - 1] = column;
    bool counter = count == 3 && lehr_table_counts_rows(table, numeric[0]);
    if (count != 2 && !counter) {
        lehr_scan_fail(
            scanner,
            "expected TSPLIB, a square matrix, legs, or two columns of coordinates, but "
            "%zu %s numbers in %zu rows: give --format matrix or --format legs; or " CHOOSE,
            count, count == 1 ? "column holds" : "columns hold", lehr_table_rows(table));
        return;
    }
    if (counter)
        found->of[NUMBER] = numeric[0];
    found->axis[0] = numeric[counter];
    found->axis[1] = numeric[counter + 1];
    found->dimensions = 2;
    found->globe = found->cities->format == LEHR_CITIES_LATLON;
    if (found->globe)
        order_degrees(found);
    if (found->cities->format != LEHR_CITIES_UNKNOWN)
        return;
    if (!lehr_table_is_unlabelled(table))
        lehr_scan_fail(scanner,
                       "lehr does not know the headings %s: name the coordinates with " CHOOSE,
                       lehr_table_headings(table).text);
    else if (looks_like_places(found) || title_mentions_degrees(table))
        lehr_scan_fail(scanner, "the columns have no headings, and may be degrees: give --format "
                                "latlon for latitude then longitude, or --format xy for a plane");
}

/* On a map, x is the longitude. */
static void take_axes(columns *found, bool degrees) {
    const size_t *of = found->of;
    lehr_city_format format = found->cities->format;
    found->globe = format == LEHR_CITIES_UNKNOWN ? degrees : format == LEHR_CITIES_LATLON;
    size_t across = degrees ? of[LONGITUDE] : of[X], up = degrees ? of[LATITUDE] : of[Y];
    found->axis[0] = found->globe ? up : across;
    found->axis[1] = found->globe ? across : up;
    found->axis[2] = of[Z];
    found->dimensions = degrees || found->globe || of[Z] == LEHR_NO_COLUMN ? 2 : 3;
}

static bool any_axis(const columns *found) {
    for (role r = 0; r < NUMBER; r++)
        if (found->of[r] != LEHR_NO_COLUMN)
            return true;
    return false;
}

static void find_axes(columns *found) {
    lehr_scanner *scanner = found->cities->scanner;
    lehr_city_format format = found->cities->format;
    if (found->dimensions > 0) {
        settle_listed_axes(found);
        return;
    }
    bool chosen = any_axis(found);
    if (!chosen)
        find_headed_axes(found);
    bool plane = has_pair(found->of, X), globe = has_pair(found->of, LATITUDE);
    if (plane && globe && format == LEHR_CITIES_UNKNOWN)
        lehr_scan_fail(scanner, "the table has both x, y and latitude, longitude: choose with "
                                "--format xy or --format latlon");
    else if (plane || globe)
        take_axes(found, globe && (!plane || format == LEHR_CITIES_LATLON));
    else if (chosen)
        lehr_scan_fail(scanner, "a city needs two coordinates: give " CHOOSE);
    else if (format == LEHR_CITIES_UNKNOWN &&
             (likeness(found, LATITUDE) || likeness(found, LONGITUDE)))
        lehr_scan_fail(scanner, "only one of the columns latitude and longitude is there: name "
                                "both with --columns lat=A,lon=B");
    else
        find_unnamed_axes(found);
}

static bool read_points(const columns *found, double *points) {
    const lehr_table *table = found->table;
    lehr_error *error = found->cities->scanner->error;
    for (size_t axis = 0; axis < found->dimensions; axis++)
        if (!lehr_city_check(found->cities,
                             lehr_table_numbers(table, found->axis[axis], points + axis,
                                                found->dimensions, error)))
            return false;
    for (size_t i = 0; found->globe && i < 2 * lehr_table_rows(table); i++)
        if (fabs(points[i]) > (i % 2 ? 360 : 90))
            return lehr_city_check(
                found->cities, lehr_table_refuse(table, i / 2, error, "%g is not a %s in degrees",
                                                 points[i], i % 2 ? "longitude" : "latitude"));
    return true;
}

static bool is_axis(const columns *found, size_t column) {
    for (size_t axis = 0; axis < found->dimensions; axis++)
        if (found->axis[axis] == column)
            return true;
    return false;
}

/* Takes the nodes' numbers from their column if it has only such; otherwise counts the rows. */
static bool read_numbers(const columns *found, int32_t *numbers) {
    size_t rows = lehr_table_rows(found->table), column = found->of[NUMBER];
    bool own = column != LEHR_NO_COLUMN && !is_axis(found, column) && !found->cities->from_zero;
    for (size_t row = 0; own && row < rows; row++) {
        double value;
        own = !lehr_table_number(found->table, row, column, &value, NULL) && value >= 0 &&
              value <= INT32_MAX && value == trunc(value);
        numbers[row] = own ? (int32_t)value : 0;
    }
    for (size_t row = 0; !own && row < rows; row++)
        numbers[row] = (int32_t)row + !found->cities->from_zero;
    return own;
}

static size_t find_names(const columns *found, bool numbered) {
    size_t name = found->of[NAME], number = found->of[NUMBER];
    if (name != LEHR_NO_COLUMN && !is_axis(found, name) && !(numbered && name == number))
        return name;
    for (size_t column = 0; column < lehr_table_columns(found->table); column++)
        if (!lehr_table_is_numeric(found->table, column) &&
            *lehr_table_text(found->table, 0, column))
            return column;
    return numbered || is_axis(found, number) ? LEHR_NO_COLUMN : number;
}

static lehr_problem *number_and_name(const columns *found, const double *points, int32_t *numbers) {
    const lehr_table *table = found->table;
    lehr_scanner *scanner = found->cities->scanner;
    size_t rows = lehr_table_rows(table), name = find_names(found, read_numbers(found, numbers));
    bool named = name != LEHR_NO_COLUMN;
    bool written = named && table->columns[name].numbers; /* such names have no text yet */
    const char **names = lehr_alloc(named ? rows : 0, sizeof *names);
    lehr_spare *spares = lehr_alloc(written ? rows : 0, sizeof *spares);
    lehr_problem *problem = NULL;
    if (!names || !spares) {
        lehr_scan_out_of_memory(scanner);
    } else if (!named ||
               lehr_city_check(found->cities, lehr_table_check_text(table, name, scanner->error))) {
        for (size_t row = 0; named && row < rows; row++)
            names[row] = lehr_table_label(table, row, name, written ? spares + row : NULL);
        problem = lehr_numbered_cities(scanner, points, rows, found->dimensions,
                                       found->globe ? "great-circle" : "euclidean", numbers,
                                       named ? names : NULL);
    }
    free(names);
    free(spares);
    return problem;
}

static void report_axes(const columns *found) {
    char third[40] = "";
    if (found->dimensions == 3)
        snprintf(third, sizeof third, ", z in %zu", found->axis[2] + 1);
    lehr_add_text(&found->cities->fields, "input.columns", "%s in column %zu, %s in %zu%s",
                  found->globe ? "latitude" : "x", found->axis[0] + 1,
                  found->globe ? "longitude" : "y", found->axis[1] + 1, third);
}

lehr_problem *lehr_cities_from_points(lehr_city_table *cities) {
    columns found = {.cities = cities, .table = cities->table};
    size_t rival, rows = lehr_table_rows(cities->table);
    for (role r = 0; r < ROLES; r++)
        found.of[r] =
            r < NUMBER ? LEHR_NO_COLUMN : lehr_table_headed(found.table, role_words[r], &rival);
    if (take_choices(&found))
        find_axes(&found);
    if (cities->scanner->status)
        return NULL;
    report_axes(&found);
    double *points = lehr_alloc(rows, found.dimensions * sizeof *points);
    int32_t *numbers = lehr_alloc(rows, sizeof *numbers);
    lehr_problem *problem = NULL;
    if (!points || !numbers)
        lehr_scan_out_of_memory(cities->scanner);
    else if (read_points(&found, points))
        problem = number_and_name(&found, points, numbers);
    free(points);
    free(numbers);
    return problem;
}
