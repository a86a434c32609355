/* Tabu search (Glover, 1989): the best jump that does not undo a recent one, uphill or not. Where
 * terms are so many that a jump costs more to make than all do to weigh, none is wasted. */
#include "models/constrained/partner.h"
#include "models/constrained/proposals.h"

enum {
    MOST_LOOKS = 512, /* for one jump */
    /* The least tenure: a share of the variables that are looked at, but no more than this. */
    TENURE_SHARE = 12,
    MOST_TENURE = 10,
};

static bool suits(const lehr_mip_search *search) {
    return search->form.weighted_rows == 0;
}

static int32_t looks(const lehr_mip_search *search) {
    return search->movable_count < MOST_LOOKS ? search->movable_count : MOST_LOOKS;
}

static lehr_jump choose_jump(lehr_partner *self) {
    const lehr_mip_search *search = self->search;
    lehr_mip_walker *walker = &self->walker;
    lehr_jump best = {LEHR_NONE, 0, INFINITY};
    double aspiration = fmin(0, walker->best.energy - walker->objective);
    int32_t at = lehr_draw(self, search->movable_count);
    for (int32_t left = looks(search); left > 0; left--) {
        at = at + 1 == search->movable_count ? 0 : at + 1;
        lehr_jump jump = lehr_random_jump(walker, &self->random, search->movable[at]);
        double by = jump.value - walker->x[jump.variable];
        if (by == 0)
            continue;
        jump.change = lehr_weigh(walker, jump.variable, by, best.change);
        if (jump.change < best.change &&
            (walker->free_at[jump.variable] <= walker->moves || jump.change < aspiration))
            best = jump;
    }
    walker->work += 2 * (uint64_t)looks(search);
    return best;
}

/* About once in a turn of every variable, a random jump breaks any cycle. */
static void iterate(lehr_partner *self) {
    const lehr_mip_search *search = self->search;
    lehr_mip_walker *walker = &self->walker;
    lehr_jump jump = choose_jump(self);
    int32_t count = search->movable_count;
    if (jump.variable == LEHR_NONE || lehr_draw(self, count) == 0)
        jump = lehr_random_jump(walker, &self->random, search->movable[lehr_draw(self, count)]);
    if (jump.value == walker->x[jump.variable])
        return;
    int32_t least = 1 + (int32_t)fmin(MOST_TENURE, (double)looks(search) / TENURE_SHARE);
    lehr_make_tabu_jump(walker, jump, least + lehr_draw(self, 2 * least));
}

static bool take_turn(lehr_partner *self, const lehr_turn *turn) {
    while (self->walker.work < turn->until) {
        lehr_refresh_if_due(&self->walker);
        iterate(self);
    }
    return true;
}

const lehr_partner_kind lehr_tabu = {
    .size = sizeof(lehr_partner),
    .suits = suits,
    .if_behind = 0.08,
    .if_level = 0.35,
    .if_ahead = 0.7,
    .take_turn = take_turn,
};
