/* Calls from the library into Python, and exceptions that must wait until it returns. */
#include "binding.h"

#include <math.h>

void py_keep_exception(py_problem *self) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    if (!self->raised)
        self->raised = Py_XNewRef(value);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
}

void py_abandon(py_problem *self) {
    py_keep_exception(self);
    lehr_cancel(&self->control);
}

bool py_has(const py_problem *self, int callback) {
    return PyTuple_GetItem(self->callbacks, callback) != Py_None;
}

PyObject *py_call(py_problem *self, int callback, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values), *answer = NULL;
    va_end(values);
    if (arguments && !self->raised)
        answer = PyObject_CallObject(PyTuple_GetItem(self->callbacks, callback), arguments);
    Py_XDECREF(arguments);
    if (!answer && PyErr_Occurred())
        py_abandon(self);
    return answer;
}

double py_number(py_problem *self, PyObject *answer) {
    if (!answer)
        return NAN;
    double value = -1;
    /* NumPy's complex numbers would convert, to their real part. */
    if (!PyFloat_CheckExact(answer) && PyComplex_Check(answer))
        PyErr_SetString(PyExc_TypeError, "a value must be real, not complex");
    else
        value = PyFloat_AsDouble(answer);
    if (value == -1 && PyErr_Occurred()) {
        py_abandon(self);
        value = NAN;
    }
    Py_DECREF(answer);
    return value;
}

void py_take_doubles(py_problem *self, PyObject *answer, double *values, size_t count) {
    py_bytes buffer = {0};
    if (answer && !py_bytes_from(answer, &buffer))
        py_abandon(self);
    for (size_t i = 0; i < count; i++)
        values[i] = i < COUNT(buffer, double) ? ((const double *)buffer.buf)[i] : NAN;
    Py_XDECREF(answer);
}
