#include "models/function/covariance.h"

#include "support/maths.h"

#include <stdlib.h>

/* A local run starts at the record and never widens, so that it sees the slope within one dimple
 * of a rough function, which a wide run takes for noise. */
typedef struct run_plan {
    size_t multiple; /* of the usual population */
    double sigma;
    bool local;
} run_plan;

static const run_plan PLANS[] = {{1, 0.15, false},  {4, 0.15, false}, {4, 0.015, true},
                                 {16, 0.15, false}, {6, 0.03, true},  {48, 0.15, false},
                                 {2, 0.002, true}};
enum { MOST_MULTIPLE = 48 };

static run_plan plan_of(const lehr_covariance *model) {
    return PLANS[model->restarts % (sizeof PLANS / sizeof *PLANS)];
}

static size_t usual_population(size_t n) {
    return 2 * (size_t)(2.5 + 1.5 * lehr_log((double)n));
}

void lehr_covariance_lay_out(lehr_covariance *model, const lehr_space *space, lehr_arena *arena) {
    size_t n = space->count, most = MOST_MULTIPLE * usual_population(n);
    LEHR_TAKE(arena, model->mean, n);
    LEHR_TAKE(arena, model->sigma_path, n);
    LEHR_TAKE(arena, model->shape_path, n);
    LEHR_TAKE(arena, model->shift, n);
    LEHR_TAKE(arena, model->matrix, n * n);
    LEHR_TAKE(arena, model->factor, n * n);
    LEHR_TAKE(arena, model->lengths, most);
    LEHR_TAKE(arena, model->energies, most);
    LEHR_TAKE(arena, model->ranks, most);
    LEHR_TAKE(arena, model->shares, most);
    LEHR_TAKE(arena, model->row, most);
    LEHR_TAKE(arena, model->weights, most);
    LEHR_TAKE(arena, model->steps, most * n);
    LEHR_TAKE(arena, model->points, most * n);
}

/* The defaults of Hansen's tutorial (2016). */
static void set_rates(lehr_covariance *model, size_t dimension) {
    size_t count = usual_population(dimension) * plan_of(model).multiple;
    double n = (double)dimension, sums[2] = {0}, squares[2] = {0};
    for (size_t i = 0; i < count; i++) {
        double weight = lehr_log(0.5 * (double)(count + 1) / (double)(i + 1));
        model->weights[i] = weight;
        sums[weight < 0] += fabs(weight);
        squares[weight < 0] += weight * weight;
    }
    double mu = sums[0] * sums[0] / squares[0], others = sums[1] * sums[1] / squares[1];
    double one = 2 / ((n + 1.3) * (n + 1.3) + mu);
    double many = fmin(1 - one, 2 * (mu - 1.75 + 1 / mu) / ((n + 2) * (n + 2) + mu));
    double against =
        fmin(fmin(1 + one / many, 1 + 2 * others / (mu + 2)), (1 - one - many) / (n * many));
    for (size_t i = 0; i < count; i++)
        model->weights[i] *= model->weights[i] > 0 ? 1 / sums[0] : against / sums[1];
    model->population = count;
    model->parents = mu;
    model->sigma_rate = (mu + 2) / (n + mu + 3);
    model->path_rate = (4 + mu / n) / (n + 4 + 2 * mu / n);
    model->rank_one_rate = one;
    model->rank_many_rate = many;
}

static void begin_run(lehr_covariance *model, const lehr_probe *probe, lehr_random *random) {
    const lehr_space *space = probe->space;
    size_t n = space->count;
    set_rates(model, n);
    lehr_space_to_point(space, probe->best, model->mean);
    for (size_t i = 0; i < n; i++) {
        model->mean[i] = plan_of(model).local
                             ? 0.5 + lehr_axis_offset(&space->axes[i], model->mean[i])
                             : 0.1 + 0.8 * lehr_random_uniform(random);
        model->sigma_path[i] = model->shape_path[i] = 0;
        for (size_t j = 0; j <= i; j++)
            model->matrix[i * n + j] = model->factor[i * n + j] = i == j;
    }
    model->sigma = plan_of(model).sigma;
    model->median = INFINITY;
    model->settled = model->idle = 0;
}

