#include "models/constrained/tandem.h"

#include <string.h>

enum {
    TURN_WORK_EACH = 32, /* for each entry: long enough for both walkers to warm the caches */
    MOST_TURN_WORK = 1 << 18,
    HALT_WORK = 1 << 15, /* between looks at the halt */
};

/* The breakout walker's share. The annealer gains more from a longer run, so it keeps more. */
static const double SHARE_IF_AHEAD = 0.7;
static const double SHARE_IF_LEVEL = 0.35;
static const double SHARE_IF_BEHIND = 0.08;

static bool has_breakout(const lehr_mip_search *search) {
    return !search->plain && search->form.weighted_rows > 0 && search->movable_count > 0;
}

double lehr_tandem_bytes(const lehr_mip_search *search) {
    return (1 + has_breakout(search)) * lehr_mip_walker_bytes(&search->form);
}

bool lehr_tandem_init(lehr_tandem *tandem, const lehr_mip_search *search, uint64_t number) {
    *tandem = (lehr_tandem){.search = search, .breakout.walker.best = LEHR_UNSCORED};
    return lehr_mover_init(&tandem->annealer.mover, search, 2 * number) &&
           (!has_breakout(search) || lehr_breakout_init(&tandem->breakout, search, 2 * number + 1));
}

void lehr_tandem_free(lehr_tandem *tandem) {
    lehr_mip_walker_free(&tandem->annealer.mover.walker);
    lehr_mip_walker_free(&tandem->breakout.walker);
}

void lehr_tandem_move(lehr_tandem *tandem) {
    lehr_mover *mover = &tandem->annealer.mover;
    lehr_complete_state(tandem->search, &mover->random, mover->walker.x);
    lehr_refresh(&mover->walker);
}

static void copy_state(const lehr_tandem *tandem, double *to, const double *from) {
    memcpy(to, from, (size_t)tandem->search->form.variables * sizeof *to);
}

void lehr_tandem_begin(lehr_tandem *tandem, bool given) {
    (void)given;
    lehr_tandem_move(tandem);
    if (!has_breakout(tandem->search))
        return;
    copy_state(tandem, tandem->breakout.walker.x, lehr_tandem_state(tandem));
    lehr_breakout_restart(&tandem->breakout);
    tandem->share = SHARE_IF_LEVEL;
}

void lehr_tandem_next_anneal(lehr_tandem *tandem) {
    if (!has_breakout(tandem->search))
        return;
    lehr_score annealed = tandem->annealer.mover.walker.best,
               broken_out = tandem->breakout.walker.best;
    tandem->share = SHARE_IF_LEVEL;
    if (lehr_better(broken_out, annealed))
        tandem->share = SHARE_IF_AHEAD;
    else if (lehr_better(annealed, broken_out) && annealed.violation == 0)
        tandem->share = SHARE_IF_BEHIND;
    if (annealed.violation > 0 && broken_out.violation == 0) {
        copy_state(tandem, lehr_tandem_state(tandem), tandem->breakout.walker.best_x);
        lehr_tandem_move(tandem);
    }
}

static uint64_t work_done(const lehr_tandem *tandem) {
    return tandem->annealer.mover.walker.work + tandem->breakout.walker.work;
}

static void begin_turn(lehr_tandem *tandem) {
    double share = tandem->share;
    double work = fmin(MOST_TURN_WORK, TURN_WORK_EACH * tandem->search->form.size);
    tandem->breaking_out = !tandem->breaking_out && share > 0 && work_done(tandem) > 0;
    tandem->turn_end =
        work_done(tandem) + 1 + (uint64_t)(work * (tandem->breaking_out ? share : 1 - share));
}

static void work_until(lehr_tandem *tandem, uint64_t until) {
    while (work_done(tandem) < until) {
        if (work_done(tandem) >= tandem->turn_end)
            begin_turn(tandem);
        uint64_t work = (until < tandem->turn_end ? until : tandem->turn_end) - work_done(tandem);
        if (tandem->breaking_out)
            lehr_break_out_until(&tandem->breakout, tandem->breakout.walker.work + work);
        else
            lehr_anneal_until(&tandem->annealer, tandem->annealer.mover.walker.work + work);
    }
}

lehr_outcome lehr_tandem_advance(lehr_tandem *tandem, lehr_slice *slice) {
    lehr_mip_walker *walker = &tandem->annealer.mover.walker;
    tandem->annealer.mover.temperature = slice->temperature[0];
    tandem->annealer.fraction = slice->fraction;
    int64_t moves = walker->moves;
    lehr_outcome outcome = LEHR_DONE;
    for (slice->taken = 0; slice->taken < slice->steps && outcome == LEHR_DONE;) {
        uint64_t steps = slice->steps - slice->taken;
        steps = steps < HALT_WORK ? steps : HALT_WORK;
        tandem->steps += steps;
        slice->taken += steps;
        work_until(tandem, tandem->steps);
        if (slice->taken < slice->steps && lehr_halted(slice->halt))
            outcome = LEHR_HALTED;
    }
    slice->accepted[0] += (uint64_t)(walker->moves - moves);
    return outcome;
}

lehr_score lehr_tandem_score(const lehr_tandem *tandem) {
    const lehr_mip_walker *walker = &tandem->annealer.mover.walker;
    lehr_score score = lehr_present_score(walker);
    if (tandem->search->priced_rows)
        score.penalty += lehr_tilt_at(&tandem->search->tilt, walker->x, walker->form->variables);
    return score;
}

const lehr_mip_walker *lehr_tandem_leader(const lehr_tandem *tandem) {
    const lehr_mip_walker *annealer = &tandem->annealer.mover.walker;
    return lehr_better(tandem->breakout.walker.best, annealer->best) ? &tandem->breakout.walker
                                                                     : annealer;
}

void lehr_tandem_archive(lehr_tandem *tandem, lehr_archive *archive) {
    lehr_annealer_archive(&tandem->annealer, archive);
    if (has_breakout(tandem->search))
        lehr_breakout_archive(&tandem->breakout, archive);
    LEHR_ARCHIVE(archive, tandem->steps);
    LEHR_ARCHIVE(archive, tandem->turn_end);
    LEHR_ARCHIVE(archive, tandem->share);
    lehr_archive_flag(archive, &tandem->breaking_out);
    lehr_archive_require(archive, tandem->steps <= work_done(tandem) && tandem->share >= 0 &&
                                      tandem->share <= SHARE_IF_AHEAD &&
                                      (has_breakout(tandem->search) ||
                                       (tandem->share == 0 && !tandem->breaking_out)));
}
