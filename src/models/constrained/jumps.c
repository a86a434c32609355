#include "models/constrained/jumps.h"

static inline double live_change(lehr_mip_walker *walker, int32_t variable, double by,
                                 double room) {
    const lehr_lists *live = &walker->form->live;
    size_t first = live->first[variable], end = live->first[variable + 1];
    double before = 0, after = 0;
    for (size_t e = first; e < end; e++) {
        const lehr_row *row = &walker->row[live->index[e]];
        after += row->weight * lehr_excess(row, row->sum + by * live->value[e]);
        if (walker->strictness * after > room) {
            walker->work += 2 + e - first;
            return INFINITY;
        }
        before += row->weight * lehr_excess(row, row->sum);
    }
    walker->work += 1 + end - first;
    return walker->strictness * (after - before);
}

static inline double uncached_alone(lehr_mip_walker *walker, int32_t variable, double by,
                                    double room) {
    double change = live_change(walker, variable, by, room);
    if (walker->form->variable[variable].curved) {
        lehr_effect effect = lehr_curved_change(walker, variable, by);
        change += effect.objective + walker->strictness * effect.penalty;
    }
    return change;
}

static double cached_alone(const lehr_mip_walker *walker, int32_t variable, double by) {
    return lehr_cost_change(walker, variable, by) +
           walker->strictness * by * walker->slope[variable];
}

double lehr_uncached_change(lehr_mip_walker *walker, int32_t variable, double by, double room) {
    const lehr_form *form = walker->form;
    int32_t group = form->variable[variable].group;
    if (group == LEHR_NONE)
        return uncached_alone(walker, variable, by, room);
    int32_t holder = walker->holder[group];
    if (!form->groups.entangled[group]) {
        double change = uncached_alone(walker, variable, 1, room);
        return change == INFINITY ? change : change + uncached_alone(walker, holder, -1, room);
    }

    /* The new member is weighed with the old one gone. */
    lehr_staging earlier = walker->staged;
    double change =
        uncached_alone(walker, holder, -1, INFINITY) - cached_alone(walker, variable, 1);
    lehr_stage_change(walker, holder, 0);
    change += cached_alone(walker, variable, 1) + uncached_alone(walker, variable, 1, room);
    lehr_roll_back_to(walker, earlier);
    return change;
}

void lehr_make_tabu_jump(lehr_mip_walker *walker, lehr_jump jump, int32_t tenure) {
    lehr_stage_jump(walker, jump.variable, jump.value);
    for (int c = 0; c < walker->staged.changes; c++)
        walker->free_at[walker->change[c].variable] = walker->moves + 1 + tenure;
    walker->work += 10;
    lehr_commit(walker);
}

double lehr_tight_value(const lehr_mip_walker *walker, int32_t variable, double gap,
                        double coefficient) {
    double by = gap / coefficient;
    if (walker->form->variable[variable].integer)
        by = copysign(ceil(fabs(by) - LEHR_ROW_TOLERANCE / fabs(coefficient)), by);
    double value = walker->x[variable] + by;
    lehr_span bounds = walker->form->bounds[variable];
    if (!(value > bounds.lower))
        return bounds.lower;
    return value < bounds.upper ? value : bounds.upper;
}

/* ---- Choosing a mender. ---- */

typedef struct choosing {
    lehr_mip_walker *walker;
    lehr_random *random;
    const lehr_mending *mending;
    double gap; /* what the row's sum lacks; negative if it is too high */
    lehr_jump best;
    size_t place; /* in the last group, of the member with the label */
    bool found;   /* any jump to weigh */
} choosing;

static inline bool is_barred(const lehr_mip_walker *walker, int32_t variable) {
    return walker->locked[variable] || walker->free_at[variable] > walker->moves;
}

static inline void consider(choosing *c, int32_t variable, double value) {
    lehr_mip_walker *walker = c->walker;
    double change = lehr_weigh(walker, variable, value - walker->x[variable], c->best.change);
    c->found = true;
    walker->work += 2 + (uint64_t)walker->staged.changes / 4;
    if (change < c->best.change || (change == c->best.change && c->best.variable != LEHR_NONE &&
                                    walker->free_at[variable] < walker->free_at[c->best.variable]))
        c->best = (lehr_jump){variable, value, change};
}

static inline void consider_member(choosing *c, int32_t member) {
    if (!c->walker->on[member] && !is_barred(c->walker, member))
        consider(c, member, 1);
}

/* Groups of one family list their labels in the same order, so the last place is tried first. */
static int32_t member_with_label(const lehr_groups *groups, int32_t group, int32_t label,
                                 size_t *place) {
    const int32_t *members = groups->members.index + groups->members.first[group];
    size_t count = lehr_list_length(&groups->members, group);
    if (*place < count && groups->label[members[*place]] == label)
        return members[*place];
    for (size_t m = 0; m < count; m++)
        if (groups->label[members[m]] == label) {
            *place = m;
            return members[m];
        }
    return LEHR_NONE;
}

static void consider_leaving(choosing *c, int32_t group) {
    enum { FEW_MEMBERS = 4 };
    const lehr_groups *groups = &c->walker->form->groups;
    const int32_t *members = groups->members.index + groups->members.first[group];
    size_t count = lehr_list_length(&groups->members, group);
    if (c->mending->thorough || count <= FEW_MEMBERS) {
        for (size_t m = 0; m < count; m++)
            consider_member(c, members[m]);
        return;
    }
    int32_t member = LEHR_NONE;
    if (c->mending->label != LEHR_NONE)
        member = member_with_label(groups, group, c->mending->label, &c->place);
    if (member == LEHR_NONE)
        member = members[lehr_random_below(c->random, (uint32_t)count)];
    consider_member(c, member);
}

