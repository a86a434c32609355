#include "models/tour/cycle/exact.h"

/* Making a method cannot be halted, and for more edges than these takes over 10 ms. */
enum { MOST_NARROW_EDGES = 100000, MOST_BRANCHING_EDGES = 400000 };

static lehr_finding begin_method(lehr_exact *self) {
    bool narrow = self->method == LEHR_NARROW;
    if (self->known.edge_count > (narrow ? MOST_NARROW_EDGES : MOST_BRANCHING_EDGES))
        return LEHR_GAVE_UP;
    if (narrow)
        self->narrow = lehr_narrow_new(&self->known, &self->random);
    else
        self->branching = lehr_branching_new(&self->known, &self->random);
    return self->narrow || self->branching ? LEHR_SEARCHING : LEHR_NO_MEMORY;
}

static lehr_finding step(lehr_exact *self) {
    lehr_deduction *known = &self->known;
    if (self->branching)
        return lehr_branching_step(self->branching);
    if (self->narrow)
        return lehr_narrow_step(self->narrow);
    if (!known->graph)
        return lehr_deduction_init(known, self->graph, self->fixed);
    known->work++;
    if (known->drawn < known->given)
        return lehr_deduce(known) ? LEHR_SEARCHING : LEHR_NO_CYCLE;
    return known->given == known->edge_count ? LEHR_CYCLE_FOUND : begin_method(self);
}

bool lehr_exact_advance(lehr_exact *self, uint64_t work, lehr_halt halt) {
    for (bool first = true; self->finding == LEHR_SEARCHING && self->known.work < work;
         first = false) {
        if (!first && lehr_halted(halt))
            return false;
        self->finding = step(self);
    }
    return true;
}

void lehr_exact_cycle(const lehr_exact *self, lehr_links *tour) {
    const lehr_space *graph = self->graph;
    for (int32_t a = 0; a < graph->size; a++) {
        int side = 0;
        for (size_t i = graph->first[a]; i < graph->first[a + 1]; i++)
            if (self->known.values[self->known.edge_at[i]] == LEHR_EDGE_IN)
                tour[a].to[side++] = graph->adjacent[i];
    }
}

void lehr_exact_free(lehr_exact *self) {
    lehr_narrow_free(self->narrow);
    lehr_branching_free(self->branching);
    lehr_deduction_free(&self->known);
    *self = (lehr_exact){0};
}
