/* The primal-dual hybrid gradient method, with the diagonal steps of Pock and Chambolle (2011),
 * the primal weight of Applegate et al. (2021), and the restarted, reflected Halpern iteration of
 * Lu and Yang (2024). An iteration is two passes over the entries, and nothing is factorised. */
#include "models/constrained/relaxation.h"

#include "models/constrained/lists.h"

#include <math.h>
#include <string.h>

enum {
    EQUILIBRATIONS = 4,
    MOST_ITERATIONS = 20000,
};
static const double RESTART_DECAY = 0.2, RESTART_SHARE = 0.36; /* as in the papers */
/* Shares of the first residual: prices need few digits. */
static const double ENOUGH = 1e-6, USABLE = 1e-2;

/* The variables' side, or the rows'. */
typedef struct side {
    int32_t count;
    double *now, *next, *anchor;
    double *step, *scale;
} side;

typedef struct solver {
    const lehr_constrained *problem;
    side primal, dual;
    double *cost, *gradient;
    double weight; /* of the dual side's steps against the primal's */
} solver;

static double clamp(double value, double lower, double upper) {
    value = value < lower ? lower : value;
    return value > upper ? upper : value;
}

static void take_side(side *s, int32_t count, double *next, lehr_store *store) {
    *s = (side){.count = count, .next = next};
    LEHR_TAKE(store, s->now, count);
    LEHR_TAKE(store, s->anchor, count);
    LEHR_TAKE(store, s->step, count);
    LEHR_TAKE(store, s->scale, count);
}

/* Leaves in `step` the largest or the sum of the scaled entries of each row and column. */
static void measure_entries(solver *s, bool largest) {
    const lehr_constrained *problem = s->problem;
    memset(s->primal.step, 0, (size_t)s->primal.count * sizeof(double));
    memset(s->dual.step, 0, (size_t)s->dual.count * sizeof(double));
    for (int32_t row = 0; row < problem->rows; row++)
        for (size_t e = problem->first_entry[row]; e < problem->first_entry[row + 1]; e++) {
            double *across = &s->dual.step[row], *down = &s->primal.step[problem->term[e]];
            double size = fabs(problem->coefficient[e]) * s->dual.scale[row] *
                          s->primal.scale[problem->term[e]];
            *across = largest ? clamp(size, *across, INFINITY) : *across + size;
            *down = largest ? clamp(size, *down, INFINITY) : *down + size;
        }
}

/* Ruiz's equilibration, and then steps for which the method converges. */
static void choose_steps(solver *s, lehr_halt halt) {
    side *sides[] = {&s->primal, &s->dual};
    for (int k = 0; k < 2; k++)
        for (int32_t i = 0; i < sides[k]->count; i++)
            sides[k]->scale[i] = 1;
    for (int pass = 0; pass <= EQUILIBRATIONS && !lehr_halted(halt); pass++) {
        measure_entries(s, pass < EQUILIBRATIONS);
        for (int k = 0; k < 2; k++)
            for (int32_t i = 0; i < sides[k]->count; i++) {
                if (sides[k]->step[i] > 0)
                    sides[k]->scale[i] /= sqrt(sides[k]->step[i]);
                sides[k]->step[i] = sides[k]->scale[i] * sides[k]->scale[i];
            }
    }
}

static double first_weight(const solver *s) {
    double costs = 0, bounds = 0;
    for (int32_t v = 0; v < s->primal.count; v++)
        costs += s->cost[v] * s->cost[v] * s->primal.step[v];
    for (int32_t row = 0; row < s->dual.count; row++) {
        double bound = s->problem->row_upper[row];
        if (isinf(bound))
            bound = s->problem->row_lower[row];
        if (isfinite(bound))
            bounds += bound * bound * s->dual.step[row];
    }
    return costs > 0 && bounds > 0 ? sqrt(costs / bounds) : 1;
}

static void reduce_costs(solver *s, const double *price) {
    const lehr_constrained *problem = s->problem;
    memcpy(s->gradient, s->cost, (size_t)problem->variables * sizeof(double));
    for (int32_t row = 0; row < problem->rows; row++)
        if (price[row] != 0)
            for (size_t e = problem->first_entry[row]; e < problem->first_entry[row + 1]; e++)
                s->gradient[problem->term[e]] += price[row] * problem->coefficient[e];
}

/* One step from `now` to `next`. */
static void iterate(solver *s) {
    const lehr_constrained *problem = s->problem;
    side *x = &s->primal, *y = &s->dual;
    reduce_costs(s, y->now);
    double *reflected = s->gradient, inverse = 1 / s->weight;
    for (int32_t v = 0; v < x->count; v++) {
        x->next[v] = clamp(x->now[v] - x->step[v] * inverse * s->gradient[v], problem->lower[v],
                           problem->upper[v]);
        reflected[v] = 2 * x->next[v] - x->now[v];
    }
    for (int32_t row = 0; row < y->count; row++) {
        double step = y->step[row] * s->weight, sum = y->now[row] / step;
        for (size_t e = problem->first_entry[row]; e < problem->first_entry[row + 1]; e++)
            sum += problem->coefficient[e] * reflected[problem->term[e]];
        y->next[row] = step * (sum - clamp(sum, problem->row_lower[row], problem->row_upper[row]));
    }
}

