/* Solving: options, the interpreter lock, and exceptions that cross the library. */
#include "binding.h"

#include <math.h>

static void keep_exception(py_problem *self) {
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
    keep_exception(self);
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

typedef struct solving {
    py_problem *self;
    PyObject *progress, *schedule;
} solving;

/* Python runs signal handlers only when asked. No chain is in mid-step here, so a run that needs no
 * more of Python can still save its checkpoint. */
static bool report(const lehr_progress *now, void *user) {
    const solving *run = user;
    PyGILState_STATE lock = PyGILState_Ensure();
    int stop = PyErr_CheckSignals();
    if (!stop && !run->self->raised && run->progress != Py_None) {
        PyObject *answer = PyObject_CallFunction(run->progress, "ddddddK", now->best, now->current,
                                                 now->temperature, now->acceptance, now->seconds,
                                                 now->fraction, (unsigned long long)now->steps);
        stop = answer ? PyObject_IsTrue(answer) : -1;
        Py_XDECREF(answer);
    }
    if (stop < 0) {
        keep_exception(run->self);
        if (run->self->interpreted)
            lehr_cancel(&run->self->control);
        else
            lehr_pause(&run->self->control);
    }
    PyGILState_Release(lock);
    return stop > 0;
}

static double temperature(double fraction, double hot, double cold, void *user) {
    const solving *run = user;
    PyGILState_STATE lock = PyGILState_Ensure();
    PyObject *answer = NULL;
    if (!run->self->raised &&
        !(answer = PyObject_CallFunction(run->schedule, "ddd", fraction, hot, cold)))
        py_abandon(run->self);
    double value = py_number(run->self, answer);
    PyGILState_Release(lock);
    return value;
}

bool py_set_options(lehr_options *options, PyObject *given) {
    PyObject *key, *value;
    for (Py_ssize_t at = 0; PyDict_Next(given, &at, &key, &value);) {
        const char *name, *text;
        py_bytes list = {0};
        bool textual = PyBytes_Check(value);
        if (!PyArg_Parse(key, "s", &name) ||
            !(textual ? PyArg_Parse(value, "y", &text) : py_bytes_from(value, &list)))
            return false;
        lehr_error error;
        lehr_status status =
            textual ? lehr_set(options, name, text, &error)
                    : lehr_set_list(options, name, list.buf, COUNT(list, double), &error);
        if (status)
            return py_raise(&error);
    }
    return true;
}

static PyObject *outcome(py_problem *self, const lehr_result *result, const lehr_error *error) {
    if (!result && !self->raised)
        return py_raise(error);
    if (result && result->stop == LEHR_STOP_FAILED) {
        py_raise(error);
        keep_exception(self);
    }
    PyObject *fields = result ? py_fields(result->fields, result->field_count) : Py_NewRef(Py_None);
    if (fields && result && result->state &&
        PyDict_SetItemString(fields, "state", py_state(result->state)))
        Py_CLEAR(fields);
    PyObject *raised = self->raised ? self->raised : Py_NewRef(Py_None);
    self->raised = NULL;
    return Py_BuildValue("NN", fields, raised);
}

static PyObject *solve(PyObject *Py_UNUSED(module), PyObject *arguments) {
    solving run;
    PyObject *given;
    int interruptible;
    if (!PyArg_ParseTuple(arguments, "O&O!OOp", py_problem_from, &run.self, &PyDict_Type, &given,
                          &run.progress, &run.schedule, &interruptible))
        return NULL;
    lehr_options *options = lehr_options_new();
    if (!options)
        return PyErr_NoMemory();
    lehr_set_control(options, &run.self->control);
    /* A callback in Python sees a signal for itself. */
    if ((interruptible && !run.self->interpreted) || run.progress != Py_None)
        lehr_set_progress(options, report, &run);
    if (run.schedule != Py_None)
        lehr_set_schedule(options, temperature, &run);

    PyObject *answer = NULL;
    if (py_set_options(options, given)) {
        lehr_error error;
        /* To retake the lock at every step would cost 5 ms each time beside a busy thread. */
        PyThreadState *thread = run.self->interpreted ? NULL : PyEval_SaveThread();
        lehr_result *result = lehr_solve(run.self->problem, options, &error);
        if (thread)
            PyEval_RestoreThread(thread);
        answer = outcome(run.self, result, &error);
        lehr_result_free(result);
    }
    lehr_options_free(options);
    return answer;
}

static PyObject *cancel(PyObject *Py_UNUSED(module), PyObject *capsule) {
    py_problem *self;
    if (!py_problem_from(capsule, &self))
        return NULL;
    lehr_cancel(&self->control);
    Py_RETURN_NONE;
}

static PyObject *pause_solve(PyObject *Py_UNUSED(module), PyObject *capsule) {
    py_problem *self;
    if (!py_problem_from(capsule, &self))
        return NULL;
    lehr_pause(&self->control);
    Py_RETURN_NONE;
}

static PyObject *problem_fields(PyObject *Py_UNUSED(module), PyObject *capsule) {
    py_problem *self;
    if (!py_problem_from(capsule, &self))
        return NULL;
    size_t count;
    const lehr_field *fields = lehr_problem_fields(self->problem, &count);
    return py_fields(fields, count);
}

static PyObject *parse_time(PyObject *Py_UNUSED(module), PyObject *given) {
    const char *text;
    double seconds;
    if (!PyArg_Parse(given, "y", &text))
        return NULL;
    if (!lehr_parse_time(text, &seconds))
        return PyErr_Format(PyExc_ValueError,
                            "time must be above 0, in seconds or with a unit, not %s", text);
    return PyFloat_FromDouble(seconds);
}

static PyObject *write_file(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *path, *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "yy#", &path, &bytes, &size))
        return NULL;
    lehr_error error;
    return lehr_write_file(path, bytes, (size_t)size, &error) ? py_raise(&error)
                                                              : Py_NewRef(Py_None);
}

PyMethodDef py_solve_methods[] = {
    {"solve", solve, METH_VARARGS, NULL},
    {"cancel", cancel, METH_O, NULL},
    {"pause", pause_solve, METH_O, NULL},
    {"problem_fields", problem_fields, METH_O, NULL},
    {"parse_time", parse_time, METH_O, NULL},
    {"write_file", write_file, METH_VARARGS, NULL},
    {0},
};
