#include "models/function/curvature.h"

#include "models/function/algebra.h"

#include <math.h>

void lehr_curvature_lay_out(lehr_curvature *self, size_t n, size_t memory, lehr_arena *arena) {
    self->n = n;
    self->memory = memory;
    LEHR_TAKE(arena, self->steps, (memory + 1) * n);
    LEHR_TAKE(arena, self->changes, (memory + 1) * n);
    LEHR_TAKE(arena, self->products, memory + 1);
    LEHR_TAKE(arena, self->shares, memory);
    LEHR_TAKE(arena, self->scales, n);
}

void lehr_curvature_archive(lehr_curvature *self, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, self->pairs);
    LEHR_ARCHIVE(archive, self->next);
    LEHR_ARCHIVE_ARRAY(archive, self->steps, (self->memory + 1) * self->n);
    LEHR_ARCHIVE_ARRAY(archive, self->changes, (self->memory + 1) * self->n);
    LEHR_ARCHIVE_ARRAY(archive, self->products, self->memory + 1);
    LEHR_ARCHIVE_ARRAY(archive, self->scales, self->n);
    lehr_archive_require(archive, self->pairs <= self->memory && self->next <= self->memory);
}

/* Fits the diagonal to a new pair, by the update of Gilbert and Lemaréchal (1989). While no pair
 * has been forgotten, they hold the steep directions and the diagonal need hardly shrink. */
static void learn_scales(lehr_curvature *self, const double *step, const double *change,
                         double product, double scale) {
    const double most_share = 0.99; /* keeps every entry finite */
    double *scales = self->scales, along = 0, across = 0;
    for (size_t k = 0; k < self->n; k++) {
        if (self->pairs == 0)
            scales[k] = scale;
        along += step[k] * step[k] / scales[k];
        across += change[k] * change[k] * scales[k];
    }
    double size = product / across;
    if (size < 1 && self->pairs < self->memory)
        size = sqrt(sqrt(size));
    for (size_t k = 0; k < self->n; k++) {
        double old = 1 / (size * scales[k]), share = step[k] * (step[k] / scales[k]) / along;
        scales[k] = 1 / (old * (1 - most_share * share) + change[k] * change[k] / product);
    }
}

void lehr_curvature_learn(lehr_curvature *self, const double *before, const double *after) {
    size_t n = self->n;
    double *step = lehr_curvature_step(self), *change = self->changes + self->next * n;
    /* Leaving out the axes that did not move gives the curvature within the box's face. */
    for (size_t k = 0; k < n; k++)
        change[k] = step[k] != 0 ? after[k] - before[k] : 0;
    double product = lehr_dot(step, change, n);
    double scale = product / lehr_dot(change, change, n);
    if (!(scale > 0 && scale < INFINITY))
        return;
    learn_scales(self, step, change, product, scale);
    self->products[self->next] = product;
    self->next = self->next == self->memory ? 0 : self->next + 1;
    self->pairs += self->pairs < self->memory;
}

void lehr_curvature_apply(lehr_curvature *self, double *vector) {
    size_t n = self->n, slot = self->next;
    for (size_t age = 0; age < self->pairs; age++) {
        slot = slot ? slot - 1 : self->memory;
        self->shares[age] = lehr_dot(self->steps + slot * n, vector, n) / self->products[slot];
        lehr_add_scaled(vector, -self->shares[age], self->changes + slot * n, n);
    }
    for (size_t k = 0; k < n; k++)
        vector[k] *= self->scales[k];
    for (size_t age = self->pairs; age-- > 0;) {
        double back = lehr_dot(self->changes + slot * n, vector, n) / self->products[slot];
        lehr_add_scaled(vector, self->shares[age] - back, self->steps + slot * n, n);
        slot = slot == self->memory ? 0 : slot + 1;
    }
}
