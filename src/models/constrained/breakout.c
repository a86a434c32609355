/* The partner that weights rows quickly. It holds the objective below the best that it knows, mends
 * one violated row after another, and leaves local minima by raising the weights of the rows that
 * stay violated: Morris's breakout (1993), in the manner of NuMVC (Cai et al., 2013) and of row
 * weighting for set covering (Gao et al., 2015). */
#include "models/constrained/partner.h"
#include "models/constrained/proposals.h"

enum {
    SAVING_EFFORT = 400,   /* for choosing a jump that lowers the objective */
    MENDING_EFFORT = 1000, /* for choosing one that mends a row */
    MOST_ROWS = 3,         /* that one step looks at */
    NARROWINGS = 2,        /* it looks at all of a row, or at the better half */
    MOST_TENURE = 3,       /* moves for which a changed variable is tabu */
    /* Weights stay as they are while the violated rows have reached a new low within this many
     * moves, since what is violated on the way down from a start is no sign of difficulty. */
    DESCENT_MOVES = 8,
    RAISES_A_STEP = 16, /* of weights, on average, however many rows are violated */
    STUMBLE_ODDS = 8,   /* one in so many steps with no jump to make takes a random one */
};

/* Moves without a better state before it starts again: for each row, and beyond that. */
static const double PATIENCE_EACH = 4, PATIENCE = 400;
static const double KEPT_WEIGHT = 0.9;      /* through half of those restarts */
static const double STRICTNESS_STEP = 1.01; /* it averages over about a hundred savings */

typedef struct breakout {
    lehr_partner base;
    double level;       /* the objective with the tilt, which at a feasible state adds nothing */
    double goal;        /* it seeks a feasible state with less energy than this */
    lehr_subset costly; /* the variables that could lower a linear objective */

    int32_t fewest;      /* violated rows since the restart, */
    int64_t fewest_at;   /* and the move that brought that */
    int64_t improved_at; /* the move of the last restart or better state */
    int64_t restarts;
} breakout;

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

static void list_if_costly(breakout *self, int32_t variable) {
    lehr_subset_include(&self->costly, variable, is_costly(&self->base.walker, variable));
}

static void make_jump(breakout *self, lehr_jump jump) {
    lehr_mip_walker *walker = &self->base.walker;
    int32_t group = walker->form->variable[jump.variable].group;
    int32_t leaving = group == LEHR_NONE ? LEHR_NONE : walker->holder[group];
    self->level += walker->tilt[jump.variable] * (jump.value - walker->x[jump.variable]);
    self->level -= walker->objective;
    lehr_make_tabu_jump(walker, jump, 1 + lehr_draw(&self->base, MOST_TENURE));
    self->level += walker->objective;
    list_if_costly(self, jump.variable);
    if (leaving != LEHR_NONE) {
        self->level -= walker->tilt[leaving];
        list_if_costly(self, leaving);
    }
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

static void consider_costly(breakout *self, int32_t variable, saving *best) {
    lehr_mip_walker *walker = &self->base.walker;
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
        double gap = self->goal - self->level;
        value = lehr_tight_value(walker, variable, gap - 1e-4 * fabs(cost), cost);
        if (form->variable[variable].integer && lehr_draw(&self->base, 2))
            value = walker->x[variable] - copysign(1, cost);
    }
    double saved = cost * (walker->x[variable] - value);
    if (saved > 0)
        consider_saving(walker, variable, value, saved, best);
}

static lehr_jump any_jump(breakout *self) {
    const lehr_mip_search *search = self->base.search;
    int32_t variable = search->movable[lehr_draw(&self->base, search->movable_count)];
    return lehr_random_jump(&self->base.walker, &self->base.random, variable);
}

