#include "cli/function/variables.h"

#include "cli/function/failure.h"
#include "cli/function/formula/evaluate.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIMENSIONS = 10000000, MOST_PRINTED = 40 };

static char *trim(char *text) {
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = 0;
    return text + strspn(text, " \t");
}

/* A number, or a formula of constants such as 2*pi. */
static bool parse_bound(const char *text, double *value) {
    if (lehr_parse_number(text, value))
        return true;
    cli_formula formula = {0};
    cli_source source = {.text = text, .to = strlen(text)};
    bool read = cli_parse_formula(&formula, &source, NULL) == LEHR_OK &&
                cli_formula_value(&formula, NULL, value);
    cli_formula_free(&formula);
    return read;
}

/* VALUE or LOW:HIGH, then perhaps :int and :log. Returns the part at fault, or NULL. */
static const char *parse_range(char *text, double *lower, double *upper, int *kind) {
    int numbers = 0;
    /* A lone 0-10 is meant as a range, and not as a difference. */
    if (!strchr(text, ':') && strchr(trim(text) + strspn(trim(text), "-"), '-') &&
        !lehr_parse_number(trim(text), upper))
        return text;
    for (char *part; (part = strsep(&text, ":"));) {
        part = trim(part);
        if (numbers > 0 && strcmp(part, "int") == 0)
            *kind |= LEHR_VARIABLE_INTEGER;
        else if (numbers > 0 && strcmp(part, "log") == 0)
            *kind |= LEHR_VARIABLE_LOG;
        else if (numbers == 2 || *kind || !parse_bound(part, upper))
            return part;
        else if (numbers++ == 0)
            *lower = *upper;
    }
    return NULL;
}

static lehr_status read_range(cli_variables *variables, size_t i, const char *flag,
                              const char *given, const char *range, lehr_error *error) {
    char *copy = strdup(range);
    if (!copy)
        return cli_out_of_memory(error);
    const char *fault =
        parse_range(copy, &variables->lower[i], &variables->upper[i], &variables->kinds[i]);
    lehr_status status = LEHR_OK;
    if (fault)
        status = lehr_fail(error, LEHR_ERROR_USAGE,
                           "--%s %s: cannot read '%s'; a range is LOW:HIGH, such as -1.5:2e3, "
                           "and may end in :int or :log",
                           flag, given, fault);
    free(copy);
    return status;
}

static lehr_status read_named(cli_variables *variables, size_t i, const char *given,
                              lehr_error *error) {
    const char *name = given + strspn(given, " \t"), *equals = strchr(name, '=');
    if (!equals || equals == name) {
        lehr_fail(error, LEHR_ERROR_USAGE, "--var %s: write NAME=LOW:HIGH, such as x=-5:5", given);
        return LEHR_ERROR_USAGE;
    }
    variables->names[i] = strndup(name, (size_t)(equals - name));
    if (!variables->names[i])
        return cli_out_of_memory(error);
    if (cli_variables_find(&(cli_variables){.count = i, .names = variables->names},
                           trim(variables->names[i])) < i)
        return lehr_fail(error, LEHR_ERROR_USAGE, "--var %s: '%s' is declared twice", given,
                         variables->names[i]);
    return read_range(variables, i, "var", given, equals + 1, error);
}

static lehr_status read_numbered(cli_variables *variables, const char *bounds, lehr_error *error) {
    for (size_t i = 0; i < variables->count; i++) {
        char name[24];
        snprintf(name, sizeof name, "x%zu", i + 1);
        variables->names[i] = strdup(name);
        if (!variables->names[i])
            return cli_out_of_memory(error);
        lehr_status status = read_range(variables, i, "bounds", bounds, bounds, error);
        if (status != LEHR_OK)
            return status;
    }
    return LEHR_OK;
}

