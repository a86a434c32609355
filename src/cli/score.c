/* lehr score: the value of a given solution. */
#include "cli/driver.h"

#include <math.h>
#include <stdlib.h>

static void print_score(const cli_call *call, const lehr_problem *problem, double objective,
                        bool feasible, lehr_error *error) {
    if (!cli_flag(call, "json")) {
        printf("%s: %.15g\n", call->command->objective ? call->command->objective : "objective",
               objective);
        return;
    }
    size_t count;
    const lehr_field *fields = lehr_problem_fields(problem, &count);
    bool whole = objective == floor(objective) && fabs(objective) <= 0x1p53;
    json_t *value = whole ? json_integer((json_int_t)objective) : cli_real(objective);
    json_t *score = json_pack("{so sb}", "objective", value, "feasible", feasible);
    if (score)
        cli_write_json(fields, count, score, stdout, error);
    else
        lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    json_decref(score);
}

int cli_score(cli_call *call, lehr_error *error) {
    const char *path = call->operands[--call->operand_count];
    lehr_problem *problem = call->command->load(call, error);
    double *solution = NULL, objective;
    size_t length;
    bool feasible = false;
    if (problem && !cli_read_solution(call, problem, path, &solution, &length, error)) {
        if (lehr_evaluate(problem, solution, length, &objective, &feasible, error))
            lehr_fail(error, error->status, "%s: %s", path, error->message);
        else
            print_score(call, problem, objective, feasible, error);
    }
    free(solution);
    lehr_problem_free(problem);
    if (error->status)
        return cli_exit_status(error->status);
    return feasible ? 0 : CLI_NO_SOLUTION;
}
