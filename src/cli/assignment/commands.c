#include "cli/reading.h"

static lehr_problem *load(cli_call *call, lehr_error *error) {
    lehr_reading reading = cli_reading(call);
    return lehr_qap_read_as(call->operands[0], &reading, error);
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

static const lehr_option_info flags[] = {CLI_ENCODING_FLAG, {0}};

const cli_command cli_assignment_commands[] = {
    {
        .name = "qap",
        .operands = "FILE",
        .least = 1,
        .most = 1,
        .several = true,
        .summary = "Assign facilities to locations at the least cost",
        .details = "FILE is in QAPLIB's format: n, then the n by n matrices A and B. The solution "
                   "p gives\neach facility's location, from 1, and costs the sum of "
                   "A[i][j] * B[p[i]][p[j]].",
        .flags = flags,
        .objective = "cost",
        .load = load,
        .read_solution = read_solution,
    },
    {0},
};
