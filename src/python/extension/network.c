/* Training networks, and predicting with them. */
#include "binding.h"

/* A converter for "O&". The tuple is (hidden, activation, weights, task, holdout, decay), where the
 * first is bytes, and None stands for a default. */
static int parse_training(PyObject *given, void *target) {
    lehr_training *training = target;
    *training = lehr_training_defaults();
    PyObject *holdout, *decay;
    const char *hidden;
    Py_ssize_t bytes;
    if (!PyArg_ParseTuple(given, "z#zzzOO", &hidden, &bytes, &training->activation,
                          &training->weights, &training->task, &holdout, &decay))
        return false;
    if (hidden) {
        training->hidden = (const int32_t *)hidden;
        training->layers = (size_t)bytes / sizeof(int32_t);
    }
    return (holdout == Py_None || PyArg_Parse(holdout, "d", &training->holdout)) &&
           (decay == Py_None || PyArg_Parse(decay, "d", &training->decay));
}

static PyObject *network(PyObject *Py_UNUSED(module), PyObject *arguments) {
    lehr_training training;
    lehr_examples examples = {0};
    py_bytes features, values;
    Py_ssize_t rows, inputs;
    PyObject *word_tuple, *name_tuple, *capsule = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&nnO&OOz", parse_training, &training, py_bytes_from,
                          &features, &rows, &inputs, py_bytes_from, &values, &word_tuple,
                          &name_tuple, &examples.label))
        return NULL;
    const char **words = py_texts(word_tuple), **names = words ? py_texts(name_tuple) : NULL;
    if (names) {
        examples.rows = (size_t)rows;
        examples.inputs = (size_t)inputs;
        examples.features = features.buf;
        examples.values = values.buf;
        examples.texts = *words ? words : NULL;
        examples.names = *names ? names : NULL;
        lehr_error error;
        capsule = py_built_in(lehr_network(&examples, &training, &error), &error);
    }
    PyMem_Free(words);
    PyMem_Free(names);
    return capsule;
}

static PyObject *network_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
    lehr_training training;
    lehr_table *table;
    const char *label, **ignore;
    PyObject *ignored;
    if (!PyArg_ParseTuple(arguments, "O&O&zO", parse_training, &training, py_table_from, &table,
                          &label, &ignored) ||
        !(ignore = py_texts(ignored)))
        return NULL;
    size_t count = (size_t)PyTuple_Size(ignored);
    lehr_error error;
    PyThreadState *thread = PyEval_SaveThread();
    lehr_problem *problem = lehr_network_table(table, label, ignore, count, &training, &error);
    PyEval_RestoreThread(thread);
    PyMem_Free(ignore);
    return py_built_in(problem, &error);
}

/* A field is (name, a tuple of texts or the bytes of its numbers). */
static bool parse_field(PyObject *pair, lehr_field *field) {
    PyObject *value;
    if (!PyArg_ParseTuple(pair, "sO", &field->name, &value))
        return false;
    if (PyBytes_Check(value)) {
        field->numbers = (const double *)PyBytes_AsString(value);
        field->count = (size_t)PyBytes_Size(value) / sizeof(double);
        return true;
    }
    field->type = LEHR_TEXT;
    field->count = (size_t)PyTuple_Size(value);
    return (field->texts = py_texts(value)) != NULL;
}

static lehr_predictor *predictor_of(PyObject *pairs) {
    size_t count = (size_t)PyTuple_Size(pairs);
    lehr_field *fields = PyMem_Calloc(count + 1, sizeof *fields);
    bool sound = fields || PyErr_NoMemory();
    for (size_t i = 0; fields && sound && i < count; i++)
        sound = parse_field(PyTuple_GetItem(pairs, (Py_ssize_t)i), &fields[i]);
    lehr_error error;
    lehr_predictor *predictor = NULL;
    if (sound && !(predictor = lehr_predictor_new(fields, count, &error)))
        py_raise(&error);
    for (size_t i = 0; fields && i < count; i++)
        PyMem_Free((void *)fields[i].texts);
    PyMem_Free(fields);
    return predictor;
}

static PyObject *predict(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *pairs;
    py_bytes features;
    Py_ssize_t rows, inputs;
    if (!PyArg_ParseTuple(arguments, "O!O&nn", &PyTuple_Type, &pairs, py_bytes_from, &features,
                          &rows, &inputs))
        return NULL;
    lehr_predictor *predictor = predictor_of(pairs);
    PyObject *found = predictor ? py_doubles(NULL, (size_t)rows) : NULL;
    lehr_error error;
    if (found && lehr_predict(predictor, features.buf, (size_t)rows, (size_t)inputs,
                              (double *)PyByteArray_AsString(found), &error)) {
        Py_CLEAR(found);
        py_raise(&error);
    }
    lehr_predictor_free(predictor);
    return found;
}

static PyObject *predict_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *pairs;
    lehr_table *table;
    lehr_predictor *predictor;
    if (!PyArg_ParseTuple(arguments, "O!O&", &PyTuple_Type, &pairs, py_table_from, &table) ||
        !(predictor = predictor_of(pairs)))
        return NULL;
    lehr_error error;
    PyObject *found = py_doubles(NULL, lehr_table_rows(table));
    if (found &&
        lehr_predict_table(predictor, table, (double *)PyByteArray_AsString(found), &error)) {
        Py_CLEAR(found);
        py_raise(&error);
    }
    lehr_predictor_free(predictor);
    return found;
}

PyMethodDef py_network_methods[] = {
    {"network", network, METH_VARARGS, NULL},
    {"network_table", network_table, METH_VARARGS, NULL},
    {"predict", predict, METH_VARARGS, NULL},
    {"predict_table", predict_table, METH_VARARGS, NULL},
    {0},
};
