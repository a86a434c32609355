#include "models/constrained/polish/simplex.h"

#include <math.h>
#include <string.h>

/* The caller scales each row, and the costs, so that the largest coefficient is about 1. */
static const double BOUND_TOLERANCE = 1e-8;
static const double LEAST_SLOPE = 1e-10;
static const double LEAST_PIVOT = 1e-9;
/* Smaller entries are what rounding has left of zeros. */
static const double NEGLIGIBLE = 1e-13;
/* Steps for each variable, beyond which a solve is taken to be going round in circles. */
enum { MOST_STEPS_EACH = 20 };

void lehr_simplex_init(lehr_simplex *lp, int32_t rows, int32_t columns, lehr_store *store) {
    size_t variables = (size_t)rows + (size_t)columns;
    *lp = (lehr_simplex){.rows = rows, .columns = columns};
    LEHR_TAKE(store, lp->lower, variables);
    LEHR_TAKE(store, lp->upper, variables);
    LEHR_TAKE(store, lp->value, variables);
    LEHR_TAKE(store, lp->tableau, ((size_t)rows + 1) * (size_t)columns);
    LEHR_TAKE(store, lp->basic, rows);
    LEHR_TAKE(store, lp->nonbasic, columns);
    LEHR_TAKE(store, lp->slope, columns);
    LEHR_TAKE(store, lp->nonzero, columns);
}

void lehr_simplex_clear(lehr_simplex *lp) {
    size_t cells = ((size_t)lp->rows + 1) * (size_t)lp->columns;
    memset(lp->tableau, 0, cells * sizeof *lp->tableau);
    memset(lp->value, 0, ((size_t)lp->rows + (size_t)lp->columns) * sizeof *lp->value);
    for (int32_t column = 0; column < lp->columns; column++)
        lp->nonbasic[column] = column;
    for (int32_t row = 0; row < lp->rows; row++)
        lp->basic[row] = lp->columns + row;
    lp->work = 0;
}

void lehr_simplex_move(lehr_simplex *lp, int32_t column, double value) {
    double change = value - lp->value[lp->nonbasic[column]];
    if (change == 0)
        return;
    lp->value[lp->nonbasic[column]] = value;
    for (int32_t row = 0; row < lp->rows; row++)
        lp->value[lp->basic[row]] += change * lehr_simplex_row(lp, row)[column];
    lp->work += lp->rows;
}

/* 1 above its bounds, -1 below them, and otherwise 0. */
static int side_of(const lehr_simplex *lp, int32_t variable) {
    return (lp->value[variable] > lp->upper[variable] + BOUND_TOLERANCE) -
           (lp->value[variable] < lp->lower[variable] - BOUND_TOLERANCE);
}

static bool can_move(const lehr_simplex *lp, int32_t column, bool up) {
    int32_t variable = lp->nonbasic[column];
    return up ? lp->value[variable] < lp->upper[variable]
              : lp->value[variable] > lp->lower[variable];
}

/* Exchanges a basic variable and a nonbasic one. The tableau is mostly zeros, which are skipped. */
static void pivot(lehr_simplex *lp, int32_t row, int32_t column) {
    double *solved = lehr_simplex_row(lp, row), inverse = 1 / solved[column];
    int32_t count = 0;
    solved[column] = -1;
    for (int32_t other = 0; other < lp->columns; other++) {
        solved[other] = fabs(solved[other]) < NEGLIGIBLE ? 0 : -inverse * solved[other];
        lp->nonzero[count] = other;
        count += solved[other] != 0;
    }
    for (int32_t other = 0; other <= lp->rows; other++) {
        double *updated = lehr_simplex_row(lp, other), factor = updated[column];
        if (other == row)
            continue;
        updated[column] = 0;
        if (fabs(factor) < NEGLIGIBLE)
            continue;
        for (int32_t i = 0; i < count; i++)
            updated[lp->nonzero[i]] += factor * solved[lp->nonzero[i]];
        lp->work += count;
    }
    lp->work += lp->rows + lp->columns;
    int32_t leaving = lp->basic[row];
    lp->basic[row] = lp->nonbasic[column];
    lp->nonbasic[column] = leaving;
}

