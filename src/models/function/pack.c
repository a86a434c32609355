#include "models/function/pack.h"

#include "engine/calibrate.h"
#include "models/function/search.h"
#include "support/memory.h"

#include <stdlib.h>

enum { CACHE_LINE = 64, MOST_SAMPLES = 64 };

typedef struct pack {
    const lehr_function_context *context;
    bool first;    /* it holds chain 0 */
    bool quenched; /* a lone walk has had its polish */
    lehr_chain chain;
    void *block;
} pack;

static size_t lay_out(pack *self, const lehr_function_context *context, void *block) {
    const lehr_space *space = &context->problem->space;
    lehr_chain *chain = &self->chain;
    self->context = context;
    chain->probe.space = space;
    chain->probe.spec = space->spec;
    chain->probe.sign = context->setup.sign;
    chain->probe.check = context->setup.check;
    chain->walk.reversible = context->setup.sampling;
    chain->walk.alone = context->walk_only;

    lehr_arena arena = {.block = block, .size = CACHE_LINE};
    lehr_probe_lay_out(&chain->probe, &arena);
    lehr_walk_lay_out(&chain->walk, space, &arena);
    if (!context->setup.plain)
        lehr_polish_lay_out(&chain->polish, &chain->probe, &arena);
    if (!context->walk_only)
        lehr_search_lay_out(&chain->search, space, &arena);
    return arena.size + CACHE_LINE;
}

size_t lehr_function_pack_bytes(const lehr_function_context *context) {
    return lay_out(&(pack){0}, context, NULL);
}

static pack *new_pack(const lehr_function_context *context, uint64_t stream) {
    pack *self = lehr_alloc(1, sizeof *self);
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
    if (self)
        free(self->block);
    free(self);
}

void lehr_function_start(void *opaque, uint64_t anneal, const void *state) {
    pack *self = opaque;
    lehr_chain *chain = &self->chain;
    const lehr_space *space = chain->probe.space;
    self->quenched = false;
    if (anneal > 0)
        return;
    lehr_walk_init(&chain->walk, space, &chain->random);
    if (state)
        lehr_walk_put(&chain->walk, space, state, INFINITY);
    lehr_probe_load(&chain->probe, chain->walk.point);
    lehr_probe_set_record(&chain->probe, state ? state : chain->probe.x, INFINITY);
    const double *sampled = self->context->sampled;
    if (self->first && sampled[space->spec->n] < INFINITY)
        lehr_probe_set_record(&chain->probe, sampled, sampled[space->spec->n]);
}

/* Takes the chain's first step, which is at its very start. */
static void begin(pack *self) {
    lehr_chain *chain = &self->chain;
    lehr_probe *probe = &chain->probe;
    chain->walk.energy = probe->record < INFINITY ? lehr_probe_point(probe, chain->walk.point)
                                                  : lehr_probe_record(probe);
    if (!self->context->walk_only)
        lehr_search_begin(chain, self->first && self->context->setup.has_start);
}

/* Unless the run is plain, the quench begins with a polish of the walk's point. */
static void walk_alone(pack *self, double temperature) {
    lehr_chain *chain = &self->chain;
    lehr_probe *probe = &chain->probe;
    lehr_descent *descent = &chain->polish.descent;
    size_t bytes = probe->space->count * sizeof *descent->point;
    if (temperature == 0 && !self->quenched && !self->context->setup.plain) {
        self->quenched = true;
        memcpy(descent->point, chain->walk.point, bytes);
        lehr_polish_begin(&chain->polish, probe);
        descent->former_record = INFINITY;
    }
    if (chain->polish.running && lehr_polish_advance(&chain->polish, probe)) {
        memcpy(chain->walk.point, descent->point, bytes);
        chain->walk.energy = descent->energy;
    }
    while (!probe->stopped)
        lehr_walk_sweep(&chain->walk, probe, &chain->random, temperature);
}

