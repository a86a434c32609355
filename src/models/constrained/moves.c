#include "models/constrained/moves.h"

#include "engine/metropolis.h"
#include "models/constrained/proposals.h"

enum {
    /* Heat halves after this many changes for each lively variable, and this many more. */
    FADE_CHANGES_EACH = 8,
    FADE_CHANGES = 256,
    MOST_NARROWING = 3,
};
static const double HOPE =
    1; /* what later jumps may win back of a first one's cost, in temperatures */
static const float LEAST_HEAT = 0.1F; /* one change is remembered through three halvings */

static inline uint32_t below(lehr_mover *mover, size_t bound) {
    return lehr_random_below(&mover->random, (uint32_t)bound);
}

/* The Metropolis rule, with the random number drawn first: the largest change that it takes. */
static inline double draw_threshold(lehr_mover *mover) {
    double u = 1 - lehr_random_uniform(&mover->random);
    return mover->temperature * lehr_rough_minus_log(u);
}

/* ---- Lively variables. ---- */

static void fade_heat(lehr_mover *mover) {
    for (int32_t i = mover->lively.count; i-- > 0;) {
        int32_t variable = mover->lively.item[i];
        mover->heat[variable] /= 2;
        if (mover->heat[variable] < LEAST_HEAT) {
            mover->heat[variable] = 0;
            lehr_subset_include(&mover->lively, variable, false);
        }
    }
    mover->changes_to_fade = FADE_CHANGES_EACH * (int64_t)mover->lively.count + FADE_CHANGES;
}

static void accept(lehr_mover *mover) {
    lehr_mip_walker *walker = &mover->walker;
    float least_heat = INFINITY;
    for (int c = 0; c < walker->staged.changes; c++) {
        int32_t variable = walker->change[c].variable;
        float heat = mover->heat[variable]++;
        lehr_subset_include(&mover->lively, variable, true);
        least_heat = heat < least_heat ? heat : least_heat;
    }
    mover->gain += 1 / (1 + least_heat);
    mover->changes_to_fade -= walker->staged.changes;
    lehr_commit(walker);
    mover->was_feasible |= walker->violated.count == 0;
    if (mover->changes_to_fade <= 0)
        fade_heat(mover);
}

/* ---- Single jumps. ---- */

/* A binary variable's change from 0 to 1, but for its live and curved entries. */
static inline double cached_rise(const lehr_mip_walker *walker, int32_t variable) {
    return walker->field[variable] + walker->tilt[variable] +
           walker->strictness * walker->slope[variable];
}

/* The most by which a jump's change can be less than its cached part. */
static inline double doubt(const lehr_mip_walker *walker, bool tangled) {
    const lehr_form *form = walker->form;
    if (form->entry_row || (tangled && form->products > 0))
        return INFINITY;
    return lehr_lists_size(&form->live) > 0 ? lehr_relief(walker) : 0;
}

static bool try_jump(lehr_mover *mover, int32_t variable, double value, double threshold) {
    lehr_mip_walker *walker = &mover->walker;
    double by = value - walker->x[variable];
    double change = lehr_weigh(walker, variable, by, threshold);
    walker->work += 4;
    /* Were every level jump taken, a sweep would push plateaus along in step with itself. */
    if (by == 0 || !(change <= threshold) || (change == 0 && below(mover, 4) == 0))
        return false;
    lehr_stage_jump(walker, variable, value);
    accept(mover);
    return true;
}

/* A few variables share a threshold, which costs more to draw than they do to refuse. */
static void visit_loners(lehr_mover *mover, const int32_t *variables, int32_t count) {
    static const double direction[2] = {1, -1};
    lehr_mip_walker *walker = &mover->walker;
    double threshold = draw_threshold(mover), ceiling = threshold + doubt(walker, false);
    for (int32_t i = 0; i < count; i++) {
        int32_t variable = variables[i];
        uint8_t on = walker->on[variable];
        if (on == LEHR_NOT_BINARY)
            try_jump(mover, variable, lehr_random_jump(walker, &mover->random, variable).value,
                     draw_threshold(mover));
        else if (direction[on] * cached_rise(walker, variable) <= ceiling &&
                 try_jump(mover, variable, !on, threshold)) {
            threshold = draw_threshold(mover);
            ceiling = threshold + doubt(walker, false);
        }
    }
    walker->work += 2 + (uint64_t)count / 2;
}

