#include "models/function/qp.h"

#include "models/function/algebra.h"

#include <math.h>

/* A limit holds to this share of the sizes in it. */
static const double ROUNDING = 1e-12;
/* A normal whose part outside the active ones' span is this small, squared, depends on them. */
static const double DEPENDENT = 1e-20;

void lehr_qp_lay_out(lehr_qp *qp, size_t n, size_t m, lehr_arena *arena) {
    LEHR_TAKE(arena, qp->factor, n * n);
    LEHR_TAKE(arena, qp->linear, n);
    LEHR_TAKE(arena, qp->rows, m * n);
    LEHR_TAKE(arena, qp->lower, n + m);
    LEHR_TAKE(arena, qp->upper, n + m);
    LEHR_TAKE(arena, qp->x, n);
    LEHR_TAKE(arena, qp->multipliers, n + m);
    LEHR_TAKE(arena, qp->active, n);
    LEHR_TAKE(arena, qp->sides, n + m);
    LEHR_TAKE(arena, qp->duals, n + 1);
    LEHR_TAKE(arena, qp->basis, n * n);
    LEHR_TAKE(arena, qp->triangle, n * n);
    LEHR_TAKE(arena, qp->image, n);
    LEHR_TAKE(arena, qp->fall, n);
}

/* The product of a limit's normal and a vector. */
static double along(const lehr_qp *qp, size_t limit, const double *vector) {
    if (limit < qp->n)
        return vector[limit];
    return lehr_dot(qp->rows + (limit - qp->n) * qp->n, vector, qp->n);
}

static double bound_of(const lehr_qp *qp, size_t limit, double side) {
    return side > 0 ? qp->lower[limit] : qp->upper[limit];
}

/* How far x falls short of one side of a limit. */
static double shortfall(const lehr_qp *qp, size_t limit, double side) {
    return side * (bound_of(qp, limit, side) - along(qp, limit, qp->x));
}

/* Starts from the minimum without limits. */
static void begin(lehr_qp *qp) {
    size_t n = qp->n;
    for (size_t i = 0; i < n; i++) {
        const double *row = qp->factor + i * n;
        double *inverse = memset(qp->basis + i * n, 0, n * sizeof *inverse);
        for (size_t j = 0; j < i; j++)
            lehr_add_scaled(inverse, -row[j] / row[i], qp->basis + j * n, j + 1);
        inverse[i] = 1 / row[i];
        qp->x[i] = -qp->linear[i];
    }
    lehr_solve_lower(qp->factor, qp->x, n);
    lehr_solve_upper(qp->factor, qp->x, n);
    memset(qp->sides, 0, (n + qp->m) * sizeof *qp->sides);
    qp->count = 0;
}

/* Finds the limit that is broken most, and its side. False if all hold. */
static bool find_broken(const lehr_qp *qp, size_t *limit, double *side) {
    double worst = ROUNDING * sqrt(lehr_dot(qp->x, qp->x, qp->n));
    *side = 0;
    for (size_t i = 0; i < qp->n + qp->m; i++) {
        if (qp->sides[i] != 0)
            continue;
        double value = along(qp, i, qp->x);
        double under = qp->lower[i] - value, over = value - qp->upper[i];
        if (under > worst || over > worst) {
            worst = fmax(under, over);
            *limit = i;
            *side = under > over ? 1 : -1;
        }
    }
    return *side != 0;
}

static void rotate_basis(lehr_qp *qp, size_t i, lehr_rotation rotation) {
    double *first = qp->basis + i * qp->n, *second = first + qp->n;
    for (size_t j = 0; j < qp->n; j++)
        lehr_rotate(rotation, &first[j], &second[j]);
}

/* Makes the limit active whose normal has the present image. */
static void activate(lehr_qp *qp, size_t limit, double side) {
    for (size_t i = qp->n - 1; i > qp->count; i--) {
        if (qp->image[i] == 0)
            continue;
        lehr_rotation rotation = lehr_rotation_for(qp->image[i - 1], qp->image[i]);
        lehr_rotate(rotation, &qp->image[i - 1], &qp->image[i]);
        rotate_basis(qp, i - 1, rotation);
    }
    memcpy(qp->triangle + qp->count * qp->n, qp->image, (qp->count + 1) * sizeof *qp->image);
    qp->active[qp->count++] = (uint32_t)limit;
    qp->sides[limit] = side;
}

