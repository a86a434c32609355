#include "cli/function/variables.h"

#include "cli/function/failure.h"
#include "cli/function/flags.h"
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

/* ---- Lists, such as 4,6,10 or steel,brass. ---- */

static void free_labels(char **labels) {
    for (char **label = labels; label && *label; label++)
        free(*label);
    free(labels);
}

static size_t find_label(char *const *labels, const char *label) {
    size_t place = 0;
    while (labels[place] && strcmp(labels[place], label) != 0)
        place++;
    return place;
}

static bool is_list(const char *text) {
    return text[cli_find_outside_brackets(text, 0, ",")] && !strchr(text, ':');
}

static lehr_status split_list(char **labels, size_t *count, const char *given, const char *list,
                              lehr_error *error) {
    for (size_t from = 0, to; from == 0 || list[from - 1]; from = to + 1) {
        to = cli_find_outside_brackets(list, from, ",");
        from += strspn(list + from, " \t");
        char *label = labels[(*count)++] = strndup(list + from, to - from);
        if (!label)
            return cli_out_of_memory(error);
        if (!*trim(label) || find_label(labels, label) < *count - 1)
            return lehr_fail(error, LEHR_ERROR_USAGE, "--var %s: the list has %s", given,
                             *label ? "a value twice" : "an empty value");
    }
    return LEHR_OK;
}

/* Keeps the labels unless all are numbers. */
static lehr_status read_list(cli_variables *variables, size_t i, const char *given,
                             const char *list, lehr_error *error) {
    size_t most = strlen(list) + 2, count = 0;
    char **labels = variables->labels[i] = calloc(most, sizeof *labels);
    double *values = calloc(most, sizeof *values);
    variables->choices[i].values = values;
    if (!labels || !values)
        return cli_out_of_memory(error);
    lehr_status status = split_list(labels, &count, given, list, error);
    if (status != LEHR_OK)
        return status;
    variables->lower[i] = INFINITY;
    variables->upper[i] = -INFINITY;
    size_t numbers = 0;
    for (; numbers < count && parse_bound(labels[numbers], &values[numbers]); numbers++) {
        variables->lower[i] = fmin(variables->lower[i], values[numbers]);
        variables->upper[i] = fmax(variables->upper[i], values[numbers]);
    }
    if (numbers == count) {
        variables->choices[i].count = count;
        variables->labels[i] = NULL;
        free_labels(labels);
        return LEHR_OK;
    }
    variables->kinds[i] = LEHR_VARIABLE_CATEGORICAL;
    variables->lower[i] = 0;
    variables->upper[i] = (double)(count - 1);
    for (size_t place = 0; place < count; place++)
        if (strpbrk(labels[place], " \t\r\n{}[]"))
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             "--var %s: '%s' is no number, and a label is one word; write a list "
                             "as 4,6,10 or steel,brass",
                             given, labels[place]);
    return LEHR_OK;
}

/* ---- Declarations. ---- */

static lehr_status read_values(cli_variables *variables, size_t i, const char *flag,
                               const char *given, const char *values, lehr_error *error) {
    return is_list(values) ? read_list(variables, i, given, values, error)
                           : read_range(variables, i, flag, given, values, error);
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
    return read_values(variables, i, "var", given, equals + 1, error);
}

static lehr_status read_numbered(cli_variables *variables, const char *bounds, lehr_error *error) {
    for (size_t i = 0; i < variables->count; i++) {
        char name[24];
        snprintf(name, sizeof name, "x%zu", i + 1);
        variables->names[i] = strdup(name);
        if (!variables->names[i])
            return cli_out_of_memory(error);
        lehr_status status = read_values(variables, i, "bounds", bounds, bounds, error);
        if (status != LEHR_OK)
            return status;
    }
    return LEHR_OK;
}

static lehr_status count_variables(const cli_call *call, size_t *count, lehr_error *error) {
    const char *dim = cli_flag(call, "dim"), *bounds = cli_flag(call, "bounds");
    *count = cli_flag_count(call, "var");
    if (*count && (dim || bounds))
        return lehr_fail(error, LEHR_ERROR_USAGE, "give --var, or --dim and --bounds, not both");
    if (*count)
        return LEHR_OK;
    if (!dim || !bounds)
        return lehr_fail(error, LEHR_ERROR_USAGE, "%s",
                         dim || bounds ? "--dim and --bounds go together"
                                       : "declare each variable with --var NAME=LOW:HIGH");
    return cli_whole_flag(call, "dim", MOST_DIMENSIONS, count, error);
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
    variables->choices = calloc(count, sizeof *variables->choices);
    variables->labels = calloc(count, sizeof *variables->labels);
    if (!variables->names || !variables->lower || !variables->upper || !variables->kinds ||
        !variables->choices || !variables->labels)
        return cli_out_of_memory(error);
    variables->count = spec->n = count;
    spec->names = (const char *const *)variables->names;
    spec->lower = variables->lower;
    spec->upper = variables->upper;
    spec->kinds = variables->kinds;
    spec->labels = (const char *const *const *)variables->labels;
    if (!cli_flag(call, "dim") || is_list(cli_flag(call, "bounds")))
        spec->choices = variables->choices;
    if (cli_flag(call, "dim"))
        return read_numbered(variables, cli_flag(call, "bounds"), error);
    for (size_t i = 0; i < count && status == LEHR_OK; i++)
        status = read_named(variables, i, cli_flag_at(call, "var", (int)i), error);
    return status;
}

