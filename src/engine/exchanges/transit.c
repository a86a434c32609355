#include "engine/exchanges/transit.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* The plan as it concerns one chain, in the ensemble's own numbers. */
struct lehr_passenger {
    int32_t giver;     /* whose state it takes, or LEHR_NOBODY or LEHR_THE_BEST */
    bool absorbs;      /* that state, in place of copying it */
    int32_t last_rank; /* to which its own state was sent */
    void *state;       /* its own, if this rank gives or takes that */
};

typedef struct journey {
    lehr_transit *transit;
    lehr_ensemble *ensemble;
    const lehr_best *best;
    double deadline;
} journey;

static void list_passengers(const journey *trip, const lehr_plan *plan) {
    const lehr_ensemble *ensemble = trip->ensemble;
    struct lehr_passenger *of_chain = trip->transit->of_chain;
    for (int32_t c = 0; c < ensemble->chains; c++)
        of_chain[c] = (struct lehr_passenger){.giver = LEHR_NOBODY, .last_rank = -1};
    for (int32_t place = 0; place < plan->chains; place++) {
        struct lehr_passenger *taker = &of_chain[ensemble->active[place]];
        taker->absorbs = plan->copies[place] == LEHR_NOBODY;
        int32_t giver = taker->absorbs ? plan->absorbs[place] : plan->copies[place];
        taker->giver = giver < 0 ? giver : ensemble->active[giver];
    }
}

static void make_buffer(void *argument, int index) {
    const journey *trip = argument;
    lehr_transit *transit = trip->transit;
    transit->pool[transit->pooled + (size_t)index] = lehr_state_new(trip->ensemble->instance);
}

/* By a buffer for each thread, since clearing large ones takes time. False if out of memory. */
static bool grow_pool(journey *trip) {
    lehr_transit *transit = trip->transit;
    lehr_team *team = trip->ensemble->team;
    size_t first = transit->pooled;
    size_t end = (size_t)fmin((double)first + team->size, trip->ensemble->chains);
    if (!LEHR_RESERVE(transit->pool, transit->capacity, end))
        return false;
    lehr_team_each(team, (int)(end - first), make_buffer, trip);
    for (size_t i = first; i < end; i++)
        if (transit->pool[i])
            transit->pool[transit->pooled++] = transit->pool[i];
    return transit->pooled == end;
}

/* Lends a buffer to each chain whose state this rank gives or takes. */
static bool lend_buffers(journey *trip) {
    lehr_transit *transit = trip->transit;
    const lehr_ensemble *ensemble = trip->ensemble;
    size_t lent = 0;
    for (int32_t c = 0; c < ensemble->chains; c++) {
        int32_t giver = transit->of_chain[c].giver;
        if (giver < 0 || transit->of_chain[giver].state)
            continue;
        if (!lehr_pack_of(ensemble, c) && !lehr_pack_of(ensemble, giver))
            continue;
        if (lent == transit->pooled && !grow_pool(trip))
            return false;
        transit->of_chain[giver].state = transit->pool[lent++];
    }
    return true;
}

static void give(void *argument, lehr_pack *pack) {
    const journey *trip = argument;
    for (int c = 0; c < pack->count; c++) {
        void *state = trip->transit->of_chain[pack->first + c].state;
        if (state)
            trip->ensemble->instance->model->get(pack->data, c, false, state);
    }
}

static void take(void *argument, lehr_pack *pack) {
    const journey *trip = argument;
    const lehr_ensemble *ensemble = trip->ensemble;
    const lehr_model *model = ensemble->instance->model;
    const struct lehr_passenger *of_chain = trip->transit->of_chain;
    for (int c = 0; c < pack->count; c++) {
        const struct lehr_passenger *taker = &of_chain[pack->first + c];
        if (taker->giver == LEHR_NOBODY)
            continue;
        if (lehr_alarm_raised(ensemble->alarm) && lehr_now() >= trip->deadline)
            return;
        lehr_kept gift = {trip->best->state, trip->best->running};
        if (taker->giver != LEHR_THE_BEST)
            gift = (lehr_kept){of_chain[taker->giver].state, ensemble->chain[taker->giver].now};
        if (taker->absorbs)
            model->absorb(pack->data, c, gift.state, gift.score);
        else
            model->put(pack->data, c, gift.state, gift.score);
        pack->measured = false;
    }
}

/* ---- Between ranks. ---- */

typedef struct parcel {
    void *state;
    lehr_archive archive;
} parcel;

/* Lists this rank's messages, one for each giver and taking rank. Returns the largest that it
 * sends, in bytes. */
