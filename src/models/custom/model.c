/* The user's description, checked, and the table that the engine sees. */
#include "models/custom/custom.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Smaller states are simply copied; for larger ones, a step is worth this many bytes of copying. */
enum { LARGE_STATE = 32768, BYTES_PER_STEP = 256 };

typedef struct custom_problem {
    lehr_problem base;
    lehr_custom_problem user; /* its start and fingerprint are our own copies */
} custom_problem;

static const lehr_custom_problem *user_of(const lehr_problem *problem) {
    return &((const custom_problem *)problem)->user;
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

/* A population pays once each of its chains can still anneal slowly. */
static int default_chains(const lehr_custom_problem *user, const lehr_setup *setup, double sweeps) {
    if (!user->thread_safe && setup->exchange <= LEHR_EXCHANGE_NONE)
        return 1;
    int chains = 2;
    while (chains < 64 && sweeps >= 2 * chains * 4000.0)
        chains *= 2;
    return chains;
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
    /* A step of the simple form costs in proportion to the size. */
    double steps = user->perturb ? fmin(1e5 + 5e3 * size, 1e4 + 4e9 / size)
                                 : fmin(2e4 * size, 2e8 + 10 * size);
    double budget = setup->steps ? (double)setup->steps : steps;
    traits->steps = (uint64_t)steps;
    traits->sweep = user->size;
    traits->state_size = bytes;
    traits->pack_bytes = 3.0 * (double)bytes + 4.0 * (double)user->scratch_size;
    traits->chains = default_chains(user, setup, setup->sweeps > 0 ? 0 : budget / size);
    traits->exchange =
        user->thread_safe || setup->chains > 1 ? LEHR_EXCHANGE_POPULATION : LEHR_EXCHANGE_NONE;
    traits->costly = user->perturb != NULL;
    traits->serial = !user->thread_safe;
    traits->reversible = user->reversible;
    return context;
}

/* Each anneal is four times the last, so early answers come soon and the last gets most time. */
static void plan(const void *opaque, lehr_anneal *anneal) {
    const lehr_custom_context *context = opaque;
    anneal->steps = (uint64_t)fmin(
        1e18, ldexp(200.0 * (double)context->size, 2 * (int)fmin((double)anneal->index, 30)));
}

static lehr_status evaluate(const void *context, const void *state, lehr_score *score,
                            lehr_error *error) {
    (void)error;
    *score = lehr_custom_score(context, state);
    return LEHR_OK;
}

static void state_deleter(const void *opaque, void (**deleter)(void *, void *), void **user) {
    const lehr_custom_context *context = opaque;
    *deleter = context->user.destroy;
    *user = context->user.user;
}

static const lehr_model MODEL = {
    .name = "custom",
    .either_sense = true,
    .destroy = destroy,
    .fingerprint = fingerprint,
    .prepare = prepare,
    .release = free,
    .calibrate = lehr_custom_calibrate,
    .plan = plan,
    .evaluate = evaluate,
    .archive_state = lehr_custom_state_archive,
    .state_new = lehr_custom_state_new,
    .state_deleter = state_deleter,
    .pack_new = lehr_walker_new,
    .pack_free = lehr_walker_free,
    .start = lehr_walker_start,
    .advance = lehr_walker_advance,
    .measure = lehr_walker_measure,
    .get = lehr_walker_get,
    .put = lehr_walker_put,
    .archive_pack = lehr_walker_archive,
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
    void *start = description->start
                      ? lehr_custom_state_new(&(lehr_custom_context){.user = *description})
                      : NULL;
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
