#include "models/function/hop.h"

#include "models/function/scan.h"
#include "support/maths.h"

/* Past this many variables, one try is as good as the lowest of a few. */
enum { MANY_VARIABLES = 1000 };

/* A polish costs many evaluations, so it pays to spend a few on choosing where it starts. */
static size_t most_tries(const lehr_space *space) {
    enum { WITH_GRADIENT = 10, LEAST = 8, MOST = 32 };
    if (space->count >= MANY_VARIABLES)
        return 1;
    if (lehr_has_derivatives(space->spec))
        return WITH_GRADIENT;
    return LEAST + 2 * space->count < MOST ? LEAST + 2 * space->count : MOST;
}

void lehr_hop_lay_out(lehr_hop *hop, const lehr_space *space, lehr_arena *arena) {
    LEHR_TAKE(arena, hop->point, space->count);
    LEHR_TAKE(arena, hop->pool, LEHR_POOL * space->count);
}

void lehr_kick_lay_out(lehr_kick *kick, const lehr_polish *polish, lehr_arena *arena) {
    const lehr_space *space = polish->descent.space;
    kick->tries.most_bases = kick->tries.most_items = most_tries(space);
    lehr_proposals_lay_out(&kick->tries, space, false, arena);
    if (polish->method == LEHR_BY_MARQUARDT)
        lehr_scan_lay_out(&kick->scan, space, arena);
}

lehr_proposals *lehr_kick_proposals(lehr_kick *kick) {
    return kick->kind == LEHR_SCAN ? &kick->scan : &kick->tries;
}

void lehr_hop_init(lehr_hop *hop) {
    const double first_size = 0.05, first_warmth = 0.07;
    hop->energy = hop->lowest = INFINITY;
    hop->size = first_size;
    hop->warmth = first_warmth;
}

void lehr_hop_archive(lehr_hop *hop, const lehr_space *space, lehr_archive *archive) {
    lehr_archive_point(archive, space, hop->point);
    LEHR_ARCHIVE(archive, hop->energy);
    LEHR_ARCHIVE(archive, hop->size);
    LEHR_ARCHIVE(archive, hop->rise);
    LEHR_ARCHIVE(archive, hop->warmth);
    LEHR_ARCHIVE(archive, hop->lowest);
    LEHR_ARCHIVE(archive, hop->idle);
    lehr_archive_flag(archive, &hop->confirming);
    LEHR_ARCHIVE_ARRAY(archive, hop->wins, LEHR_KICKS);
    LEHR_ARCHIVE_ARRAY(archive, hop->costs, LEHR_KICKS);
    LEHR_ARCHIVE(archive, hop->pooled);
    for (size_t i = 0; i < hop->pooled && i < LEHR_POOL; i++)
        lehr_archive_point(archive, space, hop->pool + i * space->count);
}

void lehr_kick_archive(lehr_kick *kick, const lehr_space *space, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, kick->kind);
    LEHR_ARCHIVE(archive, kick->scans);
    LEHR_ARCHIVE(archive, kick->distance);
    LEHR_ARCHIVE(archive, kick->allowance);
    lehr_proposals_archive(lehr_kick_proposals(kick), space, archive);
    lehr_archive_require(archive, kick->kind < LEHR_KICKS &&
                                      (kick->kind != LEHR_SCAN || kick->scan.most_items));
}

void lehr_hop_offer(lehr_hop *hop, const lehr_space *space, const double *point) {
    size_t n = space->count;
    for (size_t i = 0; i < hop->pooled && i < LEHR_POOL; i++)
        if (memcmp(hop->pool + i * n, point, n * sizeof *point) == 0)
            return;
    memcpy(hop->pool + hop->pooled++ % LEHR_POOL * n, point, n * sizeof *point);
}

void lehr_hop_put(lehr_hop *hop, const lehr_space *space, const double *point, double energy) {
    memcpy(hop->point, point, space->count * sizeof *point);
    hop->energy = hop->lowest = energy;
    hop->idle = 0;
}

double lehr_hop_temperature(const lehr_hop *hop) {
    return hop->warmth * hop->rise;
}

