/* lehr solve. */
#include "cli/command.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SHOWN_VALUES = 40, SHOWN_ROWS = 10, LINE_WIDTH = 100 };

static lehr_problem *load(cli_call *call, lehr_error *error) {
    const char *path = cli_flag(call, "sol");
    if (path && strcmp(path, "-") == 0) {
        lehr_fail(error, LEHR_ERROR_USAGE, "--sol needs a file: standard output holds the result");
        return NULL;
    }
    call->data = lehr_constrained_read(call->operands[0], cli_flag(call, "format"), error);
    return call->data;
}

static lehr_status read_solution(cli_call *call, const lehr_problem *problem, const char *path,
                                 double **values, size_t *count, lehr_error *error) {
    bool is_start = cli_flag(call, "start") || cli_flag(call, "starts");
    return lehr_constrained_read_solution(problem, path, is_start ? NAN : 0, values, count, error);
}

static lehr_status write_solution(cli_call *call, const lehr_result *result, json_t *document,
                                  lehr_error *error) {
    (void)document;
    const char *path = cli_flag(call, "sol");
    if (!path)
        return LEHR_OK;
    return lehr_constrained_write_solution(call->data, result->solution, result->length, path,
                                           error);
}

static void print_violations(const lehr_problem *problem, const double *solution, size_t length,
                             FILE *out) {
    size_t position = 0, count = 0;
    double amount;
    for (const char *name;
         (name = lehr_constrained_next_violation(problem, solution, length, &position, &amount));) {
        if (count == 0)
            fputs("feasible: no\n", out);
        if (count++ < SHOWN_ROWS)
            fprintf(out, "  %s is off by %.12g\n", name, amount);
    }
    if (count > SHOWN_ROWS)
        fprintf(out, "  ... (--json gives all %zu)\n", count);
    if (count == 0)
        fputs("feasible: yes\n", out);
}

static bool list_violations(const cli_call *call, const double *solution, size_t length,
                            json_t *document, FILE *out) {
    if (!document) {
        print_violations(call->data, solution, length, out);
        return true;
    }
    json_t *lists = json_pack("{s[] s[]}", "violated", "violated_by");
    bool listed = lists != NULL;
    size_t position = 0;
    double amount;
    for (const char *name; listed && (name = lehr_constrained_next_violation(
                                          call->data, solution, length, &position, &amount));)
        listed =
            json_array_append_new(json_object_get(lists, "violated"), json_string(name)) == 0 &&
            json_array_append_new(json_object_get(lists, "violated_by"), cli_real(amount)) == 0;
    listed = listed && json_object_update(document, lists) == 0;
    json_decref(lists);
    return listed;
}

static void print_values(const lehr_result *result, FILE *out) {
    const lehr_field *names = lehr_result_field(result, "names");
    size_t nonzero = 0;
    for (size_t v = 0; v < result->length; v++)
        nonzero += result->solution[v] != 0;
    fprintf(out, "solution: %zu of %zu variables are not 0", nonzero, result->length);
    size_t column = LINE_WIDTH;
    for (size_t v = 0, shown = 0; v < result->length && shown < SHOWN_VALUES; v++) {
        if (result->solution[v] == 0)
            continue;
        char value[32];
        size_t width = strlen(names->texts[v]) + strlen("  =") +
                       (size_t)snprintf(value, sizeof value, "%.12g", result->solution[v]);
        if (column + width > LINE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        fprintf(out, "  %s=%s", names->texts[v], value);
        column += width;
        shown++;
    }
    fputs(nonzero > SHOWN_VALUES ? "\n  ... (--sol or --json gives them all)\n" : "\n", out);
}

static void print_structure(const lehr_result *result, FILE *out) {
    static const char PREFIX[] = "structure.";
    const char *separator = "structure: ";
    for (size_t i = 0; i < result->field_count; i++) {
        const lehr_field *field = &result->fields[i];
        if (strncmp(field->name, PREFIX, strlen(PREFIX)) != 0 || field->integer == 0)
            continue;
        fprintf(out, "%s%s %" PRId64, separator, field->name + strlen(PREFIX), field->integer);
        separator = ", ";
    }
    if (*separator == ',')
        fputc('\n', out);
}

static void describe(const cli_call *call, const lehr_result *result, const json_t *document,
                     FILE *out) {
    (void)document;
    print_violations(call->data, result->solution, result->length, out);
    if (!result->feasible)
        fputs("No feasible solution was found. One may still exist.\n", out);
    print_values(result, out);
    print_structure(result, out);
}

static const lehr_option_info flags[] = {
    {"format", "lp|mps|opb|cnf|wcnf", "How to read FILE, where its name does not show"},
    {"sol", "FILE", "Also write the solution as names and values, in MIPLIB's format"},
    {0},
};

const cli_command cli_constrained_commands[] = {
    {
        .name = "solve",
        .operands = "FILE",
        .least = 1,
        .most = 1,
        .several = true,
        .summary = "Solve a model with constraints: LP, MPS, OPB, CNF or WCNF",
        .details =
            "FILE has binary, integer or real variables, a polynomial objective, and rows or\n"
            "clauses. A --start in a .sol file may name only some of the variables. The exit\n"
            "status is 3 if no feasible solution is found.",
        .flags = flags,
        .load = load,
        .read_solution = read_solution,
        .finish = write_solution,
        .describe = describe,
        .remark = list_violations,
    },
    {0},
};
