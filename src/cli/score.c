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
    json_t *document = cli_document(fields, count);
    bool whole = objective == floor(objective) && fabs(objective) <= 0x1p53;
    json_object_set_new(document, "objective",
                        whole                 ? json_integer((json_int_t)objective)
                        : isfinite(objective) ? json_real(objective)
                                              : json_null());
    json_object_set_new(document, "feasible", json_boolean(feasible));
    cli_write_documents(document, NULL, error);
    json_decref(document);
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
    return error->status ? cli_exit_status(error->status) : feasible ? 0 : CLI_NO_SOLUTION;
}