/* ---- Kicks. Each starts from a copy of the present point. ---- */

static void shake(const lehr_space *space, lehr_random *random, double size, double *point) {
    for (size_t k = 0; k < space->count; k++) {
        const lehr_axis *axis = &space->axes[k];
        double share = size * (2 * lehr_random_uniform(random) - 1);
        if (!(axis->kind & LEHR_VARIABLE_CATEGORICAL))
            point[k] = lehr_axis_fold(axis, point[k] + share * axis->width);
        else if (lehr_random_uniform(random) < size)
            point[k] = lehr_axis_draw(axis, random, LEHR_UNIFORM);
    }
}

/* Neighbours in the list of variables often belong together: an atom's position, or a peak. */
static void redraw(const lehr_space *space, lehr_random *random, size_t first, size_t count,
                   double *point) {
    lehr_prior prior = lehr_prior_draw(space, random);
    for (size_t k = first; k < first + count && k < space->count; k++)
        point[k] = lehr_axis_draw(&space->axes[k], random, prior);
}

/* What led from one minimum to another often leads on to a third. */
static void borrow(const lehr_hop *hop, const lehr_space *space, lehr_random *random,
                   double *point) {
    uint32_t count = hop->pooled < LEHR_POOL ? hop->pooled : LEHR_POOL;
    uint32_t a = lehr_random_below(random, count);
    uint32_t b = (a + 1 + lehr_random_below(random, count - 1)) % count;
    const double *from = hop->pool + a * space->count, *to = hop->pool + b * space->count;
    for (size_t k = 0; k < space->count; k++) {
        const lehr_axis *axis = &space->axes[k];
        if (!(axis->kind & LEHR_VARIABLE_CATEGORICAL))
            point[k] = lehr_axis_fold(axis, point[k] + to[k] - from[k]);
        else if (to[k] != from[k])
            point[k] = to[k];
    }
}

static void apply_kick(const lehr_hop *hop, uint32_t kind, const lehr_space *space,
                       lehr_random *random, double *point) {
    const double shake_size = 1.5, squeeze_size = 2;
    if (kind == LEHR_AFRESH) {
        redraw(space, random, 0, space->count, point);
    } else if (kind == LEHR_REDRAW) {
        size_t first = lehr_random_below(random, (uint32_t)space->count);
        size_t count = 1 + lehr_random_below(random, 2 + lehr_random_below(random, 2));
        redraw(space, random, first, count, point);
    } else if (kind == LEHR_BORROW) {
        borrow(hop, space, random, point);
    } else {
        double size = (kind == LEHR_SQUEEZE ? squeeze_size : shake_size) * hop->size;
        shake(space, random, size * lehr_log_uniform(random, 1), point);
    }
}

/* The wins that each kick is credited with before it has any; with none it is never made. Shakes do
 * best in a funnel, where the minima of a fit seldom lie. */
static const double PRIOR_WINS[][LEHR_KICKS] = {
    [LEHR_BY_BFGS] = {[LEHR_SHAKE] = 2,
                      [LEHR_REDRAW] = 0.8,
                      [LEHR_BORROW] = 0.2,
                      [LEHR_AFRESH] = 0.2,
                      [LEHR_SQUEEZE] = 2},
    [LEHR_BY_MARQUARDT] = {[LEHR_SHAKE] = 0.5,
                           [LEHR_REDRAW] = 2,
                           [LEHR_BORROW] = 0.2,
                           [LEHR_AFRESH] = 2,
                           [LEHR_SCAN] = 4},
    [LEHR_BY_SQP] =
        {[LEHR_SHAKE] = 2, [LEHR_REDRAW] = 0.8, [LEHR_BORROW] = 0.2, [LEHR_AFRESH] = 0.5},
};

