#include "models/constrained/breakout.h"

#include "models/constrained/proposals.h"

/* Effort for choosing a jump that lowers the objective, and one that mends a row. */
static const double SAVING_EFFORT = 400;
static const double MENDING_EFFORT = 1000;
static const double MOST_ROWS = 3; /* that one step looks at */
static const double NARROWINGS = 2;
static const double MOST_TENURE = 3; /* moves for which a variable is then tabu */
/* Weights stay as they are while the violated rows have reached a new low within this many moves,
 * since what is violated on the way down from a start is no sign of difficulty. */
static const double DESCENT_MOVES = 8;
static const double RAISES_A_STEP = 16; /* at most, on average */
static const double STUMBLE_ODDS = 8;   /* one in so many steps with no jump to make */
/* Moves without a better state before it starts again: for each row, and beyond that. */
static const double PATIENCE_EACH = 4;
static const double PATIENCE = 400;
static const double KEPT_WEIGHT = 0.9;
static const double STRICTNESS_STEP = 1.01;

static inline uint32_t below(lehr_breakout *breakout, size_t bound) {
    return lehr_random_below(&breakout->random, (uint32_t)bound);
}

/* ---- The costly variables. ---- */

static inline double cost_of(const lehr_mip_walker *walker, int32_t variable) {
    return walker->form->linear[variable] + walker->tilt[variable];
}

static bool is_costly(const lehr_mip_walker *walker, int32_t variable) {
    const lehr_form *form = walker->form;
    double cost = cost_of(walker, variable);
    int32_t group = form->variable[variable].group;
    if (group == LEHR_NONE)
        return (cost > 0 && walker->x[variable] > form->bounds[variable].lower) ||
               (cost < 0 && walker->x[variable] < form->bounds[variable].upper);
    const lehr_lists *members = &form->groups.members;
    for (size_t m = members->first[group]; walker->on[variable] && m < members->first[group + 1];
         m++)
        if (cost_of(walker, members->index[m]) < cost)
            return true;
    return false;
}

static void list_if_costly(lehr_breakout *breakout, int32_t variable) {
    lehr_subset_include(&breakout->costly, variable, is_costly(&breakout->walker, variable));
}

static void make_jump(lehr_breakout *breakout, lehr_jump jump) {
    lehr_mip_walker *walker = &breakout->walker;
    int64_t tenure = 1 + below(breakout, MOST_TENURE);
    lehr_stage_jump(walker, jump.variable, jump.value);
    for (int c = 0; c < walker->staged.changes; c++) {
        walker->free_at[walker->change[c].variable] = walker->moves + 1 + tenure;
        list_if_costly(breakout, walker->change[c].variable);
        breakout->level += walker->change[c].by * walker->tilt[walker->change[c].variable];
    }
    breakout->level += walker->staged.effect.objective;
    walker->work += 10;
    lehr_commit(walker);
}

/* ---- Lowering the objective. ---- */

typedef struct saving {
    lehr_jump jump;
    double rate; /* the change in energy for each unit that the objective falls */
} saving;

static void consider_saving(lehr_mip_walker *walker, int32_t variable, double value, double saved,
                            saving *best) {
    double change = lehr_weigh(walker, variable, value - walker->x[variable], best->rate * saved);
    double rate = change / saved;
    walker->work += 2;
    if (rate < best->rate || (rate == best->rate && best->jump.variable != LEHR_NONE &&
                              walker->free_at[variable] < walker->free_at[best->jump.variable]))
        *best = (saving){{variable, value, change}, rate};
}

static void consider_costly(lehr_breakout *breakout, int32_t variable, saving *best) {
    lehr_mip_walker *walker = &breakout->walker;
    const lehr_form *form = walker->form;
    double cost = cost_of(walker, variable);
    int32_t group = form->variable[variable].group;
    if (group != LEHR_NONE) {
        const lehr_lists *members = &form->groups.members;
        for (size_t m = members->first[group]; m < members->first[group + 1]; m++) {
            int32_t member = members->index[m];
            if (cost_of(walker, member) < cost && walker->free_at[member] <= walker->moves)
                consider_saving(walker, member, 1, cost - cost_of(walker, member), best);
        }
        walker->work += lehr_list_length(members, group) / 2;
        return;
    }
    double value = !walker->on[variable];
    if (!form->variable[variable].binary) {
        double gap = breakout->goal - breakout->level;
        value = lehr_tight_value(walker, variable, gap - 1e-4 * fabs(cost), cost);
        if (form->variable[variable].integer && below(breakout, 2))
            value = walker->x[variable] - copysign(1, cost);
    }
    double saved = cost * (walker->x[variable] - value);
    if (saved > 0)
        consider_saving(walker, variable, value, saved, best);
}

