/* lehr tsp and lehr hamilton. */
#include "cli/reading.h"

#include <string.h>

static bool can_write_tour(const cli_call *call, lehr_error *error) {
    const char *path = cli_flag(call, "tour");
    if (!path || strcmp(path, "-") != 0)
        return true;
    lehr_fail(error, LEHR_ERROR_USAGE, "--tour needs a file: standard output holds the result");
    return false;
}

static bool wants_path(const cli_call *call) {
    return cli_flag(call, "open") || cli_flag(call, "first") || cli_flag(call, "last");
}

static lehr_status open_tour(const cli_call *call, lehr_problem *problem, lehr_error *error) {
    const char *first = cli_flag(call, "first"), *last = cli_flag(call, "last");
    int32_t ends[2];
    if ((first && lehr_tour_find(problem, first, &ends[0], error)) ||
        (last && lehr_tour_find(problem, last, &ends[1], error)))
        return error->status;
    return lehr_tsp_open(problem, first ? &ends[0] : NULL, last ? &ends[1] : NULL, error);
}

static lehr_problem *load_cities(cli_call *call, lehr_error *error) {
    if (!can_write_tour(call, error))
        return NULL;
    lehr_reading reading = cli_reading(call);
    lehr_problem *problem = lehr_tsp_read_as(call->operands[0], &reading, error);
    if (!problem || !wants_path(call) || open_tour(call, problem, error) == LEHR_OK)
        return problem;
    lehr_problem_free(problem);
    return NULL;
}

static lehr_problem *load_graph(cli_call *call, lehr_error *error) {
    lehr_reading reading = cli_reading(call);
    return can_write_tour(call, error) ? lehr_hamilton_read_as(call->operands[0], &reading, error)
                                       : NULL;
}

static lehr_status read_tour(cli_call *call, const lehr_problem *problem, const char *path,
                             double **values, size_t *count, lehr_error *error) {
    (void)call;
    (void)problem;
    return lehr_tour_read(path, values, count, error);
}

static lehr_status write_tour(cli_call *call, const lehr_result *result, json_t *document,
                              lehr_error *error) {
    (void)document;
    const char *path = cli_flag(call, "tour");
    return path ? lehr_tour_write(path, result->solution, result->length, error) : LEHR_OK;
}

static void describe_tour(const cli_call *call, const lehr_result *result, const json_t *document,
                          FILE *out) {
    (void)document;
    const size_t shown = 60;
    const lehr_field *names = lehr_result_field(result, "names");
    fprintf(out, "%s%s: ", result->feasible ? "" : "closest ", wants_path(call) ? "path" : "tour");
    for (size_t i = 0; i < result->length && i < shown; i++)
        if (names)
            fprintf(out, "%s%s", i ? " -> " : "", names->texts[i]);
        else
            fprintf(out, "%s%.0f", i ? " " : "", result->solution[i]);
    if (result->length > shown)
        fprintf(out, " ... (%zu nodes; --json or --tour gives them all)", result->length);
    fputc('\n', out);
}

static void describe_cycle(const cli_call *call, const lehr_result *result, const json_t *document,
                           FILE *out) {
    const lehr_field *proof = lehr_result_field(result, "impossible");
    describe_tour(call, result, document, out);
    if (result->feasible)
        fputs("This is a Hamiltonian cycle: each of its edges was checked against the graph.\n",
              out);
    else if (proof)
        fprintf(out, "No Hamiltonian cycle exists: %s.\n", proof->texts[0]);
    else
        fputs("No Hamiltonian cycle was found. One may still exist.\n", out);
}

static const lehr_option_info tsp_flags[] = {
    {"format", "tsplib|xy|latlon|matrix|legs|arcs", "How to read FILE, where it does not show"},
    {"columns", "ROLE=COLUMN,...",
     "A table's x, y, z, lat, lon, name and id, or from, to and cost"},
    CLI_TABLE_FLAGS,
    {"open", NULL, "Find a path through the cities, without the way back"},
    {"first", "CITY", "Begin such a path at the city of this name or number"},
    {"last", "CITY", "End it at this one"},
    {"tour", "FILE", "Also write the tour in TSPLIB's format"},
    {0},
};

static const lehr_option_info hamilton_flags[] = {
    {"format", "tsplib|counted|dimacs|edges|matrix|mtx",
     "How to read FILE, where it does not show"},
    {"columns", "FROM,TO", "Which columns of a table to use, by name or number"},
    CLI_TABLE_FLAGS,
    {"tour", "FILE", "Also write the cycle, or the closest tour to one, in TSPLIB's format"},
    {0},
};

const cli_command cli_tour_commands[] = {
    {
        .name = "tsp",
        .operands = "FILE",
        .least = 1,
        .most = 1,
        .several = true,
        .summary = "Find a short travelling salesman tour",
        .details =
            "FILE is TSPLIB (TSP or ATSP), or a table: of cities with x and y or latitude and\n"
            "longitude, of legs with from, to and a cost, or a square matrix of distances.",
        .flags = tsp_flags,
        .objective = "length",
        .load = load_cities,
        .read_solution = read_tour,
        .finish = write_tour,
        .describe = describe_tour,
    },
    {
        .name = "hamilton",
        .operands = "FILE",
        .least = 1,
        .most = 1,
        .several = true,
        .summary = "Find a Hamiltonian cycle in a graph",
        .details = "FILE is TSPLIB (HCP), or any undirected graph that lehr maxcut reads.\n"
                   "The exit status is 3 if no cycle is found.",
        .flags = hamilton_flags,
        .objective = "missing edges",
        .load = load_graph,
        .read_solution = read_tour,
        .finish = write_tour,
        .describe = describe_cycle,
    },
    {0},
};
