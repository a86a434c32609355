#include "checkpoint/lasting.h"

static const double LONGEST_RUN = 1e10; /* seconds */

/* ---- The run. ---- */

void lehr_archive_ending(lehr_run *run, lehr_archive *archive) {
    uint8_t ended = run->stop <= LEHR_STOP_SOLVED ? (uint8_t)run->stop : 0;
    LEHR_ARCHIVE(archive, ended);
    LEHR_ARCHIVE(archive, run->seconds);
    LEHR_ARCHIVE(archive, run->budget.overhead);
    LEHR_ARCHIVE_ARRAY(archive, run->ensemble.tally, LEHR_TALLIES);
    bool sound = ended <= LEHR_STOP_SOLVED && run->seconds >= 0 && run->seconds < LONGEST_RUN;
    if (lehr_archive_require(archive, sound) && lehr_loading(archive))
        run->stop = (lehr_stop)ended;
}

void lehr_check_anneal(const lehr_run *run, lehr_archive *archive) {
    const lehr_anneal *anneal = &run->schedule.anneal;
    bool tempering = run->exchange->temperatures != NULL;
    bool in_teeth = anneal->steps % LEHR_PILOT_LEVELS == 0 && !anneal->last && anneal->quench == 0;
    lehr_archive_require(archive, anneal->steps > 0 && anneal->steps <= INT64_MAX);
    lehr_archive_require(archive, run->schedule.at <= anneal->steps);
    lehr_archive_require(archive, anneal->index <= INT64_MAX && run->planner.anneals <= INT64_MAX);
    lehr_archive_require(archive, anneal->hot >= 0 && anneal->cold >= 0);
    lehr_archive_require(archive, anneal->quench >= 0 && anneal->quench <= 1);
    lehr_archive_require(archive, (anneal->shape == LEHR_ANNEAL_STEADY) == tempering);
    lehr_archive_require(archive, anneal->shape != LEHR_ANNEAL_PILOT || in_teeth);
    bool all = anneal->chains == run->ensemble.chains;
    bool some = anneal->chains >= lehr_chains_in_a_group(&run->instance.traits) &&
                anneal->chains < run->ensemble.chains && !tempering;
    lehr_archive_require(archive, all || some);
}

static void archive_anneal(lehr_run *run, lehr_archive *archive) {
    lehr_anneal *anneal = &run->schedule.anneal;
    uint8_t shape = (uint8_t)anneal->shape;
    LEHR_ARCHIVE(archive, run->planner.anneals);
    LEHR_ARCHIVE(archive, run->planner.pilot_steps);
    LEHR_ARCHIVE(archive, run->ensemble.earlier);
    LEHR_ARCHIVE(archive, run->schedule.round.index);
    LEHR_ARCHIVE(archive, run->schedule.at);
    LEHR_ARCHIVE(archive, anneal->index);
    LEHR_ARCHIVE(archive, anneal->chains);
    LEHR_ARCHIVE(archive, anneal->steps);
    lehr_archive_flag(archive, &anneal->last);
    LEHR_ARCHIVE(archive, shape);
    LEHR_ARCHIVE(archive, anneal->hot);
    LEHR_ARCHIVE(archive, anneal->cold);
    LEHR_ARCHIVE(archive, anneal->quench);
    if (lehr_archive_require(archive, shape <= LEHR_ANNEAL_STEADY))
        anneal->shape = (lehr_anneal_shape)shape;
    lehr_check_anneal(run, archive);
}

static void archive_best(lehr_run *run, lehr_archive *archive) {
    lehr_best *best = &run->best;
    lehr_archive_flag(archive, &best->found);
    if (!best->found)
        return;
    lehr_archive_flag(archive, &best->evaluated);
    lehr_archive_score(archive, &best->running);
    lehr_archive_score(archive, &best->fresh);
    LEHR_ARCHIVE(archive, best->steps);
    LEHR_ARCHIVE(archive, best->seconds);
    run->instance.model->archive_state(run->instance.context, best->state, archive);
}

void lehr_archive_run(lehr_run *run, lehr_archive *archive) {
    lehr_archive_ending(run, archive);
    archive_anneal(run, archive);
    archive_best(run, archive);
    lehr_samples_archive(&run->samples, &run->instance, lehr_archive_score, archive);
    lehr_history_archive(&run->history, archive);
    lehr_history_archive_violations(&run->history, archive);
    if (run->exchange->archive)
        run->exchange->archive(run->exchange_state, archive);
}

/* ---- Chains. ---- */

