#include "models/function/pack.h"

#include "engine/calibrate.h"
#include "models/function/search.h"
#include "support/memory.h"

#include <stdlib.h>

enum { CACHE_LINE = 64 };

typedef struct pack {
    const lehr_function_context *context;
    bool first;    /* it holds chain 0 */
    bool begun;    /* it has evaluated its start */
    bool given;    /* that is the user's, */
    double *start; /* and is this x */
    bool quenched; /* a lone walk has had its polish */
    lehr_function_chain chain;
    void *block;
    lehr_lane lanes[];
} pack;

static void lay_out_lane(lehr_lane *lane, const lehr_function_chain *chain, lehr_arena *arena) {
    lehr_polish_lay_out(&lane->polish, &chain->probe, chain->plan->workers, arena);
    if (!chain->plan->lone)
        lehr_kick_lay_out(&lane->kick, &lane->polish, arena);
}

/* Without a block it only measures, and then the pack needs no lanes. */
static size_t lay_out(pack *self, const lehr_function_context *context, void *block) {
    const lehr_space *space = &context->problem->space;
    const lehr_function_plan *plan = &context->plan;
    lehr_function_chain *chain = &self->chain;
    self->context = context;
    chain->plan = plan;
    chain->lanes = self->lanes;
    chain->walk.reversible = context->setup.sampling;
    chain->walk.alone = plan->lone;

    lehr_arena arena = {.block = block, .size = CACHE_LINE};
    LEHR_TAKE(&arena, self->start, space->spec->n);
    lehr_probe_lay_out(&chain->probe, context->problem, &context->setup, &arena);
    lehr_walk_lay_out(&chain->walk, space, plan->workers, &arena);
    for (size_t i = 0; !context->setup.plain && i < plan->lanes; i++)
        lay_out_lane(block ? &self->lanes[i] : &(lehr_lane){0}, chain, &arena);
    if (!plan->lone)
        lehr_function_search_lay_out(chain, &arena);
    return arena.size + CACHE_LINE;
}

size_t lehr_function_pack_bytes(const lehr_function_context *context) {
    return lay_out(&(pack){0}, context, NULL);
}

static pack *new_pack(const lehr_function_context *context, uint64_t stream) {
    pack *self = lehr_alloc(1, sizeof *self + context->plan.lanes * sizeof *self->lanes);
    if (!self)
        return NULL;
    /* calloc leaves alone the pages for large populations, which most runs never reach. */
    self->block = calloc(lehr_function_pack_bytes(context), 1);
    if (!self->block) {
        free(self);
        return NULL;
    }
    lay_out(self, context, self->block);
    self->first = stream == 0;
    lehr_random_seed(&self->chain.random, context->setup.seed, stream);
    return self;
}

void *lehr_function_pack_new(const void *context, int first, int count) {
    (void)count;
    return new_pack(context, (uint64_t)first);
}

void lehr_function_pack_free(void *opaque) {
    pack *self = opaque;
    if (!self)
        return;
    lehr_memo_free(&self->chain.probe.memo);
    free(self->block);
    free(self);
}

/* The state of the walk's point, whose constraints are not kept. */
static void get_walk(const lehr_function_chain *chain, double *state) {
    const lehr_function_spec *spec = chain->probe.spec;
    lehr_space_to_x(chain->probe.space, chain->walk.point, state);
    for (size_t i = spec->n; i < lehr_state_length(spec); i++)
        state[i] = NAN;
}

void lehr_function_start(void *opaque, uint64_t anneal, const void *state) {
    pack *self = opaque;
    lehr_function_chain *chain = &self->chain;
    lehr_probe *probe = &chain->probe;
    self->quenched = false;
    if (anneal > 0)
        return;
    self->begun = false;
    self->given = state;
    lehr_walk_init(&chain->walk, probe->space, &chain->random);
    if (state)
        lehr_space_to_point(probe->space, state, chain->walk.point);
    get_walk(chain, probe->best);
    if (state)
        memcpy(probe->best, state, probe->spec->n * sizeof *probe->best);
    memcpy(self->start, probe->best, probe->spec->n * sizeof *self->start);
    probe->record = lehr_probe_failure(probe);
    const lehr_function_sample *sampled = self->context->sampled;
    if (self->first && sampled->score.energy < INFINITY)
        lehr_probe_set_record(probe, sampled->state, sampled->score);
}