static void place_samples(lehr_covariance *model, const lehr_space *space) {
    size_t n = space->count, count = model->population;
    for (size_t i = 0; i < n; i++) {
        const lehr_axis axis = space->axes[i];
        double centre = axis.low + axis.width * model->mean[i], scale = axis.width * model->sigma;
        for (size_t s = 0; s < count; s++)
            model->points[s * n + i] =
                lehr_axis_fold(&axis, centre + scale * model->steps[i * count + s]);
    }
}

static void draw(lehr_covariance *model, const lehr_space *space, lehr_random *random) {
    size_t n = space->count, count = model->population;
    double *steps = model->steps;
    memset(model->lengths, 0, count * sizeof *model->lengths);
    for (size_t i = 0; i < n; i++)
        for (size_t s = 0; s < count; s++) {
            double z = steps[i * count + s] = lehr_bell(random);
            model->lengths[s] += z * z;
        }
    for (size_t i = n; i-- > 0;) {
        double *row = steps + i * count;
        for (size_t s = 0; s < count; s++)
            row[s] *= model->factor[i * n + i];
        for (size_t j = 0; j < i; j++)
            lehr_add_scaled(row, model->factor[i * n + j], steps + j * count, count);
    }
    place_samples(model, space);
}

static int by_energy(const void *left, const void *right) {
    const lehr_sample_rank *a = left, *b = right;
    if (a->energy != b->energy)
        return a->energy < b->energy ? -1 : 1;
    return a->sample < b->sample ? -1 : 1;
}

/* Moves the mean to the better half, and adds that shift to both paths. Returns the length of the
 * step size's path, which is 1 if selection is no better than chance. */
static double recentre(lehr_covariance *model, size_t n) {
    size_t count = model->population;
    for (size_t rank = 0; rank < count; rank++)
        model->shares[model->ranks[rank].sample] = rank < count / 2 ? model->weights[rank] : 0;
    double c = model->path_rate, push = sqrt(c * (2 - c) * model->parents);
    for (size_t i = 0; i < n; i++) {
        model->shift[i] = lehr_dot(model->shares, model->steps + i * count, count);
        model->mean[i] += model->sigma * model->shift[i];
        model->shape_path[i] = (1 - c) * model->shape_path[i] + push * model->shift[i];
    }
    lehr_solve_lower(model->factor, model->shift, n);
    c = model->sigma_rate;
    push = sqrt(c * (2 - c) * model->parents);
    for (size_t i = 0; i < n; i++)
        model->sigma_path[i] = (1 - c) * model->sigma_path[i] + push * model->shift[i];
    return sqrt(lehr_dot(model->sigma_path, model->sigma_path, n) / ((double)n - 0.45));
}

static void reshape(lehr_covariance *model, size_t n) {
    size_t count = model->population;
    double keep = 1 - model->rank_one_rate;
    for (size_t rank = 0; rank < count; rank++) {
        size_t s = model->ranks[rank].sample;
        double share = model->rank_many_rate * model->weights[rank];
        keep -= share;
        model->shares[s] = share > 0 ? share : share * (double)n / (model->lengths[s] + 1e-9);
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t s = 0; s < count; s++)
            model->row[s] = model->shares[s] * model->steps[i * count + s];
        double *entry = model->matrix + i * n, path = model->rank_one_rate * model->shape_path[i];
        for (size_t j = 0; j <= i; j++)
            entry[j] = keep * entry[j] + path * model->shape_path[j] +
                       lehr_dot(model->row, model->steps + j * count, count);
    }
}

/* Keeps the distribution narrower than the box, and wide enough to change an integer now and then.
 * Returns its greatest spread along an axis. */
static double confine(lehr_covariance *model, const lehr_space *space) {
    size_t n = space->count;
    double widest = 0;
    for (size_t i = 0; i < n; i++) {
        double *variance = &model->matrix[i * n + i];
        widest = fmax(widest, *variance);
        if (i >= space->reals) {
            double least = 0.2 * space->axes[i].finest / space->axes[i].width / model->sigma;
            *variance = fmax(*variance, least * least);
        }
    }
    double limit = plan_of(model).local ? plan_of(model).sigma : 0.35;
    model->sigma = fmin(model->sigma, limit / sqrt(widest));
    return model->sigma * sqrt(widest);
}

