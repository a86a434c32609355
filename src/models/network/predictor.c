/* A trained network, rebuilt from the fields that a result gave. They may have been anywhere since,
 * so each is checked. */
#include "models/network/problem.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 1024 }; /* rows that are standardised at a time */

struct lehr_predictor {
    lehr_fields fields; /* own copies, which the pointers below lead into */
    const char *const *inputs, *const *columns, *label;
    size_t classes; /* 0 for a regression */
    const char *const *class_texts;
    const double *class_values;
    const double *mean, *scale;
    double label_mean, label_deviation;
    lehr_shape shape;
    float *parameters;
};

/* Only the first failure is kept, and later look-ups then give NULL. */
typedef struct loader {
    const lehr_field *given;
    size_t count;
    lehr_fields *kept;
    lehr_status status;
    lehr_error *error;
} loader;

static void *reject(loader *load, const char *name, const char *fault) {
    if (!load->status)
        load->status = lehr_fail(load->error, LEHR_ERROR_INPUT,
                                 "this is not a sound trained network: %s %s", name, fault);
    return NULL;
}

static const lehr_field *find(loader *load, const char *name) {
    for (size_t i = 0; i < load->count && !load->status; i++)
        if (strcmp(load->given[i].name, name) == 0)
            return &load->given[i];
    return reject(load, name, "is missing");
}

static const double *numbers(loader *load, const char *name, size_t count) {
    const lehr_field *field = find(load, name);
    if (!field)
        return NULL;
    if (field->count != count)
        return reject(load, name, "has the wrong number of values");
    for (size_t i = 0; i < count; i++)
        if (field->type == LEHR_TEXT || !isfinite(field->numbers[i]))
            return reject(load, name, "must hold finite numbers");
    const double *kept = lehr_add_list(load->kept, name, LEHR_REAL, field->numbers, count, 0);
    if (!kept)
        load->status = lehr_out_of_memory(load->error);
    return kept;
}

static double number(loader *load, const char *name) {
    const double *value = numbers(load, name, 1);
    return value ? *value : 0;
}

static const char *const *texts(loader *load, const char *name, size_t count) {
    const lehr_field *field = find(load, name);
    if (!field)
        return NULL;
    if (field->type != LEHR_TEXT || field->count != count || count == 0)
        return reject(load, name, count == 1 ? "must be a word" : "must be a list of words");
    lehr_add_texts(load->kept, name, field->texts, count);
    if (!load->kept->failed)
        return load->kept->items[load->kept->count - 1].texts;
    load->status = lehr_out_of_memory(load->error);
    return NULL;
}

static const char *text(loader *load, const char *name) {
    const char *const *word = texts(load, name, 1);
    return word ? *word : "";
}

static size_t count_of(loader *load, const char *name) {
    const lehr_field *field = find(load, name);
    return field ? field->count : 0;
}

static void load_labels(loader *load, lehr_predictor *predictor) {
    const char *task = text(load, "network.task");
    predictor->label = text(load, "network.label");
    if (strcmp(task, lehr_task_names[LEHR_REGRESS]) == 0) {
        predictor->label_mean = number(load, "network.label_mean");
        predictor->label_deviation = number(load, "network.label_deviation");
        return;
    }
    if (strcmp(task, lehr_task_names[LEHR_CLASSIFY]) != 0)
        reject(load, "network.task", "must be classify or regress");
    const lehr_field *classes = find(load, "network.classes");
    predictor->classes = classes ? classes->count : 0;
    if (predictor->classes < 2)
        reject(load, "network.classes", "must hold at least two");
    else if (classes->type == LEHR_TEXT)
        predictor->class_texts = texts(load, classes->name, classes->count);
    else
        predictor->class_values = numbers(load, classes->name, classes->count);
}

/* Only a network with categories has them. Such an input is called COLUMN=CATEGORY. */
static void load_columns(loader *load, lehr_predictor *predictor, size_t inputs) {
    static const char NAME[] = "network.input_columns";
    predictor->columns = predictor->inputs;
    for (size_t i = 0; i < load->count; i++)
        if (strcmp(load->given[i].name, NAME) == 0) {
            predictor->columns = texts(load, NAME, inputs);
            break;
        }
    for (size_t i = 0; predictor->inputs && predictor->columns && i < inputs; i++) {
        const char *input = predictor->inputs[i];
        size_t length = strlen(predictor->columns[i]);
        if (strncmp(input, predictor->columns[i], length) != 0 ||
            (input[length] && input[length] != '='))
            reject(load, NAME, "must begin the inputs' names");
    }
}

