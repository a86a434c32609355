/* Carrying out a plan: givers copy their states out, ranks trade them, and takers take them in. */
#include "engine/run.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int32_t giver_for(const lehr_plan *plan, int32_t chain) {
    return plan->copies[chain] != LEHR_NOBODY ? plan->copies[chain] : plan->absorbs[chain];
}

/* Lends a buffer to each chain whose state this rank gives or takes. */
static bool lend_buffers(lehr_run *run) {
    lehr_transit *transit = &run->transit;
    if (!transit->of_chain &&
        !(transit->of_chain = lehr_alloc((size_t)run->chains, sizeof(void *))))
        return false;
    memset(transit->of_chain, 0, (size_t)run->chains * sizeof(void *));
    size_t lent = 0;
    for (int32_t c = 0; c < run->chains; c++) {
        int32_t giver = giver_for(&run->plan, c);
        if (giver < 0 || transit->of_chain[giver] ||
            (run->world->size > 1 && !lehr_pack_of(run, c) && !lehr_pack_of(run, giver)))
            continue;
        if (lent == transit->pooled) {
            if (!LEHR_RESERVE(transit->pool, transit->capacity, lent + 1) ||
                !(transit->pool[lent] = lehr_state_new(run)))
                return false;
            transit->pooled++;
        }
        transit->of_chain[giver] = transit->pool[lent++];
    }
    return true;
}

static void give(void *argument, int index) {
    const lehr_run *run = argument;
    const lehr_pack *pack = &run->packs[index];
    for (int c = 0; c < pack->count; c++)
        if (run->transit.of_chain[pack->first + c])
            run->model->get(pack->data, c, false, run->transit.of_chain[pack->first + c]);
}

static void take(void *argument, int index) {
    const lehr_run *run = argument;
    lehr_pack *pack = &run->packs[index];
    double deadline = lehr_time_budget(run);
    for (int c = 0; c < pack->count; c++) {
        int32_t chain = pack->first + c, giver = giver_for(&run->plan, chain);
        if (giver == LEHR_NOBODY ||
            (lehr_alarm_raised(&run->alarm) && lehr_elapsed(run) >= deadline))
            continue;
        const void *state = giver == LEHR_THE_BEST ? run->best.state : run->transit.of_chain[giver];
        lehr_score score = giver == LEHR_THE_BEST ? run->best.running : run->chain[giver].now;
        if (run->plan.copies[chain] != LEHR_NOBODY)
            run->model->put(pack->data, c, state, score);
        else
            run->model->absorb(pack->data, c, state, score);
        pack->measured = false;
    }
}

typedef struct parcel {
    int32_t giver;
    lehr_archive archive;
} parcel;

/* Lists this rank's messages, one for each giver and taking rank. Returns the largest that it
 * sends, in bytes. */
static size_t list_messages(lehr_run *run, lehr_message *messages, parcel *parcels, size_t *count) {
    int32_t *last_rank = run->plan.counts, own = run->world->rank;
    size_t largest = 0;
    for (int32_t c = 0; c < run->chains; c++)
        last_rank[c] = -1;
    for (int32_t c = 0, to = 0; c < run->chains; c++) {
        while (run->starts[to + 1] <= c)
            to++;
        int32_t giver = giver_for(&run->plan, c);
        if (giver < 0 || !run->transit.of_chain[giver] || last_rank[giver] == to)
            continue;
        last_rank[giver] = to;
        int from = lehr_rank_of(run, giver);
        if (from == to || (from != own && to != own))
            continue;
        parcel *next = &parcels[*count];
        *next = (parcel){giver, {.mode = LEHR_SAVING}};
        if (from == own)
            run->model->archive_state(run->context, run->transit.of_chain[giver], &next->archive);
        largest = next->archive.size > largest ? next->archive.size : largest;
        messages[(*count)++] = (lehr_message){NULL, from == own ? to : from, from == own};
    }
    return largest;
}

/* Together. A user's states may differ in size, so all are padded to the largest. */
static bool trade(lehr_run *run) {
    lehr_message *messages = malloc((size_t)run->chains * sizeof *messages);
    parcel *parcels = malloc((size_t)run->chains * sizeof *parcels);
    size_t count = 0;
    double largest = 0;
    if (!messages || !parcels)
        lehr_out_of_memory(&run->error);
    else if (!run->error.status)
        largest = (double)list_messages(run, messages, parcels, &count);
    lehr_combine(run->world, &largest, 1, LEHR_MAXIMUM);
    size_t size = (size_t)largest;
    for (size_t i = 0; i < count; i++) {
        lehr_archive *archive = &parcels[i].archive;
        if (archive->failed || !LEHR_RESERVE(archive->bytes, archive->capacity, size + 1))
            lehr_out_of_memory(&run->error);
        else // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): size + 1 were reserved
            memset(archive->bytes + archive->size, 0, size - archive->size);
        messages[i].bytes = archive->bytes;
    }
    bool sound = lehr_all_well(run);
    if (sound)
        run->world->trade(run->world, messages, count, size);
    for (size_t i = 0; i < count; i++) {
        lehr_archive archive = {.mode = LEHR_LOADING, .bytes = messages[i].bytes, .size = size};
        if (sound && !messages[i].outgoing)
            run->model->archive_state(run->context, run->transit.of_chain[parcels[i].giver],
                                      &archive);
        if (archive.failed) /* the other ranks learn of it at the next round's end */
            lehr_fail(&run->error, LEHR_ERROR_SYSTEM, "a state from another rank did not load");
        free(archive.bytes);
    }
    free(messages);
    free(parcels);
    return sound;
}

bool lehr_apply_plan(lehr_run *run) {
    bool moves = false, between_chains = false;
    for (int32_t c = 0; c < run->chains; c++) {
        moves |= giver_for(&run->plan, c) != LEHR_NOBODY;
        between_chains |= giver_for(&run->plan, c) >= 0;
    }
    if (between_chains) {
        if (lend_buffers(run))
            lehr_team_each(&run->team, give, run);
        else
            lehr_out_of_memory(&run->error);
        if (run->world->size > 1 ? !trade(run) : run->error.status != LEHR_OK)
            return false;
    }
    if (moves && !run->error.status)
        lehr_team_each(&run->team, take, run);
    return true;
}

void lehr_transit_free(lehr_run *run) {
    for (size_t i = 0; i < run->transit.pooled; i++)
        lehr_state_free(run, run->transit.pool[i]);
    free(run->transit.pool);
    free(run->transit.of_chain);
}
