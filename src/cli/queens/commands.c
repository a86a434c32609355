#include "cli/command.h"

#include <math.h>

enum { LARGEST_DRAWN = 32 };

static lehr_problem *load(cli_call *call, lehr_error *error) {
    double n;
    if (lehr_parse_number(call->operands[0], &n) && n >= 1 && n <= LEHR_MAX_QUEENS && n == floor(n))
        return lehr_queens((size_t)n, 1, error);
    lehr_fail(error, LEHR_ERROR_USAGE,
              "the number of queens must be a whole number from 1 to %d, not \"%s\"",
              LEHR_MAX_QUEENS, call->operands[0]);
    return NULL;
}

static void describe(const cli_call *call, const lehr_result *result, const json_t *document,
                     FILE *out) {
    (void)call, (void)document;
    size_t n = result->length;
    fputs("columns:", out);
    for (size_t row = 0; row < n && row < LARGEST_DRAWN; row++)
        fprintf(out, " %.0f", result->solution[row]);
    fputs(n > LARGEST_DRAWN ? " ... (--json or --output gives them all)\n" : "\n", out);
    for (size_t row = 0; n <= LARGEST_DRAWN && row < n; row++)
        for (size_t column = 1; column <= n; column++)
            fprintf(out, "%c%c", result->solution[row] == (double)column ? 'Q' : '.',
                    column < n ? ' ' : '\n');
    if (n == 2 || n == 3)
        fprintf(out, "No arrangement of %zu queens is free of attacks.\n", n);
}

const cli_command cli_queens_commands[] = {
    {
        .name = "queens",
        .operands = "N",
        .least = 1,
        .most = 1,
        .summary = "Place N queens so that none attacks another",
        .details = "The solution gives each row's column, from 1. The exit status is 3 if queens "
                   "still attack.",
        .objective = "attacking pairs",
        .load = load,
        .describe = describe,
    },
    {0},
};
