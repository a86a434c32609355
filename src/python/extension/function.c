/* Functions of real variables, written in Python or compiled. */
#include "binding.h"

#include <math.h>

enum {
    VALUE,
    GRADIENT,
    BATCH,
    CONSTRAINED,
    RESIDUALS,
    JACOBIAN,
    BATCH_RESIDUALS,
    CONSTRAINTS,
    CONSTRAINT_JACOBIAN,
    CALLBACKS
};

static const char *const CALLBACK_NAMES[CALLBACKS] = {
    "value",    "gradient",        "batch",       "constrained",        "residuals",
    "jacobian", "batch_residuals", "constraints", "constraint_jacobian"};

static double value(const double *x, size_t n, void *user) {
    return py_number(user, py_call(user, VALUE, "(N)", py_doubles(x, n)));
}

/* Calls one that answers with a pair, of which the second is a buffer of `count` doubles. Gives the
 * first, or NULL. */
static PyObject *call_for_pair(py_problem *self, int callback, const double *x, size_t n,
                               double *second, size_t count) {
    PyObject *pair = py_call(self, callback, "(N)", py_doubles(x, n));
    py_take_doubles(self, pair ? Py_NewRef(PyTuple_GetItem(pair, 1)) : NULL, second, count);
    PyObject *first = pair ? Py_NewRef(PyTuple_GetItem(pair, 0)) : NULL;
    Py_XDECREF(pair);
    return first;
}

static double gradient(const double *x, size_t n, double *slopes, void *user) {
    return py_number(user, call_for_pair(user, GRADIENT, x, n, slopes, n));
}

static double constrained(const double *x, size_t n, double *values, size_t m, void *user) {
    return py_number(user, call_for_pair(user, CONSTRAINED, x, n, values, m));
}

static void batch(const double *points, size_t count, size_t n, double *values, void *user) {
    py_problem *self = user;
    int callback = py_has(self, BATCH) ? BATCH : BATCH_RESIDUALS;
    PyObject *answer = py_call(self, callback, "(N)", py_doubles(points, count * n));
    py_take_doubles(self, answer, values, count * self->batch_width);
}

static void residuals(const double *x, size_t n, double *values, size_t m, void *user) {
    py_take_doubles(user, py_call(user, RESIDUALS, "(N)", py_doubles(x, n)), values, m);
}

static void jacobian(const double *x, size_t n, double *values, double *slopes, size_t m,
                     void *user) {
    py_take_doubles(user, call_for_pair(user, JACOBIAN, x, n, slopes, n * m), values, m);
}

static void constraints(const double *x, size_t n, double *values, size_t m, void *user) {
    py_take_doubles(user, py_call(user, CONSTRAINTS, "(N)", py_doubles(x, n)), values, m);
}

static void constraint_jacobian(const double *x, size_t n, double *values, double *slopes, size_t m,
                                void *user) {
    py_take_doubles(user, call_for_pair(user, CONSTRAINT_JACOBIAN, x, n, slopes, n * m), values, m);
}

/* The problem whose compiled function this thread is in. Numba, Cython and ctypes cannot raise an
 * exception through C: they hand it to sys.unraisablehook, and return a number that means nothing.
 * The package's hook then calls fail_call on the same thread. */
static _Thread_local py_problem *calling;

static PyObject *fail_call(PyObject *Py_UNUSED(module), PyObject *exception) {
    py_problem *self = calling;
    if (!self)
        Py_RETURN_FALSE;
    if (!self->raised)
        self->raised = Py_NewRef(exception);
    atomic_store(&self->compiled_failed, true);
    lehr_cancel(&self->control);
    Py_RETURN_TRUE;
}

/* A function without the last argument, or with a narrower count, is called alike on every ABI that
 * passes arguments in registers. */
static double call_compiled(py_problem *self, const double *x, size_t n, double *slopes) {
    typedef double count_first_fn(size_t n, const double *x, void *user);
    if (atomic_load(&self->compiled_failed))
        return NAN;
    const struct py_compiled *function = slopes ? &self->gradient : &self->value;
    py_problem *outer = calling;
    calling = self;
    double found;
    if (slopes)
        found = ((lehr_gradient_fn *)function->address)(x, n, slopes, function->user);
    else if (function->count_first)
        found = ((count_first_fn *)function->address)(n, x, function->user);
    else
        found = ((lehr_value_fn *)function->address)(x, n, function->user);
    calling = outer;
    return atomic_load(&self->compiled_failed) ? NAN : found;
}

