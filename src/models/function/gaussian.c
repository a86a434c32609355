#include "models/function/gaussian.h"

#include "models/function/algebra.h"
#include "support/maths.h"

#include <math.h>

void lehr_gaussian_lay_out(lehr_gaussian *self, size_t n, size_t most, bool full,
                           lehr_arena *arena) {
    self->n = n;
    LEHR_TAKE(arena, self->mean, n);
    LEHR_TAKE(arena, self->sigma_path, n);
    LEHR_TAKE(arena, self->shape_path, n);
    LEHR_TAKE(arena, self->shift, n);
    LEHR_TAKE(arena, self->matrix, full ? n * n : n);
    LEHR_TAKE(arena, self->factor, full ? n * n : n);
    LEHR_TAKE(arena, self->lengths, most);
    LEHR_TAKE(arena, self->weights, most);
    LEHR_TAKE(arena, self->shares, most + 1);
    LEHR_TAKE(arena, self->row, most + 1);
    LEHR_TAKE(arena, self->steps, (most + 1) * n);
}

/* The defaults of Hansen's tutorial (2016). A diagonal has fewer entries, and learns faster. */
static void set_rates(lehr_gaussian *self) {
    size_t count = self->population;
    double n = (double)self->n, sums[2] = {0}, squares[2] = {0};
    for (size_t i = 0; i < count; i++) {
        double weight = lehr_log(0.5 * (double)(count + 1) / (double)(i + 1));
        self->weights[i] = weight;
        sums[weight < 0] += fabs(weight);
        squares[weight < 0] += weight * weight;
    }
    double mu = sums[0] * sums[0] / squares[0], others = sums[1] * sums[1] / squares[1];
    double speed = self->full ? 1 : (n + 2) / 3;
    double one = fmin(0.5, speed * 2 / ((n + 1.3) * (n + 1.3) + mu));
    double many = fmin(1 - one, speed * 2 * (mu - 1.75 + 1 / mu) / ((n + 2) * (n + 2) + mu));
    double against = fmin(1 + one / many, 1 + 2 * others / (mu + 2));
    against = fmin(against, (1 - one - many) / (n * many));
    for (size_t i = 0; i < count; i++)
        self->weights[i] *= self->weights[i] > 0 ? 1 / sums[0] : against / sums[1];
    self->parents = mu;
    self->sigma_rate = (mu + 2) / (n + mu + 3);
    self->path_rate = (4 + mu / n) / (n + 4 + 2 * mu / n);
    self->rank_one_rate = one;
    self->rank_many_rate = many;
}

static size_t matrix_size(const lehr_gaussian *self) {
    return self->full ? self->n * self->n : self->n;
}

void lehr_gaussian_begin(lehr_gaussian *self, size_t population, bool full, double sigma) {
    self->population = (uint32_t)population;
    self->full = full;
    self->sigma = sigma;
    self->generation = 0;
    set_rates(self);
    memset(self->matrix, 0, matrix_size(self) * sizeof *self->matrix);
    for (size_t i = 0; i < self->n; i++) {
        self->sigma_path[i] = self->shape_path[i] = 0;
        *lehr_gaussian_variance(self, i) = 1;
    }
    memcpy(self->factor, self->matrix, matrix_size(self) * sizeof *self->factor);
}

void lehr_gaussian_make_full(lehr_gaussian *self) {
    size_t n = self->n;
    memcpy(self->shift, self->matrix, n * sizeof *self->shift);
    memset(self->matrix, 0, n * n * sizeof *self->matrix);
    memset(self->factor, 0, n * n * sizeof *self->factor);
    for (size_t i = 0; i < n; i++) {
        self->matrix[i * n + i] = self->shift[i];
        self->factor[i * n + i] = sqrt(self->shift[i]);
    }
    self->full = true;
    set_rates(self);
}

/* Turns a sample square to those from `first` on, and keeps its length. Such samples
 * measure slopes and curvatures with less noise than independent ones (Wang et al. 2014). */
static void orthogonalize(lehr_gaussian *self, size_t first, size_t sample) {
    size_t n = self->n;
    double *step = self->steps + sample * n;
    for (size_t s = first; s < sample; s++) {
        const double *other = self->steps + s * n;
        if (self->lengths[s] > 0)
            lehr_add_scaled(step, -lehr_dot(step, other, n) / self->lengths[s], other, n);
    }
    double left = lehr_dot(step, step, n), stretch = sqrt(self->lengths[sample] / left);
    for (size_t i = 0; left > 0 && i < n; i++)
        step[i] *= stretch;
}

void lehr_gaussian_draw(lehr_gaussian *self, bool mirrored, lehr_random *random) {
    size_t n = self->n, drawn = mirrored ? self->population / 2 : self->population;
    for (size_t s = 0, first = 0; s < drawn; s++) {
        if (s == first + n)
            first = s;
        double *step = self->steps + s * n;
        for (size_t i = 0; i < n; i++)
            step[i] = lehr_bell(random);
        self->lengths[s] = lehr_dot(step, step, n);
        if (self->full)
            orthogonalize(self, first, s);
        for (size_t i = 0; !self->full && i < n; i++)
            step[i] *= self->factor[i];
    }
    for (size_t s = drawn; s < self->population; s++) {
        self->lengths[s] = self->lengths[s - drawn];
        for (size_t i = 0; i < n; i++)
            self->steps[s * n + i] = -self->steps[(s - drawn) * n + i];
    }
    if (self->full)
        lehr_multiply_lower(self->factor, self->steps, self->population, n);
}

