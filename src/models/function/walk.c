#include "models/function/walk.h"

#include "engine/metropolis.h"

/* What a batch's proposals were for. */
enum { NOTHING, SINGLY, TOGETHER };

static const double GOLDEN = 0.6180339887498949;
/* As shares of an axis: the longest near step, the one in a basin just entered, and the one below
 * which an axis counts as settled. */
static const double MOST_REACH = 0.25, FIRST_REACH = 0.02, SETTLED = 1e-3;
/* A weight on the violation that no change in energy outweighs. A sampler stays behind it. */
static const double WALL = 1e100;

/* A batch's second round has one point, so the first should fill a few. */
enum { ROUNDS_OF_BATCH = 3 };

void lehr_walk_lay_out(lehr_walk *walk, const lehr_space *space, size_t workers,
                       lehr_arena *arena) {
    LEHR_TAKE(arena, walk->point, space->count);
    LEHR_TAKE(arena, walk->reach, space->count);
    LEHR_TAKE(arena, walk->phase, space->count);
    if (workers == 1 || space->spec->change)
        return;
    size_t depth = ROUNDS_OF_BATCH * workers / space->count;
    walk->proposals.most_bases = 1;
    walk->proposals.most_items = 1 + (depth ? depth : 1) * space->count;
    lehr_proposals_lay_out(&walk->proposals, space, false, arena);
}

void lehr_walk_init(lehr_walk *walk, const lehr_space *space, lehr_random *random) {
    lehr_prior prior = space->unbounded ? lehr_prior_draw(space, random) : LEHR_UNIFORM;
    for (size_t k = 0; k < space->count; k++) {
        walk->point[k] = lehr_axis_draw(&space->axes[k], random, prior);
        walk->reach[k] = MOST_REACH * space->axes[k].width;
        walk->phase[k] = lehr_random_uniform(random);
    }
    walk->score = LEHR_UNSCORED;
    walk->stale = true;
    walk->weight = walk->reversible ? WALL : 0;
}

void lehr_walk_put(lehr_walk *walk, const lehr_space *space, const double *x, lehr_score score) {
    lehr_space_to_point(space, x, walk->point);
    walk->score = score;
    walk->stale = false;
    walk->peak = 0;
}

void lehr_walk_archive(lehr_walk *walk, const lehr_space *space, lehr_archive *archive) {
    lehr_archive_point(archive, space, walk->point);
    lehr_archive_score(archive, &walk->score);
    lehr_archive_flag(archive, &walk->stale);
    LEHR_ARCHIVE(archive, walk->peak);
    LEHR_ARCHIVE_ARRAY(archive, walk->reach, space->count);
    LEHR_ARCHIVE_ARRAY(archive, walk->phase, space->count);
    LEHR_ARCHIVE(archive, walk->rise);
    LEHR_ARCHIVE(archive, walk->weight);
    lehr_archive_flag(archive, &walk->blocked);
    LEHR_ARCHIVE(archive, walk->axis);
    LEHR_ARCHIVE(archive, walk->sweeps);
    LEHR_ARCHIVE(archive, walk->leaps);
    LEHR_ARCHIVE(archive, walk->moves);
    LEHR_ARCHIVE(archive, walk->stage);
    LEHR_ARCHIVE(archive, walk->depth);
    lehr_proposals_archive(&walk->proposals, space, archive);
    bool batched = walk->depth > 0 && walk->depth * space->count < walk->proposals.most_items;
    lehr_archive_require(archive,
                         walk->axis <= space->count && (walk->stage == NOTHING || batched));
}

/* ---- Proposals. ---- */

static inline double step_from(const lehr_axis *axis, double t, double size, uint64_t sign) {
    size = size > axis->finest ? size : axis->finest;
    if (lehr_axis_whole(axis))
        size = rint(size);
    return lehr_axis_fold(axis, t + size * (double)(2 * (int)(sign & 1) - 1));
}

/* Symmetric, and on every scale alike: a quarter are jumps, and the rest steps of 6 or 24 octaves.
 */
static double propose_blindly(const lehr_axis *axis, double t, lehr_random *random) {
    uint64_t bits = lehr_random_bits(random);
    if (!(bits & 6) || axis->kind & LEHR_VARIABLE_CATEGORICAL)
        return lehr_axis_draw(axis, random, LEHR_UNIFORM);
    return step_from(axis, t, axis->width * lehr_log_uniform(random, bits & 8 ? 6 : 24), bits);
}

/* A near step, a middling one, or a jump anywhere. An axis's jumps follow the golden ratio, so they
 * find a basin of width w within about 1/w tries; random ones would miss it a third of the time. */
