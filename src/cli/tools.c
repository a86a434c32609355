/* The commands that solve nothing. */
#include "cli/driver.h"

static void print_topology(const lehr_result *result) {
    const lehr_field *cpus = lehr_result_field(result, "placement.cpus");
    const lehr_field *quota = lehr_result_field(result, "cpu_quota");
    printf("threads: %d\nsimd: %s\nmemory limit: %.3g GB\n", result->threads,
           lehr_result_field(result, "simd")->texts[0],
           lehr_result_field(result, "memory_limit")->numbers[0] / 1e9);
    if (quota)
        printf("CPU quota: %.3g\n", quota->numbers[0]);
    printf("%s: %s\n", cpus->count ? "pinned" : "not pinned",
           lehr_result_field(result, "placement.reason")->texts[0]);
    for (size_t i = 0; i < cpus->count; i++)
        printf("  thread %zu: CPU %.0f, core %.0f, NUMA node %.0f\n", i, cpus->numbers[i],
               lehr_result_field(result, "placement.cores")->numbers[i],
               lehr_result_field(result, "placement.numa_nodes")->numbers[i]);
}

static lehr_status topology(cli_call *call, lehr_error *error) {
    lehr_result *result = cli_set_options(call, error) ? NULL : lehr_topology(call->options, error);
    if (result && cli_flag(call, "json"))
        cli_write_json(result->fields, result->field_count, NULL, stdout, error);
    else if (result)
        print_topology(result);
    lehr_result_free(result);
    return error->status;
}

/* Reached only without a kind; with one, the driver scores through that command. */
static lehr_status score(cli_call *call, lehr_error *error) {
    (void)call;
    return lehr_fail(error, LEHR_ERROR_USAGE, "usage: lehr score KIND FILE SOLUTION");
}

const cli_command cli_tool_commands[] = {
    {.name = "score",
     .operands = "KIND FILE SOLUTION",
     .most = 3,
     .summary = "Evaluate a solution, from a JSON result or a plain list",
     .details = "KIND is a solving command, whose own flags apply:\n"
                "  lehr score maxcut graph.txt result.json",
     .run = score},
    {.name = "topology",
     .operands = "",
     .summary = "Show where threads would go, and why",
     .flags = (const lehr_option_info[]){{"threads", "N", "As for a solving command"},
                                         {"pin", "auto|on|off|CPUS", "As for a solving command"},
                                         {"json", NULL, "Print the answer as JSON"},
                                         {0}},
     .run = topology},
    {0},
};
