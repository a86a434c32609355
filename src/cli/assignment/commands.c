#include "cli/command.h"

static lehr_problem *load(cli_call *call, lehr_error *error) {
    return lehr_qap_read(call->operands[0], error);
}

static lehr_status read_solution(cli_call *call, const lehr_problem *problem, const char *path,
                                 double **values, size_t *count, lehr_error *error) {
    (void)call;
    const char *remark = NULL;
    lehr_status status = lehr_qap_read_solution(problem, path, values, count, &remark, error);
    if (remark)
        fprintf(stderr, "lehr: %s: %s\n", path, remark);
    return status;
}

const cli_command cli_assignment_commands[] = {
    {
        .name = "qap",
        .operands = "FILE",
        .least = 1,
        .most = 1,
        .summary = "Assign facilities to locations at the least cost",
        .details = "FILE is in QAPLIB's format: n, then the n by n matrices A and B. The solution "
                   "p gives\neach facility's location, from 1, and costs the sum of "
                   "A[i][j] * B[p[i]][p[j]].",
        .objective = "cost",
        .load = load,
        .read_solution = read_solution,
    },
    {0},
};