static lehr_jump any_jump(lehr_breakout *breakout) {
    const lehr_mip_search *search = breakout->search;
    int32_t variable = search->movable[below(breakout, (size_t)search->movable_count)];
    return lehr_random_jump(&breakout->walker, &breakout->random, variable);
}

/* With products in the objective, what is costly depends on the state, and is found by trial. */
static saving sample_saving(lehr_breakout *breakout) {
    lehr_mip_walker *walker = &breakout->walker;
    saving best = {{LEHR_NONE, 0, 0}, INFINITY};
    for (uint64_t end_of_work = walker->work + SAVING_EFFORT; walker->work < end_of_work;) {
        lehr_jump jump = any_jump(breakout);
        double by = jump.value - walker->x[jump.variable];
        walker->work += 4;
        if (by == 0 || walker->free_at[jump.variable] > walker->moves)
            continue;
        double saved = -lehr_objective_change(walker, jump.variable, by);
        int32_t group = walker->form->variable[jump.variable].group;
        if (group != LEHR_NONE)
            saved -= lehr_objective_change(walker, walker->holder[group], -1);
        else if (walker->form->variable[jump.variable].curved)
            saved -= lehr_curved_change(walker, jump.variable, by).objective;
        if (saved > 0)
            consider_saving(walker, jump.variable, jump.value, saved, &best);
    }
    return best;
}

static saving choose_saving(lehr_breakout *breakout) {
    lehr_mip_walker *walker = &breakout->walker;
    saving best = {{LEHR_NONE, 0, 0}, INFINITY};
    uint64_t end_of_work = walker->work + SAVING_EFFORT;
    int32_t count = breakout->costly.count, at = (int32_t)below(breakout, (size_t)count);
    for (int32_t looked = 0; looked < count && walker->work < end_of_work; looked++) {
        at = at + 1 == count ? 0 : at + 1;
        int32_t variable = breakout->costly.item[at];
        if (walker->free_at[variable] <= walker->moves)
            consider_costly(breakout, variable, &best);
    }
    return best;
}

/* The strictness is kept where the cheapest saving leaves the energy as it was. That makes it the
 * rate at which menders should trade the objective for the rows. */
static bool save(lehr_breakout *breakout) {
    const double least_strictness = 1e-12, most_strictness = 1e3;
    lehr_mip_walker *walker = &breakout->walker;
    saving best = breakout->search->linear ? choose_saving(breakout) : sample_saving(breakout);
    if (best.jump.variable != LEHR_NONE)
        make_jump(breakout, best.jump);
    walker->strictness *= best.rate > 0 ? 1 / STRICTNESS_STEP : STRICTNESS_STEP;
    walker->strictness = fmin(fmax(walker->strictness, least_strictness), most_strictness);
    return best.jump.variable != LEHR_NONE;
}

/* ---- Mending rows. ---- */

static void raise_weights(lehr_breakout *breakout) {
    lehr_mip_walker *walker = &breakout->walker;
    if (walker->violated.count < breakout->fewest) {
        breakout->fewest = walker->violated.count;
        breakout->fewest_at = walker->moves;
    }
    if (walker->moves - DESCENT_MOVES < breakout->fewest_at ||
        below(breakout, (size_t)walker->violated.count) >= RAISES_A_STEP)
        return;
    lehr_note_best(walker);
    for (int32_t i = 0; i < walker->violated.count; i++) {
        int32_t row = walker->violated.item[i];
        lehr_add_weight(walker, row, breakout->search->first_weight[row]);
    }
}

static bool mend(lehr_breakout *breakout) {
    lehr_mip_walker *walker = &breakout->walker;
    raise_weights(breakout);
    lehr_jump best = {LEHR_NONE, 0, INFINITY};
    int32_t rows = 1 + (int32_t)below(breakout, MOST_ROWS);
    for (int32_t k = 0; k < rows && k < walker->violated.count; k++) {
        lehr_mending mending = {.row = lehr_subset_draw(&walker->violated, &breakout->random),
                                .effort = MENDING_EFFORT,
                                .ceiling = best.change,
                                .label = LEHR_NONE,
                                .thorough = true};
        mending.narrowing = (int)below(breakout, NARROWINGS);
        lehr_jump jump = lehr_choose_mender(walker, &breakout->random, mending);
        if (jump.variable != LEHR_NONE)
            best = jump;
    }
    if (best.variable != LEHR_NONE)
        make_jump(breakout, best);
    return best.variable != LEHR_NONE;
}

/* ---- The loop. ---- */

