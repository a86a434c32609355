/* A model with constraints, as the engine sees it. */
#include "models/constrained/problem.h"

static lehr_status score(const lehr_problem *base, const double *solution, size_t length,
                         lehr_score *result, lehr_error *error) {
    const lehr_constrained *problem = (const lehr_constrained *)base;
    if (lehr_constrained_check(problem, solution, length, error))
        return LEHR_ERROR_INPUT;
    lehr_verdict verdict = lehr_constrained_judge(problem, solution);
    *result = (lehr_score){.energy = verdict.objective, .violation = (double)verdict.violated};
    return LEHR_OK;
}

static void *prepare(const lehr_problem *problem, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error) {
    (void)problem, (void)setup, (void)traits;
    lehr_fail(error, LEHR_ERROR_USAGE, "this build can evaluate such a model, but not solve it");
    return NULL;
}

const lehr_model lehr_constrained_model = {
    .name = "constrained",
    .destroy = lehr_constrained_destroy,
    .fingerprint = lehr_constrained_fingerprint,
    .score = score,
    .prepare = prepare,
};
