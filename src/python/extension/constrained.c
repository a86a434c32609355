/* Models with constraints, from arrays and from files. */
#include "binding.h"

#include <math.h>
#include <stdlib.h>

/* (lower, upper, integer), as the bytes of their arrays. */
static bool add_variables(lehr_builder *builder, PyObject *given) {
    py_bytes lower, upper, integer;
    if (!PyArg_ParseTuple(given, "O&O&O&", py_bytes_from, &lower, py_bytes_from, &upper,
                          py_bytes_from, &integer))
        return false;
    lehr_builder_variables(builder, COUNT(lower, double), lower.buf, upper.buf, integer.buf, NULL);
    return true;
}

/* (lower, upper) */
static bool add_rows(lehr_builder *builder, PyObject *given) {
    py_bytes lower, upper;
    if (!PyArg_ParseTuple(given, "O&O&", py_bytes_from, &lower, py_bytes_from, &upper))
        return false;
    lehr_builder_rows(builder, COUNT(lower, double), lower.buf, upper.buf, NULL);
    return true;
}

/* (degree, rows, variables, coefficients) */
static bool add_terms(lehr_builder *builder, PyObject *given) {
    Py_ssize_t degree;
    py_bytes rows, variables, coefficients;
    if (!PyArg_ParseTuple(given, "nO&O&O&", &degree, py_bytes_from, &rows, py_bytes_from,
                          &variables, py_bytes_from, &coefficients))
        return false;
    lehr_builder_terms(builder, COUNT(coefficients, double), (size_t)degree, rows.buf,
                       variables.buf, coefficients.buf);
    return true;
}

static PyObject *constrained(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *variables, *rows, *terms;
    if (!PyArg_ParseTuple(arguments, "OOO!", &variables, &rows, &PyTuple_Type, &terms))
        return NULL;
    lehr_builder *builder = lehr_builder_new();
    bool sound = add_variables(builder, variables) && add_rows(builder, rows);
    for (Py_ssize_t i = 0; sound && i < PyTuple_Size(terms); i++)
        sound = add_terms(builder, PyTuple_GetItem(terms, i));
    if (!sound) {
        lehr_builder_free(builder);
        return NULL;
    }
    lehr_error error;
    PyThreadState *thread = PyEval_SaveThread();
    lehr_problem *problem = lehr_builder_finish(builder, false, &error);
    PyEval_RestoreThread(thread);
    return py_built_in(problem, &error);
}

static PyObject *read_constrained(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *path, *format;
    if (!PyArg_ParseTuple(arguments, "yz", &path, &format))
        return NULL;
    lehr_error error;
    PyThreadState *thread = PyEval_SaveThread();
    lehr_problem *problem = lehr_constrained_read(path, format, &error);
    PyEval_RestoreThread(thread);
    return py_built_in(problem, &error);
}

/* Variables that the file leaves out are NaN. */
static PyObject *read_solution(PyObject *Py_UNUSED(module), PyObject *arguments) {
    py_problem *self;
    const char *path;
    if (!PyArg_ParseTuple(arguments, "O&y", py_problem_from, &self, &path))
        return NULL;
    lehr_error error;
    double *values;
    size_t count;
    if (lehr_constrained_read_solution(self->problem, path, NAN, &values, &count, &error))
        return py_raise(&error);
    PyObject *found = py_doubles(values, count);
    free(values);
    return found;
}

PyMethodDef py_constrained_methods[] = {
    {"constrained", constrained, METH_VARARGS, NULL},
    {"read_constrained", read_constrained, METH_VARARGS, NULL},
    {"read_solution", read_solution, METH_VARARGS, NULL},
    {0},
};
