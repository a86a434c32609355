#include "engine/best.h"

#include "support/memory.h"

/* A relative gain below this is drift by rounding, which must not hold off a stall. */
static const double DRIFT = 1e-14;

lehr_status lehr_best_init(lehr_best *best, const lehr_instance *instance) {
    best->state = lehr_state_new(instance);
    best->spare = lehr_state_new(instance);
    return best->state && best->spare ? LEHR_OK : lehr_out_of_memory(instance->error);
}

void lehr_best_free(lehr_best *best, const lehr_instance *instance) {
    lehr_state_free(instance, best->state);
    lehr_state_free(instance, best->spare);
}

static bool beats(const lehr_best *best, lehr_score score) {
    return isfinite(score.energy) && (!best->found || lehr_better(score, best->running));
}

void lehr_best_offer_spare(lehr_best *best, lehr_score score, uint64_t steps, double seconds) {
    if (!beats(best, score))
        return;
    if (!best->found || score.violation != best->running.violation ||
        best->running.energy - score.energy > DRIFT * fabs(score.energy)) {
        best->steps = steps;
        best->seconds = seconds;
    }
    void *former = best->state;
    best->state = best->spare;
    best->spare = former;
    best->found = true;
    best->evaluated = false;
    best->running = best->fresh = score;
}

lehr_status lehr_best_reduce(lehr_best *best, const lehr_ensemble *ensemble, double sign,
                             uint64_t steps, double seconds) {
    int leader = 0;
    for (int c = 1; c < ensemble->chains; c++)
        if (lehr_better(ensemble->chain[c].best, ensemble->chain[leader].best))
            leader = c;
    lehr_score score = ensemble->chain[leader].best;
    if (score.energy == -INFINITY)
        return lehr_fail(ensemble->instance->error, LEHR_ERROR_OBJECTIVE,
                         "the objective reached %sinfinity", sign > 0 ? "minus " : "");
    if (!beats(best, score))
        return LEHR_OK;
    lehr_status status = lehr_fetch(ensemble, leader, true, best->spare);
    if (!status)
        lehr_best_offer_spare(best, score, steps, seconds);
    return status;
}
