/* Functions of real variables, written in Python or compiled. */
#include "binding.h"

#include <math.h>

enum { VALUE, GRADIENT, BATCH, RESIDUALS, CALLBACKS };

/* Consumes an answer that is a buffer of `count` doubles, or fills in NaN if there is none. */
static void take_doubles(py_problem *self, PyObject *answer, double *values, size_t count) {
    Py_buffer buffer = {0};
    if (answer && PyObject_GetBuffer(answer, &buffer, PyBUF_SIMPLE))
        py_abandon(self);
    for (size_t i = 0; i < count; i++)
        values[i] = i < COUNT(buffer, double) ? ((const double *)buffer.buf)[i] : NAN;
    PyBuffer_Release(&buffer);
    Py_XDECREF(answer);
}

static double value(const double *x, size_t n, void *user) {
    return py_number(user, py_call(user, VALUE, "(N)", py_doubles(x, n)));
}

static double gradient(const double *x, size_t n, double *slopes, void *user) {
    PyObject *pair = py_call(user, GRADIENT, "(N)", py_doubles(x, n));
    take_doubles(user, pair ? Py_NewRef(PyTuple_GET_ITEM(pair, 1)) : NULL, slopes, n);
    double found = py_number(user, pair ? Py_NewRef(PyTuple_GET_ITEM(pair, 0)) : NULL);
    Py_XDECREF(pair);
    return found;
}

static void batch(const double *points, size_t count, size_t n, double *values, void *user) {
    take_doubles(user, py_call(user, BATCH, "(N)", py_doubles(points, count * n)), values, count);
}

static void residuals(const double *x, size_t n, double *values, size_t m, void *user) {
    take_doubles(user, py_call(user, RESIDUALS, "(N)", py_doubles(x, n)), values, m);
}

/* A function without the last argument, or with a narrower count, is called alike on every ABI that
 * passes arguments in registers. */
static double compiled_value(const double *x, size_t n, void *user) {
    const struct py_compiled *function = &((const py_problem *)user)->value;
    if (function->count_first)
        return ((double (*)(size_t, const double *, void *))function->address)(n, x,
                                                                               function->user);
    return ((lehr_value_fn *)function->address)(x, n, function->user);
}

static double compiled_gradient(const double *x, size_t n, double *slopes, void *user) {
    const struct py_compiled *function = &((const py_problem *)user)->gradient;
    return ((lehr_gradient_fn *)function->address)(x, n, slopes, function->user);
}

static bool parse_compiled(PyObject *given, struct py_compiled *function) {
    PyObject *address, *user;
    int count_first;
    if (given == Py_None)
        return true;
    if (!PyArg_ParseTuple(given, "OOp", &address, &user, &count_first))
        return false;
    *function =
        (struct py_compiled){PyLong_AsVoidPtr(address), PyLong_AsVoidPtr(user), count_first};
    return !PyErr_Occurred();
}

static bool connect_callbacks(py_problem *self, lehr_function_spec *spec) {
    PyObject *given[CALLBACKS];
    if (!PyArg_ParseTuple(self->callbacks, "OOOO", &given[VALUE], &given[GRADIENT], &given[BATCH],
                          &given[RESIDUALS]))
        return false;
    spec->user = self;
    self->interpreted = !PyTuple_Check(given[VALUE]);
    if (given[VALUE] != Py_None)
        spec->value = self->interpreted ? value : compiled_value;
    if (given[GRADIENT] != Py_None)
        spec->gradient = self->interpreted ? gradient : compiled_gradient;
    spec->batch = given[BATCH] != Py_None ? batch : NULL;
    spec->residuals = given[RESIDUALS] != Py_None ? residuals : NULL;
    spec->thread_safe &= !self->interpreted;
    return self->interpreted || (parse_compiled(given[VALUE], &self->value) &&
                                 parse_compiled(given[GRADIENT], &self->gradient));
}

static PyObject *function(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *callbacks;
    Py_buffer lower, upper, kinds;
    Py_ssize_t residual_count;
    const char *fingerprint;
    int thread_safe, expensive;
    if (!PyArg_ParseTuple(arguments, "O!y*y*y*nzpp", &PyTuple_Type, &callbacks, &lower, &upper,
                          &kinds, &residual_count, &fingerprint, &thread_safe, &expensive))
        return NULL;
    lehr_function_spec spec = {.n = COUNT(lower, double),
                               .lower = lower.buf,
                               .upper = upper.buf,
                               .kinds = kinds.buf,
                               .residual_count = (size_t)residual_count,
                               .fingerprint = fingerprint,
                               .thread_safe = thread_safe,
                               .expensive = expensive};
    py_problem *self;
    lehr_error error;
    PyObject *capsule = py_problem_new(callbacks, &self);
    if (capsule && connect_callbacks(self, &spec))
        capsule = py_problem_adopt(capsule, lehr_function(&spec, &error), &error);
    else
        Py_CLEAR(capsule);
    PyBuffer_Release(&lower);
    PyBuffer_Release(&upper);
    PyBuffer_Release(&kinds);
    return capsule;
}

static PyObject *standard_errors(PyObject *Py_UNUSED(module), PyObject *arguments) {
    py_problem *self;
    Py_buffer solution;
    if (!PyArg_ParseTuple(arguments, "O&y*", py_problem_from, &self, &solution))
        return NULL;
    PyObject *errors = py_doubles(NULL, COUNT(solution, double));
    lehr_error error = {0};
    int64_t freedom = 0;
    if (errors)
        lehr_standard_errors(self->problem, solution.buf, (double *)PyByteArray_AS_STRING(errors),
                             &freedom, &error);
    PyBuffer_Release(&solution);
    if (!self->raised && !error.status)
        return Py_BuildValue("NL", errors, (long long)freedom);
    Py_XDECREF(errors);
    if (!self->raised)
        return py_raise(&error);
    PyErr_SetObject(PyExceptionInstance_Class(self->raised), self->raised);
    Py_CLEAR(self->raised);
    return NULL;
}

static PyObject *open_capsule(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const char *name = PyCapsule_GetName(capsule);
    void *address = PyErr_Occurred() ? NULL : PyCapsule_GetPointer(capsule, name);
    if (!address)
        return NULL;
    return Py_BuildValue("NNs", PyLong_FromVoidPtr(address),
                         PyLong_FromVoidPtr(PyCapsule_GetContext(capsule)), name ? name : "");
}

PyMethodDef py_function_methods[] = {
    {"function", function, METH_VARARGS, NULL},
    {"standard_errors", standard_errors, METH_VARARGS, NULL},
    {"open_capsule", open_capsule, METH_O, NULL},
    {0},
};
