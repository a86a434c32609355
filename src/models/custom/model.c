/* The user's description, checked, and the table that the engine sees. */
#include "models/custom/custom.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Smaller states are simply copied; for larger ones, a step is worth this many bytes of copying. */
enum { LARGE_STATE = 32768, BYTES_PER_STEP = 256 };

/* A budget for several chains this long is meant for many cores. What a step costs is unknown, but
 * it is no less than this, and in the simple form this more for each variable. */
enum { USEFUL_CHAINS = 1024 };
static const double AMPLE_SECONDS = 14, AMPLE_SWEEPS = 1e5;
static const double LEAST_STEP_SECONDS = 1e-8, SECONDS_A_VARIABLE = 2e-9;
/* The first anneal of a run that may meet its target at any time. */
static const double SHORTEST_SWEEPS = 200;

typedef struct custom_problem {
    lehr_problem base;
    lehr_custom_problem user; /* its start and fingerprint are our own copies */
} custom_problem;

static const lehr_custom_problem *user_of(const lehr_problem *problem) {
    return &((const custom_problem *)problem)->user;
}

size_t lehr_custom_scratch_size(const lehr_problem *problem) {
    return user_of(problem)->scratch_size;
}

static void destroy(lehr_problem *problem) {
    lehr_custom_state_free(user_of(problem), (void *)user_of(problem)->start);
    free((void *)user_of(problem)->fingerprint);
    free(problem);
}

static void fingerprint(const lehr_problem *problem, lehr_archive *archive) {
    const lehr_custom_problem *user = user_of(problem);
    if (!lehr_archive_require(archive, user->fingerprint && (user->save || !user->create)))
        return;
    uint64_t sizes[] = {user->save ? 0 : user->state_size, user->scratch_size, user->size,
                        user->perturb != NULL};
    LEHR_ARCHIVE_ARRAY(archive, sizes, 4);
    LEHR_ARCHIVE_ARRAY(archive, user->fingerprint, strlen(user->fingerprint));
}

/* With no budget: this many sweeps, but in the incremental form no more steps than take seconds. A
 * step of the simple form costs in proportion to the size, so there it is work that is limited. */
static double default_steps(const lehr_custom_problem *user, double size) {
    if (user->perturb)
        return fmin(1e5 + 5e3 * size, 1e4 + 4e9 / size);
    return fmin(2e4 * size, 2e8 + 10 * size);
}

static void describe_search(const lehr_custom_problem *user, const lehr_setup *setup, double size,
                            lehr_traits *traits) {
    lehr_population_traits *population = &traits->population;
    /* Nothing is known of the landscape, so pilots decide whether more chains pay. */
    bool spare_thread = user->thread_safe && !setup->steps && setup->seconds == 0;
    if (spare_thread || setup->exchange > LEHR_EXCHANGE_NONE)
        population->least = 2;
    if (user->thread_safe) {
        population->useful = USEFUL_CHAINS;
        double least_seconds = LEAST_STEP_SECONDS + (user->perturb ? SECONDS_A_VARIABLE * size : 0);
        population->steps_each = fmax(AMPLE_SECONDS / least_seconds, AMPLE_SWEEPS * size);
    }
    population->exchange = LEHR_EXCHANGE_POPULATION;
    traits->speculates = user->thread_safe && setup->seconds > 0 && !setup->chains &&
                         !setup->exchange && !setup->sampling && !setup->check;
    traits->temperature.range = LEHR_RANGE_GUESSED;
    if (setup->has_target)
        traits->anneal.shortest = SHORTEST_SWEEPS * size;
}

static void *prepare(const lehr_problem *problem, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error) {
    const lehr_custom_problem *user = user_of(problem);
    lehr_custom_context *context = lehr_alloc(1, sizeof *context);
    if (!context) {
        lehr_out_of_memory(error);
        return NULL;
    }
    size_t bytes = user->create ? user->size * sizeof(double) : user->state_size;
    double size = user->size ? (double)user->size : fmax(16, (double)bytes / sizeof(int));
    *context = (lehr_custom_context){.user = *user,
                                     .sign = setup->sign,
                                     .seed = setup->seed,
                                     .size = (uint64_t)size,
                                     .window = bytes > LARGE_STATE ? bytes / BYTES_PER_STEP : 0,
                                     .simd = setup->simd,
                                     .check = setup->check};
    traits->steps = (uint64_t)default_steps(user, size);
    traits->sweep = user->size;
    traits->state_size = bytes;
    traits->pack_bytes = 3.0 * (double)bytes + 4.0 * (double)user->scratch_size;
    traits->state_new = user->create;
    traits->state_free = user->destroy;
    traits->state_user = user->user;
    describe_search(user, setup, size, traits);
    traits->costly = user->perturb != NULL;
    traits->serial = !user->thread_safe;
    traits->reversible = user->reversible;
    return context;
}

static lehr_status evaluate(const void *context, const void *state, lehr_score *score,
                            lehr_error *error) {
    (void)error;
    *score = lehr_custom_score(context, state);
    return LEHR_OK;
}

static const lehr_model MODEL = {
    .name = "custom",
    .either_sense = true,
    .calls_back = true,
    .destroy = destroy,
    .fingerprint = fingerprint,
    .prepare = prepare,
    .release = free,
    .calibrate = lehr_custom_calibrate,
    .evaluate = evaluate,
    .archive_state = lehr_custom_state_archive,
    .pack_new = lehr_walker_new,
    .pack_free = lehr_walker_free,
    .start = lehr_walker_start,
    .advance = lehr_walker_advance,
    .measure = lehr_walker_measure,
    .get = lehr_walker_get,
    .put = lehr_walker_put,
    .archive_pack = lehr_walker_archive,
    .workings = 1,
};

static const char *flaw_in(const lehr_custom_problem *user) {
    int hooks = !!user->create + !!user->copy + !!user->destroy;
    if (!user->evaluate)
        return "needs evaluate";
    if (hooks == 0 ? user->state_size == 0 : hooks != 3)
        return "needs a state_size, or all of create, copy and destroy";
    if (!user->start == !user->initialize)
        return "needs either start or initialize";
    if (!user->perturb == !user->propose)
        return "needs either perturb or propose";
    if (user->propose && !user->commit && !user->undo)
        return "needs commit or undo to follow propose";
    if (user->perturb && (user->commit || user->undo))
        return "takes commit and undo only with propose";
    if (!user->save != !user->load)
        return "needs both save and load, or neither";
    return user->size > 1000000000000 ? "may have a size of at most 1e12" : NULL;
}

lehr_problem *lehr_custom(const lehr_custom_problem *description, lehr_error *error) {
    const char *flaw = description ? flaw_in(description) : "needs a description";
    if (flaw) {
        lehr_fail(error, LEHR_ERROR_USAGE, "a custom problem %s", flaw);
        return NULL;
    }
    custom_problem *problem = malloc(sizeof *problem);
    if (!problem) {
        lehr_out_of_memory(error);
        return NULL;
    }
    void *start = description->start ? lehr_custom_state_new(description) : NULL;
    *problem = (custom_problem){{.model = &MODEL}, *description};
    problem->user.start = start;
    problem->user.fingerprint = description->fingerprint ? strdup(description->fingerprint) : NULL;
    if (!start != !description->start || !problem->user.fingerprint != !description->fingerprint) {
        destroy(&problem->base);
        lehr_out_of_memory(error);
        return NULL;
    }
    if (start)
        lehr_custom_state_copy(description, start, description->start);
    return &problem->base;
}