/* ---- The primal method, which can start anywhere. ---- */

/* The slopes of the sum of infeasibilities, or NULL if there are none. */
static const double *infeasibility_slopes(lehr_simplex *lp) {
    bool feasible = true;
    for (int32_t row = 0; row < lp->rows; row++) {
        int side = side_of(lp, lp->basic[row]);
        if (side == 0)
            continue;
        if (feasible)
            memset(lp->slope, 0, (size_t)lp->columns * sizeof *lp->slope);
        feasible = false;
        const double *coefficients = lehr_simplex_row(lp, row);
        for (int32_t column = 0; column < lp->columns; column++)
            lp->slope[column] += side * coefficients[column];
        lp->work += lp->columns;
    }
    return feasible ? NULL : lp->slope;
}

/* Dantzig's rule: the steepest column that can move downhill, or -1. */
static int32_t choose_column(lehr_simplex *lp, const double *slopes) {
    int32_t chosen = -1;
    double steepest = LEAST_SLOPE;
    for (int32_t column = 0; column < lp->columns; column++) {
        if (fabs(slopes[column]) > steepest && can_move(lp, column, slopes[column] < 0)) {
            chosen = column;
            steepest = fabs(slopes[column]);
        }
    }
    lp->work += lp->columns;
    return chosen;
}

/* The bound that stops a basic variable: for one that is outside, the first that it meets. */
static double bound_ahead(const lehr_simplex *lp, int32_t variable, double rate) {
    int side = side_of(lp, variable);
    if (side * rate > 0)
        return copysign(INFINITY, rate);
    return (rate > 0) == (side == 0) ? lp->upper[variable] : lp->lower[variable];
}

/* Harris's ratio test (1973): of the rows that stop the column within the tolerance, the one with
 * the largest pivot. Gives -1 if none does before *step, which is shortened otherwise. */
static int32_t choose_row(lehr_simplex *lp, int32_t column, double direction, double *step) {
    double reach = *step;
    for (int32_t row = 0; row < lp->rows; row++) {
        double rate = direction * lehr_simplex_row(lp, row)[column];
        if (fabs(rate) < LEAST_PIVOT)
            continue;
        double room = bound_ahead(lp, lp->basic[row], rate) - lp->value[lp->basic[row]];
        reach = fmin(reach, fmax(0, (room + copysign(BOUND_TOLERANCE / 2, rate)) / rate));
    }
    lp->work += 2 * lp->rows;
    if (reach >= *step)
        return -1;
    int32_t chosen = -1;
    double largest = 0;
    for (int32_t row = 0; row < lp->rows; row++) {
        double rate = direction * lehr_simplex_row(lp, row)[column];
        if (fabs(rate) < LEAST_PIVOT || fabs(rate) <= largest)
            continue;
        double ratio = (bound_ahead(lp, lp->basic[row], rate) - lp->value[lp->basic[row]]) / rate;
        if (ratio <= reach) {
            chosen = row;
            largest = fabs(rate);
            *step = fmax(ratio, 0);
        }
    }
    return chosen;
}

/* False if nothing stops the column. */
static bool take_step(lehr_simplex *lp, int32_t column, double direction) {
    int32_t variable = lp->nonbasic[column];
    double bound = direction > 0 ? lp->upper[variable] : lp->lower[variable];
    double step = fabs(bound - lp->value[variable]);
    int32_t row = choose_row(lp, column, direction, &step);
    if (!isfinite(step))
        return false;
    lehr_simplex_move(lp, column, row < 0 ? bound : lp->value[variable] + direction * step);
    if (row >= 0)
        pivot(lp, row, column);
    return true;
}

/* ---- The dual method, which after a change of bounds needs few steps. ---- */

/* Puts each nonbasic variable within its bounds, and on the one that its cost favours if that is
 * finite. If all are, the objective is a lower bound on the optimum, and this returns true. */
