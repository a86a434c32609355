#include "models/constrained/tandem.h"

#include <string.h>

enum {
    /* A turn of all walkers, for each entry and at most: long enough to warm the caches. */
    TURN_WORK_EACH = 32,
    MOST_TURN_WORK = 1 << 18,
    HALT_WORK = 1 << 15, /* between looks at the halt */
};

/* ---- Memory. ---- */

static bool enlist(lehr_lineup *lineup, const lehr_partner_kind *kind,
                   const lehr_mip_search *search) {
    if (!kind->suits(search))
        return false;
    lineup->kind[lineup->count++] = kind;
    lineup->bytes += lehr_mip_walker_bytes(&search->form) + (kind->bytes ? kind->bytes(search) : 0);
    return true;
}

lehr_lineup lehr_choose_partners(const lehr_mip_search *search) {
    lehr_lineup lineup = {.bytes = lehr_mip_walker_bytes(&search->form)};
    if (search->plain || search->movable_count == 0)
        return lineup;
    if (!enlist(&lineup, &lehr_breakout, search) && !enlist(&lineup, &lehr_colouring, search))
        enlist(&lineup, &lehr_tabu, search);
    enlist(&lineup, &lehr_vertices, search);
    return lineup;
}

static bool init_partner(lehr_partner *partner, const lehr_partner_kind *kind,
                         const lehr_mip_search *search, uint64_t stream) {
    partner->search = search;
    lehr_random_seed(&partner->random, search->seed, stream);
    if (lehr_mip_walker_init(&partner->walker, &search->form, search->exact_tilt.slope,
                             search->first_weight) &&
        kind->init)
        kind->init(partner);
    return !partner->walker.store.failed;
}

bool lehr_tandem_init(lehr_tandem *tandem, const lehr_mip_search *search, lehr_lineup lineup,
                      uint64_t number) {
    *tandem = (lehr_tandem){.search = search, .lineup = lineup, .turn = lineup.count - 1};
    uint64_t stream = (1 + LEHR_MOST_PARTNERS) * number;
    lehr_store *store = &tandem->annealer.mover.walker.store;
    lehr_mover_init(&tandem->annealer.mover, search, stream);
    lehr_thermostat_init(&tandem->thermostat, search, store);
    for (int p = 0; p < lineup.count; p++) {
        tandem->partner[p] = lehr_store_take(store, 1, lineup.kind[p]->size);
        if (store->failed || !init_partner(tandem->partner[p], lineup.kind[p], search, ++stream))
            return false;
        tandem->share[p] = lineup.kind[p]->if_level;
    }
    return !store->failed;
}

void lehr_tandem_free(lehr_tandem *tandem) {
    for (int p = 0; p < tandem->lineup.count && tandem->partner[p]; p++) {
        if (tandem->lineup.kind[p]->release)
            tandem->lineup.kind[p]->release(tandem->partner[p]);
        lehr_mip_walker_free(&tandem->partner[p]->walker);
    }
    lehr_mip_walker_free(&tandem->annealer.mover.walker);
}

/* ---- Results. ---- */

lehr_score lehr_tandem_score(const lehr_tandem *tandem) {
    const lehr_mip_search *search = tandem->search;
    const lehr_mip_walker *walker = &tandem->annealer.mover.walker;
    lehr_score score = lehr_present_score(walker);
    if (search->priced_rows)
        score.penalty += lehr_tilt_at(&search->tilt, walker->x, search->form.variables);
    return score;
}

static const lehr_mip_walker *leader_but(const lehr_tandem *tandem, int left_out) {
    const lehr_mip_walker *leader = &tandem->annealer.mover.walker;
    for (int p = 0; p < tandem->lineup.count; p++)
        if (p != left_out && lehr_better(tandem->partner[p]->walker.best, leader->best))
            leader = &tandem->partner[p]->walker;
    return leader;
}

const lehr_mip_walker *lehr_tandem_leader(const lehr_tandem *tandem) {
    return leader_but(tandem, LEHR_NONE);
}

/* ---- Between anneals. ---- */

void lehr_tandem_move(lehr_tandem *tandem) {
    lehr_mover *mover = &tandem->annealer.mover;
    lehr_complete_state(tandem->search, &mover->random, mover->walker.x);
    lehr_refresh(&mover->walker);
}

static void copy_state(const lehr_tandem *tandem, double *to, const double *from) {
    memcpy(to, from, (size_t)tandem->search->form.variables * sizeof *to);
}

/* Doing nothing is often feasible, where it is hard to come by any other feasible state. */
static void note_idle_state(lehr_tandem *tandem) {
    const lehr_form *form = &tandem->search->form;
    double *x = lehr_tandem_state(tandem);
    for (int32_t v = 0; v < form->variables; v++)
        x[v] = fmin(fmax(0, form->bounds[v].lower), form->bounds[v].upper);
    lehr_tandem_move(tandem);
    for (int32_t v = 0; v < form->variables; v++)
        x[v] = NAN;
}

void lehr_tandem_begin(lehr_tandem *tandem, bool given) {
    if (!given && !tandem->search->plain && tandem->search->form.weighted_rows > 0)
        note_idle_state(tandem);
    lehr_tandem_move(tandem);
    for (int p = 0; p < tandem->lineup.count; p++) {
        lehr_partner *partner = tandem->partner[p];
        copy_state(tandem, partner->walker.x, lehr_tandem_state(tandem));
        lehr_refresh(&partner->walker);
        if (tandem->lineup.kind[p]->begin)
            tandem->lineup.kind[p]->begin(partner);
    }
}

