/* The work that threads do on this rank's packs. */
#include "engine/run.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void fail(lehr_run *run, const lehr_error *error) {
    if (!atomic_flag_test_and_set(&run->failing))
        run->error = *error;
    lehr_alarm_raise(&run->alarm);
}

/* Run by the thread that will use the pack, so that its memory is on that thread's NUMA node. */
static void make_pack(void *argument, int index) {
    lehr_run *run = argument;
    lehr_pack *pack = &run->packs[index];
    pack->first = run->starts[run->world->rank] + index * run->traits.width;
    pack->count = (int)fmin(run->traits.width, run->chains - pack->first);
    size_t count = (size_t)pack->count;
    pack->accepted = lehr_alloc(count, sizeof *pack->accepted);
    pack->temperatures = lehr_alloc(count, sizeof *pack->temperatures);
    pack->now = lehr_alloc(count, sizeof *pack->now);
    pack->best = lehr_alloc(count, sizeof *pack->best);
    pack->data = run->model->pack_new(run->context, pack->first, pack->count);
    if (!pack->accepted || !pack->temperatures || !pack->now || !pack->best || !pack->data) {
        lehr_error error;
        lehr_out_of_memory(&error);
        fail(run, &error);
    }
}

bool lehr_packs_new(lehr_run *run) {
    if ((run->packs = lehr_alloc((size_t)run->own_count, sizeof *run->packs)))
        lehr_team_each(&run->team, make_pack, run);
    else
        lehr_out_of_memory(&run->error);
    return lehr_all_well(run);
}

void lehr_packs_free(lehr_run *run) {
    for (int i = 0; run->packs && i < run->own_count; i++) {
        lehr_pack *pack = &run->packs[i];
        if (pack->data)
            run->model->pack_free(pack->data);
        free(pack->accepted);
        free(pack->temperatures);
        free(pack->now);
        free(pack->best);
    }
    free(run->packs);
}

static void start_pack(void *argument, int index) {
    const lehr_run *run = argument;
    lehr_pack *pack = &run->packs[index];
    uint64_t anneal = run->course.anneal.index;
    run->model->start(pack->data, anneal, lehr_origin(run));
    for (int c = 0; anneal == 0 && run->origin_count > 1 && c < pack->count; c++) {
        const lehr_kept *origin = &run->origins[(size_t)(pack->first + c) % run->origin_count];
        run->model->put(pack->data, c, origin->state, origin->score);
    }
    pack->measured = false;
}

void lehr_packs_start(lehr_run *run) {
    lehr_team_each(&run->team, start_pack, run);
}

static void measure_pack(void *argument, int index) {
    const lehr_run *run = argument;
    lehr_pack *pack = &run->packs[index];
    if (!pack->measured)
        run->model->measure(pack->data, pack->now, pack->best);
    pack->measured = true;
}

static void set_temperatures(const lehr_run *run, lehr_pack *pack, double temperature) {
    const lehr_ladder *ladder = &run->ladder;
    for (int c = 0; c < pack->count; c++)
        pack->temperatures[c] = ladder->rungs && temperature > 0
                                    ? ladder->rung[ladder->rung_of[pack->first + c]].temperature
                                    : temperature;
}

static void advance_pack(void *argument, int index) {
    lehr_run *run = argument;
    lehr_pack *pack = &run->packs[index];
    const lehr_round *round = &run->round;
    uint64_t limit = lehr_chain_limit(run, 0);
    lehr_error error;
    while (pack->stage < round->stage_count) {
        /* The run's first step is always taken, so that there is a value to report. */
        if (lehr_halted(lehr_run_halt(run)) && (pack->first > 0 || pack->steps > 0))
            return;
        const lehr_stage *stage = &round->stages[pack->stage];
        uint64_t end = stage->end < limit ? stage->end : limit;
        set_temperatures(run, pack, stage->temperature);
        lehr_slice slice = {.temperature = pack->temperatures,
                            .fraction = stage->fraction,
                            .steps = end > pack->steps ? end - pack->steps : 0,
                            .limit = limit > pack->steps ? limit - pack->steps : 0,
                            .target = run->best.target,
                            .halt = lehr_run_halt(run),
                            .accepted = pack->accepted,
                            .tally = pack->tally,
                            .own_temperature = pack->own_temperature,
                            .error = &error};
        lehr_outcome outcome = LEHR_DONE;
        if (slice.steps || pack->halted)
            outcome = run->model->advance(pack->data, &slice);
        pack->steps += slice.taken;
        pack->own_temperature = slice.own_temperature;
        pack->measured = false;
        pack->halted = outcome == LEHR_HALTED;
        if (outcome == LEHR_FAILED)
            fail(run, &error);
        if (outcome == LEHR_FAILED || outcome == LEHR_HALTED)
            return;
        pack->stage = outcome == LEHR_ARRIVED ? round->stage_count : pack->stage + 1;
    }
    measure_pack(run, index);
}

bool lehr_packs_advance(lehr_run *run) {
    lehr_team_each(&run->team, advance_pack, run);
    bool finished = true;
    for (int i = 0; i < run->own_count; i++)
        finished &= run->packs[i].stage >= run->round.stage_count;
    return finished;
}

void lehr_packs_rewind(lehr_run *run) {
    for (int i = 0; i < run->own_count; i++) {
        lehr_pack *pack = &run->packs[i];
        pack->stage = 0;
        memset(pack->accepted, 0, (size_t)pack->count * sizeof *pack->accepted);
    }
}

static lehr_score ranked_last_if_nan(lehr_score score) {
    if (!(score.energy < INFINITY))
        score = (lehr_score){INFINITY, INT64_MAX};
    return score;
}

void lehr_packs_gather(lehr_run *run) {
    bool measured = true;
    for (int i = 0; i < run->own_count; i++)
        measured &= run->packs[i].measured;
    if (!measured)
        lehr_team_each(&run->team, measure_pack, run);
    for (int i = 0; i < run->own_count; i++) {
        const lehr_pack *pack = &run->packs[i];
        for (int c = 0; c < pack->count; c++)
            run->chain[pack->first + c] =
                (lehr_chain){ranked_last_if_nan(pack->now[c]), ranked_last_if_nan(pack->best[c]),
                             pack->steps, pack->accepted[c]};
    }
    if (run->world->size > 1)
        run->world->gather(run->world, run->chain, sizeof *run->chain, run->starts);
}

void lehr_packs_tally(lehr_run *run, double totals[LEHR_TALLIES]) {
    for (int t = 0; t < LEHR_TALLIES; t++) {
        totals[t] = run->world->rank == 0 ? (double)run->tally[t] : 0;
        for (int i = 0; i < run->own_count; i++)
            totals[t] += (double)run->packs[i].tally[t];
    }
    lehr_combine(run->world, totals, LEHR_TALLIES, LEHR_SUM);
}

int lehr_rank_of(const lehr_run *run, int chain) {
    int low = 0, high = run->world->size - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (run->starts[middle + 1] > chain)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

lehr_pack *lehr_pack_of(const lehr_run *run, int chain) {
    const int *own = run->starts + run->world->rank;
    return chain >= own[0] && chain < own[1] ? &run->packs[(chain - own[0]) / run->traits.width]
                                             : NULL;
}