static size_t list_messages(const journey *trip, lehr_message *messages, parcel *parcels,
                            size_t *count) {
    const lehr_ensemble *ensemble = trip->ensemble;
    const lehr_instance *instance = ensemble->instance;
    int own = instance->world->rank, to = 0;
    size_t largest = 0;
    for (int32_t c = 0; c < ensemble->chains; c++) {
        while (ensemble->starts[to + 1] <= c)
            to++;
        int32_t number = trip->transit->of_chain[c].giver;
        if (number < 0)
            continue;
        struct lehr_passenger *giver = &trip->transit->of_chain[number];
        if (!giver->state || giver->last_rank == to)
            continue;
        giver->last_rank = to;
        int from = lehr_rank_of(ensemble, number);
        if (from == to || (from != own && to != own))
            continue;
        parcel *next = &parcels[*count];
        *next = (parcel){giver->state, {.mode = LEHR_SAVING}};
        if (from == own)
            instance->model->archive_state(instance->context, next->state, &next->archive);
        if (next->archive.size > largest)
            largest = next->archive.size;
        messages[(*count)++] = (lehr_message){NULL, from == own ? to : from, from == own};
    }
    return largest;
}

/* Together. A user's states may differ in size, so all are padded to the largest. */
static lehr_status trade(const journey *trip) {
    const lehr_instance *instance = trip->ensemble->instance;
    lehr_message *messages = malloc((size_t)trip->ensemble->chains * sizeof *messages);
    parcel *parcels = malloc((size_t)trip->ensemble->chains * sizeof *parcels);
    size_t count = 0;
    double largest = 0;
    if (!messages || !parcels)
        lehr_out_of_memory(instance->error);
    else if (!instance->error->status)
        largest = (double)list_messages(trip, messages, parcels, &count);
    lehr_combine(instance->world, &largest, 1, LEHR_MAXIMUM);
    size_t size = (size_t)largest;
    for (size_t i = 0; i < count; i++) {
        lehr_archive *archive = &parcels[i].archive;
        if (archive->failed || !LEHR_RESERVE(archive->bytes, archive->capacity, size + 1))
            lehr_out_of_memory(instance->error);
        else // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): size + 1 were reserved
            memset(archive->bytes + archive->size, 0, size - archive->size);
        messages[i].bytes = archive->bytes;
    }
    lehr_status status = lehr_any_error(instance);
    if (!status)
        instance->world->trade(instance->world, messages, count, size);
    for (size_t i = 0; i < count; i++) {
        lehr_archive archive = {.mode = LEHR_LOADING, .bytes = messages[i].bytes, .size = size};
        if (!status && !messages[i].outgoing)
            instance->model->archive_state(instance->context, parcels[i].state, &archive);
        if (archive.failed) /* the other ranks learn of it at the next round's end */
            lehr_fail(instance->error, LEHR_ERROR_SYSTEM, "a state from another rank did not load");
        free(archive.bytes);
    }
    free(messages);
    free(parcels);
    return status;
}

lehr_status lehr_apply_plan(lehr_transit *transit, const lehr_plan *plan, lehr_ensemble *ensemble,
                            const lehr_best *best, double deadline) {
    const lehr_instance *instance = ensemble->instance;
    journey trip = {transit, ensemble, best, deadline};
    bool moves = false, between_chains = false;
    for (int32_t c = 0; c < plan->chains; c++) {
        moves |= plan->copies[c] != LEHR_NOBODY || plan->absorbs[c] != LEHR_NOBODY;
        between_chains |= plan->copies[c] >= 0 || plan->absorbs[c] >= 0;
    }
    if (!moves)
        return LEHR_OK;
    if (!transit->of_chain) {
        transit->of_chain = lehr_alloc((size_t)ensemble->chains, sizeof *transit->of_chain);
        if (!transit->of_chain)
            lehr_out_of_memory(instance->error);
        if (lehr_any_error(instance) || !transit->of_chain)
            return instance->error->status;
    }
    list_passengers(&trip, plan);
    if (between_chains) {
        if (lend_buffers(&trip))
            lehr_each_pack(ensemble, give, &trip);
        else
            lehr_out_of_memory(instance->error);
        lehr_status status = instance->world->size > 1 ? trade(&trip) : instance->error->status;
        if (status)
            return status;
    }
    if (!instance->error->status)
        lehr_each_pack(ensemble, take, &trip);
    return LEHR_OK;
}

void lehr_transit_free(lehr_transit *transit, const lehr_instance *instance) {
    for (size_t i = 0; i < transit->pooled; i++)
        lehr_state_free(instance, transit->pool[i]);
    free(transit->pool);
    free(transit->of_chain);
}
