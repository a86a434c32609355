/* The checking mode: each change that the user reports, against two fresh evaluations. */
#include "models/custom/custom.h"

#include <math.h>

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