void cli_variables_free(cli_variables *variables) {
    for (size_t i = 0; i < variables->count; i++) {
        free(variables->names[i]);
        free((void *)variables->choices[i].values);
        free_labels(variables->labels[i]);
    }
    free(variables->choices);
    free(variables->labels);
    free(variables->names);
    free(variables->lower);
    free(variables->upper);
    free(variables->kinds);
}

/* ---- Names and values. ---- */

size_t cli_variables_find(const cli_variables *variables, const char *name) {
    size_t i = 0;
    while (i < variables->count && strcmp(variables->names[i], name) != 0)
        i++;
    return i;
}

/* A label stands for its place, which must be the same in every list that has it. */
static lehr_status resolve_label(const cli_variables *variables, const char *name, size_t *place,
                                 lehr_error *reason) {
    bool found = false;
    for (size_t i = 0; i < variables->count; i++) {
        char *const *labels = variables->labels[i];
        if (!labels || !labels[find_label(labels, name)])
            continue;
        if (found && *place != find_label(labels, name))
            return lehr_fail(reason, LEHR_ERROR_USAGE, "has different places in two lists");
        found = true;
        *place = find_label(labels, name);
    }
    return found ? LEHR_OK : lehr_fail(reason, LEHR_ERROR_USAGE, "is not declared with --var");
}

lehr_status cli_variables_resolve(cli_formula *formula, const char *name, bool reserved, void *user,
                                  cli_term *term, lehr_error *reason) {
    const cli_variables *variables = user;
    size_t i = cli_variables_find(variables, name), place = 0;
    bool is_label = resolve_label(variables, name, &place, reason) == LEHR_OK;
    if (is_label && (reserved || i < variables->count))
        return lehr_fail(reason, LEHR_ERROR_INPUT,
                         "'%s' is both a label and a %s, so a formula cannot use it", name,
                         reserved ? "constant" : "variable");
    if (i == variables->count && !is_label)
        return LEHR_ERROR_USAGE;
    *term =
        is_label ? cli_formula_constant(formula, (double)place) : cli_formula_variable(formula, i);
    return LEHR_OK;
}

FILE *cli_variables_fingerprint(const cli_variables *variables, const char *source, char **text,
                                size_t *size) {
    FILE *stream = open_memstream(text, size);
    if (stream)
        fputs(source, stream);
    for (size_t i = 0; stream && i < variables->count; i++) {
        fprintf(stream, "\n%s", variables->names[i]);
        for (char *const *label = variables->labels[i]; label && *label; label++)
            fprintf(stream, ",%s", *label);
    }
    return stream;
}

void cli_variables_write(const cli_variables *variables, size_t i, double value, FILE *out) {
    if (variables->labels[i]) {
        fputs(variables->labels[i][(size_t)value], out);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value || fabs(value) >= 1e15)
        snprintf(text, sizeof text, "%.17g", value);
    fputs(text, out);
}

lehr_status cli_variables_report(const cli_variables *variables, const lehr_result *result,
                                 json_t *document, lehr_error *error) {
    json_t *labels = json_object();
    bool failed = !labels;
    for (size_t i = 0; i < variables->count && !failed; i++)
        if (variables->labels[i])
            failed = json_object_set_new(
                         labels, variables->names[i],
                         json_string(variables->labels[i][(size_t)result->solution[i]])) != 0;
    if (!failed && json_object_size(labels) > 0)
        failed = json_object_set(document, "labels", labels) != 0;
    json_decref(labels);
    return failed ? cli_out_of_memory(error) : LEHR_OK;
}

/* Ten digits, and more where the range is narrow beside the value, as with a Unix time. */
static int digits_for(const cli_variables *variables, size_t i, double value) {
    enum { USUAL = 10, ALL = 17 };
    double shared = log10(fabs(value) / (variables->upper[i] - variables->lower[i]));
    return isfinite(shared) && shared > 0 ? (int)fmin(USUAL + shared, ALL) : USUAL;
}

void cli_variables_print(const cli_variables *variables, const lehr_result *result,
                         const double *errors, FILE *out) {
    const double *sides = lehr_result_field(result, "at_bound")->numbers;
    for (size_t i = 0; i < variables->count && i < MOST_PRINTED; i++) {
        bool discrete = variables->kinds[i] & (LEHR_VARIABLE_INTEGER | LEHR_VARIABLE_CATEGORICAL) ||
                        variables->choices[i].count > 0;
        fprintf(out, "  %s = ", variables->names[i]);
        if (discrete)
            cli_variables_write(variables, i, result->solution[i], out);
        else
            fprintf(out, "%.*g", digits_for(variables, i, result->solution[i]),
                    result->solution[i]);
        if (variables->lower[i] == variables->upper[i])
            fputs("  (fixed)", out);
        else if (sides[i] != 0)
            fprintf(out, "  (on its %s bound)", sides[i] < 0 ? "lower" : "upper");
        else if (errors && isfinite(errors[i]))
            fprintf(out, " +/- %.4g", errors[i]);
        else if (errors && !discrete)
            fputs("  (no standard error: its effect cannot be told from the others')", out);
        fputc('\n', out);
    }
    if (variables->count > MOST_PRINTED)
        fprintf(out, "  and %zu more: see --json\n", variables->count - MOST_PRINTED);
}
