#include "models/constrained/tandem.h"

#include <string.h>

enum {
    /* A turn of both walkers, for each entry and at most: long enough to warm the caches. */
    TURN_WORK_EACH = 32,
    MOST_TURN_WORK = 1 << 18,
    HALT_WORK = 1 << 15, /* between looks at the halt */
};

/* The partner's share. The annealer gains more from a longer run, so it keeps more. */
static const double SHARE_IF_AHEAD = 0.7;
static const double SHARE_IF_LEVEL = 0.35;
static const double SHARE_IF_BEHIND = 0.08;

lehr_partner lehr_choose_partner(const lehr_mip_search *search) {
    if (search->plain || search->movable_count == 0)
        return LEHR_NO_PARTNER;
    if (search->form.weighted_rows > 0)
        return LEHR_BREAKOUT;
    return lehr_is_colouring(&search->form) ? LEHR_COLOURER : LEHR_NO_PARTNER;
}

bool lehr_tandem_init(lehr_tandem *tandem, const lehr_mip_search *search, lehr_partner partner,
                      uint64_t number) {
    *tandem = (lehr_tandem){.search = search, .partner = partner};
    tandem->first = &tandem->annealer.mover.walker;
    tandem->second = partner == LEHR_COLOURER ? &tandem->colourer.walker : &tandem->breakout.walker;
    tandem->second->best = LEHR_UNSCORED;
    lehr_mover_init(&tandem->annealer.mover, search, 2 * number);
    lehr_thermostat_init(&tandem->thermostat, search, &tandem->first->store);
    if (partner == LEHR_BREAKOUT)
        lehr_breakout_init(&tandem->breakout, search, 2 * number + 1);
    if (partner == LEHR_COLOURER)
        lehr_colourer_init(&tandem->colourer, search, 2 * number + 1);
    return !tandem->first->store.failed && !tandem->second->store.failed;
}

void lehr_tandem_free(lehr_tandem *tandem) {
    lehr_mip_walker_free(tandem->first);
    lehr_mip_walker_free(tandem->second);
}

/* ---- Between anneals. ---- */

void lehr_tandem_move(lehr_tandem *tandem) {
    lehr_complete_state(tandem->search, &tandem->annealer.mover.random, tandem->first->x);
    lehr_refresh(tandem->first);
}

static void copy_state(const lehr_tandem *tandem, double *to, const double *from) {
    memcpy(to, from, (size_t)tandem->search->form.variables * sizeof *to);
}

/* Doing nothing is often feasible, where it is hard to come by any other feasible state. */
static void note_idle_state(lehr_tandem *tandem) {
    const lehr_form *form = &tandem->search->form;
    double *x = tandem->first->x;
    for (int32_t v = 0; v < form->variables; v++)
        x[v] = fmin(fmax(0, form->bounds[v].lower), form->bounds[v].upper);
    lehr_tandem_move(tandem);
    for (int32_t v = 0; v < form->variables; v++)
        x[v] = NAN;
}

void lehr_tandem_begin(lehr_tandem *tandem, bool given) {
    if (!given && tandem->partner == LEHR_BREAKOUT)
        note_idle_state(tandem);
    lehr_tandem_move(tandem);
    if (tandem->partner == LEHR_NO_PARTNER)
        return;
    copy_state(tandem, tandem->second->x, tandem->first->x);
    if (tandem->partner == LEHR_BREAKOUT)
        lehr_breakout_restart(&tandem->breakout);
    else
        lehr_colourer_restart(&tandem->colourer);
    tandem->share = SHARE_IF_LEVEL;
}