/* Gives each kick a share of the evaluations that follows its recent wins per evaluation. */
static uint32_t choose_kick(const lehr_hop *hop, const lehr_polish *polish, lehr_random *random) {
    enum { LEAST_POOL = 3 };
    const double prior_cost = 0.05;
    double total = 1, least = INFINITY;
    for (int kind = 0; kind < LEHR_KICKS; kind++)
        total += hop->costs[kind];
    uint32_t choice = LEHR_SHAKE;
    for (uint32_t kind = 0; kind < LEHR_KICKS; kind++) {
        double prior = PRIOR_WINS[polish->method][kind];
        if (prior == 0 || (kind == LEHR_SQUEEZE && !polish->descent.space->spec->gradient) ||
            (kind == LEHR_BORROW && hop->pooled < LEAST_POOL))
            continue;
        double rate = (hop->wins[kind] + prior) / (hop->costs[kind] / total + prior_cost);
        double due = (hop->costs[kind] + 1) / rate * (1 + lehr_random_uniform(random));
        if (due < least) {
            least = due;
            choice = kind;
        }
    }
    return choice;
}

static double squared_distance(const lehr_space *space, const double *a, const double *b) {
    double sum = 0;
    for (size_t k = 0; k < space->count; k++) {
        double step = (a[k] - b[k]) / space->axes[k].width;
        sum += step * step;
    }
    return sum;
}

/* Settling under pressure favours compact arrangements, whose basins are narrow (Doye 2000;
 * Locatelli and Schoen 2002). At the present point the spring holds many rises for each axis. */
static double spring_for(const lehr_hop *hop, const lehr_space *space, lehr_random *random) {
    const double most_rises = 32;
    double stretch = 1e-12;
    for (size_t k = 0; k < space->reals; k++) {
        double share = lehr_axis_offset(&space->axes[k], hop->point[k]);
        stretch += share * share;
    }
    return most_rises * lehr_log_uniform(random, 3) * (double)space->reals * hop->rise / stretch;
}

/* Starts afresh after this many idle hops for each variable, up to twenty. */
static void restart_if_idle(lehr_hop *hop, const lehr_polish *polish, lehr_random *random) {
    enum { IDLE_HOPS = 50, IDLE_HOPS_OF_FIT = 5, MOST_COUNTED = 20 };
    const double most_warmth = 0.6;
    size_t n = polish->descent.space->count;
    size_t each = polish->method == LEHR_BY_MARQUARDT ? IDLE_HOPS_OF_FIT : IDLE_HOPS;
    if (hop->idle <= each * (n < MOST_COUNTED ? n : MOST_COUNTED))
        return;
    hop->energy = hop->lowest = INFINITY;
    hop->warmth = most_warmth * lehr_log_uniform(random, 3);
}

/* The start of the polish, or NULL if a scan has found nothing and is to be repeated. */
static const double *choose_try(const lehr_hop *hop, lehr_kick *kick, const lehr_space *space,
                                lehr_random *random) {
    enum { MOST_SCANS = 8 };
    if (kick->kind != LEHR_SCAN)
        return lehr_proposals_base(&kick->tries, space,
                                   kick->tries.items[lehr_proposals_best(&kick->tries)].base);
    double promise;
    size_t best = lehr_scan_best(&kick->scan, &promise);
    if (promise >= 1 || ++kick->scans >= MOST_SCANS)
        return lehr_proposals_base(&kick->scan, space, kick->scan.items[best].base);
    lehr_scan_propose(&kick->scan, space, hop->point, random);
    return NULL;
}

static void draw_tries(lehr_hop *hop, lehr_kick *kick, const lehr_polish *polish,
                       lehr_random *random) {
    const lehr_space *space = polish->descent.space;
    restart_if_idle(hop, polish, random);
    bool afresh = hop->energy == INFINITY || (hop->confirming && lehr_random_below(random, 2));
    kick->kind = afresh ? LEHR_AFRESH : choose_kick(hop, polish, random);
    if (kick->kind == LEHR_SCAN) {
        lehr_scan_propose(&kick->scan, space, hop->point, random);
        return;
    }
    /* The lowest of the other kicks would mostly be one that changes nothing. */
    size_t tries = kick->kind == LEHR_SHAKE || kick->kind == LEHR_AFRESH ? most_tries(space) : 1;
    for (size_t i = 0; i < tries; i++)
        apply_kick(hop, kick->kind, space, random, lehr_propose(&kick->tries, space, hop->point));
}