static bool place_nonbasics(lehr_simplex *lp) {
    const double *costs = lehr_simplex_row(lp, lp->rows);
    bool bounding = true;
    for (int32_t column = 0; column < lp->columns; column++) {
        int32_t variable = lp->nonbasic[column];
        double lower = lp->lower[variable], upper = lp->upper[variable];
        double value = lp->value[variable], favoured = costs[column] > 0 ? lower : upper;
        if (fabs(costs[column]) > LEAST_SLOPE) {
            bounding &= isfinite(favoured) != 0;
            value = isfinite(favoured) ? favoured : value;
        }
        if (value < lower)
            value = lower;
        lehr_simplex_move(lp, column, value < upper ? value : upper);
    }
    lp->work += lp->columns;
    return bounding;
}

double lehr_simplex_objective(const lehr_simplex *lp) {
    const double *costs = lehr_simplex_row(lp, lp->rows);
    double objective = 0;
    for (int32_t column = 0; column < lp->columns; column++)
        objective += costs[column] * lp->value[lp->nonbasic[column]];
    return objective;
}

/* The row whose variable is farthest outside its bounds, or -1. */
static int32_t worst_row(const lehr_simplex *lp) {
    int32_t worst = -1;
    double farthest = BOUND_TOLERANCE;
    for (int32_t row = 0; row < lp->rows; row++) {
        int32_t variable = lp->basic[row];
        double distance = fmax(lp->value[variable] - lp->upper[variable],
                               lp->lower[variable] - lp->value[variable]);
        if (distance > farthest) {
            worst = row;
            farthest = distance;
        }
    }
    return worst;
}

/* The column that moves the row by `needed` at the least cost, or -1. The slack on the cost favours
 * a large pivot among near ties. */
static int32_t cheapest_column(const lehr_simplex *lp, int32_t row, double needed) {
    const double *rates = lehr_simplex_row(lp, row), *costs = lehr_simplex_row(lp, lp->rows);
    int32_t chosen = -1;
    double cheapest = INFINITY;
    for (int32_t column = 0; column < lp->columns; column++) {
        double rate = fabs(rates[column]), cost = fabs(costs[column]) + LEAST_SLOPE / 2;
        if (rate < LEAST_PIVOT || cost >= cheapest * rate ||
            !can_move(lp, column, rates[column] * needed > 0))
            continue;
        chosen = column;
        cheapest = cost / rate;
    }
    return chosen;
}

/* False if the row cannot be mended. */
static bool take_dual_step(lehr_simplex *lp, int32_t row, double *objective) {
    int32_t variable = lp->basic[row];
    double bound = side_of(lp, variable) > 0 ? lp->upper[variable] : lp->lower[variable];
    double needed = bound - lp->value[variable];
    int32_t column = cheapest_column(lp, row, needed);
    lp->work += lp->rows + lp->columns;
    if (column < 0)
        return false;
    double step = needed / lehr_simplex_row(lp, row)[column];
    *objective += step * lehr_simplex_row(lp, lp->rows)[column];
    lehr_simplex_move(lp, column, lp->value[lp->nonbasic[column]] + step);
    lp->value[variable] = bound;
    pivot(lp, row, column);
    return true;
}

/* ---- Both together. ---- */

bool lehr_simplex_solve(lehr_simplex *lp, double cutoff, double effort, lehr_halt halt) {
    bool dual = place_nonbasics(lp);
    double objective = lehr_simplex_objective(lp);
    int64_t most_steps = MOST_STEPS_EACH * ((int64_t)lp->rows + lp->columns);
    for (int64_t step = 0; step <= most_steps && lp->work < effort && !lehr_halted(halt); step++) {
        if (dual && objective > cutoff)
            return false;
        int32_t row = dual && step < most_steps / 2 ? worst_row(lp) : -1;
        dual = row >= 0;
        if (dual) {
            if (!take_dual_step(lp, row, &objective))
                return false;
            continue;
        }
        const double *infeasibility = infeasibility_slopes(lp);
        const double *slopes = infeasibility ? infeasibility : lehr_simplex_row(lp, lp->rows);
        int32_t column = choose_column(lp, slopes);
        if (column < 0)
            return !infeasibility;
        if (!take_step(lp, column, slopes[column] < 0 ? 1 : -1))
            return false;
    }
    return false;
}