/* The user's start is evaluated as it was given, and not as the nearest point of the axes. */
static void begin(pack *self) {
    lehr_function_chain *chain = &self->chain;
    lehr_probe *probe = &chain->probe;
    const double *known = self->first && probe->recalls ? self->context->best_known : NULL;
    if (known && !self->given)
        lehr_walk_put(&chain->walk, probe->space, known, lehr_probe_x(probe, known));
    else if (known)
        lehr_probe_x(probe, known);
    if (self->given)
        lehr_walk_put(&chain->walk, probe->space, self->start, lehr_probe_x(probe, self->start));
    if (!chain->plan->lone)
        lehr_function_search_begin(chain, known || (self->first && self->given));
    self->begun = true;
}

static void polish_alone(lehr_function_chain *chain) {
    lehr_polish *polish = &chain->lanes->polish;
    lehr_descent *descent = &polish->descent;
    while (polish->running && !chain->probe.stopped) {
        if (lehr_proposals_waiting(&descent->proposals)) {
            lehr_probe_evaluate(&chain->probe, &descent->proposals);
        } else if (lehr_polish_advance(polish) && descent->energy < INFINITY) {
            memcpy(chain->walk.point, descent->point,
                   descent->space->count * sizeof *descent->point);
            chain->walk.score = (lehr_score){.energy = descent->energy};
            chain->walk.stale = polish->method == LEHR_BY_SQP;
        }
    }
}

/* Unless the run is plain, the quench begins with a polish of the walk's point. */
static void walk_alone(pack *self, double temperature) {
    lehr_function_chain *chain = &self->chain;
    if (temperature == 0 && !self->quenched && !self->context->setup.plain) {
        self->quenched = true;
        lehr_polish_begin(&chain->lanes->polish, &chain->probe, chain->walk.point);
        chain->lanes->polish.descent.goal.record = INFINITY;
    }
    polish_alone(chain);
    while (!chain->probe.stopped)
        lehr_walk_sweep(&chain->walk, &chain->probe, &chain->random, temperature);
}

/* A box of one point. */
static void stand_still(lehr_function_chain *chain) {
    if (chain->walk.stale && !chain->probe.stopped) {
        chain->walk.score = lehr_probe_point(&chain->probe, chain->walk.point);
        chain->walk.stale = false;
    }
    lehr_probe_stop(&chain->probe, LEHR_CONVERGED);
}

lehr_outcome lehr_function_advance(void *opaque, lehr_slice *slice) {
    pack *self = opaque;
    lehr_function_chain *chain = &self->chain;
    lehr_probe *probe = &chain->probe;
    uint64_t spent = probe->spent, moves = chain->walk.moves;
    lehr_probe_begin(probe, slice);
    if (!self->begun && probe->stopped)
        return LEHR_DONE;
    if (!self->begun)
        begin(self);
    if (probe->space->count == 0) {
        stand_still(chain);
    } else if (chain->plan->lone) {
        walk_alone(self, slice->temperature[0]);
    } else {
        lehr_function_search_advance(chain);
        slice->own_temperature = lehr_function_search_temperature(chain);
    }
    slice->taken = probe->spent - spent;
    slice->accepted[0] += chain->walk.moves - moves;
    return probe->outcome;
}

/* The default search has several points in hand, so its record stands for it. */
void lehr_function_measure(void *opaque, lehr_score *now, lehr_score *best) {
    const lehr_function_chain *chain = &((const pack *)opaque)->chain;
    *now = *best = chain->probe.record;
    if (!chain->plan->lone)
        return;
    *now = chain->walk.score;
    now->penalty = now->energy < INFINITY ? chain->walk.weight * now->violation : 0;
}

void lehr_function_get(void *opaque, int index, bool best, void *state) {
    (void)index;
    const lehr_function_chain *chain = &((const pack *)opaque)->chain;
    if (best || !chain->plan->lone)
        memcpy(state, chain->probe.best, lehr_state_length(chain->probe.spec) * sizeof(double));
    else
        get_walk(chain, state);
}

