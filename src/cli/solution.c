/* Reading a solution, from a JSON result or in the command's own way. */
#include "cli/driver.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_permutation(const json_t *document) {
    static const char *const MODELS[] = {"tsp", "hamilton", "qap", "queens"};
    const char *model = json_string_value(json_object_get(document, "model"));
    for (size_t i = 0; model && i < sizeof MODELS / sizeof *MODELS; i++)
        if (strcmp(model, MODELS[i]) == 0)
            return true;
    return false;
}

/* Python numbers the solutions of arrays from 0, where most files count from 1. */
static void renumber(const json_t *document, const lehr_problem *problem, double *values,
                     size_t count) {
    bool from_python = json_object_get(document, "nfev") != NULL, from_zero = false;
    for (size_t i = 0; i < count; i++)
        from_zero |= values[i] == 0;
    double objective;
    if (!from_python || !from_zero ||
        lehr_evaluate(problem, values, count, &objective, NULL, NULL) != LEHR_ERROR_INPUT)
        return;
    for (size_t i = 0; i < count; i++)
        values[i]++;
}

static const lehr_field *names_of(const lehr_problem *problem) {
    size_t count;
    const lehr_field *fields = lehr_problem_fields(problem, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(fields[i].name, "names") == 0 && fields[i].type == LEHR_TEXT)
            return &fields[i];
    return NULL;
}

/* The solution as an object, keyed by its names. Python's may be numbers. NULL if out of memory. */
static json_t *by_name(const json_t *document) {
    const json_t *solution = json_object_get(document, "solution"), *name;
    json_t *values = json_object();
    size_t index;
    json_array_foreach(json_object_get(document, "names"), index, name) {
        char number[32];
        snprintf(number, sizeof number, "%.17g", json_number_value(name));
        const char *key = json_is_string(name) ? json_string_value(name) : number;
        if (json_object_set(values, key, json_array_get(solution, index)) != 0) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}

/* A result may list the same variables as the problem in another order. One with other names goes
 * by position, unless that would give a variable's value to another. */
static lehr_status reorder(const json_t *document, const lehr_problem *problem, const char *path,
                           double *values, size_t count, lehr_error *error) {
    const lehr_field *names = names_of(problem);
    if (!names || names->count != count ||
        json_array_size(json_object_get(document, "names")) != count)
        return LEHR_OK;
    json_t *named = by_name(document);
    if (!named)
        return lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    const char *absent = NULL;
    bool moved = false, distinct = json_object_size(named) == count;
    for (size_t i = 0; distinct && i < count; i++) {
        const json_t *value = json_object_get(named, names->texts[i]);
        if (!value) {
            absent = names->texts[i];
            continue;
        }
        moved |= json_number_value(value) != values[i];
        values[i] = json_number_value(value);
    }
    json_decref(named);
    if (absent && moved)
        return lehr_fail(error, LEHR_ERROR_INPUT, "%s: the result has no value for \"%.200s\"",
                         path, absent);
    return LEHR_OK;
}

static lehr_status solution_in(const json_t *document, const lehr_problem *problem,
                               const char *path, double **values, size_t *count,
                               lehr_error *error) {
    const json_t *solution = json_object_get(document, "solution");
    if (!json_is_array(solution))
        return lehr_fail(error, LEHR_ERROR_INPUT, "%s: there is no array \"solution\"", path);
    *count = json_array_size(solution);
    if (!(*values = calloc(*count + 1, sizeof **values)))
        return lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; i < *count; i++) {
        if (!json_is_number(json_array_get(solution, i)))
            return lehr_fail(error, LEHR_ERROR_INPUT, "%s: item %zu of the solution is no number",
                             path, i + 1);
        (*values)[i] = json_number_value(json_array_get(solution, i));
    }
    if (!is_permutation(document))
        return reorder(document, problem, path, *values, *count, error);
    renumber(document, problem, *values, *count);
    return LEHR_OK;
}

static lehr_status read_copy(cli_call *call, const lehr_problem *problem, FILE *file,
                             const char *name, const char *path, double **values, size_t *count,
                             lehr_error *error) {
    int line = 1;
    if (cli_skip_blanks(file, &line) != '{')
        return call->command->read_solution
                   ? call->command->read_solution(call, problem, path, values, count, error)
                   : lehr_read_numbers(path, values, count, error);
    const char *input = call->operand_count ? call->operands[0] : NULL;
    json_t *document = cli_load_result(file, name, line, input, error);
    if (!document)
        return error->status;
    lehr_status status = solution_in(document, problem, name, values, count, error);
    json_decref(document);
    return status;
}

/* Whether `text` is itself the solution, such as 0.5,0.2. `values` has room for all its numbers. */
static bool read_list(char *text, double *values, size_t *count) {
    *count = 0;
    for (const char *word; (word = strsep(&text, ","));)
        if (!lehr_parse_number(word, &values[(*count)++]))
            return false;
    return true;
}

static lehr_status read_absent(const char *path, double **values, size_t *count,
                               lehr_error *error) {
    const char *cause = strerror(errno);
    char *text = strdup(path);
    *values = calloc(strlen(path) + 1, sizeof **values);
    lehr_status status = LEHR_OK;
    if (!text || !*values)
        status = lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
    else if (!read_list(text, *values, count))
        status = lehr_fail(error, LEHR_ERROR_INPUT, "%s: %s", path, cause);
    free(text);
    return status;
}

lehr_status cli_read_solution(cli_call *call, const lehr_problem *problem, const char *path,
                              double **values, size_t *count, lehr_error *error) {
    *values = NULL;
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    struct stat found;
    if (!file)
        return read_absent(path, values, count, error);
    if (fstat(fileno(file), &found) != 0)
        return lehr_fail(error, LEHR_ERROR_INPUT, "%s: %s", path, strerror(errno));
    /* A pipe can be read only once, and its first byte tells which reader it is for. */
    char copy_path[32];
    bool piped = file == stdin || S_ISFIFO(found.st_mode);
    FILE *copy = piped ? tmpfile() : file;
    lehr_status status = LEHR_OK;
    for (int byte; piped && copy && (byte = getc(file)) != EOF;)
        putc(byte, copy);
    if (!copy || (piped && (ferror(copy) || fseek(copy, 0, SEEK_SET) != 0))) {
        status = lehr_fail(error, LEHR_ERROR_SYSTEM, "cannot keep a copy of %s: %s", path,
                           strerror(errno));
    } else {
        snprintf(copy_path, sizeof copy_path, "/dev/fd/%d", fileno(copy));
        status =
            read_copy(call, problem, copy, path, piped ? copy_path : path, values, count, error);
    }
    if (piped && copy)
        fclose(copy);
    if (file != stdin)
        fclose(file);
    return status;
}
