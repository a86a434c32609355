#include "models/function/cmaes.h"

#include "support/maths.h"

#include <stdlib.h>

/* A full covariance costs n^2 work an evaluation, and is slow to learn. Past the first size a run
 * learns only its diagonal, until it has lasted longer than one on round hills would. Past the
 * second it learns no more than that. */
enum { MOST_ALWAYS_FULL = 64, MOST_EVER_FULL = 1000, DIAGONAL_GENERATIONS_PER_VARIABLE = 8 };
enum { MOST_MULTIPLE = 48, MOST_VALUES = 1 << 20 };

/* A local run starts at the record and never widens, so that it sees the slope within one dimple
 * of a rough function, which a wide run takes for noise. */
typedef struct run_plan {
    double multiple; /* of the usual population */
    double sigma;
    bool local;
} run_plan;

static const run_plan PLANS[] = {{1, 0.15, false},  {4, 0.15, false}, {4, 0.015, true},
                                 {16, 0.15, false}, {6, 0.03, true},  {MOST_MULTIPLE, 0.15, false},
                                 {2, 0.002, true}};

static run_plan plan_of(const lehr_cmaes *cmaes) {
    return PLANS[cmaes->restarts % (sizeof PLANS / sizeof *PLANS)];
}

/* Hansen's 4 + 3 ln n, made even. */
static double usual_population(size_t n) {
    return 2 * floor(2.5 + 1.5 * lehr_log((double)n));
}

/* Populations are even, and fill whole rounds of the workers. */
static size_t population_for(const lehr_cmaes *cmaes, size_t n, double multiple) {
    double usual = usual_population(n);
    double wanted = usual * lehr_clamp(multiple, 1, fmax(1, MOST_VALUES / (usual * (double)n)));
    double workers = fmin((double)cmaes->workers, fmax(1, floor(MOST_VALUES / (double)n)));
    return 2 * (size_t)(ceil(wanted / workers) * workers / 2);
}

void lehr_cmaes_lay_out(lehr_cmaes *cmaes, const lehr_space *space, lehr_arena *arena) {
    size_t n = space->count, most = population_for(cmaes, n, MOST_MULTIPLE);
    lehr_gaussian_lay_out(&cmaes->gaussian, n, most, n <= MOST_EVER_FULL, arena);
    LEHR_TAKE(arena, cmaes->ranks, most);
    LEHR_TAKE(arena, cmaes->order, most);
    cmaes->generation.most_bases = cmaes->generation.most_items = most;
    lehr_proposals_lay_out(&cmaes->generation, space, false, arena);
}

void lehr_cmaes_archive(lehr_cmaes *cmaes, const lehr_space *space, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, cmaes->restarts);
    LEHR_ARCHIVE(archive, cmaes->failures);
    lehr_archive_flag(archive, &cmaes->running);
    if (!cmaes->running)
        return;
    LEHR_ARCHIVE(archive, cmaes->settled);
    LEHR_ARCHIVE(archive, cmaes->idle);
    lehr_archive_score(archive, &cmaes->median);
    LEHR_ARCHIVE(archive, cmaes->lowest);
    LEHR_ARCHIVE(archive, cmaes->rival);
    LEHR_ARCHIVE(archive, cmaes->strictness);
    lehr_gaussian_archive(&cmaes->gaussian, cmaes->generation.most_items,
                          space->count <= MOST_EVER_FULL, archive);
    lehr_proposals_archive(&cmaes->generation, space, archive);
    uint32_t count = cmaes->generation.count;
    lehr_archive_require(archive, count == 0 || count == cmaes->gaussian.population);
}

/* In a few dozen variables a budget seldom holds many runs, and the polish sees to smooth valleys,
 * so even the first has a population for rugged ground. In hundreds, a slightly larger one costs a
 * quarter more on round hills, and ends far lower on rugged ones. No run is too large to end in the
 * budget. */
static double choose_multiple(const lehr_cmaes *cmaes, const lehr_probe *probe) {
    const double most_first = 8, variables_each = 3, first_if_diagonal = 1.75;
    const double first_generations = 18, later_generations = 10; /* for each variable */
    size_t n = probe->space->count;
    double multiple = plan_of(cmaes).multiple;
    if (cmaes->restarts == 0 && n <= MOST_ALWAYS_FULL)
        multiple = lehr_clamp((double)n / variables_each - 1, 1, most_first);
    else if (cmaes->restarts == 0)
        multiple = first_if_diagonal;
    if (cmaes->budget == 0)
        return multiple;
    double generations = (cmaes->restarts ? later_generations : first_generations) * (double)n;
    double affordable = (cmaes->budget - (double)probe->spent) / generations / usual_population(n);
    return affordable > 0 ? fmin(multiple, affordable) : multiple;
}