static double compiled_value(const double *x, size_t n, void *user) {
    return call_compiled(user, x, n, NULL);
}

static double compiled_gradient(const double *x, size_t n, double *slopes, void *user) {
    return call_compiled(user, x, n, slopes);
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
    PyObject *given = PyTuple_GetItem(self->callbacks, VALUE);
    bool is_compiled = PyTuple_Check(given);
    spec->user = self;
    if (py_has(self, VALUE))
        spec->value = is_compiled ? compiled_value : value;
    if (py_has(self, GRADIENT))
        spec->gradient = is_compiled ? compiled_gradient : gradient;
    spec->batch = py_has(self, BATCH) ? batch : NULL;
    spec->constrained = py_has(self, CONSTRAINED) ? constrained : NULL;
    spec->residuals = py_has(self, RESIDUALS) ? residuals : NULL;
    spec->jacobian = py_has(self, JACOBIAN) ? jacobian : NULL;
    spec->batch_residuals = py_has(self, BATCH_RESIDUALS) ? batch : NULL;
    spec->constraints = py_has(self, CONSTRAINTS) ? constraints : NULL;
    spec->constraint_jacobian = py_has(self, CONSTRAINT_JACOBIAN) ? constraint_jacobian : NULL;
    self->batch_width = spec->batch ? 1 : spec->residual_count;
    if (!spec->constraints)
        self->batch_width += spec->constraint_count;
    self->interpreted = !is_compiled || spec->constraints;
    spec->thread_safe &= !self->interpreted;
    return !is_compiled ||
           (parse_compiled(given, &self->value) &&
            parse_compiled(PyTuple_GetItem(self->callbacks, GRADIENT), &self->gradient));
}

/* A dict of callbacks by name, as a tuple in their order here. */
static PyObject *callbacks_in_order(PyObject *named) {
    PyObject *callbacks = PyTuple_New(CALLBACKS);
    for (int i = 0; callbacks && i < CALLBACKS; i++) {
        PyObject *callback = PyDict_GetItemString(named, CALLBACK_NAMES[i]);
        PyTuple_SetItem(callbacks, i, Py_NewRef(callback ? callback : Py_None));
    }
    return callbacks;
}

static PyObject *function(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *named, *described;
    lehr_function_spec spec;
    if (!PyArg_ParseTuple(arguments, "O!O!", &PyDict_Type, &named, &PyDict_Type, &described) ||
        !py_spec_parse(described, &spec))
        return NULL;
    py_problem *self;
    lehr_error error;
    PyObject *callbacks = callbacks_in_order(named);
    PyObject *capsule = callbacks ? py_problem_new(callbacks, &self) : NULL;
    Py_XDECREF(callbacks);
    if (capsule && connect_callbacks(self, &spec))
        capsule = py_problem_adopt(capsule, lehr_function(&spec, &error), &error);
    else
        Py_CLEAR(capsule);
    py_spec_release(&spec);
    return capsule;
}

static PyObject *covariance(PyObject *Py_UNUSED(module), PyObject *arguments) {
    py_problem *self;
    py_bytes solution;
    if (!PyArg_ParseTuple(arguments, "O&O&", py_problem_from, &self, py_bytes_from, &solution))
        return NULL;
    size_t n = COUNT(solution, double);
    PyObject *matrix = py_doubles(NULL, n * n);
    lehr_error error = {0};
    int64_t freedom = 0;
    if (matrix)
        lehr_fit_covariance(self->problem, solution.buf, (double *)PyByteArray_AsString(matrix),
                            &freedom, &error);
    if (!self->raised && !error.status)
        return Py_BuildValue("NL", matrix, (long long)freedom);
    Py_XDECREF(matrix);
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
    {"covariance", covariance, METH_VARARGS, NULL},
    {"fail_call", fail_call, METH_O, NULL},
    {"open_capsule", open_capsule, METH_O, NULL},
    {0},
};
