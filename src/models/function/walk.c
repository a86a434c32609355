#include "models/function/walk.h"

#include "engine/metropolis.h"

enum { PROPOSE, SINGLY, TOGETHER };

static const double GOLDEN = 0.6180339887498949;
/* As shares of an axis: the near step in a basin just entered, and the one below which an axis
 * counts as settled. */
static const double FIRST_REACH = 0.02, SETTLED = 1e-3;

void lehr_walk_lay_out(lehr_walk *walk, const lehr_space *space, lehr_arena *arena) {
    LEHR_TAKE(arena, walk->point, space->count);
    LEHR_TAKE(arena, walk->reach, space->count);
    LEHR_TAKE(arena, walk->phase, space->count);
    LEHR_TAKE(arena, walk->moved, space->spec->batch ? space->count : 0);
    LEHR_TAKE(arena, walk->rises, space->spec->batch ? space->count : 0);
}

void lehr_walk_init(lehr_walk *walk, const lehr_space *space, lehr_random *random) {
    for (size_t k = 0; k < space->count; k++) {
        walk->point[k] = lehr_axis_draw(&space->axes[k], random, 0);
        walk->reach[k] = 0.25 * space->axes[k].width;
        walk->phase[k] = lehr_random_uniform(random);
    }
    walk->energy = INFINITY;
}

void lehr_walk_put(lehr_walk *walk, const lehr_space *space, const double *x, double energy) {
    lehr_space_to_point(space, x, walk->point);
    walk->energy = energy;
    walk->stale = false;
    walk->peak = 0;
}

void lehr_walk_archive(lehr_walk *walk, const lehr_space *space, lehr_archive *archive) {
    lehr_archive_point(archive, space, walk->point);
    LEHR_ARCHIVE(archive, walk->energy);
    lehr_archive_flag(archive, &walk->stale);
    LEHR_ARCHIVE(archive, walk->peak);
    LEHR_ARCHIVE_ARRAY(archive, walk->reach, space->count);
    LEHR_ARCHIVE_ARRAY(archive, walk->phase, space->count);
    LEHR_ARCHIVE(archive, walk->rise);
    LEHR_ARCHIVE(archive, walk->axis);
    LEHR_ARCHIVE(archive, walk->sweeps);
    LEHR_ARCHIVE(archive, walk->calm);
    LEHR_ARCHIVE(archive, walk->moves);
    LEHR_ARCHIVE(archive, walk->stage);
    if (space->spec->batch) {
        lehr_archive_point(archive, space, walk->moved);
        LEHR_ARCHIVE_ARRAY(archive, walk->rises, space->count);
    }
    lehr_archive_require(archive, walk->axis <= space->count && walk->stage <= TOGETHER);
}

static inline double step_from(const lehr_axis *axis, double t, double size, uint64_t sign) {
    size = size > axis->finest ? size : axis->finest;
    if (axis->kind == LEHR_VARIABLE_INTEGER)
        size = rint(size);
    return lehr_axis_fold(axis, t + size * (double)(2 * (int)(sign & 1) - 1));
}

/* Symmetric, and on every scale alike. */
static double propose_blindly(const lehr_axis *axis, double t, lehr_random *random) {
    uint64_t bits = lehr_random_bits(random);
    if (bits & 6)
        return step_from(axis, t, axis->width * lehr_log_uniform(random, bits & 8 ? 6 : 24), bits);
    return lehr_axis_draw(axis, random, 0);
}

/* A near step, a middling one, or a jump anywhere. An axis's jumps follow the golden ratio, so they
 * find a basin of width w within about 1/w tries; random ones would miss it a third of the time. */
static inline double propose(lehr_walk *walk, const lehr_axis *axis, size_t k,
                             lehr_random *random) {
    uint64_t bits = lehr_random_bits(random), choice = bits >> 60;
    uint64_t near = walk->reach[k] > SETTLED * axis->width ? 5 : 1;
    if (choice < (walk->alone ? near + 3 : near))
        return step_from(axis, walk->point[k], 2 * walk->reach[k] * lehr_log_uniform(random, 2),
                         bits);
    if (choice == 15)
        return step_from(axis, walk->point[k], axis->width * lehr_log_uniform(random, 8), bits);
    walk->phase[k] += walk->phase[k] + GOLDEN < 1 ? GOLDEN : GOLDEN - 1;
    return lehr_axis_fold(axis, axis->low + walk->phase[k] * axis->width);
}

