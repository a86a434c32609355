#include "models/tour/space.h"

#include "support/finite.h"
#include "support/memory.h"

#include <string.h>
#include <strings.h>

typedef struct metric_row {
    const char *name;
    int dimensions;
    lehr_norm norm;
    lehr_rounding rounding;
} metric_row;

static const metric_row metrics[] = {
    {"euclidean", 0, LEHR_NORM_PLANE, LEHR_ROUND_NONE},
    {"manhattan", 0, LEHR_NORM_MANHATTAN, LEHR_ROUND_NONE},
    {"maximum", 0, LEHR_NORM_MAXIMUM, LEHR_ROUND_NONE},
    {"great-circle", 2, LEHR_NORM_SPHERE, LEHR_ROUND_NONE},
    {"EUC_2D", 2, LEHR_NORM_PLANE, LEHR_ROUND_NEAREST},
    {"EUC_3D", 3, LEHR_NORM_PLANE, LEHR_ROUND_NEAREST},
    {"CEIL_2D", 2, LEHR_NORM_PLANE, LEHR_ROUND_UP},
    {"CEIL_3D", 3, LEHR_NORM_PLANE, LEHR_ROUND_UP},
    {"MAN_2D", 2, LEHR_NORM_MANHATTAN, LEHR_ROUND_NEAREST},
    {"MAN_3D", 3, LEHR_NORM_MANHATTAN, LEHR_ROUND_NEAREST},
    {"MAX_2D", 2, LEHR_NORM_MAXIMUM, LEHR_ROUND_NEAREST},
    {"MAX_3D", 3, LEHR_NORM_MAXIMUM, LEHR_ROUND_NEAREST},
    {"ATT", 2, LEHR_NORM_ATT, LEHR_ROUND_UP},
    {"GEO", 2, LEHR_NORM_SPHERE, LEHR_ROUND_ABOVE},
};

static const double EARTH_MEAN_RADIUS = 6371.0088, TSPLIB_RADIUS = 6378.388, TSPLIB_PI = 3.141592;

static const metric_row *find_metric(const char *name) {
    for (size_t i = 0; i < sizeof metrics / sizeof *metrics; i++)
        if (strcasecmp(name, metrics[i].name) == 0)
            return &metrics[i];
    return NULL;
}

int lehr_metric_dimensions(const char *metric) {
    const metric_row *row = find_metric(metric);
    return row ? row->dimensions : -1;
}

/* GEO writes degrees.minutes. Its published optima truncate the degrees. */
static double radians(double angle, bool tsplib) {
    if (!tsplib)
        return angle * (M_PI / 180);
    double degrees = trunc(angle);
    return TSPLIB_PI * (degrees + 5 * (angle - degrees) / 3) / 180;
}

static lehr_status place_on_sphere(lehr_space *space, const double *angles, lehr_error *error) {
    bool tsplib = space->rounding != LEHR_ROUND_NONE;
    space->radius = tsplib ? TSPLIB_RADIUS : EARTH_MEAN_RADIUS;
    for (size_t i = 0; i < (size_t)space->size; i++) {
        const double *angle = angles + 2 * i;
        if (!tsplib && (fabs(angle[0]) > 90 || fabs(angle[1]) > 360))
            return lehr_fail(error, LEHR_ERROR_INPUT,
                             "city %zu: latitude %g, longitude %g is no place on the globe", i,
                             angle[0], angle[1]);
        double latitude = radians(angle[0], tsplib), longitude = radians(angle[1], tsplib);
        double *point = space->points + 3 * i;
        point[0] = cos(latitude) * cos(longitude);
        point[1] = cos(latitude) * sin(longitude);
        point[2] = sin(latitude);
    }
    return LEHR_OK;
}

void lehr_locate(const lehr_space *space, int32_t a, double *coordinates) {
    const double *point = space->points + (size_t)a * space->dimensions;
    if (space->norm != LEHR_NORM_SPHERE) {
        memcpy(coordinates, point, space->dimensions * sizeof *point);
        return;
    }
    /* Rounded, so that 48.85 comes back as 48.85. */
    coordinates[0] = round(atan2(point[2], hypot(point[0], point[1])) * (180e10 / M_PI)) / 1e10;
    coordinates[1] = round(atan2(point[1], point[0]) * (180e10 / M_PI)) / 1e10;
}

