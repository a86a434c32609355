/* The box that the moves see. A *point* has a coordinate for each variable that is not fixed, the
 * real ones first; a log-scaled variable's coordinate is its logarithm, and a listed one's is its
 * place in the list. `x` is the user's array. */
#ifndef LEHR_FUNCTION_SPACE_H
#define LEHR_FUNCTION_SPACE_H

#include "models/function/algebra.h"
#include "support/archive.h"

#include <lehr/function.h>
#include <math.h>

/* Further kinds of axis. A range wider than 1e10 about 0 stands for "no bound", and is searched
 * evenly over the decades on either side, at the coordinate sign(x) ln(1 + |x|). A fit's axes are
 * never vast, since that would make 1 a special size, and its polish needs no scale. */
enum { LEHR_VARIABLE_VAST = 8, LEHR_VARIABLE_LISTED = 16 };

typedef struct lehr_axis {
    double low, high, width; /* an integer's reach half a unit past its bounds */
    double finest;           /* no smaller step is worth taking */
    uint32_t variable;
    int kind;
} lehr_axis;

typedef struct lehr_space {
    const lehr_function_spec *spec;
    lehr_axis *axes;
    size_t count, reals;
    bool direct;    /* a point is the same as its x */
    bool unbounded; /* some axis of a fit is so wide that it stands for "no bound" */
} lehr_space;

bool lehr_space_init(lehr_space *space, const lehr_function_spec *spec);
void lehr_space_free(lehr_space *space);

/* The place of the first value in a sorted list that is not below this one, or else of the last. */
size_t lehr_choices_place(const lehr_choices *choices, double value);

/* The variable's value at coordinate t, which is within the axis. */
double lehr_space_value(const lehr_space *space, const lehr_axis *axis, double t);
void lehr_space_to_x(const lehr_space *space, const double *point, double *x);
void lehr_space_to_point(const lehr_space *space, const double *x, double *point);

/* The change in the variable's value, `x`, per unit of a real axis's coordinate. */
double lehr_axis_stretch(const lehr_axis *axis, double x);

/* Whether the coordinate itself is a whole number. */
static inline bool lehr_axis_whole(const lehr_axis *axis) {
    return (axis->kind & (LEHR_VARIABLE_INTEGER | LEHR_VARIABLE_LOG)) == LEHR_VARIABLE_INTEGER;
}

/* Reflects t, from however far, into the axis. */
double lehr_axis_reflect(const lehr_axis *axis, double t);

/* Makes a proposal a coordinate. Symmetric proposals stay symmetric. */
static inline double lehr_axis_fold(const lehr_axis *axis, double t) {
    if (!(t >= axis->low && t <= axis->high))
        t = lehr_axis_reflect(axis, t);
    return lehr_axis_whole(axis) ? lehr_clamp(rint(t), axis->low + 0.5, axis->high - 0.5) : t;
}

/* From the middle of the axis, as a share of its width. */
static inline double lehr_axis_offset(const lehr_axis *axis, double t) {
    return (t - axis->low) / axis->width - 0.5;
}

/* Whether t is on a bound that keeps it from going down this slope. */
static inline bool lehr_axis_holds(const lehr_axis *axis, double t, double slope) {
    return (t <= axis->low && slope > 0) || (t >= axis->high && slope < 0);
}

/* Bounds are often set many times wider than the values that matter, so random coordinates are not
 * always uniform. */
typedef struct lehr_prior {
    int octaves;    /* they are drawn towards the value nearest zero by up to 2^octaves, */
    bool about_one; /* or on an axis without real bounds, within that factor of 1 */
} lehr_prior;

#define LEHR_UNIFORM ((lehr_prior){0})

lehr_prior lehr_prior_draw(const lehr_space *space, lehr_random *random);
double lehr_axis_draw(const lehr_axis *axis, lehr_random *random, lehr_prior prior);

/* Saves or loads a point. Whatever is loaded, it ends up in the box. */
void lehr_archive_point(lehr_archive *archive, const lehr_space *space, double *point);

#endif
