#include "models/function/hop.h"

#include "support/maths.h"

enum { SHAKE, REDRAW, BORROW, AFRESH, SQUEEZE };

/* A polish costs many evaluations, so it pays to spend a few on choosing where it starts. */
static size_t most_tries(const lehr_space *space) {
    if (space->spec->gradient)
        return space->count < 1000 ? 10 : 1;
    return space->count < 12 ? 2 * space->count + 8 : space->count < 1000 ? 32 : 1;
}

void lehr_hop_lay_out(lehr_hop *hop, const lehr_space *space, lehr_arena *arena) {
    LEHR_TAKE(arena, hop->point, space->count);
    LEHR_TAKE(arena, hop->tried, most_tries(space) * space->count);
    LEHR_TAKE(arena, hop->energies, most_tries(space));
    LEHR_TAKE(arena, hop->pool, LEHR_POOL * space->count);
}

void lehr_hop_init(lehr_hop *hop) {
    hop->energy = hop->lowest = INFINITY;
    hop->size = 0.05;
    hop->warmth = 0.07;
}

void lehr_hop_archive(lehr_hop *hop, const lehr_space *space, lehr_archive *archive) {
    lehr_archive_point(archive, space, hop->point);
    LEHR_ARCHIVE(archive, hop->energy);
    LEHR_ARCHIVE(archive, hop->size);
    LEHR_ARCHIVE(archive, hop->rise);
    LEHR_ARCHIVE(archive, hop->warmth);
    LEHR_ARCHIVE(archive, hop->lowest);
    LEHR_ARCHIVE(archive, hop->idle);
    LEHR_ARCHIVE(archive, hop->kick);
    LEHR_ARCHIVE(archive, hop->distance);
    LEHR_ARCHIVE(archive, hop->began);
    LEHR_ARCHIVE_ARRAY(archive, hop->wins, LEHR_KICKS);
    LEHR_ARCHIVE_ARRAY(archive, hop->costs, LEHR_KICKS);
    LEHR_ARCHIVE(archive, hop->pooled);
    for (size_t i = 0; i < hop->pooled && i < LEHR_POOL; i++)
        lehr_archive_point(archive, space, hop->pool + i * space->count);
    LEHR_ARCHIVE(archive, hop->tries);
    if (!lehr_archive_require(archive, hop->kick < LEHR_KICKS && hop->tries <= most_tries(space)))
        return;
    for (size_t i = 0; i < hop->tries; i++)
        lehr_archive_point(archive, space, hop->tried + i * space->count);
    LEHR_ARCHIVE_ARRAY(archive, hop->energies, hop->tries);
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
        double step = size * axis->width * (2 * lehr_random_uniform(random) - 1);
        point[k] = lehr_axis_fold(axis, point[k] + step);
    }
}

/* Neighbours in the list of variables often belong together: an atom's position, or a peak. */
static void redraw(const lehr_space *space, lehr_random *random, size_t first, size_t count,
                   double *point) {
    uint32_t odds = space->spec->residuals ? 2 : 4;
    int octaves = lehr_random_below(random, odds) ? 0 : 1 << lehr_random_below(random, 5);
    for (size_t k = first; k < first + count && k < space->count; k++)
        point[k] = lehr_axis_draw(&space->axes[k], random, octaves);
}

/* What led from one minimum to another often leads on to a third. */
static void borrow(const lehr_hop *hop, const lehr_space *space, lehr_random *random,
                   double *point) {
    uint32_t count = hop->pooled < LEHR_POOL ? hop->pooled : LEHR_POOL;
    uint32_t a = lehr_random_below(random, count);
    uint32_t b = (a + 1 + lehr_random_below(random, count - 1)) % count;
    const double *from = hop->pool + a * space->count, *to = hop->pool + b * space->count;
    for (size_t k = 0; k < space->count; k++)
        point[k] = lehr_axis_fold(&space->axes[k], point[k] + to[k] - from[k]);
}

static void apply_kick(const lehr_hop *hop, const lehr_space *space, lehr_random *random,
                       double *point) {
    if (hop->kick == AFRESH) {
        redraw(space, random, 0, space->count, point);
    } else if (hop->kick == REDRAW) {
        size_t first = lehr_random_below(random, (uint32_t)space->count);
        redraw(space, random, first,
               1 + lehr_random_below(random, 2 + lehr_random_below(random, 2)), point);
    } else if (hop->kick == BORROW) {
        borrow(hop, space, random, point);
    } else {
        double size = (hop->kick == SQUEEZE ? 2 : 1.5) * hop->size;
        shake(space, random, size * lehr_log_uniform(random, 1), point);
    }
}

/* The wins that each kick is credited with before it has any. */
static const double HOPES[LEHR_KICKS] = {
    [SHAKE] = 2, [REDRAW] = 0.8, [BORROW] = 0.2, [AFRESH] = 0.2, [SQUEEZE] = 2};

