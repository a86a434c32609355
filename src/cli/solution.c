/* Reading a solution, from a JSON result or in the command's own way. */
#include "cli/driver.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static lehr_status solution_in(const json_t *document, const char *path, double **values,
                               size_t *count, lehr_error *error) {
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
    return LEHR_OK;
}

static lehr_status read_copy(cli_call *call, const lehr_problem *problem, FILE *file,
                             const char *name, const char *path, double **values, size_t *count,
                             lehr_error *error) {
    int first;
    while ((first = getc(file)) != EOF && first && strchr(" \t\r\n\xEF\xBB\xBF", first)) {
    }
    if (first != '{')
        return call->command->read_solution
                   ? call->command->read_solution(call, problem, path, values, count, error)
                   : lehr_read_numbers(path, values, count, error);
    ungetc(first, file);
    json_error_t cause;
    json_t *document = json_loadf(file, 0, &cause);
    if (!document)
        return lehr_fail(error, LEHR_ERROR_INPUT, "%s:%d: %s", name, cause.line, cause.text);
    lehr_status status = solution_in(document, name, values, count, error);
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
