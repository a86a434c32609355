#include "models/function/curvature.h"

#include "models/function/algebra.h"

#include <math.h>

void lehr_curvature_lay_out(lehr_curvature *self, lehr_arena *arena) {
    size_t n = self->n;
    LEHR_TAKE(arena, self->steps, (self->memory + 1) * n);
    LEHR_TAKE(arena, self->changes, (self->memory + 1) * n);
    LEHR_TAKE(arena, self->products, self->memory + 1);
    LEHR_TAKE(arena, self->shares, self->memory);
    LEHR_TAKE(arena, self->scales, n);
    LEHR_TAKE(arena, self->matrix, self->has_matrix ? n * n : 0);
    LEHR_TAKE(arena, self->image, self->has_matrix ? n : 0);
}

static bool uses_matrix(const lehr_curvature *self) {
    return self->has_matrix && self->pairs == self->memory;
}

void lehr_curvature_archive(lehr_curvature *self, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, self->pairs);
    LEHR_ARCHIVE(archive, self->next);
    LEHR_ARCHIVE_ARRAY(archive, self->steps, (self->memory + 1) * self->n);
    LEHR_ARCHIVE_ARRAY(archive, self->changes, (self->memory + 1) * self->n);
    LEHR_ARCHIVE_ARRAY(archive, self->products, self->memory + 1);
    LEHR_ARCHIVE_ARRAY(archive, self->scales, self->n);
    if (uses_matrix(self))
        LEHR_ARCHIVE_ARRAY(archive, self->matrix, self->n * self->n);
    lehr_archive_require(archive, self->pairs <= self->memory && self->next <= self->memory);
}

/* ---- The pairs. ---- */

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

static void apply_pairs(lehr_curvature *self, double *vector) {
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

/* ---- The matrix. ---- */

static void fill_matrix(lehr_curvature *self) {
    size_t n = self->n;
    memset(self->matrix, 0, n * n * sizeof *self->matrix);
    for (size_t k = 0; k < n; k++) {
        self->matrix[k * n + k] = 1;
        apply_pairs(self, self->matrix + k * n);
    }
}

static void multiply(lehr_curvature *self, const double *vector) {
    for (size_t k = 0; k < self->n; k++)
        self->image[k] = lehr_dot(self->matrix + k * self->n, vector, self->n);
}

/* BFGS is slow to mend a matrix that is too small, so one that proves so is enlarged as a whole
 * (Oren and Luenberger 1974; Al-Baali 1998). */
static void update_matrix(lehr_curvature *self, const double *step, const double *change,
                          double product) {
    const double most_growth = 2;
    size_t n = self->n;
    double *image = self->image;
    multiply(self, change);
    double expected = lehr_dot(image, change, n);
    double size = lehr_clamp(product / expected, 1, most_growth);
    double weight = 0.5 * (1 + size * expected / product);
    for (size_t k = 0; k < n; k++)
        image[k] = (weight * step[k] - size * image[k]) / product;
    for (size_t k = 0; k < n; k++)
        for (size_t j = 0; j < n; j++)
            self->matrix[k * n + j] =
                size * self->matrix[k * n + j] + (step[k] * image[j] + image[k] * step[j]);
}

/* ---- Either. ---- */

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
    if (uses_matrix(self)) {
        update_matrix(self, step, change, product);
        return;
    }
    learn_scales(self, step, change, product, scale);
    self->products[self->next] = product;
    self->next = self->next == self->memory ? 0 : self->next + 1;
    self->pairs += self->pairs < self->memory;
    if (uses_matrix(self))
        fill_matrix(self);
}

void lehr_curvature_apply(lehr_curvature *self, double *vector) {
    if (!uses_matrix(self)) {
        apply_pairs(self, vector);
        return;
    }
    multiply(self, vector);
    memcpy(vector, self->image, self->n * sizeof *vector);
}