static void begin_run(lehr_cmaes *cmaes, const lehr_probe *probe, lehr_random *random) {
    const double margin = 0.1;
    const lehr_space *space = probe->space;
    lehr_gaussian *gaussian = &cmaes->gaussian;
    size_t n = space->count;
    run_plan plan = plan_of(cmaes);
    bool full = n <= MOST_ALWAYS_FULL;
    lehr_gaussian_begin(gaussian, population_for(cmaes, n, choose_multiple(cmaes, probe)), full,
                        plan.sigma);
    lehr_space_to_point(space, probe->best, gaussian->mean);
    for (size_t i = 0; i < n; i++)
        if (plan.local)
            gaussian->mean[i] = 0.5 + lehr_axis_offset(&space->axes[i], gaussian->mean[i]);
        else
            gaussian->mean[i] = margin + (1 - 2 * margin) * lehr_random_uniform(random);
    cmaes->running = true;
    cmaes->median = LEHR_UNSCORED;
    cmaes->settled = cmaes->idle = 0;
    cmaes->strictness = 1;
    cmaes->lowest = cmaes->rival = INFINITY;
}

void lehr_cmaes_propose(lehr_cmaes *cmaes, const lehr_probe *probe, lehr_random *random) {
    const lehr_space *space = probe->space;
    lehr_gaussian *gaussian = &cmaes->gaussian;
    if (!cmaes->running)
        begin_run(cmaes, probe, random);
    /* Mirrored samples (Brockhoff et al. 2010) end a run sooner, but explore less. */
    bool mirrored = cmaes->restarts == 0 && gaussian->population >= 2 * space->count;
    lehr_gaussian_draw(gaussian, mirrored, random);
    for (size_t s = 0; s < gaussian->population; s++) {
        const double *step = gaussian->steps + s * space->count;
        double *point = lehr_propose(&cmaes->generation, space, NULL);
        for (size_t i = 0; i < space->count; i++) {
            const lehr_axis *axis = &space->axes[i];
            double share = gaussian->mean[i] + gaussian->sigma * step[i];
            point[i] = lehr_axis_fold(axis, axis->low + axis->width * share);
        }
    }
}

/* The weight of a violation in a sample's merit. It follows the two spreads in the generation, and
 * grows while few samples are feasible, so that the mean stays close to the binding constraints. */
static double violation_weight(lehr_cmaes *cmaes) {
    const double wanted_share = 0.3, pace = 0.3, most_strictness = 100;
    const lehr_proposals *generation = &cmaes->generation;
    double lowest = INFINITY, highest = -INFINITY, least = INFINITY, most = 0, feasible = 0;
    for (size_t s = 0; s < generation->count; s++) {
        lehr_score score = generation->items[s].score;
        if (score.energy == INFINITY)
            continue;
        lowest = fmin(lowest, score.energy);
        highest = fmax(highest, score.energy);
        least = fmin(least, score.violation);
        most = fmax(most, score.violation);
        feasible += score.violation == 0;
    }
    if (!(most > least))
        return 0;
    double lack = wanted_share - feasible / generation->count;
    cmaes->strictness = fmin(most_strictness, cmaes->strictness * lehr_exp(pace * lack));
    return cmaes->strictness * (highest > lowest ? highest - lowest : 1) / (most - least);
}

static int by_merit(const void *left, const void *right) {
    const lehr_ranked *a = left, *b = right;
    if (a->merit != b->merit)
        return a->merit < b->merit ? -1 : 1;
    return a->sample < b->sample ? -1 : 1;
}

static void rank_samples(lehr_cmaes *cmaes, bool constrained) {
    const lehr_proposals *generation = &cmaes->generation;
    double weight = constrained ? violation_weight(cmaes) : 0;
    for (uint32_t s = 0; s < generation->count; s++) {
        lehr_score score = generation->items[s].score;
        double merit = score.violation > 0 ? score.energy + weight * score.violation : score.energy;
        cmaes->ranks[s] = (lehr_ranked){isnan(merit) ? INFINITY : merit, s};
    }
    qsort(cmaes->ranks, generation->count, sizeof *cmaes->ranks, by_merit);
    for (size_t rank = 0; rank < generation->count; rank++)
        cmaes->order[rank] = cmaes->ranks[rank].sample;
}

static bool is_ahead(const lehr_cmaes *cmaes) {
    return lehr_improves(cmaes->lowest, cmaes->rival) || cmaes->rival == INFINITY;
}

/* As a share of an axis. On rough ground the step size drifts, and a large population would wander
 * for its whole budget, so its spread is annealed. It stays wide enough to follow a valley. */
