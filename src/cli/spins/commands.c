/* lehr maxcut, lehr ising and lehr qubo. */
#include "cli/reading.h"

#include <limits.h>

static lehr_problem *load(cli_call *call, lehr_spin_kind kind, lehr_error *error) {
    const char *given = kind == LEHR_QUBO ? cli_flag(call, "problem") : NULL;
    double number = 0;
    if (given && !(lehr_parse_number(given, &number) && number >= 1 && number <= INT_MAX &&
                   number == (int)number)) {
        lehr_fail(error, LEHR_ERROR_USAGE, "--problem takes a whole number from 1, not \"%s\"",
                  given);
        return NULL;
    }
    lehr_reading reading = cli_reading(call);
    return lehr_read_spins_as(kind, call->operands[0], &reading, (int)number, error);
}

static lehr_problem *load_maxcut(cli_call *call, lehr_error *error) {
    return load(call, LEHR_MAXCUT, error);
}

static lehr_problem *load_ising(cli_call *call, lehr_error *error) {
    return load(call, LEHR_ISING, error);
}

static lehr_problem *load_qubo(cli_call *call, lehr_error *error) {
    return load(call, LEHR_QUBO, error);
}

static void describe(const cli_call *call, const lehr_result *result, const json_t *document,
                     FILE *out) {
    (void)call;
    (void)document;
    const size_t shown = 24;
    const lehr_field *names = lehr_result_field(result, "names");
    fputs("solution:", out);
    for (size_t i = 0; i < result->length && i < shown; i++)
        fprintf(out, " %s%s%.0f", names ? names->texts[i] : "", names ? "=" : "",
                result->solution[i]);
    if (result->length > shown)
        fprintf(out, " ... (--json or --output gives all %zu)", result->length);
    fputc('\n', out);
}

static const lehr_option_info graph_flags[] = {
    {"format", "gset|qubist|dimacs|edges|coo|matrix|mtx", "The file's format, if it does not show"},
    {"columns", "FROM,TO,WEIGHT", "Which columns of a table to use, by name or number"},
    CLI_TABLE_FLAGS,
    {0},
};

static const lehr_option_info qubo_flags[] = {
    {"format", "biqmac|mqlib|orlib|qbsolv|coo|matrix|mtx",
     "The file's format, if it does not show"},
    {"problem", "N", "Which problem of an OR-Library file, from 1"},
    {"columns", "FROM,TO,VALUE", "Which columns of a table to use, by name or number"},
    CLI_TABLE_FLAGS,
    {0},
};

const cli_command cli_spin_commands[] = {
    {.name = "maxcut",
     .operands = "FILE",
     .least = 1,
     .most = 1,
     .several = true,
     .summary = "Split a graph so that the edges between its two sides weigh most",
     .details = "FILE is Gset, DIMACS, Matrix Market, a square matrix, or a list of edges as SNAP, "
                "networkx\n"
                "or a spreadsheet writes it. The solution is each vertex's side, 0 or 1.",
     .flags = graph_flags,
     .objective = "cut",
     .load = load_maxcut,
     .describe = describe},
    {.name = "ising",
     .operands = "FILE",
     .least = 1,
     .most = 1,
     .several = true,
     .summary = "Minimise the sum of h_i s_i and J_ij s_i s_j over spins of -1 or 1",
     .details = "FILE has lines \"i j J\" and \"i i h\": numbered from 0 as dimod writes them, or "
                "from 1 after\na line \"spins entries\". The graphs of lehr maxcut are read too.",
     .flags = graph_flags,
     .objective = "energy",
     .load = load_ising,
     .describe = describe},
    {.name = "qubo",
     .operands = "FILE",
     .least = 1,
     .most = 1,
     .several = true,
     .summary = "Optimise a quadratic function of variables that are 0 or 1",
     .details =
         "FILE is dimod's COO, qbsolv's .qubo, Biq Mac's .sparse, QOBLIB's .qs, Matrix Market or "
         "a\n"
         "square matrix, which are minimised; or MQLib's or the OR-Library's, which are maximised.",
     .flags = qubo_flags,
     .objective = "energy",
     .load = load_qubo,
     .describe = describe},
    {0},
};
