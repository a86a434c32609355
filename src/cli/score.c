/* lehr score: the value of a given solution. */
#include "cli/driver.h"

#include <math.h>
#include <stdlib.h>

typedef struct verdict {
    double *solution, objective;
    size_t length;
    bool feasible;
} verdict;

/* These three return false if out of memory. */
static bool remark(const cli_call *call, const verdict *found, json_t *document) {
    return !call->command->remark ||
           call->command->remark(call, found->solution, found->length, document, stdout);
}

static bool print_readably(const cli_call *call, const verdict *found) {
    const char *label = call->command->objective;
    printf("%s: %.15g\n", label ? label : "objective", found->objective);
    return remark(call, found, NULL);
}

static bool print_json(const cli_call *call, const lehr_problem *problem, const verdict *found) {
    size_t count;
    const lehr_field *fields = lehr_problem_fields(problem, &count);
    double objective = found->objective;
    bool whole = objective == floor(objective) && fabs(objective) <= 0x1p53;
    json_t *value = whole ? json_integer((json_int_t)objective) : cli_real(objective);
    json_t *score = json_pack("{so sb}", "objective", value, "feasible", found->feasible);
    bool sound = score && remark(call, found, score) &&
                 cli_write_json(fields, count, score, stdout, NULL) == LEHR_OK;
    json_decref(score);
    return sound;
}

static void judge(const cli_call *call, const lehr_problem *problem, const char *path,
                  verdict *found, lehr_error *error) {
    if (lehr_evaluate(problem, found->solution, found->length, &found->objective, &found->feasible,
                      error)) {
        lehr_fail(error, error->status, "%s: %s", path, error->message);
        return;
    }
    bool printed =
        cli_flag(call, "json") ? print_json(call, problem, found) : print_readably(call, found);
    if (!printed)
        lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
}

int cli_score(cli_call *call, lehr_error *error) {
    const char *path = call->operands[--call->operand_count];
    lehr_problem *problem = call->command->load(call, error);
    verdict found = {0};
    if (problem && !cli_read_solution(call, problem, path, &found.solution, &found.length, error))
        judge(call, problem, path, &found, error);
    free(found.solution);
    lehr_problem_free(problem);
    if (error->status)
        return cli_exit_status(error->status);
    return found.feasible ? 0 : CLI_NO_SOLUTION;
}