static double most_spread(const lehr_cmaes *cmaes) {
    const double first = 0.35, last = 0.01, generations_per_variable = 3, large = 1.5;
    const lehr_gaussian *gaussian = &cmaes->gaussian;
    if (plan_of(cmaes).local)
        return plan_of(cmaes).sigma;
    if (!gaussian->full || gaussian->population <= large * usual_population(gaussian->n))
        return first;
    double age = gaussian->generation / (generations_per_variable * (double)gaussian->n);
    return fmax(last, first * lehr_exp(-age));
}

/* Keeps the distribution narrower than the box, and wide enough to change an integer now and then.
 * False if it has shrunk to nothing, or far enough to show that it will not beat the record. */
static bool confine(lehr_cmaes *cmaes, const lehr_space *space) {
    const double least_spread = 1e-15, least_integer_spread = 0.3, integer_room = 3;
    const double least_share_behind = 1e-9;
    lehr_gaussian *gaussian = &cmaes->gaussian;
    double widest = 0, limit = most_spread(cmaes);
    for (size_t i = 0; i < space->count; i++) {
        double *variance = lehr_gaussian_variance(gaussian, i);
        widest = *variance > widest ? *variance : widest;
        if (i >= space->reals) {
            const lehr_axis *axis = &space->axes[i];
            double spread = least_integer_spread * axis->finest / axis->width;
            double least = spread / gaussian->sigma;
            *variance = fmax(*variance, least * least);
            limit = fmax(limit, integer_room * spread);
        }
    }
    gaussian->sigma = fmin(gaussian->sigma, limit / sqrt(widest));
    return gaussian->sigma * sqrt(widest) >
           (is_ahead(cmaes) ? least_spread : least_share_behind * plan_of(cmaes).sigma);
}

/* A run ends when its values are alike beside their distance from the record, or stop falling. The
 * patience for either grows with n over the population, as the time to adapt does. */
static bool promising(lehr_cmaes *cmaes, double record) {
    enum {
        SETTLED = 3,
        SETTLED_PER_RATIO = 10,
        IDLE = 40,
        IDLE_IF_LOCAL = 80,
        IDLE_PER_RATIO = 60,
        IDLE_PER_VARIABLE = 2
    };
    const double slight = 1e-3;
    size_t count = cmaes->generation.count;
    double ratio = (double)cmaes->gaussian.n / (double)count;
    double best = cmaes->ranks[0].merit, spread = cmaes->ranks[count / 2].merit - best;
    bool alike = spread <= slight * fmax(0, best - record) + 0.1 * LEHR_ALIKE * fabs(best);
    cmaes->settled = alike && best < INFINITY ? cmaes->settled + 1 : 0;
    lehr_score median = cmaes->generation.items[cmaes->order[count / 2]].score;
    cmaes->idle++;
    if (lehr_better(median, cmaes->median)) {
        cmaes->median = median;
        cmaes->idle = 0;
    }
    return cmaes->settled < SETTLED + SETTLED_PER_RATIO * ratio &&
           cmaes->idle < (plan_of(cmaes).local ? IDLE_IF_LOCAL : IDLE) + IDLE_PER_RATIO * ratio +
                             IDLE_PER_VARIABLE * (double)cmaes->gaussian.n;
}

bool lehr_cmaes_lags(const lehr_cmaes *cmaes) {
    enum { GENERATIONS_PER_VARIABLE = 8 };
    return cmaes->running && !is_ahead(cmaes) &&
           cmaes->gaussian.generation > GENERATIONS_PER_VARIABLE * cmaes->gaussian.n;
}

const lehr_proposal *lehr_cmaes_learn(lehr_cmaes *cmaes, const lehr_probe *probe) {
    lehr_gaussian *gaussian = &cmaes->gaussian;
    rank_samples(cmaes, probe->spec->constraint_count);
    lehr_score best = cmaes->generation.items[lehr_proposals_best(&cmaes->generation)].score;
    if (lehr_valid_energy(probe->record) < fmin(cmaes->lowest, lehr_valid_energy(best)))
        cmaes->rival = lehr_valid_energy(probe->record);
    cmaes->lowest = fmin(cmaes->lowest, lehr_valid_energy(best));
    cmaes->running = promising(cmaes, lehr_valid_energy(probe->record));
    if (cmaes->running) {
        lehr_gaussian_learn(gaussian, cmaes->order);
        if (!gaussian->full && gaussian->n <= MOST_EVER_FULL &&
            gaussian->generation > DIAGONAL_GENERATIONS_PER_VARIABLE * gaussian->n)
            lehr_gaussian_make_full(gaussian);
        cmaes->running = confine(cmaes, probe->space) && lehr_gaussian_refactor(gaussian);
    }
    lehr_proposals_clear(&cmaes->generation);
    if (cmaes->running)
        return NULL;
    bool beaten = !lehr_improves(cmaes->lowest, cmaes->rival);
    cmaes->failures = beaten ? cmaes->failures + 1 : 0;
    cmaes->restarts++;
    return &cmaes->generation.items[cmaes->order[0]];
}
