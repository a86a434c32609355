/* The changes that the user reports, against fresh evaluations: strictly at every step with the
 * option `check`, and loosely at the first few steps of every run. */
#include "models/custom/custom.h"
#include "support/memory.h"

#include <string.h>

/* An estimate of the change, or single precision, must pass the audit. So it takes this many
 * proposals, each wrong by over half and beyond any rounding, and none that is right. */
enum { DAMNING_FAULTS = 4 };
static const double GROSS_ERROR = 0.5, COARSE_ROUNDING = 1e-5;

/* The energy that the proposed move leads to, or NaN if the objective is noisy. */
static lehr_status energy_after(const lehr_walker *walker, double *energy, lehr_error *error) {
    const lehr_custom_problem *user = &walker->context->user;
    void *copy = lehr_custom_state_new(user);
    if (!copy)
        return lehr_out_of_memory(error);
    lehr_custom_state_copy(user, copy, walker->state);
    if (user->commit) {
        lehr_step on_copy = walker->step;
        lehr_random random = walker->random;
        on_copy.random = &random;
        on_copy.scratch = memcpy(walker->spare_scratch, on_copy.scratch, user->scratch_size);
        user->commit(copy, &on_copy);
    }
    *energy = lehr_custom_score(walker->context, copy).energy;
    if (walker->faults > 0 && lehr_custom_score(walker->context, copy).energy != *energy)
        *energy = NAN;
    lehr_custom_state_free(user, copy);
    return LEHR_OK;
}

bool lehr_walker_audit(lehr_walker *walker, double before, double delta, lehr_error *error) {
    double sign = walker->context->sign, after = NAN;
    walker->audits_left--;
    if (walker->step.no_move || !isfinite(before) || !isfinite(delta))
        return true;
    if (energy_after(walker, &after, error))
        return false;
    double size = fmax(fabs(delta), fabs(after - before));
    if (!isfinite(after) || size <= COARSE_ROUNDING * (fabs(before) + fabs(after)))
        return true;
    if (fabs(after - before - delta) <= GROSS_ERROR * size) {
        walker->audits_left = 0;
        return true;
    }
    if (++walker->faults < DAMNING_FAULTS)
        return true;
    lehr_fail(error, LEHR_ERROR_OBJECTIVE,
              "propose gave %.15g for a move that takes the objective from %.15g to %.15g; it must "
              "return the change, which is the new value less the old",
              sign * delta, sign * before, sign * after);
    return false;
}

bool lehr_walker_verify(const lehr_walker *walker, double before, lehr_attempt move,
                        lehr_error *error) {
    const lehr_custom_context *context = walker->context;
    double after = lehr_custom_score(context, walker->state).energy;
    double claimed = move.taken ? move.delta : 0;
    double slack = 1e-6 * fabs(claimed) + 1e-11 * (fabs(before) + fabs(after));
    if (!isfinite(before) || fabs(after - before - claimed) <= slack)
        return true;
    if (move.taken)
        lehr_fail(error, LEHR_ERROR_OBJECTIVE,
                  "chain %d: propose gave a change of %.15g, but the objective went from %.15g to "
                  "%.15g",
                  walker->step.chain, context->sign * claimed, context->sign * before,
                  context->sign * after);
    else
        lehr_fail(error, LEHR_ERROR_OBJECTIVE,
                  "chain %d: a move that was not taken changed the objective from %.15g to %.15g; "
                  "see to undo",
                  walker->step.chain, context->sign * before, context->sign * after);
    return false;
}