/* From `next`, in the norm of the steps. */
static double distance(const side *s, const double *from) {
    double sum = 0;
    for (int32_t i = 0; i < s->count; i++)
        sum += (s->next[i] - from[i]) * (s->next[i] - from[i]) / s->step[i];
    return sqrt(sum);
}

static double residual(const solver *s) {
    double primal = distance(&s->primal, s->primal.now), dual = distance(&s->dual, s->dual.now);
    return sqrt(s->weight * primal * primal + dual * dual / s->weight);
}

static void pull_to_anchor(side *s, int iterations) {
    double share = 1.0 / (iterations + 1);
    for (int32_t i = 0; i < s->count; i++)
        s->now[i] = (1 - share) * (2 * s->next[i] - s->now[i]) + share * s->anchor[i];
}

static void set_anchor(side *s) {
    memcpy(s->now, s->next, (size_t)s->count * sizeof(double));
    memcpy(s->anchor, s->next, (size_t)s->count * sizeof(double));
}

static void restart(solver *s) {
    double primal = distance(&s->primal, s->primal.anchor);
    double dual = distance(&s->dual, s->dual.anchor);
    if (primal > 0 && dual > 0)
        s->weight = sqrt(s->weight * dual / primal);
    set_anchor(&s->primal);
    set_anchor(&s->dual);
}

/* Returns the share of the first residual that is left. */
static double solve(solver *s, int iterations, lehr_halt halt) {
    enum { CHECK_EVERY = 8 };
    double first = 0, at_restart = 0, left = INFINITY;
    for (int total = 1, since = 1; total <= iterations && !lehr_halted(halt); total++, since++) {
        iterate(s);
        if (since == 1)
            at_restart = residual(s);
        if (total == 1)
            first = at_restart;
        if (since % CHECK_EVERY == 0) {
            double now = residual(s);
            left = first > 0 ? now / first : 0;
            if (left <= ENOUGH)
                break;
            if (now <= RESTART_DECAY * at_restart || since >= RESTART_SHARE * total) {
                restart(s);
                since = 0;
                continue;
            }
        }
        pull_to_anchor(&s->primal, since);
        pull_to_anchor(&s->dual, since);
    }
    return left;
}

/* The Lagrangian's least value, which is a bound whatever the prices, less room for rounding. */
static double dual_bound(solver *s, double sign) {
    const lehr_constrained *problem = s->problem;
    const double *price = s->dual.next;
    reduce_costs(s, price);
    double bound = sign * problem->constant, size = fabs(bound);
    for (int32_t v = 0; v < problem->variables; v++)
        if (s->gradient[v] != 0) {
            double value = s->gradient[v] > 0 ? problem->lower[v] : problem->upper[v];
            bound += s->gradient[v] * value;
            size += (fabs(s->gradient[v]) + fabs(s->cost[v])) * fabs(value);
        }
    for (int32_t row = 0; row < problem->rows; row++)
        if (price[row] != 0) {
            double value = price[row] > 0 ? problem->row_upper[row] : problem->row_lower[row];
            bound -= price[row] * value;
            size += fabs(price[row] * value);
        }
    return isfinite(bound) ? bound - 1e-9 * size : -INFINITY;
}

bool lehr_relax(const lehr_constrained *problem, double sign, double effort, lehr_halt halt,
                lehr_relaxation *relaxation) {
    solver s = {.problem = problem, .gradient = relaxation->reduced};
    lehr_store store = {0};
    take_side(&s.primal, problem->variables, relaxation->x, &store);
    take_side(&s.dual, problem->rows, relaxation->price, &store);
    LEHR_TAKE(&store, s.cost, problem->variables);
    bool allocated = !store.failed;
    if (allocated) {
        size_t entries = problem->first_entry[problem->rows];
        for (size_t e = entries; e < problem->first_entry[problem->rows + 1]; e++)
            s.cost[problem->term[e]] = sign * problem->coefficient[e];
        for (int32_t v = 0; v < problem->variables; v++)
            s.primal.next[v] = clamp(0, problem->lower[v], problem->upper[v]);
        set_anchor(&s.primal);
        choose_steps(&s, halt);
        s.weight = first_weight(&s);
        double each = 2 * ((double)entries + problem->variables + problem->rows);
        double left = solve(&s, (int)fmin(MOST_ITERATIONS, effort / each), halt);
        relaxation->converged = left <= USABLE;
        relaxation->bound = lehr_halted(halt) ? -INFINITY : dual_bound(&s, sign);
    }
    lehr_store_free(&store);
    return allocated;
}
