#include "engine/model.h"

void lehr_problem_free(lehr_problem *problem) {
    if (!problem)
        return;
    lehr_fields_free(&problem->fields);
    problem->model->destroy(problem);
}

const lehr_field *lehr_problem_fields(const lehr_problem *problem, size_t *count) {
    *count = problem->fields.count;
    return problem->fields.items;
}

lehr_status lehr_evaluate(const lehr_problem *problem, const double *solution, size_t length,
                          double *objective, bool *feasible, lehr_error *error) {
    if (!problem || !objective || (!solution && length))
        return lehr_fail(error, LEHR_ERROR_USAGE, "lehr_evaluate was given a null pointer");
    if (!problem->model->score)
        return lehr_fail(error, LEHR_ERROR_USAGE, "a %s problem has no solution array to evaluate",
                         problem->model->name);
    lehr_score score = {0};
    lehr_status status = problem->model->score(problem, solution, length, &score, error);
    if (status)
        return status;
    *objective = score.energy;
    if (feasible)
        *feasible = score.violation == 0;
    return LEHR_OK;
}
