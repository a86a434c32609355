/* Ask and tell. The Python side lets one thread at a time at an optimizer. */
#include "binding.h"

static const char CAPSULE[] = "lehr.optimizer";

typedef struct py_optimizer {
    lehr_optimizer *optimizer;
    lehr_options *options;
    size_t n;
} py_optimizer;

static void release(PyObject *capsule) {
    py_optimizer *self = PyCapsule_GetPointer(capsule, CAPSULE);
    lehr_optimizer_free(self->optimizer);
    lehr_options_free(self->options);
    PyMem_Free(self);
}

static bool begin(py_optimizer *self, PyObject *described, PyObject *options) {
    lehr_function_spec spec;
    self->options = lehr_options_new();
    if (!self->options) {
        PyErr_NoMemory();
        return false;
    }
    if (!py_set_options(self->options, options) || !py_spec_parse(described, &spec))
        return false;
    lehr_error error;
    self->n = spec.n;
    self->optimizer = lehr_optimizer_new(&spec, self->options, &error);
    py_spec_release(&spec);
    if (!self->optimizer)
        py_raise(&error);
    return self->optimizer != NULL;
}

static PyObject *optimizer(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *described, *options;
    if (!PyArg_ParseTuple(arguments, "O!O!", &PyDict_Type, &described, &PyDict_Type, &options))
        return NULL;
    py_optimizer *self = PyMem_Calloc(1, sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(self, CAPSULE, release);
    if (!capsule)
        PyMem_Free(self);
    else if (!begin(self, described, options))
        Py_CLEAR(capsule);
    return capsule;
}

static PyObject *ask(PyObject *Py_UNUSED(module), PyObject *capsule) {
    py_optimizer *self = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!self)
        return NULL;
    const double *points = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    size_t count = lehr_optimizer_ask(self->optimizer, &points);
    PyEval_RestoreThread(thread);
    return py_doubles(points, count * self->n);
}

static PyObject *tell(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    py_bytes values;
    Py_ssize_t count;
    if (!PyArg_ParseTuple(arguments, "OO&n", &capsule, py_bytes_from, &values, &count))
        return NULL;
    py_optimizer *self = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!self)
        return NULL;
    lehr_error error;
    if (lehr_optimizer_tell(self->optimizer, values.buf, (size_t)count, &error))
        return py_raise(&error);
    Py_RETURN_NONE;
}

static PyObject *finish(PyObject *Py_UNUSED(module), PyObject *capsule) {
    py_optimizer *self = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!self)
        return NULL;
    lehr_error error;
    PyThreadState *thread = PyEval_SaveThread();
    lehr_result *result = lehr_optimizer_finish(self->optimizer, &error);
    PyEval_RestoreThread(thread);
    PyObject *fields = result ? py_fields(result->fields, result->field_count) : py_raise(&error);
    lehr_result_free(result);
    return fields;
}

PyMethodDef py_optimizer_methods[] = {
    {"optimizer", optimizer, METH_VARARGS, NULL},
    {"ask", ask, METH_O, NULL},
    {"tell", tell, METH_VARARGS, NULL},
    {"finish", finish, METH_O, NULL},
    {0},
};