/* Where no one jump helps, as for a product of two zeros, a random one may lead somewhere. */
static void stumble(lehr_breakout *breakout) {
    lehr_mip_walker *walker = &breakout->walker;
    const lehr_lists *entries = &walker->form->entries;
    walker->moves++; /* so that tabus run out */
    if (below(breakout, STUMBLE_ODDS) > 0)
        return;
    lehr_jump jump = any_jump(breakout);
    if (walker->violated.count > 0) {
        int32_t row = lehr_subset_draw(&walker->violated, &breakout->random);
        if (lehr_list_length(entries, row) == 0)
            return;
        size_t entry = entries->first[row] + below(breakout, lehr_list_length(entries, row));
        jump = lehr_random_jump(walker, &breakout->random, entries->index[entry] >> 1);
    }
    if (jump.value != walker->x[jump.variable])
        make_jump(breakout, jump);
}

static void step(lehr_breakout *breakout) {
    const double rounding = 1e-9;
    lehr_mip_walker *walker = &breakout->walker;
    walker->work += 10;
    if (walker->violated.count == 0) {
        if (walker->objective < breakout->goal)
            breakout->improved_at = walker->moves;
        breakout->level = walker->objective;
        breakout->goal = fmin(breakout->goal, walker->objective);
    }
    if (breakout->level + rounding * fabs(breakout->level) >= breakout->goal && save(breakout))
        return;
    if (walker->violated.count == 0 || !mend(breakout))
        stumble(breakout);
}

/* Most spells are short, and every length gets its share, as in Luby's sequence. */
static bool has_stalled(const lehr_breakout *breakout) {
    const lehr_mip_walker *walker = &breakout->walker;
    int64_t spell = breakout->restarts + 1;
    double patience = (PATIENCE_EACH * walker->form->rows + PATIENCE) * (double)(spell & -spell);
    return walker->best.violation == 0 &&
           (double)(walker->moves - breakout->improved_at) > patience;
}

/* Goes back to the best state, in turn with most of what the weights have learnt and with none. */
static void start_again(lehr_breakout *breakout) {
    lehr_mip_walker *walker = &breakout->walker;
    double kept = below(breakout, 2) ? KEPT_WEIGHT : 0;
    for (int32_t r = 0; r < walker->form->rows; r++)
        walker->row[r].weight = breakout->search->first_weight[r] + kept * walker->row[r].weight;
    lehr_return_to_best(walker);
    lehr_breakout_restart(breakout);
    breakout->restarts++;
}

void lehr_break_out_until(lehr_breakout *breakout, uint64_t until) {
    while (breakout->walker.work < until) {
        if (breakout->walker.work >= breakout->refresh_at)
            breakout->refresh_at = lehr_refresh_in_turn(&breakout->walker);
        else if (has_stalled(breakout))
            start_again(breakout);
        else
            step(breakout);
    }
}

bool lehr_breakout_init(lehr_breakout *breakout, const lehr_mip_search *search, uint64_t stream) {
    *breakout = (lehr_breakout){.search = search, .goal = INFINITY};
    lehr_random_seed(&breakout->random, search->seed, stream);
    lehr_mip_walker *walker = &breakout->walker;
    lehr_mip_walker_init(walker, &search->form, search->exact_tilt.slope, search->first_weight);
    lehr_subset_init(&breakout->costly, search->form.variables, &walker->store);
    return !walker->store.failed;
}

void lehr_breakout_restart(lehr_breakout *breakout) {
    const lehr_mip_search *search = breakout->search;
    lehr_mip_walker *walker = &breakout->walker;
    lehr_refresh(walker);
    breakout->level =
        walker->objective + lehr_tilt_at(&search->exact_tilt, walker->x, search->form.variables);
    breakout->fewest = INT32_MAX;
    breakout->improved_at = walker->moves;
    for (int32_t v = 0; v < search->form.variables; v++)
        list_if_costly(breakout, v);
}

void lehr_breakout_archive(lehr_breakout *breakout, lehr_archive *archive) {
    lehr_mip_walker_archive(&breakout->walker, archive);
    lehr_subset_archive(&breakout->costly, archive);
    lehr_archive_random(archive, &breakout->random);
    LEHR_ARCHIVE(archive, breakout->level);
    LEHR_ARCHIVE(archive, breakout->goal);
    LEHR_ARCHIVE(archive, breakout->fewest);
    LEHR_ARCHIVE(archive, breakout->fewest_at);
    LEHR_ARCHIVE(archive, breakout->improved_at);
    LEHR_ARCHIVE(archive, breakout->restarts);
    LEHR_ARCHIVE(archive, breakout->refresh_at);
    lehr_archive_require(archive, breakout->improved_at >= 0 && breakout->restarts >= 0 &&
                                      breakout->restarts < INT64_MAX / 2);
}