static lehr_status count_variables(const cli_call *call, size_t *count, lehr_error *error) {
    const char *dim = cli_flag(call, "dim"), *bounds = cli_flag(call, "bounds");
    for (*count = 0; cli_flag_at(call, "var", (int)*count);)
        ++*count;
    if (*count && (dim || bounds))
        return lehr_fail(error, LEHR_ERROR_USAGE, "give --var, or --dim and --bounds, not both");
    if (*count)
        return LEHR_OK;
    if (!dim || !bounds)
        return lehr_fail(error, LEHR_ERROR_USAGE, "%s",
                         dim || bounds ? "--dim and --bounds go together"
                                       : "declare each variable with --var NAME=LOW:HIGH");
    double value;
    if (!lehr_parse_number(dim, &value) || !(value >= 1 && value <= MOST_DIMENSIONS) ||
        value != floor(value))
        return lehr_fail(error, LEHR_ERROR_USAGE, "--dim %s: not a whole number from 1 to %d", dim,
                         MOST_DIMENSIONS);
    *count = (size_t)value;
    return LEHR_OK;
}

lehr_status cli_variables_read(cli_variables *variables, const cli_call *call,
                               lehr_function_spec *spec, lehr_error *error) {
    size_t count;
    lehr_status status = count_variables(call, &count, error);
    if (status != LEHR_OK || count == 0)
        return status;
    variables->names = calloc(count, sizeof *variables->names);
    variables->lower = calloc(count, sizeof *variables->lower);
    variables->upper = calloc(count, sizeof *variables->upper);
    variables->kinds = calloc(count, sizeof *variables->kinds);
    if (!variables->names || !variables->lower || !variables->upper || !variables->kinds)
        return cli_out_of_memory(error);
    variables->count = spec->n = count;
    spec->names = (const char *const *)variables->names;
    spec->lower = variables->lower;
    spec->upper = variables->upper;
    spec->kinds = variables->kinds;
    if (cli_flag(call, "dim"))
        return read_numbered(variables, cli_flag(call, "bounds"), error);
    for (size_t i = 0; i < count && status == LEHR_OK; i++)
        status = read_named(variables, i, cli_flag_at(call, "var", (int)i), error);
    return status;
}

void cli_variables_free(cli_variables *variables) {
    for (size_t i = 0; i < variables->count; i++)
        free(variables->names[i]);
    free(variables->names);
    free(variables->lower);
    free(variables->upper);
    free(variables->kinds);
}

size_t cli_variables_find(const cli_variables *variables, const char *name) {
    size_t i = 0;
    while (i < variables->count && strcmp(variables->names[i], name) != 0)
        i++;
    return i;
}

lehr_status cli_variables_resolve(cli_formula *formula, const char *name, bool reserved, void *user,
                                  cli_term *term, lehr_error *reason) {
    (void)reserved;
    const cli_variables *variables = user;
    size_t i = cli_variables_find(variables, name);
    if (i == variables->count)
        return lehr_fail(reason, LEHR_ERROR_USAGE, "is not declared with --var");
    *term = cli_formula_variable(formula, i);
    return LEHR_OK;
}

FILE *cli_variables_fingerprint(const cli_variables *variables, const char *source, char **text,
                                size_t *size) {
    FILE *stream = open_memstream(text, size);
    if (stream)
        fputs(source, stream);
    for (size_t i = 0; stream && i < variables->count; i++)
        fprintf(stream, "\n%s", variables->names[i]);
    return stream;
}

void cli_variables_print(const cli_variables *variables, const lehr_result *result,
                         const double *errors, FILE *out) {
    const double *sides = lehr_result_field(result, "at_bound")->numbers;
    for (size_t i = 0; i < variables->count && i < MOST_PRINTED; i++) {
        bool whole = variables->kinds[i] & LEHR_VARIABLE_INTEGER;
        fprintf(out, "  %s = %.*g", variables->names[i], whole ? 16 : 10, result->solution[i]);
        if (variables->lower[i] == variables->upper[i])
            fputs("  (fixed)", out);
        else if (sides[i] != 0)
            fprintf(out, "  (on its %s bound)", sides[i] < 0 ? "lower" : "upper");
        else if (errors && isfinite(errors[i]))
            fprintf(out, " +/- %.4g", errors[i]);
        else if (errors && !whole)
            fputs("  (no standard error: its effect cannot be told from the others')", out);
        fputc('\n', out);
    }
    if (variables->count > MOST_PRINTED)
        fprintf(out, "  and %zu more: see --json\n", variables->count - MOST_PRINTED);
}