static inline double propose(lehr_walk *walk, const lehr_space *space, size_t k,
                             lehr_random *random) {
    /* Of sixteen moves. */
    enum { NEAR = 5, NEAR_IF_SETTLED = 1, MORE_IF_ALONE = 3, MIDDLING = 15, FIRST_SCALED = 11 };
    const lehr_axis *axis = &space->axes[k];
    uint64_t bits = lehr_random_bits(random), choice = bits >> 60;
    uint64_t near = walk->reach[k] > SETTLED * axis->width ? NEAR : NEAR_IF_SETTLED;
    if (!(axis->kind & LEHR_VARIABLE_CATEGORICAL)) {
        double t = walk->point[k];
        if (choice < (walk->alone ? near + MORE_IF_ALONE : near))
            return step_from(axis, t, 2 * walk->reach[k] * lehr_log_uniform(random, 2), bits);
        if (choice == MIDDLING)
            return step_from(axis, t, axis->width * lehr_log_uniform(random, 8), bits);
        if (space->spec->residual_count && (choice >= FIRST_SCALED || space->unbounded))
            return lehr_axis_draw(axis, random, lehr_prior_draw(space, random));
    }
    walk->phase[k] += walk->phase[k] + GOLDEN < 1 ? GOLDEN : GOLDEN - 1;
    return lehr_axis_fold(axis, axis->low + walk->phase[k] * axis->width);
}

/* ---- The Metropolis rule, and what the walk learns from it. ---- */

/* Two failures tie, so that a walk can cross a region that has no values. */
static inline double rise_between(lehr_walk *walk, lehr_score from, lehr_score to) {
    double rise = from.energy == to.energy ? 0 : to.energy - from.energy;
    if (from.violation == to.violation || !isfinite(rise))
        return rise;
    double worsening = to.violation - from.violation;
    if (!isfinite(worsening))
        return rise;
    if (walk->weight == 0)
        walk->weight = (rise != 0 ? fabs(rise) : 1) / fabs(worsening);
    double weighed = rise + walk->weight * worsening;
    walk->blocked |= rise < 0 && weighed > 0;
    return weighed;
}

static inline bool accepts(lehr_random *random, double rise, double temperature) {
    return temperature > 0 ? lehr_accept(random, rise, temperature) : rise <= 0;
}

/* Keeps near steps at a size of which about a third are taken. */
static inline void learn(lehr_walk *walk, const lehr_axis *axis, size_t k, double t, double rise,
                         bool accepted) {
    const double longer = 1.8, shorter = 0.7, above_quartile = 1.1, below_quartile = 0.75;
    double *reach = &walk->reach[k];
    if (fabs(t - walk->point[k]) <= 2 * *reach) {
        *reach = lehr_clamp(*reach * (accepted ? longer : shorter), axis->finest,
                            MOST_REACH * axis->width);
        return;
    }
    if (accepted)
        *reach = lehr_clamp(FIRST_REACH * axis->width, axis->finest, INFINITY);
    walk->leaps += rise < 0 && fabs(t - walk->point[k]) > FIRST_REACH * axis->width;
    if (!(rise > 0 && rise < INFINITY))
        return;
    if (walk->rise == 0)
        walk->rise = rise;
    else
        walk->rise *= rise > walk->rise ? above_quartile : below_quartile;
}

/* The weight swings about the least that keeps the walk feasible, so that it can cut corners
 * (strategic oscillation, Glover 1977). */
static void end_sweep(lehr_walk *walk) {
    const double heavier = 2, lighter = 0.7;
    if (walk->score.violation > 0)
        walk->weight = fmin(WALL, heavier * walk->weight);
    else if (walk->blocked && !walk->reversible)
        walk->weight *= lighter;
    walk->blocked = false;
    walk->axis = 0;
    walk->sweeps++;
}

/* ---- One move at a time. ---- */

/* A sum of the user's changes is trusted until it has lost three digits to cancellation. */
static inline void step(lehr_walk *walk, lehr_probe *probe, lehr_random *random,
                        double temperature) {
    const double most_cancellation = 1e3;
    const lehr_space *space = probe->space;
    size_t k = walk->reversible ? lehr_random_below(random, (uint32_t)space->count) : walk->axis;
    const lehr_axis *axis = &space->axes[k];
    walk->axis++;
    double t = walk->reversible ? propose_blindly(axis, walk->point[k], random)
                                : propose(walk, space, k, random);
    if (lehr_axis_whole(axis) && t == walk->point[k] && !walk->reversible)
        return;
    bool summed = probe->spec->change && walk->score.energy < INFINITY;
    lehr_score reached;
    double rise;
    if (summed) {
        rise = lehr_probe_change(probe, k, t);
        reached = (lehr_score){.energy = walk->score.energy + rise};
    } else {
        reached = lehr_probe_axis(probe, k, t);
        rise = rise_between(walk, walk->score, reached);
    }
    bool accepted = accepts(random, rise, temperature);
    learn(walk, axis, k, t, rise, accepted);
    if (!accepted)
        return;
    if (summed) {
        walk->peak = lehr_clamp(fabs(walk->score.energy), walk->peak, INFINITY);
        walk->stale = walk->peak > most_cancellation * fabs(reached.energy);
    }
    walk->point[k] = t;
    walk->score = reached;
    walk->moves++;
    lehr_probe_move(probe, k, t, summed && !walk->stale ? reached.energy : INFINITY);
}