/* With products in the objective, what is costly depends on the state, and is found by trial. */
static saving sample_saving(breakout *self) {
    lehr_mip_walker *walker = &self->base.walker;
    saving best = {{LEHR_NONE, 0, 0}, INFINITY};
    for (uint64_t end_of_work = walker->work + SAVING_EFFORT; walker->work < end_of_work;) {
        lehr_jump jump = any_jump(self);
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

static saving choose_saving(breakout *self) {
    lehr_mip_walker *walker = &self->base.walker;
    saving best = {{LEHR_NONE, 0, 0}, INFINITY};
    uint64_t end_of_work = walker->work + SAVING_EFFORT;
    int32_t count = self->costly.count, at = lehr_draw(&self->base, count);
    for (int32_t looked = 0; looked < count && walker->work < end_of_work; looked++) {
        at = at + 1 == count ? 0 : at + 1;
        int32_t variable = self->costly.item[at];
        if (walker->free_at[variable] <= walker->moves)
            consider_costly(self, variable, &best);
    }
    return best;
}

/* The strictness is kept where the cheapest saving leaves the energy as it was. That makes it the
 * rate at which menders should trade the objective for the rows. */
static bool save(breakout *self) {
    const double least_strictness = 1e-12, most_strictness = 1e3;
    lehr_mip_walker *walker = &self->base.walker;
    saving best = self->base.search->linear ? choose_saving(self) : sample_saving(self);
    if (best.jump.variable != LEHR_NONE)
        make_jump(self, best.jump);
    walker->strictness *= best.rate > 0 ? 1 / STRICTNESS_STEP : STRICTNESS_STEP;
    walker->strictness = fmin(fmax(walker->strictness, least_strictness), most_strictness);
    return best.jump.variable != LEHR_NONE;
}

/* ---- Mending rows. ---- */

static void raise_weights(breakout *self) {
    lehr_mip_walker *walker = &self->base.walker;
    if (walker->violated.count < self->fewest) {
        self->fewest = walker->violated.count;
        self->fewest_at = walker->moves;
    }
    if (walker->moves - DESCENT_MOVES < self->fewest_at ||
        lehr_draw(&self->base, walker->violated.count) >= RAISES_A_STEP)
        return;
    lehr_note_best(walker);
    for (int32_t i = 0; i < walker->violated.count; i++) {
        int32_t row = walker->violated.item[i];
        lehr_add_weight(walker, row, self->base.search->first_weight[row]);
    }
}

static bool mend(breakout *self) {
    lehr_mip_walker *walker = &self->base.walker;
    raise_weights(self);
    lehr_jump best = {LEHR_NONE, 0, INFINITY};
    int32_t rows = 1 + lehr_draw(&self->base, MOST_ROWS);
    for (int32_t k = 0; k < rows && k < walker->violated.count; k++) {
        lehr_mending mending = {.row = lehr_subset_draw(&walker->violated, &self->base.random),
                                .effort = MENDING_EFFORT,
                                .ceiling = best.change,
                                .label = LEHR_NONE,
                                .thorough = true};
        mending.narrowing = lehr_draw(&self->base, NARROWINGS);
        lehr_jump jump = lehr_choose_mender(walker, &self->base.random, mending);
        if (jump.variable != LEHR_NONE)
            best = jump;
    }
    if (best.variable != LEHR_NONE)
        make_jump(self, best);
    return best.variable != LEHR_NONE;
}

/* ---- The loop. ---- */

/* Where no one jump helps, as for a product of two zeros, a random one may lead somewhere. */
static void stumble(breakout *self) {
    lehr_mip_walker *walker = &self->base.walker;
    const lehr_lists *entries = &walker->form->entries;
    walker->moves++; /* so that tabus run out */
    if (lehr_draw(&self->base, STUMBLE_ODDS) > 0)
        return;
    lehr_jump jump = any_jump(self);
    if (walker->violated.count > 0) {
        int32_t row = lehr_subset_draw(&walker->violated, &self->base.random);
        if (lehr_list_length(entries, row) == 0)
            return;
        size_t entry = entries->first[row] +
                       (size_t)lehr_draw(&self->base, (int64_t)lehr_list_length(entries, row));
        jump = lehr_random_jump(walker, &self->base.random, entries->index[entry] >> 1);
    }
    if (jump.value != walker->x[jump.variable])
        make_jump(self, jump);
}

static void step(breakout *self) {
    const double rounding = 1e-9;
    lehr_mip_walker *walker = &self->base.walker;
    walker->work += 10;
    if (walker->violated.count == 0) {
        if (walker->objective < self->goal)
            self->improved_at = walker->moves;
        self->level = walker->objective;
        self->goal = fmin(self->goal, walker->objective);
    }
    if (self->level + rounding * fabs(self->level) >= self->goal && save(self))
        return;
    if (walker->violated.count == 0 || !mend(self))
        stumble(self);
}

/* Most spells are short, and every length gets its share, as in Luby's sequence. */
static bool has_stalled(const breakout *self, const lehr_mip_walker *rival) {
    const lehr_mip_walker *walker = &self->base.walker;
    int64_t spell = self->restarts + 1;
    double patience = (PATIENCE_EACH * walker->form->rows + PATIENCE) * (double)(spell & -spell);
    bool has_refuge = walker->best.violation == 0 || rival->best.violation == 0;
    return has_refuge && (double)(walker->moves - self->improved_at) > patience;
}

static void begin(lehr_partner *partner) {
    breakout *self = (breakout *)partner;
    const lehr_mip_search *search = partner->search;
    lehr_mip_walker *walker = &partner->walker;
    self->level =
        walker->objective + lehr_tilt_at(&search->exact_tilt, walker->x, search->form.variables);
    self->fewest = INT32_MAX;
    self->improved_at = walker->moves;
    for (int32_t v = 0; v < search->form.variables; v++)
        list_if_costly(self, v);
}

/* Goes to the chain's best state, with most of what the weights have learnt or with none. */
static void start_again(breakout *self, const lehr_mip_walker *rival) {
    lehr_mip_walker *walker = &self->base.walker;
    double kept = lehr_draw(&self->base, 2) ? KEPT_WEIGHT : 0;
    for (int32_t r = 0; r < walker->form->rows; r++)
        walker->row[r].weight = self->base.search->first_weight[r] + kept * walker->row[r].weight;
    bool borrows = lehr_better(rival->best, walker->best);
    lehr_go_to(walker, borrows ? rival->best_x : walker->best_x);
    self->base.borrowed |= borrows;
    self->restarts++;
    begin(&self->base);
}

static bool take_turn(lehr_partner *partner, const lehr_turn *turn) {
    breakout *self = (breakout *)partner;
    while (partner->walker.work < turn->until) {
        lehr_refresh_if_due(&partner->walker);
        if (has_stalled(self, turn->rival))
            start_again(self, turn->rival);
        step(self);
    }
    return true;
}

static bool suits(const lehr_mip_search *search) {
    return search->form.weighted_rows > 0;
}

static void init(lehr_partner *partner) {
    breakout *self = (breakout *)partner;
    self->goal = INFINITY;
    lehr_subset_init(&self->costly, partner->search->form.variables, &partner->walker.store);
}

static void archive(lehr_partner *partner, lehr_archive *archive) {
    breakout *self = (breakout *)partner;
    lehr_subset_archive(&self->costly, archive);
    LEHR_ARCHIVE(archive, self->level);
    LEHR_ARCHIVE(archive, self->goal);
    LEHR_ARCHIVE(archive, self->fewest);
    LEHR_ARCHIVE(archive, self->fewest_at);
    LEHR_ARCHIVE(archive, self->improved_at);
    LEHR_ARCHIVE(archive, self->restarts);
    lehr_archive_require(archive, self->improved_at >= 0 && self->restarts >= 0 &&
                                      self->restarts < INT64_MAX / 2);
}

/* The annealer gains more from a longer run, so it keeps more of the work when it is behind. */
const lehr_partner_kind lehr_breakout = {
    .size = sizeof(breakout),
    .suits = suits,
    .if_behind = 0.08,
    .if_level = 0.35,
    .if_ahead = 0.7,
    .init = init,
    .begin = begin,
    .take_turn = take_turn,
    .archive = archive,
};