static void release(lehr_qp *qp, size_t place) {
    size_t n = qp->n;
    qp->sides[qp->active[place]] = 0;
    memmove(qp->duals + place, qp->duals + place + 1, (qp->count - place) * sizeof *qp->duals);
    qp->count--;
    for (size_t j = place; j < qp->count; j++) {
        qp->active[j] = qp->active[j + 1];
        memcpy(qp->triangle + j * n, qp->triangle + (j + 1) * n, (j + 2) * sizeof *qp->triangle);
    }
    for (size_t j = place; j < qp->count; j++) {
        double *diagonal = qp->triangle + j * n + j;
        lehr_rotation rotation = lehr_rotation_for(diagonal[0], diagonal[1]);
        for (size_t later = j; later < qp->count; later++)
            lehr_rotate(rotation, &qp->triangle[later * n + j], &qp->triangle[later * n + j + 1]);
        rotate_basis(qp, j, rotation);
    }
}

/* Sets how fast each active dual falls as the new one grows. Returns how far that can grow before
 * one reaches 0, and which. */
static double dual_room(lehr_qp *qp, size_t *place) {
    double room = INFINITY;
    memcpy(qp->fall, qp->image, qp->count * sizeof *qp->fall);
    for (size_t j = qp->count; j-- > 0;) {
        const double *column = qp->triangle + j * qp->n;
        qp->fall[j] /= column[j];
        lehr_add_scaled(qp->fall, -qp->fall[j], column, j);
        if (qp->fall[j] > 0 && qp->duals[j] / qp->fall[j] < room) {
            room = qp->duals[j] / qp->fall[j];
            *place = j;
        }
    }
    return room;
}

/* Moves x until a broken limit holds, releasing others on the way. False if it cannot. */
static bool mend(lehr_qp *qp, size_t limit, double side) {
    size_t n = qp->n;
    qp->duals[qp->count] = 0;
    for (;;) {
        for (size_t i = 0; i < n; i++)
            qp->image[i] = side * along(qp, limit, qp->basis + i * n);
        size_t count = qp->count, place = 0;
        double outside = lehr_dot(qp->image + count, qp->image + count, n - count);
        bool movable = outside > DEPENDENT * lehr_dot(qp->image, qp->image, n);
        double needed = movable ? shortfall(qp, limit, side) / outside : INFINITY;
        double room = dual_room(qp, &place), length = fmin(needed, room);
        if (!(length < INFINITY))
            return false;
        for (size_t i = count; movable && i < n; i++)
            lehr_add_scaled(qp->x, length * qp->image[i], qp->basis + i * n, n);
        lehr_add_scaled(qp->duals, -length, qp->fall, count);
        qp->duals[count] += length;
        if (!(room < needed)) {
            activate(qp, limit, side);
            return true;
        }
        release(qp, place);
    }
}

/* The way from a distant start leaves rounding errors in x. This removes them from the active
 * limits. */
static void refine(lehr_qp *qp) {
    for (size_t j = 0; j < qp->count; j++) {
        const double *column = qp->triangle + j * qp->n;
        double error = shortfall(qp, qp->active[j], qp->sides[qp->active[j]]);
        qp->fall[j] = (error - lehr_dot(column, qp->fall, j)) / column[j];
    }
    lehr_add_rows(qp->x, qp->n, 1, qp->fall, qp->basis, qp->count, qp->n);
}

bool lehr_qp_solve(lehr_qp *qp) {
    enum { MOST_MENDS_PER_VARIABLE = 30 }; /* only rounding can make the method cycle */
    begin(qp);
    size_t limit = 0;
    double side;
    for (size_t mends = 0; find_broken(qp, &limit, &side); mends++) {
        if (mends > MOST_MENDS_PER_VARIABLE * qp->n || !mend(qp, limit, side))
            return false;
        refine(qp);
    }
    memset(qp->multipliers, 0, (qp->n + qp->m) * sizeof *qp->multipliers);
    for (size_t j = 0; j < qp->count; j++)
        qp->multipliers[qp->active[j]] = qp->sides[qp->active[j]] * qp->duals[j];
    return isfinite(lehr_dot(qp->x, qp->x, qp->n));
}