static void refresh(lehr_walk *walk, lehr_score score) {
    walk->score = score;
    walk->stale = false;
    walk->peak = 0;
}

bool lehr_walk_sweep(lehr_walk *walk, lehr_probe *probe, lehr_random *random, double temperature) {
    enum { SWEEPS_OF_A_SUM = 64 };
    lehr_probe_load(probe, walk->point);
    while (walk->axis < probe->space->count) {
        if (probe->stopped)
            return false;
        if (walk->stale)
            refresh(walk, lehr_probe_point(probe, walk->point));
        else
            step(walk, probe, random, temperature);
    }
    end_sweep(walk);
    walk->stale |= walk->sweeps % SWEEPS_OF_A_SUM == 0 && probe->spec->change;
    return true;
}

/* ---- In batches. The moves along axis k are items k * depth and on. ---- */

static void propose_singly(lehr_walk *walk, const lehr_space *space, lehr_random *random,
                           uint32_t wanted) {
    lehr_proposals *proposals = &walk->proposals;
    walk->depth = (uint32_t)((proposals->most_items - 1) / space->count);
    if (walk->depth > wanted && wanted > 0)
        walk->depth = wanted;
    lehr_proposals_clear(proposals);
    lehr_add_base(proposals, space, walk->point);
    for (size_t k = 0; k < space->count; k++)
        for (size_t i = 0; i < walk->depth; i++)
            lehr_propose_along(proposals, k, propose(walk, space, k, random));
    if (walk->stale)
        lehr_propose_along(proposals, LEHR_NO_AXIS, 0);
    walk->stage = SINGLY;
}

/* The lowest move along an axis, if the Metropolis rule takes it, and otherwise NULL. */
static const lehr_proposal *judge_axis(lehr_walk *walk, const lehr_axis *axis, size_t k,
                                       lehr_random *random, double temperature) {
    const lehr_proposal *items = walk->proposals.items + k * walk->depth, *lowest = items;
    for (size_t i = 1; i < walk->depth; i++)
        if (rise_between(walk, lowest->score, items[i].score) < 0)
            lowest = &items[i];
    double rise = rise_between(walk, walk->score, lowest->score);
    bool accepted = lowest->t != walk->point[k] && accepts(random, rise, temperature);
    for (const lehr_proposal *item = items; item < items + walk->depth; item++) {
        double own = rise_between(walk, walk->score, item->score);
        if (item != lowest)
            learn(walk, axis, k, item->t, own, false);
    }
    learn(walk, axis, k, lowest->t, rise, accepted);
    return accepted ? lowest : NULL;
}

/* Makes the best of the accepted moves, and leaves the batch's base with all of them made. Returns
 * their number. */
static size_t judge_singly(lehr_walk *walk, const lehr_space *space, lehr_random *random,
                           double temperature) {
    if (walk->stale)
        refresh(walk, walk->proposals.items[walk->depth * space->count].score);
    const lehr_proposal *best = NULL;
    size_t taken = 0, best_axis = 0;
    for (size_t k = 0; k < space->count; k++) {
        const lehr_proposal *item = judge_axis(walk, &space->axes[k], k, random, temperature);
        if (!item)
            continue;
        taken++;
        walk->proposals.bases[k] = lehr_axis_fold(&space->axes[k], item->t);
        if (!best || rise_between(walk, best->score, item->score) < 0) {
            best = item;
            best_axis = k;
        }
    }
    if (best) {
        walk->point[best_axis] = walk->proposals.bases[best_axis];
        walk->score = best->score;
        walk->moves++;
    }
    return taken;
}

uint32_t lehr_walk_batch(lehr_walk *walk, const lehr_space *space, lehr_random *random,
                         double temperature, uint32_t wanted) {
    lehr_proposals *proposals = &walk->proposals;
    if (walk->stage == NOTHING) {
        propose_singly(walk, space, random, wanted);
        return 0;
    }
    if (walk->stage != SINGLY) {
        lehr_score together = proposals->items[0].score;
        if (accepts(random, rise_between(walk, walk->score, together), temperature)) {
            memcpy(walk->point, proposals->bases, space->count * sizeof *walk->point);
            walk->score = together;
        }
    } else if (judge_singly(walk, space, random, temperature) > 1) {
        lehr_proposals_clear(proposals);
        lehr_propose(proposals, space, NULL);
        walk->stage = TOGETHER;
        return 0;
    }
    end_sweep(walk);
    walk->stage = NOTHING;
    return walk->depth;
}