static void load_shape(loader *load, lehr_predictor *predictor) {
    size_t inputs = count_of(load, "network.inputs");
    predictor->inputs = texts(load, "network.inputs", inputs);
    load_columns(load, predictor, inputs);
    predictor->mean = numbers(load, "network.input_mean", inputs);
    predictor->scale = numbers(load, "network.input_scale", inputs);
    int32_t hidden[LEHR_MAX_LAYERS];
    lehr_training design = {.hidden = hidden, .layers = count_of(load, "network.hidden")};
    design.activation = text(load, "network.activation");
    design.weights = text(load, "network.weight_kind");
    const double *sizes = numbers(load, "network.hidden", design.layers);
    for (size_t l = 0; sizes && l < design.layers && l < LEHR_MAX_LAYERS; l++) {
        if (sizes[l] >= 1 && sizes[l] <= LEHR_MAX_WEIGHTS && sizes[l] == floor(sizes[l]))
            hidden[l] = (int32_t)sizes[l];
        else
            reject(load, "network.hidden", "must hold counts of units");
    }
    lehr_error cause;
    if (!load->status && lehr_shape_init(&predictor->shape, inputs,
                                         lehr_outputs_for(predictor->classes), &design, &cause))
        reject(load, "its layers are wrong:", cause.message);
}

static void load_parameters(loader *load, lehr_predictor *predictor) {
    static const char *const names[] = {"network.weights", "network.biases", "network.gains"};
    const lehr_shape *shape = &predictor->shape;
    predictor->parameters = lehr_alloc(shape->parameters, sizeof *predictor->parameters);
    if (!predictor->parameters) {
        load->status = lehr_out_of_memory(load->error);
        return;
    }
    for (size_t part = 0, at = 0; part < 2U + shape->ternary && !load->status; part++) {
        size_t count = part == 0 ? shape->weights : shape->units - shape->inputs;
        const double *values = numbers(load, names[part], count);
        for (size_t i = 0; values && i < count; i++, at++) {
            if (lehr_parameter_fits(shape, at, values[i]))
                predictor->parameters[at] = (float)values[i];
            else
                reject(load, names[part], "holds a value out of range");
        }
    }
}

lehr_predictor *lehr_predictor_new(const lehr_field *fields, size_t count, lehr_error *error) {
    lehr_predictor *predictor = lehr_alloc(1, sizeof *predictor);
    if (!predictor) {
        lehr_out_of_memory(error);
        return NULL;
    }
    loader load = {fields, fields ? count : 0, &predictor->fields, LEHR_OK, error};
    double version = number(&load, "network.version");
    if (!load.status && version != LEHR_NETWORK_VERSION)
        load.status = lehr_fail(error, LEHR_ERROR_INPUT,
                                "this network is of version %g, and lehr %s reads version %d",
                                version, lehr_version(), LEHR_NETWORK_VERSION);
    load_labels(&load, predictor);
    load_shape(&load, predictor);
    if (!load.status)
        load_parameters(&load, predictor);
    if (!load.status)
        return predictor;
    lehr_predictor_free(predictor);
    return NULL;
}

void lehr_predictor_free(lehr_predictor *predictor) {
    if (!predictor)
        return;
    lehr_fields_free(&predictor->fields);
    free(predictor->parameters);
    free(predictor);
}

const char *const *lehr_predictor_inputs(const lehr_predictor *predictor, size_t *count) {
    *count = predictor->shape.inputs;
    return predictor->inputs;
}

const char *const *lehr_predictor_columns(const lehr_predictor *predictor) {
    return predictor->columns;
}

const double *lehr_predictor_means(const lehr_predictor *predictor) {
    return predictor->mean;
}

const char *lehr_predictor_label(const lehr_predictor *predictor) {
    return predictor->label;
}

const char *const *lehr_predictor_classes(const lehr_predictor *predictor, size_t *count) {
    *count = predictor->class_texts ? predictor->classes : 0;
    return predictor->class_texts;
}

typedef struct batch {
    const lehr_predictor *predictor;
    double *predictions;
} batch;

static void predict_row(size_t row, const float *outputs, void *user) {
    const batch *out = user;
    const lehr_predictor *predictor = out->predictor;
    size_t class = lehr_class_of(outputs, predictor->shape.outputs);
    if (!predictor->classes)
        out->predictions[row] = predictor->label_mean + predictor->label_deviation * outputs[0];
    else
        out->predictions[row] =
            predictor->class_values ? predictor->class_values[class] : (double)class;
}

lehr_status lehr_predict(const lehr_predictor *predictor, const double *features, size_t rows,
                         size_t inputs, double *predictions, lehr_error *error) {
    if (!predictor || (rows > 0 && (!features || !predictions)))
        return lehr_fail(error, LEHR_ERROR_USAGE, "lehr_predict was given a null pointer");
    if (inputs != predictor->shape.inputs)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the network has %zu inputs, not %zu",
                         predictor->shape.inputs, inputs);
    lehr_status status = lehr_check_features(features, rows, inputs, error);
    for (size_t start = 0; start < rows && !status; start += BATCH) {
        lehr_rows block;
        if (!lehr_rows_init(&block, rows - start < BATCH ? rows - start : BATCH, inputs))
            return lehr_out_of_memory(error);
        for (size_t row = 0; row < block.count; row++)
            lehr_rows_set(&block, row, features + (start + row) * inputs, predictor->mean,
                          predictor->scale, inputs);
        status = lehr_rows_visit(&block, &predictor->shape, predictor->parameters, predict_row,
                                 &(batch){predictor, predictions + start}, error);
        free(block.inputs);
    }
    return status;
}