/* Slice sampling (Neal, 2003): the 1 goes to a member that lies under one threshold. */
static void visit_group(lehr_mover *mover, int32_t group) {
    lehr_mip_walker *walker = &mover->walker;
    const lehr_groups *groups = &walker->form->groups;
    const int32_t *members = groups->members.index + groups->members.first[group];
    size_t count = lehr_list_length(&groups->members, group), hopeful = 0;
    int32_t holder = walker->holder[group];
    double threshold = draw_threshold(mover);
    double ceiling =
        cached_rise(walker, holder) + threshold + doubt(walker, groups->entangled[group]);
    for (size_t m = 0; m < count; m++)
        hopeful += cached_rise(walker, members[m]) <= ceiling;
    walker->work += 2 + count / 3;
    if (hopeful < 2)
        return;
    walker->work += 4 + count / 2;
    for (size_t m = below(mover, count), left = count; left > 0; left--) {
        m = m + 1 == count ? 0 : m + 1;
        if (members[m] != holder && cached_rise(walker, members[m]) <= ceiling &&
            try_jump(mover, members[m], 1, threshold))
            return;
    }
}

void lehr_sweep(lehr_mover *mover, uint64_t until) {
    enum { BLOCK = 8 };
    const lehr_mip_search *search = mover->search;
    while (mover->walker.work < until) {
        if (mover->cursor >= search->loners + search->form.groups.count)
            mover->cursor = 0;
        int32_t left = search->loners - mover->cursor;
        if (left > 0) {
            int32_t count = left < BLOCK ? left : BLOCK;
            visit_loners(mover, search->movable + mover->cursor, count);
            mover->cursor += count;
        } else {
            visit_group(mover, -left);
            mover->cursor++;
        }
    }
}

void lehr_plain_move(lehr_mover *mover) {
    const lehr_mip_search *search = mover->search;
    lehr_mip_walker *walker = &mover->walker;
    uint64_t work = walker->work;
    int32_t variable = search->movable[below(mover, (size_t)search->movable_count)];
    lehr_variable kind = search->form.variable[variable];
    lehr_span bounds = search->form.bounds[variable];
    double value = kind.group != LEHR_NONE || !walker->on[variable];
    if (!kind.binary)
        value = walker->x[variable] +
                lehr_random_stride(&mover->random, kind.integer, search->form.reach[variable]);
    double by = value - walker->x[variable];
    if (by != 0 && value >= bounds.lower && value <= bounds.upper &&
        lehr_accept(&mover->random, lehr_weigh(walker, variable, by, INFINITY),
                    mover->temperature)) {
        lehr_stage_jump(walker, variable, value);
        accept(mover);
    }
    walker->work = work + 1;
}

/* ---- Compound moves. ---- */

static lehr_jump random_jump(lehr_mover *mover) {
    const lehr_mip_search *search = mover->search;
    int32_t variable = mover->lively.count > 1 && below(mover, 4) > 0
                           ? lehr_subset_draw(&mover->lively, &mover->random)
                           : search->movable[below(mover, (size_t)search->movable_count)];
    return lehr_random_jump(&mover->walker, &mover->random, variable);
}

/* The row that the staged jumps have broken most, and the latest of equals; or LEHR_NONE. */
static int32_t newly_broken_row(lehr_mover *mover) {
    lehr_mip_walker *walker = &mover->walker;
    int32_t chosen = LEHR_NONE;
    double most = 0;
    for (size_t c = walker->staged.crossings; c-- > 0;) {
        const lehr_row *row = &walker->row[walker->crossed[c]];
        double penalty = row->weight * lehr_excess(row, row->sum);
        if (penalty > most && lehr_is_broken(row)) {
            most = penalty;
            chosen = walker->crossed[c];
        }
    }
    walker->work += walker->staged.crossings / 2;
    return chosen;
}

