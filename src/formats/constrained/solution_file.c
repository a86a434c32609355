/* Solutions as .sol files: MIPLIB's, which are written, and also Gurobi's and SCIP's. */
#include "formats/constrained/reader.h"
#include "support/memory.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const lehr_constrained *constrained_of(const lehr_problem *problem, lehr_error *error) {
    const lehr_constrained *constrained = lehr_as_constrained(problem);
    if (!constrained)
        lehr_fail(error, LEHR_ERROR_USAGE, "a .sol file needs a model with constraints");
    return constrained;
}

typedef struct solution_file {
    lehr_scanner scanner;
    lehr_names names; /* the problem's, with an index of its own */
    double *values;   /* NaN until given */
    bool has_values;
    bool whole; /* it states an objective, so it comes from a solver, which may leave out zeros */
    bool plain; /* it is a list of numbers without names */
} solution_file;

static size_t without_end_blanks(const char *text, size_t length) {
    while (length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    return length;
}

static void read_unnamed_line(solution_file *file, const char *line, size_t name_length) {
    if (lehr_match_words(line, "=obj=") || lehr_match_words(line, "objective value:") ||
        lehr_match_words(line, "# objective value"))
        file->whole = true;
    else if (!file->has_values && line[strspn(line, "0123456789+-.eE,;[] \t")] == '\0')
        file->plain = true;
    else if (name_length == 0 && *line != '#')
        lehr_scan_fail(&file->scanner, "expected a name and a value, found \"%.40s\"", line);
    else if (*line != '#' && !lehr_match_words(line, "solution status:"))
        lehr_scan_fail(&file->scanner, "the model has no variable named \"%.*s\"",
                       (int)fmin(200, (double)name_length), line);
}

/* The value is the last word, since a name from a fixed MPS file may hold blanks. */
static void read_line(solution_file *file) {
    char *line = file->scanner.at;
    const char *remark = strstr(line, "(obj:");
    size_t value = without_end_blanks(line, remark ? (size_t)(remark - line) : strlen(line));
    line[value] = '\0';
    while (value && line[value - 1] != ' ' && line[value - 1] != '\t')
        value--;
    size_t name_length = without_end_blanks(line, value);
    int32_t variable = lehr_names_find_part(&file->names, line, name_length);
    if (variable < 0) {
        read_unnamed_line(file, line, name_length);
        return;
    }
    if (!isnan(file->values[variable]))
        lehr_scan_fail(&file->scanner, "%.200s has a value already",
                       lehr_names_at(&file->names, variable));
    file->scanner.at += value;
    file->has_values = true;
    lehr_scan_real(&file->scanner, "a value", &file->values[variable]);
}

static lehr_status read_lines(solution_file *file, const char *path, lehr_error *error) {
    if (!file->values || !lehr_names_index(&file->names))
        return lehr_out_of_memory(error);
    for (int32_t v = 0; v < file->names.count; v++)
        file->values[v] = NAN;
    lehr_scan_open(&file->scanner, path, error);
    while (!file->plain && lehr_scan_line(&file->scanner))
        if (lehr_scan_more(&file->scanner))
            read_line(file);
    if (!file->has_values && !file->whole && !file->plain)
        lehr_scan_fail(&file->scanner, "the file holds no values");
    return lehr_scan_close(&file->scanner);
}

lehr_status lehr_constrained_read_solution(const lehr_problem *base, const char *path,
                                           double absent, double **values, size_t *count,
                                           lehr_error *error) {
    *values = NULL;
    *count = 0;
    const lehr_constrained *problem = constrained_of(base, error);
    if (!problem)
        return LEHR_ERROR_USAGE;
    solution_file file = {.names = problem->variable_names};
    file.values = lehr_alloc((size_t)problem->variables, sizeof *file.values);
    lehr_status status = read_lines(&file, path, error);
    lehr_names_drop_index(&file.names);
    if (status || file.plain) {
        free(file.values);
        return status ? status : lehr_read_numbers(path, values, count, error);
    }
    for (int32_t v = 0; v < problem->variables; v++)
        if (isnan(file.values[v]))
            file.values[v] = file.whole ? 0 : absent;
    *values = file.values;
    *count = (size_t)problem->variables;
    return LEHR_OK;
}

lehr_status lehr_constrained_write_solution(const lehr_problem *base, const double *solution,
                                            size_t length, const char *path, lehr_error *error) {
    const lehr_constrained *problem = constrained_of(base, error);
    if (!problem)
        return LEHR_ERROR_USAGE;
    if (!solution || !path)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the solution or the path is a null pointer");
    if (lehr_constrained_check(problem, solution, length, error))
        return LEHR_ERROR_INPUT;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return lehr_out_of_memory(error);
    lehr_error own;
    error = error ? error : &own;
    lehr_output *output = lehr_output_open(path, error);
    lehr_status status = output ? LEHR_OK : error->status;
    if (output) {
        FILE *file = lehr_output_stream(output);
        locale_t usual = uselocale(plain);
        fprintf(file, "=obj= %.17g\n",
                lehr_row_sum(problem, problem->rows, solution) + problem->constant);
        for (int32_t v = 0; v < problem->variables; v++)
            fprintf(file, "%s %.17g\n", lehr_names_at(&problem->variable_names, v), solution[v]);
        uselocale(usual);
        status = lehr_output_close(output, error);
    }
    freelocale(plain);
    return status;
}