void lehr_tandem_next_anneal(lehr_tandem *tandem) {
    lehr_thermostat_next_anneal(&tandem->thermostat);
    if (tandem->partner == LEHR_NO_PARTNER)
        return;
    lehr_score first = tandem->first->best, second = tandem->second->best;
    tandem->share = SHARE_IF_LEVEL;
    /* A colourer is slow to start, and then does best wherever the annealer does not finish. */
    if (lehr_better(second, first) || tandem->partner == LEHR_COLOURER)
        tandem->share = SHARE_IF_AHEAD;
    else if (lehr_better(first, second) && first.violation == 0)
        tandem->share = SHARE_IF_BEHIND;
    if (first.violation > 0 && second.violation == 0) {
        copy_state(tandem, tandem->first->x, tandem->second->best_x);
        lehr_tandem_move(tandem);
    }
}

/* ---- Turns. ---- */

static uint64_t work_done(const lehr_tandem *tandem) {
    return tandem->first->work + tandem->second->work;
}

static void begin_turn(lehr_tandem *tandem) {
    double work = fmin(MOST_TURN_WORK, TURN_WORK_EACH * tandem->search->form.size);
    tandem->partners_turn = !tandem->partners_turn && tandem->share > 0 && work_done(tandem) > 0;
    work *= tandem->partners_turn ? tandem->share : 1 - tandem->share;
    tandem->turn_end = work_done(tandem) + 1 + (uint64_t)work;
}

static void work_until(lehr_tandem *tandem, uint64_t until) {
    while (work_done(tandem) < until) {
        if (work_done(tandem) >= tandem->turn_end)
            begin_turn(tandem);
        uint64_t work = (until < tandem->turn_end ? until : tandem->turn_end) - work_done(tandem);
        if (!tandem->partners_turn)
            lehr_anneal_until(&tandem->annealer, tandem->first->work + work);
        else if (tandem->partner == LEHR_BREAKOUT)
            lehr_break_out_until(&tandem->breakout, tandem->second->work + work);
        else
            lehr_colour_until(&tandem->colourer, tandem->second->work + work);
    }
}

lehr_outcome lehr_tandem_advance(lehr_tandem *tandem, lehr_slice *slice) {
    tandem->annealer.mover.temperature = slice->temperature[0];
    if (tandem->search->own_temperatures) {
        lehr_thermostat_watch(&tandem->thermostat, slice->fraction, tandem->first->x);
        slice->own_temperature = lehr_thermostat_temperature(&tandem->thermostat, slice->fraction);
        tandem->annealer.mover.temperature = slice->own_temperature;
    }
    tandem->annealer.fraction = slice->fraction;
    int64_t moves = tandem->first->moves;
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
    slice->accepted[0] += (uint64_t)(tandem->first->moves - moves);
    return outcome;
}

/* ---- Results. ---- */

lehr_score lehr_tandem_score(const lehr_tandem *tandem) {
    const lehr_mip_search *search = tandem->search;
    lehr_score score = lehr_present_score(tandem->first);
    if (search->priced_rows)
        score.penalty += lehr_tilt_at(&search->tilt, tandem->first->x, search->form.variables);
    return score;
}

const lehr_mip_walker *lehr_tandem_leader(const lehr_tandem *tandem) {
    return lehr_better(tandem->second->best, tandem->first->best) ? tandem->second : tandem->first;
}

void lehr_tandem_archive(lehr_tandem *tandem, lehr_archive *archive) {
    lehr_annealer_archive(&tandem->annealer, archive);
    lehr_thermostat_archive(&tandem->thermostat, archive);
    if (tandem->partner == LEHR_BREAKOUT)
        lehr_breakout_archive(&tandem->breakout, archive);
    if (tandem->partner == LEHR_COLOURER)
        lehr_colourer_archive(&tandem->colourer, archive);
    LEHR_ARCHIVE(archive, tandem->steps);
    LEHR_ARCHIVE(archive, tandem->turn_end);
    LEHR_ARCHIVE(archive, tandem->share);
    lehr_archive_flag(archive, &tandem->partners_turn);
    bool alone = tandem->share == 0 && !tandem->partners_turn;
    lehr_archive_require(archive, tandem->steps <= work_done(tandem) && tandem->share >= 0 &&
                                      tandem->share <= SHARE_IF_AHEAD &&
                                      (alone || tandem->partner != LEHR_NO_PARTNER));
}