/* Squares must neither overflow nor vanish, and whole lengths must add up exactly. */
static lehr_status check_extent(const lehr_space *space, lehr_error *error) {
    double extent = 0;
    for (size_t i = 0; i < (size_t)space->size * space->dimensions; i++)
        extent = fmax(extent, fabs(space->points[i] - space->points[i % space->dimensions]));
    double most = space->rounding == LEHR_ROUND_NONE ? 1e150 : 1e15 / space->size;
    if (extent > most || (extent > 0 && extent < 1e-140))
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "the coordinates span %g, outside the range from 1e-140 to %g: rescale "
                         "them",
                         extent, most);
    return LEHR_OK;
}

lehr_status lehr_space_of_points(lehr_space *space, const double *coordinates, int32_t size,
                                 size_t dimensions, const char *metric, lehr_error *error) {
    const metric_row *row = find_metric(metric);
    if (!row)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "unknown metric \"%s\": use euclidean, manhattan, maximum, great-circle "
                         "or a TSPLIB type such as EUC_2D",
                         metric);
    if (row->dimensions ? dimensions != (size_t)row->dimensions : dimensions < 2 || dimensions > 3)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the metric %s takes %s coordinates, not %zu",
                         row->name, (const char *[]){"2 or 3", "", "2", "3"}[row->dimensions],
                         dimensions);
    for (size_t i = 0; i < size * dimensions; i++)
        if (!lehr_is_finite(coordinates[i]))
            return lehr_fail(error, LEHR_ERROR_INPUT, "city %zu has the coordinate %s",
                             i / dimensions, lehr_spell_nonfinite(coordinates[i]));
    *space = (lehr_space){
        .norm = row->norm == LEHR_NORM_PLANE && dimensions == 3 ? LEHR_NORM_SOLID : row->norm,
        .rounding = row->rounding,
        .size = size,
        .dimensions = row->norm == LEHR_NORM_SPHERE ? 3 : (int)dimensions,
    };
    space->points = lehr_alloc(size, space->dimensions * sizeof *space->points);
    if (!space->points)
        return lehr_out_of_memory(error);
    if (row->norm == LEHR_NORM_SPHERE)
        return place_on_sphere(space, coordinates, error);
    memcpy(space->points, coordinates, size * dimensions * sizeof *coordinates);
    return check_extent(space, error);
}

static double between_points(const lehr_space *space, int32_t a, int32_t b) {
    const double *p = space->points + (size_t)a * space->dimensions;
    const double *q = space->points + (size_t)b * space->dimensions;
    double x = fabs(p[0] - q[0]), y = fabs(p[1] - q[1]);
    double z = space->dimensions == 3 ? fabs(p[2] - q[2]) : 0;
    double square = x * x + y * y + z * z, larger = x > y ? x : y;
    switch (space->norm) {
    case LEHR_NORM_ATT:
        return sqrt(square / 10);
    case LEHR_NORM_MANHATTAN:
        return x + y + z;
    case LEHR_NORM_MAXIMUM:
        return larger > z ? larger : z;
    case LEHR_NORM_SPHERE: /* from the chord, which stays accurate for short arcs */
        return 2 * space->radius * asin(square < 4 ? sqrt(square) / 2 : 1);
    default:
        return sqrt(square);
    }
}

static bool adjacent(const lehr_space *space, int32_t a, int32_t b) {
    const int32_t *list = space->adjacent + space->first[a];
    size_t count = space->first[a + 1] - space->first[a];
    for (; count > 1; count -= count / 2)
        list += list[count / 2] <= b ? count / 2 : 0;
    return count == 1 && *list == b;
}

double lehr_rare_distance(const lehr_space *space, int32_t a, int32_t b) {
    switch (space->norm) {
    case LEHR_NORM_MATRIX:
        return space->matrix[(size_t)a * space->size + b];
    case LEHR_NORM_GRAPH:
        return !adjacent(space, a, b);
    default:
        return lehr_round_distance(between_points(space, a, b), space->rounding);
    }
}