/* A partner that has built on a rival's state must better it merely to count as level. */
static double share_earned(const lehr_tandem *tandem, int p) {
    const lehr_partner_kind *kind = tandem->lineup.kind[p];
    const lehr_partner *partner = tandem->partner[p];
    lehr_score own = partner->walker.best, rivals = leader_but(tandem, p)->best;
    if (lehr_better(own, rivals))
        return partner->borrowed ? kind->if_level : kind->if_ahead;
    if (rivals.violation == 0 && (partner->borrowed || lehr_better(rivals, own)))
        return kind->if_behind;
    return kind->if_level;
}

void lehr_tandem_next_anneal(lehr_tandem *tandem) {
    lehr_score annealed = tandem->annealer.mover.walker.best;
    tandem->annealer.epochs = 0;
    lehr_thermostat_next_anneal(&tandem->thermostat, annealed);
    for (int p = 0; p < tandem->lineup.count; p++) {
        tandem->share[p] = share_earned(tandem, p);
        if (lehr_tandem_leader(tandem) == &tandem->partner[p]->walker)
            tandem->partner[p]->borrowed = false;
    }
    const lehr_mip_walker *leader = lehr_tandem_leader(tandem);
    if (annealed.violation > 0 && leader->best.violation == 0) {
        copy_state(tandem, lehr_tandem_state(tandem), leader->best_x);
        lehr_tandem_move(tandem);
    }
}

/* ---- Turns. ---- */

static uint64_t work_done(const lehr_tandem *tandem) {
    uint64_t work = tandem->annealer.mover.walker.work;
    for (int p = 0; p < tandem->lineup.count; p++)
        work += tandem->partner[p]->walker.work;
    return work;
}

static void begin_turn(lehr_tandem *tandem) {
    tandem->turn = tandem->turn + 1 < tandem->lineup.count ? tandem->turn + 1 : LEHR_NONE;
    double work = fmin(MOST_TURN_WORK, TURN_WORK_EACH * tandem->search->form.size);
    for (int p = tandem->lineup.count - 1; p > tandem->turn; p--)
        work *= 1 - tandem->share[p];
    if (tandem->turn != LEHR_NONE)
        work *= tandem->share[tandem->turn];
    tandem->turn_end = work_done(tandem) + 1 + (uint64_t)work;
}

/* Works until the steps are made good. False if a partner was halted. */
static bool catch_up(lehr_tandem *tandem, lehr_halt halt) {
    for (uint64_t done; (done = work_done(tandem)) < tandem->steps;) {
        if (done >= tandem->turn_end)
            begin_turn(tandem);
        uint64_t work =
            (tandem->steps < tandem->turn_end ? tandem->steps : tandem->turn_end) - done;
        if (tandem->turn == LEHR_NONE) {
            lehr_anneal_until(&tandem->annealer, tandem->annealer.mover.walker.work + work);
            continue;
        }
        lehr_partner *partner = tandem->partner[tandem->turn];
        lehr_turn turn = {partner->walker.work + work, leader_but(tandem, tandem->turn), halt};
        if (!tandem->lineup.kind[tandem->turn]->take_turn(partner, &turn))
            return false;
    }
    return true;
}

static void set_temperature(lehr_tandem *tandem, lehr_slice *slice) {
    lehr_mover *mover = &tandem->annealer.mover;
    tandem->annealer.fraction = slice->fraction;
    mover->temperature = slice->temperature[0];
    if (tandem->search->own_temperatures) {
        lehr_thermostat_watch(&tandem->thermostat, slice->fraction, mover->walker.x);
        mover->temperature = lehr_thermostat_temperature(&tandem->thermostat, slice->fraction);
        slice->own_temperature = mover->temperature;
    }
}

lehr_outcome lehr_tandem_advance(lehr_tandem *tandem, lehr_slice *slice) {
    set_temperature(tandem, slice);
    int64_t moves = tandem->annealer.mover.walker.moves;
    bool caught_up = catch_up(tandem, slice->halt);
    for (slice->taken = 0; caught_up && slice->taken < slice->steps;) {
        uint64_t steps = slice->steps - slice->taken;
        steps = steps < HALT_WORK ? steps : HALT_WORK;
        tandem->steps += steps;
        slice->taken += steps;
        caught_up = catch_up(tandem, slice->halt);
        if (lehr_halted(slice->halt))
            break;
    }
    slice->accepted[0] += (uint64_t)(tandem->annealer.mover.walker.moves - moves);
    return caught_up && slice->taken == slice->steps ? LEHR_DONE : LEHR_HALTED;
}

void lehr_tandem_archive(lehr_tandem *tandem, lehr_archive *archive) {
    lehr_annealer_archive(&tandem->annealer, archive);
    lehr_thermostat_archive(&tandem->thermostat, archive);
    for (int p = 0; p < tandem->lineup.count; p++) {
        lehr_partner *partner = tandem->partner[p];
        lehr_mip_walker_archive(&partner->walker, archive);
        lehr_archive_random(archive, &partner->random);
        lehr_archive_flag(archive, &partner->borrowed);
        if (tandem->lineup.kind[p]->archive)
            tandem->lineup.kind[p]->archive(partner, archive);
        LEHR_ARCHIVE(archive, tandem->share[p]);
        lehr_archive_require(archive, tandem->share[p] >= 0 && tandem->share[p] <= 1);
    }
    LEHR_ARCHIVE(archive, tandem->steps);
    LEHR_ARCHIVE(archive, tandem->turn);
    LEHR_ARCHIVE(archive, tandem->turn_end);
    uint64_t owed = tandem->steps > work_done(tandem) ? tandem->steps - work_done(tandem) : 0;
    lehr_archive_require(archive, owed <= HALT_WORK && tandem->turn >= LEHR_NONE &&
                                      tandem->turn < tandem->lineup.count);
}