/* Moves the mean to the better half, and adds that shift to both paths. Returns the length of the
 * step size's path, which is 1 if selection is no better than chance. */
static double recentre(lehr_gaussian *self, const uint32_t *order) {
    size_t n = self->n;
    memset(self->shift, 0, n * sizeof *self->shift);
    for (size_t rank = 0; rank < self->population / 2; rank++)
        lehr_add_scaled(self->shift, self->weights[rank], self->steps + order[rank] * n, n);
    lehr_add_scaled(self->mean, self->sigma, self->shift, n);
    double c = self->path_rate, push = sqrt(c * (2 - c) * self->parents);
    lehr_add_rows(self->shape_path, n, 1 - c, &push, self->shift, 1, 0);
    if (self->full)
        lehr_solve_lower(self->factor, self->shift, n);
    for (size_t i = 0; !self->full && i < n; i++)
        self->shift[i] /= self->factor[i];
    c = self->sigma_rate;
    push = sqrt(c * (2 - c) * self->parents);
    lehr_add_rows(self->sigma_path, n, 1 - c, &push, self->shift, 1, 0);
    /* The expected length of a normal vector is about the root of n - 0.45. */
    return sqrt(lehr_dot(self->sigma_path, self->sigma_path, n) / ((double)n - 0.45));
}

/* The rank-one and the rank-mu update together, with the path as one more sample. */
static void reshape(lehr_gaussian *self, const uint32_t *order) {
    size_t n = self->n, count = self->population;
    double keep = 1 - self->rank_one_rate;
    for (size_t rank = 0; rank < count; rank++) {
        double share = self->rank_many_rate * self->weights[rank];
        keep -= share;
        if (share < 0)
            share *= (double)n / (self->lengths[order[rank]] + 1e-9);
        self->shares[order[rank]] = share;
    }
    self->shares[count] = self->rank_one_rate;
    memcpy(self->steps + count * n, self->shape_path, n * sizeof *self->steps);
    if (self->full) {
        for (size_t i = 0; i < n; i++) {
            for (size_t s = 0; s <= count; s++)
                self->row[s] = self->shares[s] * self->steps[s * n + i];
            /* Whole blocks are quickest, and what lies past the diagonal is never read. */
            size_t length = (i | 7) < n ? (i | 7) + 1 : i + 1;
            lehr_add_rows(self->matrix + i * n, length, keep, self->row, self->steps, count + 1, n);
        }
        return;
    }
    for (size_t i = 0; i < (count + 1) * n; i++)
        self->steps[i] *= self->steps[i];
    lehr_add_rows(self->matrix, n, keep, self->shares, self->steps, count + 1, n);
}

void lehr_gaussian_learn(lehr_gaussian *self, const uint32_t *order) {
    double path = recentre(self, order), c = self->sigma_rate;
    reshape(self, order);
    double damping = 1 + c + 2 * fmax(0, sqrt((self->parents - 1) / (double)(self->n + 1)) - 1);
    self->sigma *= lehr_exp(fmin(1, c / damping * (path - 1)));
    self->generation++;
}

bool lehr_gaussian_refactor(lehr_gaussian *self) {
    size_t n = self->n;
    if (!self->full) {
        for (size_t i = 0; i < n; i++)
            self->factor[i] = sqrt(self->matrix[i]);
        return isfinite(lehr_dot(self->factor, self->factor, n));
    }
    /* The matrix changes slowly enough to be factored once in about n evaluations. */
    if (self->generation % (1 + n / self->population) != 0)
        return true;
    memcpy(self->factor, self->matrix, n * n * sizeof *self->factor);
    return lehr_cholesky(self->factor, n);
}

void lehr_gaussian_archive(lehr_gaussian *self, size_t most, bool full, lehr_archive *archive) {
    size_t n = self->n;
    LEHR_ARCHIVE(archive, self->population);
    lehr_archive_flag(archive, &self->full);
    bool fits = self->population > 1 && self->population <= most && (full || !self->full);
    if (!lehr_archive_require(archive, fits))
        return;
    LEHR_ARCHIVE(archive, self->generation);
    LEHR_ARCHIVE(archive, self->sigma);
    LEHR_ARCHIVE_ARRAY(archive, self->mean, n);
    LEHR_ARCHIVE_ARRAY(archive, self->sigma_path, n);
    LEHR_ARCHIVE_ARRAY(archive, self->shape_path, n);
    for (size_t i = 0; i < n; i++) {
        size_t first = self->full ? i * n : i, count = self->full ? i + 1 : 1;
        LEHR_ARCHIVE_ARRAY(archive, self->matrix + first, count);
        LEHR_ARCHIVE_ARRAY(archive, self->factor + first, count);
    }
    LEHR_ARCHIVE_ARRAY(archive, self->steps, self->population * n);
    LEHR_ARCHIVE_ARRAY(archive, self->lengths, self->population);
    if (lehr_loading(archive))
        set_rates(self);
}