static double cost_of(const lehr_mip_walker *walker, lehr_jump jump) {
    int32_t group = walker->form->variable[jump.variable].group;
    double cost = lehr_cost_change(walker, jump.variable, jump.value - walker->x[jump.variable]);
    return group == LEHR_NONE ? cost : cost + lehr_cost_change(walker, walker->holder[group], -1);
}

static int32_t label_left_by(const lehr_mip_walker *walker, int32_t variable) {
    int32_t group = walker->form->variable[variable].group;
    return group == LEHR_NONE ? LEHR_NONE : walker->form->groups.label[walker->holder[group]];
}

/* An ejection chain (Glover, 1996): while the Metropolis rule would refuse the move, a row that it
 * has broken is mended by the best further jump. Swaps and exchanges are the chains of two. */
void lehr_compound_move(lehr_mover *mover, lehr_ejection kind) {
    lehr_mip_walker *walker = &mover->walker;
    double threshold = draw_threshold(mover);
    lehr_mending mending = {.effort = kind.effort, .ceiling = INFINITY, .label = LEHR_NONE};
    lehr_jump jump;
    mending.narrowing = (int)below(mover, MOST_NARROWING + 1);
    walker->work += 6;
    if (kind.from_rows && walker->violated.count > 0) {
        mending.row = lehr_subset_draw(&walker->violated, &mover->random);
        jump = lehr_choose_mender(walker, &mover->random, mending);
    } else {
        jump = random_jump(mover);
        if (kind.picky && cost_of(walker, jump) > threshold + HOPE * mover->temperature)
            return;
    }
    if (jump.variable == LEHR_NONE || jump.value == walker->x[jump.variable])
        return;
    for (int depth = 1; jump.variable != LEHR_NONE; depth++) {
        if (mending.label == LEHR_NONE)
            mending.label = label_left_by(walker, jump.variable);
        lehr_stage_jump(walker, jump.variable, jump.value);
        double change = lehr_staged_change(walker);
        if (change <= threshold) {
            accept(mover);
            return;
        }
        mending.row = depth < kind.depth ? newly_broken_row(mover) : LEHR_NONE;
        if (mending.row == LEHR_NONE)
            break;
        if (depth + 1 == kind.depth)
            mending.ceiling = threshold - change;
        jump = lehr_choose_mender(walker, &mover->random, mending);
    }
    lehr_roll_back(walker);
}

/* ---- Memory. ---- */

bool lehr_mover_init(lehr_mover *mover, const lehr_mip_search *search, uint64_t stream) {
    *mover = (lehr_mover){.search = search};
    lehr_random_seed(&mover->random, search->seed, stream);
    lehr_mip_walker *walker = &mover->walker;
    lehr_mip_walker_init(walker, &search->form, search->tilt.slope, search->first_weight);
    LEHR_TAKE(&walker->store, mover->heat, search->form.variables);
    lehr_subset_init(&mover->lively, search->form.variables, &walker->store);
    return !walker->store.failed;
}

void lehr_mover_archive(lehr_mover *mover, lehr_archive *archive) {
    lehr_mip_walker_archive(&mover->walker, archive);
    lehr_archive_random(archive, &mover->random);
    LEHR_ARCHIVE(archive, mover->cursor);
    LEHR_ARCHIVE(archive, mover->changes_to_fade);
    LEHR_ARCHIVE(archive, mover->gain);
    lehr_archive_flag(archive, &mover->was_feasible);
    lehr_subset_archive(&mover->lively, archive);
    LEHR_ARCHIVE_ARRAY(archive, mover->heat, (size_t)mover->search->form.variables);
    lehr_archive_require(archive, mover->cursor >= 0 && mover->changes_to_fade >= 0);
}
