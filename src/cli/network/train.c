#include "cli/network/network.h"

#include "cli/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static lehr_status read_hidden(const char *text, int32_t *hidden, lehr_training *training,
                               lehr_error *error) {
    training->hidden = hidden;
    training->layers = 0;
    if (strcmp(text, "0") == 0)
        return LEHR_OK;
    for (const char *at = text; training->layers < LEHR_MAX_LAYERS;) {
        char *end;
        long units = strtol(at, &end, 10);
        if (units < 1 || units > LEHR_MAX_WEIGHTS || (*end && *end != ','))
            break;
        hidden[training->layers++] = (int32_t)units;
        if (!*end)
            return LEHR_OK;
        at = end + 1;
    }
    return lehr_fail(error, LEHR_ERROR_USAGE,
                     "hidden takes up to %d counts of units, such as 16 or 32,8, or else 0; not "
                     "\"%s\"",
                     LEHR_MAX_LAYERS, text);
}

static bool read_number(const cli_call *call, const char *name, double *value, lehr_error *error) {
    const char *text = cli_flag(call, name);
    if (!text || (lehr_parse_number(text, value) && isfinite(*value)))
        return true;
    lehr_fail(error, LEHR_ERROR_USAGE, "%s takes a number, not \"%s\"", name, text);
    return false;
}

static void voice_doubts(const lehr_problem *problem, const char *path) {
    size_t count;
    const lehr_field *fields = lehr_problem_fields(problem, &count);
    for (const lehr_field *field = fields; field < fields + count; field++)
        if (strcmp(field->name, "input.doubt") == 0)
            fprintf(stderr, "lehr: %s: %s\n", path, field->texts[0]);
}

lehr_problem *cli_train_load(cli_call *call, lehr_error *error) {
    lehr_training training = lehr_training_defaults();
    training.activation = cli_flag(call, "activation");
    training.weights = cli_flag(call, "weights");
    training.task = cli_flag(call, "task");
    int32_t hidden[LEHR_MAX_LAYERS];
    const char *layers = cli_flag(call, "hidden"), *path = call->operands[0];
    if ((layers && read_hidden(layers, hidden, &training, error)) ||
        !read_number(call, "holdout", &training.holdout, error) ||
        !read_number(call, "decay", &training.decay, error))
        return NULL;
    const char **ignore = calloc((size_t)call->given_count + 1, sizeof *ignore);
    if (!ignore) {
        lehr_fail(error, LEHR_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    int ignored = 0;
    while ((ignore[ignored] = cli_flag_at(call, "ignore", ignored)))
        ignored++;
    lehr_reading reading = cli_reading(call);
    lehr_table *table = lehr_table_read_as(path, &reading, error);
    lehr_problem *problem = lehr_network_table(table, cli_flag(call, "label"), ignore,
                                               (size_t)ignored, &training, error);
    lehr_table_free(table);
    free(ignore);
    if (problem)
        voice_doubts(problem, path);
    return problem;
}

static const lehr_field *member(const lehr_result *result, const char *group, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "%s.%s", group, name);
    return lehr_result_field(result, path);
}

static void print_scores(const lehr_result *result, const char *group, const char *title,
                         FILE *out) {
    const lehr_field *accuracy = member(result, group, "accuracy");
    const lehr_field *rmse = member(result, group, "rmse"), *r2 = member(result, group, "r2");
    double rows = member(result, group, "rows")->numbers[0];
    fprintf(out, "%s: ", title);
    if (accuracy)
        fprintf(out, "accuracy %.4f, %.0f of ", accuracy->numbers[0], accuracy->numbers[0] * rows);
    if (r2)
        fprintf(out, "R^2 %.4f, ", r2->numbers[0]);
    if (rmse)
        fprintf(out, "RMS error %.4g, over ", rmse->numbers[0]);
    fprintf(out, "%.0f rows\n", rows);
}

static void print_columns(const lehr_field *columns, const char *title, FILE *out) {
    enum { SHOWN = 8 };
    if (!columns)
        return;
    fputs(title, out);
    for (size_t k = 0; k < columns->count && k < SHOWN; k++)
        fprintf(out, "%s \"%s\"", k ? "," : ":", columns->texts[k]);
    fputs(columns->count > SHOWN ? ", ...\n" : "\n", out);
}

static void print_preparation(const lehr_result *result, FILE *out) {
    const lehr_field *filled = member(result, "input", "filled_cells");
    const lehr_field *left_out = member(result, "input", "rows_left_out");
    print_columns(member(result, "input", "categorical"), "categories", out);
    print_columns(member(result, "input", "ignored"), "ignored, as empty or as row numbers", out);
    if (filled)
        fprintf(out,
                "empty cells: %.0f took their column's mean, beside an input that flags them\n",
                filled->numbers[0]);
    if (left_out)
        fprintf(out, "rows: %.0f without a label left out\n", left_out->numbers[0]);
}

void cli_train_describe(const cli_call *call, const lehr_result *result, const json_t *document,
                        FILE *out) {
    (void)document;
    const lehr_field *hidden = member(result, "network", "hidden");
    const lehr_field *classes = member(result, "network", "classes");
    fprintf(out, "network: %zu inputs, ", member(result, "network", "inputs")->count);
    for (size_t l = 0; l < hidden->count; l++)
        fprintf(out, "%.0f %s, ", hidden->numbers[l],
                member(result, "network", "activation")->texts[0]);
    if (classes)
        fprintf(out, "%zu classes of", classes->count);
    else
        fprintf(out, "regression on");
    fprintf(out, " \"%s\"; %zu %s weights\n", member(result, "network", "label")->texts[0],
            member(result, "network", "weights")->count,
            member(result, "network", "weight_kind")->texts[0]);
    print_preparation(result, out);
    print_scores(result, "training", "training", out);
    print_scores(result, "held_out", "held out", out);
    if (!cli_flag(call, "output"))
        fprintf(out, "model: not saved; --output FILE writes it\n");
}