/* Learns from the ranked generation; false if the distribution has collapsed. */
static bool learn(lehr_covariance *model, const lehr_space *space) {
    size_t n = space->count;
    double path = recentre(model, n), c = model->sigma_rate;
    reshape(model, n);
    double damping = 1 + c + 2 * fmax(0, sqrt((model->parents - 1) / (double)(n + 1)) - 1);
    model->sigma *= lehr_exp(fmin(1, c / damping * (path - 1)));
    if (!(confine(model, space) > 1e-15))
        return false;
    /* The matrix changes slowly enough to be factored once in about n evaluations. */
    if (model->generation % (1 + n / model->population) != 0)
        return true;
    memcpy(model->factor, model->matrix, n * n * sizeof *model->factor);
    return lehr_cholesky(model->factor, n);
}

/* A run ends when its values are alike beside their distance from the record, or stop falling. */
static bool promising(lehr_covariance *model, size_t n, double record) {
    double best = model->ranks[0].energy, median = model->ranks[model->population / 2].energy;
    bool alike = median - best <= 1e-3 * (best - record) + 1e-12 * fabs(best);
    model->settled = alike && best < INFINITY ? model->settled + 1 : 0;
    model->idle = median < model->median ? 0 : model->idle + 1;
    model->median = fmin(model->median, median);
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a population is never empty
    return model->settled < 3 + 10 * n / model->population &&
           model->idle < (plan_of(model).local ? 80 : 40) + 60 * n / model->population;
}

bool lehr_covariance_advance(lehr_covariance *model, lehr_probe *probe, lehr_random *random) {
    const lehr_space *space = probe->space;
    if (!model->drawn) {
        if (model->generation == 0)
            begin_run(model, probe, random);
        draw(model, space, random);
        model->drawn = true;
    }
    if (!lehr_probe_points(probe, model->points, model->population, model->energies))
        return false;
    model->drawn = false;
    for (size_t s = 0; s < model->population; s++)
        model->ranks[s] = (lehr_sample_rank){model->energies[s], s};
    qsort(model->ranks, model->population, sizeof *model->ranks, by_energy);
    model->generation++;
    if (!promising(model, space->count, probe->record) || !learn(model, space)) {
        model->generation = 0;
        model->restarts++;
    }
    return true;
}

const double *lehr_covariance_outcome(const lehr_covariance *model, const lehr_space *space) {
    return model->generation ? NULL : model->points + model->ranks[0].sample * space->count;
}

void lehr_covariance_archive(lehr_covariance *model, const lehr_space *space,
                             lehr_archive *archive) {
    size_t n = space->count;
    LEHR_ARCHIVE(archive, model->restarts);
    LEHR_ARCHIVE(archive, model->generation);
    LEHR_ARCHIVE(archive, model->settled);
    LEHR_ARCHIVE(archive, model->idle);
    LEHR_ARCHIVE(archive, model->median);
    LEHR_ARCHIVE(archive, model->sigma);
    LEHR_ARCHIVE_ARRAY(archive, model->mean, n);
    LEHR_ARCHIVE_ARRAY(archive, model->sigma_path, n);
    LEHR_ARCHIVE_ARRAY(archive, model->shape_path, n);
    for (size_t i = 0; i < n; i++) {
        LEHR_ARCHIVE_ARRAY(archive, model->matrix + i * n, i + 1);
        LEHR_ARCHIVE_ARRAY(archive, model->factor + i * n, i + 1);
    }
    lehr_archive_flag(archive, &model->drawn);
    if (lehr_loading(archive))
        set_rates(model, n);
    if (!model->drawn)
        return;
    LEHR_ARCHIVE_ARRAY(archive, model->steps, model->population * n);
    LEHR_ARCHIVE_ARRAY(archive, model->lengths, model->population);
    LEHR_ARCHIVE_ARRAY(archive, model->energies, model->population);
    if (lehr_loading(archive))
        place_samples(model, space);
}