/* The sooner a method converges, the sooner a slow descent is known to be hopeless. */
static double most_patience(const lehr_polish *polish) {
    const double by_differences = 300, by_derivatives = 100, constrained = 12;
    if (polish->method == LEHR_BY_SQP)
        return constrained;
    bool quick = polish->method == LEHR_BY_MARQUARDT || polish->descent.space->spec->gradient;
    return quick ? by_derivatives : by_differences;
}

void lehr_hop_leave(lehr_hop *hop, lehr_kick *kick, lehr_polish *polish, const lehr_probe *probe,
                    lehr_random *random, double temperature) {
    enum { OCTAVES_OF_PATIENCE = 5 };
    const double precision = 2e-3; /* as a share of a typical rise */
    const lehr_space *space = probe->space;
    if (lehr_kick_proposals(kick)->count == 0) {
        draw_tries(hop, kick, polish, random);
        if (lehr_kick_proposals(kick)->count > 1)
            return;
    }
    const double *start = choose_try(hop, kick, space, random);
    if (!start)
        return;
    lehr_polish_begin(polish, probe, start);
    lehr_proposals_clear(lehr_kick_proposals(kick));
    kick->scans = 0;
    kick->distance = squared_distance(space, polish->descent.point, hop->point);

    /* Drawing the Metropolis threshold first lets a hopeless polish be cut short. */
    lehr_goal *goal = &polish->descent.goal;
    kick->allowance = -temperature * lehr_log(1 - lehr_random_uniform(random));
    goal->bar = hop->energy + kick->allowance;
    goal->precision = precision * hop->rise;
    goal->patience = most_patience(polish) * lehr_log_uniform(random, OCTAVES_OF_PATIENCE);
    goal->stride = fmin(goal->stride, 0.5 * hop->size);
    if (kick->kind == LEHR_SQUEEZE)
        goal->spring = spring_for(hop, space, random);
}

/* Shakes are sized so that a third of them fall back into the same minimum. */
static void learn(lehr_hop *hop, uint32_t kind, double rise, bool same, uint64_t cost) {
    const double larger = 1.1, smaller = 0.95, least_size = 1e-9, most_size = 0.5;
    const double above_quantile = 1.1, below_quantile = 0.6, memory = 0.995;
    if (kind == LEHR_SHAKE)
        hop->size = lehr_clamp(hop->size * (same ? larger : smaller), least_size, most_size);
    bool moved = !same && isfinite(rise);
    if (moved && hop->rise == 0)
        hop->rise = fabs(rise);
    else if (moved)
        hop->rise *= fabs(rise) > hop->rise ? above_quantile : below_quantile;
    for (int other = 0; other < LEHR_KICKS; other++) {
        hop->wins[other] *= memory;
        hop->costs[other] *= memory;
    }
    hop->costs[kind] += (double)cost;
    hop->wins[kind] += moved && rise < 0;
}

void lehr_hop_land(lehr_hop *hop, const lehr_kick *kick, const lehr_descent *descent,
                   uint64_t cost) {
    const double roughness = 10, fallen_back = 0.01;
    const lehr_space *space = descent->space;
    double energy = descent->energy, rise = energy - hop->energy;
    double blur = roughness * descent->goal.precision + LEHR_ALIKE * fabs(energy);
    bool near = squared_distance(space, descent->point, hop->point) < fallen_back * kick->distance;
    bool same = isfinite(rise) && (fabs(rise) <= blur || (near && !space->unbounded));
    learn(hop, kick->kind, rise, same, cost);
    hop->idle++;
    if (energy < hop->lowest - blur) {
        hop->lowest = energy;
        hop->idle = 0;
    }
    double bar = same ? hop->energy : hop->energy + kick->allowance;
    if (energy == INFINITY || energy > bar)
        return;
    memcpy(hop->point, descent->point, space->count * sizeof *hop->point);
    hop->energy = energy;
    if (!same)
        lehr_hop_offer(hop, space, hop->point);
}
