/* A chain of the user's states, apart from its steps. */
#include "models/custom/custom.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

void lehr_walker_seed(lehr_walker *walker, uint64_t stream) {
    lehr_random_seed(&walker->random, walker->context->seed, stream);
    walker->thresholds.key = lehr_random_bits(&walker->random);
    walker->thresholds.fill = LEHR_PICK_KERNEL(lehr_thresholds_fill, walker->context->simd);
    walker->thresholds.fill(&walker->thresholds);
}

void *lehr_walker_new(const void *opaque, int first, int count) {
    (void)count;
    const lehr_custom_context *context = opaque;
    size_t scratch = context->user.scratch_size;
    lehr_walker *walker = lehr_alloc(1, sizeof *walker);
    if (!walker)
        return NULL;
    *walker = (lehr_walker){
        .context = context,
        .step = {.random = &walker->random,
                 .user = context->user.user,
                 .scratch = lehr_alloc(1, scratch),
                 .chain = first},
        .state = lehr_custom_state_new(&context->user),
        .best = lehr_custom_state_new(&context->user),
        .candidate = context->user.perturb ? lehr_custom_state_new(&context->user) : NULL,
        .anchor.scratch = lehr_alloc(1, scratch),
        .before.scratch = lehr_alloc(1, scratch),
        .spare_scratch = lehr_alloc(1, scratch)};
    walker->audits_left = first == 0 ? LEHR_AUDITS : 0;
    lehr_walker_seed(walker, (uint64_t)first);
    if (walker->step.scratch && walker->state && walker->best && walker->anchor.scratch &&
        walker->before.scratch && walker->spare_scratch &&
        (walker->candidate || !context->user.perturb))
        return walker;
    lehr_walker_free(walker);
    return NULL;
}

static void free_one(lehr_walker *walker) {
    const lehr_custom_problem *user = &walker->context->user;
    lehr_custom_state_free(user, walker->state);
    lehr_custom_state_free(user, walker->best);
    lehr_custom_state_free(user, walker->candidate);
    free(walker->step.scratch);
    free(walker->anchor.scratch);
    free(walker->before.scratch);
    free(walker->spare_scratch);
    free(walker);
}

void lehr_walker_free(void *pack) {
    lehr_walker *walker = pack;
    for (int i = 0; i < walker->helper_count; i++)
        free_one(walker->helpers[i]);
    free(walker->helpers);
    free(walker->log);
    free_one(walker);
}

void lehr_walker_start(void *pack, uint64_t anneal, const void *state) {
    (void)state;
    lehr_walker *walker = pack;
    const lehr_custom_problem *user = &walker->context->user;
    if (anneal > 0) /* the heat of a later anneal is restart enough */
        return;
    walker->now = walker->lowest = LEHR_UNSCORED;
    walker->evaluated = walker->blurred = false;
    walker->in_step = 0;
    walker->at_best = true;
    walker->step.temperature = 1;
    if (user->start)
        lehr_custom_state_copy(user, walker->state, user->start);
    else
        user->initialize(walker->state, &walker->step);
}

void lehr_walker_measure(void *pack, lehr_score *now, lehr_score *best) {
    const lehr_walker *walker = pack;
    *now = walker->now;
    *best = walker->lowest;
}

void lehr_walker_get(void *pack, int chain, bool best, void *state) {
    (void)chain;
    const lehr_walker *walker = pack;
    lehr_custom_state_copy(&walker->context->user, state,
                           best && !walker->at_best ? walker->best : walker->state);
}

/* The engine has already seen the best state that this replaces. */
void lehr_walker_put(void *pack, int chain, const void *state, lehr_score score) {
    (void)chain;
    lehr_walker *walker = pack;
    lehr_custom_state_copy(&walker->context->user, walker->state, state);
    walker->now = score;
    walker->evaluated = true;
    walker->in_step = 0;
    if (walker->at_best || lehr_better(score, walker->lowest)) {
        walker->lowest = score;
        walker->at_best = true;
    }
}

void lehr_walker_archive(void *pack, lehr_archive *archive) {
    lehr_walker *walker = pack;
    lehr_archive_random(archive, &walker->random);
    LEHR_ARCHIVE(archive, walker->thresholds.drawn);
    walker->thresholds.fill(&walker->thresholds);
    lehr_archive_score(archive, &walker->now);
    lehr_archive_score(archive, &walker->lowest);
    lehr_archive_flag(archive, &walker->evaluated);
    lehr_archive_flag(archive, &walker->blurred);
    LEHR_ARCHIVE(archive, walker->sharpened);
    lehr_archive_flag(archive, &walker->at_best);
    LEHR_ARCHIVE(archive, walker->audits_left);
    LEHR_ARCHIVE(archive, walker->faults);
    lehr_archive_words(archive, walker->step.scratch, walker->context->user.scratch_size, 1);
    if (!walker->at_best)
        lehr_custom_state_archive(walker->context, walker->best, archive);
}