void lehr_function_put(void *opaque, int index, const void *state, lehr_score score) {
    (void)index;
    pack *self = opaque;
    lehr_function_chain *chain = &self->chain;
    if (score.energy == INFINITY && !self->begun)
        return;
    self->given = false;
    if (chain->plan->lone)
        lehr_walk_put(&chain->walk, chain->probe.space, state, score);
    else
        lehr_function_search_receive(chain, state, score, true);
}

void lehr_function_absorb(void *opaque, int index, const void *donor, lehr_score score) {
    (void)index;
    lehr_function_chain *chain = &((pack *)opaque)->chain;
    if (!chain->plan->lone && score.energy < INFINITY)
        lehr_function_search_receive(chain, donor, score, lehr_better(score, chain->probe.record));
}

/* Whether the search was saved in this shape. A run may be resumed with other workers or callbacks.
 */
static bool archive_shape(const lehr_function_chain *chain, lehr_archive *archive) {
    const lehr_function_spec *spec = chain->probe.spec;
    uint64_t shape[] = {chain->plan->workers, chain->plan->workload, chain->plan->lanes,
                        lehr_has_derivatives(spec), lehr_batch_callback(spec) != NULL};
    uint64_t saved[sizeof shape / sizeof *shape];
    memcpy(saved, shape, sizeof shape);
    LEHR_ARCHIVE_ARRAY(archive, saved, sizeof saved / sizeof *saved);
    return memcmp(saved, shape, sizeof shape) == 0;
}

/* A search of another shape begins again, from the record and with all that it has evaluated. */
void lehr_function_archive_pack(void *opaque, lehr_archive *archive) {
    pack *self = opaque;
    lehr_function_chain *chain = &self->chain;
    lehr_archive_random(archive, &chain->random);
    lehr_probe_archive(&chain->probe, archive);
    if (!archive_shape(chain, archive)) {
        archive->at = archive->size;
        return;
    }
    lehr_archive_flag(archive, &self->begun);
    lehr_archive_flag(archive, &self->given);
    lehr_archive_flag(archive, &self->quenched);
    if (!self->begun && self->given)
        lehr_function_archive_x(archive, chain->probe.spec, self->start);
    lehr_walk_archive(&chain->walk, chain->probe.space, archive);
    for (size_t i = 0; !self->context->setup.plain && i < chain->plan->lanes; i++)
        lehr_polish_archive(&chain->lanes[i].polish, archive);
    if (!chain->plan->lone && self->begun)
        lehr_function_search_archive(chain, archive);
}

/* Samples the changes along a walk that takes every jump. */
lehr_status lehr_function_calibrate(const void *opaque, const void *start, lehr_slice *slice,
                                    double *hot, double *cold) {
    enum { SAMPLES = 64, SAMPLES_IF_EXPENSIVE = 8 };
    const double hot_acceptance = 0.3, cold_share = 1e-4;
    pack *self = new_pack(opaque, LEHR_STREAM_MODEL);
    if (!self)
        return lehr_out_of_memory(slice->error);
    lehr_function_chain *chain = &self->chain;
    lehr_probe *probe = &chain->probe;
    const lehr_space *space = probe->space;
    lehr_function_start(self, 0, start);
    lehr_probe_begin(probe, slice);
    double sizes[SAMPLES], last = NAN;
    size_t count = 0, wanted = probe->spec->expensive ? SAMPLES_IF_EXPENSIVE : SAMPLES;
    while (count < wanted && space->count > 0 && !probe->stopped) {
        size_t k = lehr_random_below(&chain->random, (uint32_t)space->count);
        chain->walk.point[k] = lehr_axis_draw(&space->axes[k], &chain->random, LEHR_UNIFORM);
        double energy = lehr_probe_point(probe, chain->walk.point).energy;
        sizes[count++] = fabs(energy - last);
        last = energy;
    }
    double temperature = lehr_temperature_for(sizes, count, hot_acceptance);
    if (temperature > 0) {
        *hot = temperature;
        *cold = cold_share * temperature;
    }
    lehr_function_get(self, 0, true, self->context->sampled->state);
    self->context->sampled->score = probe->record;
    slice->taken = probe->spent;
    bool failed = probe->outcome == LEHR_FAILED;
    lehr_function_pack_free(self);
    return failed ? slice->error->status : LEHR_OK;
}
