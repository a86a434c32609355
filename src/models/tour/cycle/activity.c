#include "models/tour/cycle/activity.h"

#include "support/memory.h"

#include <stdlib.h>

static const double DECAY = 0.95, HUGE_SCORE = 1e100; /* as in MiniSat (Een and Sorensson, 2003) */

static void seat(lehr_activity *self, int32_t edge, int32_t place) {
    self->heap[place] = edge;
    self->place[edge] = place;
}

static void rise(lehr_activity *self, int32_t edge, int32_t place) {
    while (place > 0 && self->scores[self->heap[(place - 1) / 2]] < self->scores[edge]) {
        seat(self, self->heap[(place - 1) / 2], place);
        place = (place - 1) / 2;
    }
    seat(self, edge, place);
}

void lehr_activity_offer(lehr_activity *self, int32_t edge) {
    if (self->place[edge] < 0)
        rise(self, edge, self->size++);
}

/* The gap sinks to a leaf, and the last edge rises from there. */
int32_t lehr_activity_take(lehr_activity *self) {
    int32_t top = self->heap[0], last = self->heap[--self->size], gap = 0;
    for (int32_t child = 1; child < self->size; child = 2 * gap + 1) {
        child += self->scores[self->heap[child + 1]] > self->scores[self->heap[child]] &&
                 child + 1 < self->size;
        seat(self, self->heap[child], gap);
        gap = child;
    }
    rise(self, last, gap);
    self->place[top] = -1;
    return top;
}

void lehr_activity_bump(lehr_activity *self, int32_t edge) {
    self->scores[edge] += self->bump;
    if (self->place[edge] >= 0)
        rise(self, edge, self->place[edge]);
}

void lehr_activity_decay(lehr_activity *self) {
    self->bump /= DECAY;
    if (self->bump < HUGE_SCORE)
        return;
    for (int32_t edge = 0; edge < self->edges; edge++)
        self->scores[edge] /= HUGE_SCORE;
    self->bump /= HUGE_SCORE;
}

bool lehr_activity_init(lehr_activity *self, int32_t edges, lehr_random *random) {
    *self = (lehr_activity){.bump = 1, .edges = edges};
    self->scores = lehr_alloc_raw((size_t)edges, sizeof *self->scores);
    self->heap = lehr_alloc_raw((size_t)edges, sizeof *self->heap);
    self->place = lehr_alloc_raw((size_t)edges, sizeof *self->place);
    if (!self->scores || !self->heap || !self->place)
        return false;
    for (int32_t edge = 0; edge < edges; edge++) {
        self->scores[edge] = lehr_random_uniform(random);
        rise(self, edge, self->size++);
    }
    return true;
}

void lehr_activity_free(lehr_activity *self) {
    free(self->scores);
    free(self->heap);
    free(self->place);
}