/* States pass through best.spare. */
static void archive_spare(lehr_run *run, lehr_score *score, lehr_archive *archive) {
    lehr_archive_score(archive, score);
    run->instance.model->archive_state(run->instance.context, run->best.spare, archive);
}

static void save_unseen_best(lehr_run *run, lehr_pack *pack, lehr_archive *archive) {
    int leader = 0;
    for (int c = 1; c < pack->count; c++)
        if (lehr_better(pack->best[c], pack->best[leader]))
            leader = c;
    lehr_score score = pack->best[leader];
    bool unseen =
        isfinite(score.energy) && (!run->best.found || lehr_better(score, run->best.running));
    lehr_archive_flag(archive, &unseen);
    if (unseen) {
        run->instance.model->get(pack->data, leader, true, run->best.spare);
        archive_spare(run, &score, archive);
    }
}

void lehr_save_chains(lehr_run *run, lehr_pack *pack, lehr_archive *archive) {
    bool made = pack->data != NULL;
    LEHR_ARCHIVE(archive, pack->steps);
    LEHR_ARCHIVE_ARRAY(archive, pack->tally, LEHR_TALLIES);
    lehr_archive_flag(archive, &made);
    if (!made)
        return;
    lehr_pack_measure(&run->ensemble, pack);
    for (int c = 0; c < pack->count; c++) {
        run->instance.model->get(pack->data, c, false, run->best.spare);
        archive_spare(run, &pack->now[c], archive);
    }
    save_unseen_best(run, pack, archive);
}

void lehr_adopt_spare(lehr_run *run, int chain, lehr_score score, lehr_archive *archive) {
    lehr_pack *pack = lehr_pack_of(&run->ensemble, chain);
    if (!pack || archive->failed)
        return;
    if (!pack->data && !lehr_archive_allocated(archive, lehr_pack_start(&run->ensemble, pack)))
        return;
    run->instance.model->put(pack->data, chain - pack->first, run->best.spare, score);
}

/* Returns the score of the best state that the run had not seen, which it leaves in best.spare. */
static lehr_score load_states(lehr_run *run, int first, int count, lehr_archive *archive) {
    lehr_score score = LEHR_UNSCORED;
    bool made = false, unseen = false;
    lehr_archive_flag(archive, &made);
    for (int c = 0; made && c < count && !archive->failed; c++) {
        archive_spare(run, &score, archive);
        lehr_adopt_spare(run, first + c, score, archive);
    }
    if (made)
        lehr_archive_flag(archive, &unseen);
    if (unseen)
        archive_spare(run, &score, archive);
    return unseen && !archive->failed ? score : LEHR_UNSCORED;
}

/* The pack's workings hold its best state too, for the end of the round to find. */
void lehr_load_chains(lehr_run *run, lehr_pack *pack, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, pack->steps);
    LEHR_ARCHIVE_ARRAY(archive, pack->tally, LEHR_TALLIES);
    load_states(run, pack->first, pack->count, archive);
}

void lehr_adopt_work(lehr_run *run, uint64_t steps, const uint64_t tally[LEHR_TALLIES]) {
    run->ensemble.earlier += steps;
    for (int t = 0; t < LEHR_TALLIES; t++)
        run->ensemble.tally[t] += tally[t];
}

void lehr_adopt_chains(lehr_run *run, int first, int count, lehr_archive *archive) {
    uint64_t steps = 0, tally[LEHR_TALLIES] = {0};
    LEHR_ARCHIVE(archive, steps);
    LEHR_ARCHIVE_ARRAY(archive, tally, LEHR_TALLIES);
    lehr_adopt_work(run, steps * (uint64_t)count, tally);
    lehr_score unseen = load_states(run, first, count, archive);
    lehr_best_offer_spare(&run->best, unseen, lehr_steps_taken(run), run->seconds);
}

void lehr_rebuild_workings(lehr_run *run) {
    lehr_schedule *schedule = &run->schedule;
    lehr_anneal *anneal = &schedule->anneal;
    run->rebuilt = true;
    if (anneal->shape == LEHR_ANNEAL_PILOT) {
        lehr_end_anneal(schedule);
        return;
    }
    double quench = anneal->quench;
    lehr_plan_rounds(&run->planner, anneal, run->budget.by_clock);
    anneal->quench = quench;
    /* The steps of an unfinished round are spent, so the anneal skips as many. */
    uint64_t limit = lehr_chain_limit(run, 0);
    if (anneal->steps - schedule->at > limit)
        schedule->at = anneal->steps - limit;
}