/* The secant method, which is exact at once unless the row has a power of the variable. */
static double curved_tight_value(choosing *c, int32_t variable) {
    enum { SECANT_STEPS = 6 };
    lehr_mip_walker *walker = c->walker;
    double from = walker->x[variable], by = lehr_random_bits(c->random) & 1 ? 1 : -1;
    double last_by = 0, last_change = 0;
    for (int step = 0; step < SECANT_STEPS; step++) {
        double change = lehr_curved_row_change(walker, variable, by, c->mending->row);
        if (change == last_change || fabs(change - c->gap) < LEHR_ROW_TOLERANCE / 2)
            break;
        double next = by + (c->gap - change) * (by - last_by) / (change - last_change);
        last_by = by;
        last_change = change;
        by = next;
    }
    return isfinite(by) ? lehr_tight_value(walker, variable, by, 1) : from;
}

static void consider_general(choosing *c, int32_t variable, double coefficient) {
    double from = c->walker->x[variable];
    double value = coefficient != 0 ? lehr_tight_value(c->walker, variable, c->gap, coefficient)
                                    : curved_tight_value(c, variable);
    c->walker->work += 3;
    if (value == from)
        return;
    consider(c, variable, value);
    /* The whole gap may be too much for the variable's other rows. */
    if (c->walker->form->variable[variable].integer && fabs(value - from) > 1)
        consider(c, variable, from + copysign(1, value - from));
}

static bool flip_mends(choosing *c, int32_t variable) {
    double by = 1 - 2 * c->walker->x[variable];
    return c->gap * lehr_curved_row_change(c->walker, variable, by, c->mending->row) > 0;
}

static inline void consider_entry(choosing *c, size_t entry) {
    lehr_mip_walker *walker = c->walker;
    const lehr_form *form = walker->form;
    int32_t literal = form->entries.index[entry], variable = literal >> 1;
    lehr_variable kind = form->variable[variable];
    if (is_barred(walker, variable))
        return;
    if (!kind.binary)
        consider_general(c, variable, form->entries.value[entry] * (literal & 1 ? -1 : 1));
    else if (kind.curved && form->entries.value[entry] == 0 && !flip_mends(c, variable))
        return;
    else if (kind.group == LEHR_NONE)
        consider(c, variable, !walker->on[variable]);
    else if (walker->on[variable])
        consider_leaving(c, kind.group);
    else if (!is_barred(walker, walker->holder[kind.group]))
        consider(c, variable, 1);
}

/* Lists the entries that may move the row the right way. Which do is too random for a branch. */
static inline int sift(const choosing *c, size_t first, int count, bool all, uint8_t *passed) {
    const int32_t *literals = c->walker->form->entries.index + first;
    const uint8_t *on = c->walker->on;
    int useless = all ? -1 : c->gap > 0, kept = 0;
    for (int i = 0; i < count; i++) {
        passed[kept] = (uint8_t)i;
        kept += (on[literals[i] >> 1] ^ (literals[i] & 1)) != useless;
    }
    return kept;
}

/* Goes round a stretch of a row's entries from a random place, while there is effort left. */
static void consider_entries(choosing *c, size_t first, size_t length, uint64_t end_of_work) {
    enum { BATCH = 64, SIFTS_A_STEP = 4, MOST_SIFTS = 16384 };
    lehr_mip_walker *walker = c->walker;
    uint8_t passed[BATCH] = {0};
    bool curved = length > 0 && walker->form->entries.value[first] == 0;
    size_t at = lehr_random_below(c->random, (uint32_t)length), sifted = 0;
    while (sifted < length && sifted < MOST_SIFTS && walker->work < end_of_work) {
        size_t count = length - (at > sifted ? at : sifted);
        count = count < BATCH ? count : BATCH;
        int kept = sift(c, first + at, (int)count, curved, passed);
        for (int i = 0; i < kept && walker->work < end_of_work; i++)
            consider_entry(c, first + at + passed[i]);
        sifted += count;
        at = at + count == length ? 0 : at + count;
    }
    walker->work += 8 + sifted / SIFTS_A_STEP;
}

lehr_jump lehr_choose_mender(lehr_mip_walker *walker, lehr_random *random, lehr_mending mending) {
    const lehr_form *form = walker->form;
    const lehr_row *row = &walker->row[mending.row];
    choosing c = {walker, random, &mending, 0, {LEHR_NONE, 0, mending.ceiling}, 0, false};
    c.gap = (row->sum < row->lower ? row->lower : row->upper) - row->sum;
    size_t first = form->entries.first[mending.row];
    size_t length = lehr_list_length(&form->entries, mending.row), core = length;
    if (form->ranked && length > LEHR_SHORT_ROW) {
        core = length >> mending.narrowing;
        core = core > LEHR_SHORT_ROW ? core : LEHR_SHORT_ROW;
    }
    uint64_t end_of_work = walker->work + (uint64_t)mending.effort;
    consider_entries(&c, first, core, end_of_work);
    if (!c.found && core < length)
        consider_entries(&c, first + core, length - core, end_of_work);
    return c.best;
}