/* Gives each kick a share of the evaluations that follows its recent wins per evaluation. */
static uint32_t choose_kick(const lehr_hop *hop, const lehr_space *space, lehr_random *random) {
    double total = 1, least = INFINITY;
    for (int kick = 0; kick < LEHR_KICKS; kick++)
        total += hop->costs[kick];
    uint32_t choice = SHAKE;
    for (uint32_t kick = 0; kick < LEHR_KICKS; kick++) {
        if ((kick == BORROW && hop->pooled < 3) || (kick == SQUEEZE && !space->spec->gradient))
            continue;
        double rate = (hop->wins[kick] + HOPES[kick]) / (hop->costs[kick] / total + 0.05);
        double due = hop->costs[kick] / rate * (1 + lehr_random_uniform(random));
        if (due < least) {
            least = due;
            choice = kick;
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
    double stretch = 1e-12;
    for (size_t k = 0; k < space->reals; k++) {
        double share = lehr_axis_offset(&space->axes[k], hop->point[k]);
        stretch += share * share;
    }
    return 32 * lehr_log_uniform(random, 3) * (double)space->reals * hop->rise / stretch;
}

static void draw_tries(lehr_hop *hop, const lehr_probe *probe, bool fit, lehr_random *random) {
    const lehr_space *space = probe->space;
    size_t n = space->count;
    /* The minima of a fit seldom lie in a funnel, so a fresh start is due sooner. */
    if (hop->idle > (fit ? 5 : 50) * (n < 20 ? n : 20)) {
        hop->energy = hop->lowest = INFINITY;
        hop->warmth = 0.6 * lehr_log_uniform(random, 3);
    }
    hop->kick = hop->energy == INFINITY ? AFRESH : choose_kick(hop, space, random);
    hop->began = probe->spent;
    /* The lowest of the other kicks would mostly be one that changes nothing. */
    hop->tries = hop->kick == SHAKE || hop->kick == AFRESH ? (uint32_t)most_tries(space) : 1;
    for (size_t i = 0; i < hop->tries; i++)
        apply_kick(hop, space, random, memcpy(hop->tried + i * n, hop->point, n * sizeof(double)));
}

bool lehr_hop_leave(lehr_hop *hop, lehr_polish *polish, lehr_probe *probe, lehr_random *random) {
    const lehr_space *space = probe->space;
    lehr_descent *descent = &polish->descent;
    if (hop->tries == 0)
        draw_tries(hop, probe, polish->least_squares, random);
    if (hop->tries > 1 && !lehr_probe_points(probe, hop->tried, hop->tries, hop->energies))
        return false;
    size_t best = 0;
    for (size_t i = 1; i < hop->tries; i++)
        if (hop->energies[i] < hop->energies[best])
            best = i;
    hop->tries = 0;
    memcpy(descent->point, hop->tried + best * space->count, space->count * sizeof(double));
    hop->distance = squared_distance(space, descent->point, hop->point);

    /* Drawing the Metropolis threshold first lets a hopeless polish be cut short. */
    double temperature = lehr_hop_temperature(hop);
    lehr_polish_begin(polish, probe);
    descent->bar = hop->energy - temperature * lehr_log(1 - lehr_random_uniform(random));
    descent->precision = 2e-3 * hop->rise;
    descent->patience =
        (polish->least_squares || probe->spec->gradient ? 100 : 300) * lehr_log_uniform(random, 5);
    descent->stride = fmin(descent->stride, 0.5 * hop->size);
    if (hop->kick == SQUEEZE)
        descent->spring = spring_for(hop, space, random);
    return true;
}

/* Shakes are sized so that a third of them fall back into the same minimum. */
static void learn(lehr_hop *hop, double rise, bool same, uint64_t cost) {
    if (hop->kick == SHAKE)
        hop->size = lehr_clamp(hop->size * (same ? 1.1 : 0.95), 1e-9, 0.5);
    if (!same && isfinite(rise))
        hop->rise = hop->rise == 0 ? fabs(rise) : hop->rise * (fabs(rise) > hop->rise ? 1.1 : 0.6);
    for (int kick = 0; kick < LEHR_KICKS; kick++) {
        hop->wins[kick] *= 0.995;
        hop->costs[kick] *= 0.995;
    }
    hop->costs[hop->kick] += (double)cost;
    hop->wins[hop->kick] += !same && rise < 0 && isfinite(rise);
}

void lehr_hop_land(lehr_hop *hop, const lehr_descent *descent, const lehr_probe *probe) {
    const lehr_space *space = probe->space;
    double energy = descent->energy, rise = energy - hop->energy;
    double blur = 10 * descent->precision + LEHR_ALIKE * fabs(energy);
    bool same = isfinite(rise) &&
                (fabs(rise) <= blur ||
                 squared_distance(space, descent->point, hop->point) < 0.01 * hop->distance);
    learn(hop, rise, same, probe->spent - hop->began);
    hop->idle++;
    if (energy < hop->lowest - blur) {
        hop->lowest = energy;
        hop->idle = 0;
    }
    if (energy == INFINITY || energy > (same ? hop->energy : descent->bar))
        return;
    memcpy(hop->point, descent->point, space->count * sizeof *hop->point);
    hop->energy = energy;
    if (!same)
        lehr_hop_offer(hop, space, hop->point);
}
