/* A function's variables, constraints and settings, from a dict. */
#include "binding.h"

/* Each variable's list takes the next counts[i] of the values. */
static bool parse_choices(py_bytes counts, py_bytes values, lehr_function_spec *spec) {
    if (!counts.buf)
        return true;
    lehr_choices *choices = PyMem_Calloc(spec->n, sizeof *choices);
    if (!choices) {
        PyErr_NoMemory();
        return false;
    }
    const double *next = values.buf;
    for (size_t i = 0; i < spec->n; i++) {
        choices[i] =
            (lehr_choices){.values = next, .count = (size_t)((const int32_t *)counts.buf)[i]};
        next += choices[i].count;
    }
    spec->choices = choices;
    return true;
}

static bool parse_names(PyObject *names, lehr_function_spec *spec) {
    if (PyObject_Not(names))
        return true;
    spec->names = py_texts(names);
    return spec->names != NULL;
}

/* A tuple for each variable, of its categories' words. */
static bool parse_labels(PyObject *given, lehr_function_spec *spec) {
    if (given == Py_None)
        return true;
    const char *const **labels = PyMem_Calloc(spec->n, sizeof *labels);
    if (!labels) {
        PyErr_NoMemory();
        return false;
    }
    spec->labels = labels;
    for (size_t i = 0; i < spec->n; i++) {
        PyObject *words = PyTuple_GetItem(given, (Py_ssize_t)i);
        if (!words || (words != Py_None && !(labels[i] = py_texts(words))))
            return false;
    }
    return true;
}

/* Leaves `target` as it is if the member is absent or None. */
static bool take(PyObject *described, const char *name, const char *format, void *target) {
    PyObject *value = PyDict_GetItemString(described, name);
    return !value || value == Py_None || PyArg_Parse(value, format, target);
}

static bool take_bytes(PyObject *described, const char *name, py_bytes *bytes) {
    PyObject *value = PyDict_GetItemString(described, name);
    return py_bytes_from(value ? value : Py_None, bytes);
}

static bool parse_variables(PyObject *described, lehr_function_spec *spec) {
    py_bytes lower, upper, kinds, counts, values;
    PyObject *names = Py_None, *labels = Py_None;
    if (!take_bytes(described, "lower", &lower) || !take_bytes(described, "upper", &upper) ||
        !take_bytes(described, "kinds", &kinds) ||
        !take_bytes(described, "choice_counts", &counts) ||
        !take_bytes(described, "choice_values", &values) ||
        !take(described, "names", "O", &names) || !take(described, "labels", "O", &labels))
        return false;
    spec->n = COUNT(lower, double);
    spec->lower = lower.buf;
    spec->upper = upper.buf;
    spec->kinds = kinds.buf;
    return parse_choices(counts, values, spec) && parse_names(names, spec) &&
           parse_labels(labels, spec);
}

static bool parse_constraints(PyObject *described, lehr_function_spec *spec) {
    py_bytes lower, upper;
    if (!take_bytes(described, "constraint_lower", &lower) ||
        !take_bytes(described, "constraint_upper", &upper))
        return false;
    spec->constraint_count = COUNT(lower, double);
    spec->constraint_lower = lower.buf;
    spec->constraint_upper = upper.buf;
    return take(described, "constraint_tolerance", "d", &spec->constraint_tolerance);
}

static bool parse_settings(PyObject *described, lehr_function_spec *spec) {
    Py_ssize_t residual_count = 0, workers = 0;
    int loss = 0, thread_safe = 0, expensive = 0;
    unsigned long long revision = 0;
    bool sound = take(described, "revision", "K", &revision) &&
                 take(described, "residual_count", "n", &residual_count) &&
                 take(described, "workers", "n", &workers) && take(described, "loss", "i", &loss) &&
                 take(described, "loss_scale", "d", &spec->loss_scale) &&
                 take(described, "thread_safe", "p", &thread_safe) &&
                 take(described, "expensive", "p", &expensive) &&
                 take(described, "fingerprint", "s", &spec->fingerprint) &&
                 take(described, "log_file", "y", &spec->log_file);
    spec->residual_count = (size_t)residual_count;
    spec->revision = revision;
    spec->workers = (size_t)workers;
    spec->loss = (lehr_loss)loss;
    spec->thread_safe = thread_safe;
    spec->expensive = expensive;
    return sound;
}

bool py_spec_parse(PyObject *described, lehr_function_spec *spec) {
    *spec = (lehr_function_spec){0};
    if (parse_variables(described, spec) && parse_constraints(described, spec) &&
        parse_settings(described, spec))
        return true;
    py_spec_release(spec);
    return false;
}

void py_spec_release(lehr_function_spec *spec) {
    for (size_t i = 0; spec->labels && i < spec->n; i++)
        PyMem_Free((void *)spec->labels[i]);
    PyMem_Free((void *)spec->labels);
    PyMem_Free((void *)spec->choices);
    PyMem_Free((void *)spec->names);
}