/* Keeps near steps at a size of which about a third are taken. */
static inline void learn(lehr_walk *walk, const lehr_axis *axis, size_t k, double t, double rise,
                         bool accepted) {
    double *reach = &walk->reach[k];
    if (fabs(t - walk->point[k]) <= 2 * *reach) {
        *reach = lehr_clamp(*reach * (accepted ? 1.8 : 0.7), axis->finest, 0.25 * axis->width);
        return;
    }
    if (accepted)
        *reach = lehr_clamp(FIRST_REACH * axis->width, axis->finest, INFINITY);
    if (rise < 0 && fabs(t - walk->point[k]) > FIRST_REACH * axis->width)
        walk->calm = 0;
    if (rise > 0 && rise < INFINITY)
        walk->rise = walk->rise == 0 ? rise : walk->rise * (rise > walk->rise ? 1.1 : 0.75);
}

/* A sum of the user's changes is trusted until it has lost three digits to cancellation. */
static inline void arrive(lehr_walk *walk, double energy, bool summed) {
    if (summed) {
        walk->peak = lehr_clamp(fabs(walk->energy), walk->peak, INFINITY);
        walk->stale = walk->peak > 1e3 * fabs(energy);
    }
    walk->energy = energy;
    walk->moves++;
}

static inline void step(lehr_walk *walk, lehr_probe *probe, lehr_random *random,
                        double temperature) {
    const lehr_space *space = probe->space;
    size_t k = walk->reversible ? lehr_random_below(random, (uint32_t)space->count) : walk->axis;
    const lehr_axis *axis = &space->axes[k];
    walk->axis++;
    double t = walk->reversible ? propose_blindly(axis, walk->point[k], random)
                                : propose(walk, axis, k, random);
    if (axis->kind == LEHR_VARIABLE_INTEGER && t == walk->point[k] && !walk->reversible)
        return;
    double reached, rise = lehr_probe_axis(probe, k, t, walk->energy, &reached);
    bool accepted = temperature > 0 ? lehr_accept(random, rise, temperature) : rise <= 0;
    learn(walk, axis, k, t, rise, accepted);
    if (!accepted)
        return;
    walk->point[k] = t;
    arrive(walk, reached, probe->spec->change);
    lehr_probe_move(probe, k, t, walk->stale ? NAN : reached);
}

static void refresh(lehr_walk *walk, lehr_probe *probe) {
    walk->energy = lehr_probe_point(probe, walk->point);
    walk->stale = false;
    walk->peak = 0;
}

bool lehr_walk_sweep(lehr_walk *walk, lehr_probe *probe, lehr_random *random, double temperature) {
    lehr_probe_load(probe, walk->point);
    while (walk->axis < probe->space->count) {
        if (probe->stopped)
            return false;
        if (walk->stale)
            refresh(walk, probe);
        else
            step(walk, probe, random, temperature);
    }
    walk->axis = 0;
    walk->stale |= ++walk->sweeps % 64 == 0 && probe->spec->change;
    return true;
}

/* Leaves in `moved` the point with every accepted move made, and in `axis` the best of them. */
static size_t judge_singly(lehr_walk *walk, const lehr_space *space, lehr_random *random,
                           double temperature) {
    size_t taken = 0;
    for (size_t k = 0; k < space->count; k++) {
        bool accepted = lehr_accept(random, walk->rises[k], temperature);
        learn(walk, &space->axes[k], k, walk->moved[k], walk->rises[k], accepted);
        if (!accepted)
            walk->moved[k] = walk->point[k];
        else if (taken++ == 0 || walk->rises[k] < walk->rises[walk->axis])
            walk->axis = (uint32_t)k;
    }
    return taken;
}

bool lehr_walk_batch_sweep(lehr_walk *walk, lehr_probe *probe, lehr_random *random,
                           double temperature) {
    const lehr_space *space = probe->space;
    if (walk->stale) {
        refresh(walk, probe);
        return false;
    }
    if (walk->stage == PROPOSE) {
        for (size_t k = 0; k < space->count; k++)
            walk->moved[k] = propose(walk, &space->axes[k], k, random);
        walk->stage = SINGLY;
    }
    if (walk->stage == SINGLY) {
        if (!lehr_probe_axes(probe, walk->point, walk->energy, walk->moved, space->count,
                             walk->rises))
            return false;
        walk->stage = judge_singly(walk, space, random, temperature) ? TOGETHER : PROPOSE;
        return walk->stage == PROPOSE;
    }
    size_t k = walk->axis % space->count;
    double single = walk->energy < INFINITY ? walk->energy + walk->rises[k] : INFINITY;
    double together = lehr_probe_point(probe, walk->moved);
    if (lehr_accept(random, together == single ? 0 : together - single, temperature)) {
        memcpy(walk->point, walk->moved, space->count * sizeof *walk->point);
        arrive(walk, together, false);
    } else {
        walk->point[k] = walk->moved[k];
        arrive(walk, single, true);
    }
    walk->stage = PROPOSE;
    return true;
}