lehr_outcome lehr_function_advance(void *opaque, lehr_slice *slice) {
    pack *self = opaque;
    lehr_chain *chain = &self->chain;
    lehr_probe *probe = &chain->probe;
    uint64_t spent = probe->spent, moves = chain->walk.moves;
    lehr_probe_begin(probe, slice);
    if (spent == 0 && !probe->stopped)
        begin(self);
    if (probe->space->count == 0) {
        while (!probe->stopped)
            lehr_probe_record(probe);
    } else if (self->context->walk_only) {
        walk_alone(self, slice->temperature[0]);
    } else {
        lehr_search_advance(chain);
        slice->own_temperature = lehr_search_temperature(&chain->search);
    }
    slice->taken = probe->spent - spent;
    slice->accepted[0] += chain->walk.moves - moves;
    return probe->outcome;
}

/* The default search has several points in hand, so its record stands for it. */
void lehr_function_measure(void *opaque, lehr_score *now, lehr_score *best) {
    const pack *self = opaque;
    *best = (lehr_score){.energy = self->chain.probe.record};
    *now = self->context->walk_only ? (lehr_score){.energy = self->chain.walk.energy} : *best;
}

void lehr_function_get(void *opaque, int chain, bool best, void *state) {
    (void)chain;
    const pack *self = opaque;
    const lehr_probe *probe = &self->chain.probe;
    if (best || !self->context->walk_only)
        memcpy(state, probe->best, probe->spec->n * sizeof *probe->best);
    else
        lehr_space_to_x(probe->space, self->chain.walk.point, state);
}

void lehr_function_put(void *opaque, int chain, const void *state, lehr_score score) {
    (void)chain;
    pack *self = opaque;
    if (self->context->walk_only)
        lehr_walk_put(&self->chain.walk, self->chain.probe.space, state, score.energy);
    else
        lehr_search_receive(&self->chain, state, score.energy, true);
}

void lehr_function_absorb(void *opaque, int chain, const void *donor, lehr_score score) {
    (void)chain;
    pack *self = opaque;
    if (!self->context->walk_only && score.energy < INFINITY)
        lehr_search_receive(&self->chain, donor, score.energy,
                            score.energy < self->chain.probe.record);
}

void lehr_function_archive_pack(void *opaque, lehr_archive *archive) {
    pack *self = opaque;
    lehr_chain *chain = &self->chain;
    const lehr_space *space = chain->probe.space;
    lehr_archive_flag(archive, &self->quenched);
    lehr_archive_random(archive, &chain->random);
    lehr_probe_archive(&chain->probe, archive);
    lehr_walk_archive(&chain->walk, space, archive);
    if (!self->context->setup.plain)
        lehr_polish_archive(&chain->polish, space, archive);
    if (!self->context->walk_only)
        lehr_search_archive(&chain->search, space, archive);
}

/* Samples the changes along a walk that takes every jump. */
lehr_status lehr_function_calibrate(const void *opaque, const void *start, lehr_slice *slice,
                                    double *hot, double *cold) {
    pack *self = new_pack(opaque, LEHR_STREAM_MODEL);
    if (!self)
        return lehr_out_of_memory(slice->error);
    lehr_chain *chain = &self->chain;
    lehr_probe *probe = &chain->probe;
    const lehr_space *space = probe->space;
    lehr_function_start(self, 0, start);
    lehr_probe_begin(probe, slice);
    double sizes[MOST_SAMPLES], last = NAN;
    size_t count = 0, wanted = space->count == 0 ? 0 : probe->spec->expensive ? 8 : MOST_SAMPLES;
    while (count < wanted && !probe->stopped) {
        size_t k = lehr_random_below(&chain->random, (uint32_t)space->count);
        chain->walk.point[k] = lehr_axis_draw(&space->axes[k], &chain->random, 0);
        double energy = lehr_probe_point(probe, chain->walk.point);
        sizes[count++] = fabs(energy - last);
        last = energy;
    }
    double temperature = lehr_temperature_for(sizes, count, 0.3);
    if (temperature > 0) {
        *hot = temperature;
        *cold = 1e-4 * temperature;
    }
    memcpy(self->context->sampled, probe->best, probe->spec->n * sizeof *probe->best);
    self->context->sampled[probe->spec->n] = probe->record;
    slice->taken = probe->spent;
    bool failed = probe->outcome == LEHR_FAILED;
    lehr_function_pack_free(self);
    return failed ? LEHR_ERROR_OBJECTIVE : LEHR_OK;
}
