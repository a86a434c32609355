/* Solving: options, their callbacks, and the interpreter lock. */
#include "binding.h"

typedef struct solving {
    py_problem *self;
    lehr_options *options;
    PyObject *progress, *schedule, *observer;
    const char **observed; /* the observer's names */
    Py_ssize_t observed_count;
    Py_ssize_t length; /* of the solutions that it is given, or 0 for states */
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
        py_keep_exception(run->self);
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

static void observe(const void *state, double *values, void *user) {
    const solving *run = user;
    PyGILState_STATE lock = PyGILState_Ensure();
    PyObject *answer = NULL;
    if (!run->self->raised) {
        PyObject *given =
            run->length ? py_doubles(state, (size_t)run->length) : Py_NewRef(py_state(state));
        answer = given ? PyObject_CallFunctionObjArgs(run->observer, given, NULL) : NULL;
        Py_XDECREF(given);
        if (!answer)
            py_abandon(run->self);
    }
    py_take_doubles(run->self, answer, values, (size_t)run->observed_count);
    PyGILState_Release(lock);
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

/* (names, function, length), or None. */
static bool set_observer(solving *run, PyObject *given) {
    PyObject *names;
    if (given == Py_None)
        return true;
    if (!PyArg_ParseTuple(given, "O!On", &PyTuple_Type, &names, &run->observer, &run->length) ||
        !(run->observed = py_texts(names)))
        return false;
    run->observed_count = PyTuple_Size(names);
    lehr_set_observer(run->options, run->observed, (size_t)run->observed_count, observe, run);
    return true;
}

/* Makes the options from a Settings. Call `end` whether or not this succeeds. */
static bool begin(solving *run, PyObject *settings, bool interruptible) {
    PyObject *values, *observer;
    if (!PyArg_ParseTuple(settings, "O!OOO", &PyDict_Type, &values, &run->progress, &run->schedule,
                          &observer))
        return false;
    run->options = lehr_options_new();
    if (!run->options) {
        PyErr_NoMemory();
        return false;
    }
    lehr_set_control(run->options, &run->self->control);
    /* A callback in Python sees a signal for itself. */
    if ((interruptible && !run->self->interpreted) || run->progress != Py_None)
        lehr_set_progress(run->options, report, run);
    if (run->schedule != Py_None)
        lehr_set_schedule(run->options, temperature, run);
    return set_observer(run, observer) && py_set_options(run->options, values);
}

static void end(solving *run) {
    lehr_options_free(run->options);
    PyMem_Free(run->observed);
}

static PyObject *fields_or_none(const lehr_result *result) {
    if (!result)
        Py_RETURN_NONE;
    PyObject *fields = py_fields(result->fields, result->field_count);
    if (fields && result->state && PyDict_SetItemString(fields, "state", py_state(result->state)))
        Py_CLEAR(fields);
    return fields;
}

/* Takes the exception that stopped the run: a callback's, or else the library's error; or None. */
static PyObject *take_raised(py_problem *self, const lehr_error *error) {
    if (error->status != LEHR_OK) {
        py_raise(error);
        py_keep_exception(self);
    }
    PyObject *raised = self->raised ? self->raised : Py_NewRef(Py_None);
    self->raised = NULL;
    return raised;
}

static PyObject *solve(PyObject *Py_UNUSED(module), PyObject *arguments) {
    solving run = {0};
    PyObject *settings, *answer = NULL;
    int interruptible;
    if (PyArg_ParseTuple(arguments, "O&Op", py_problem_from, &run.self, &settings,
                         &interruptible) &&
        begin(&run, settings, interruptible)) {
        lehr_error error = {0};
        /* To retake the lock at every step would cost 5 ms each time beside a busy thread. */
        PyThreadState *thread = run.self->interpreted ? NULL : PyEval_SaveThread();
        lehr_result *result = lehr_solve(run.self->problem, run.options, &error);
        if (thread)
            PyEval_RestoreThread(thread);
        PyObject *raised = take_raised(run.self, &error);
        answer = Py_BuildValue("NN", fields_or_none(result), raised);
        lehr_result_free(result);
    }
    end(&run);
    return answer;
}

static PyObject *run_job(solving *run, const lehr_problem **problems, lehr_result **results,
                         size_t count) {
    lehr_error error = {0};
    PyThreadState *thread = PyEval_SaveThread();
    lehr_solve_all(problems, count, run->options, results, &error);
    lehr_result *average = NULL;
    if (!error.status && results[0] && lehr_result_field(results[0], "ladder.equilibrated"))
        average = lehr_average((const lehr_result *const *)results, count, &error);
    PyEval_RestoreThread(thread);
    PyObject *raised = take_raised(run->self, &error), *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; i < count; i++) {
        PyObject *fields = list ? fields_or_none(results[i]) : NULL;
        if (fields)
            PyList_SetItem(list, (Py_ssize_t)i, fields);
        else
            Py_CLEAR(list);
        lehr_result_free(results[i]);
    }
    PyObject *answer = Py_BuildValue("NNN", list, list ? fields_or_none(average) : NULL, raised);
    lehr_result_free(average);
    return answer;
}

/* The last of the problems holds the job's control and its exception. */
static PyObject *solve_all(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsules, *settings, *answer = NULL;
    int interruptible;
    if (!PyArg_ParseTuple(arguments, "O!Op", &PyTuple_Type, &capsules, &settings, &interruptible))
        return NULL;
    solving run = {0};
    size_t count = (size_t)PyTuple_Size(capsules), found = 0;
    const lehr_problem **problems = PyMem_Calloc(count, sizeof(lehr_problem *));
    lehr_result **results = PyMem_Calloc(count, sizeof(lehr_result *));
    if (!problems || !results)
        PyErr_NoMemory();
    else
        while (found < count &&
               py_problem_from(PyTuple_GetItem(capsules, (Py_ssize_t)found), &run.self))
            problems[found++] = run.self->problem;
    if (found > 0 && found == count && begin(&run, settings, interruptible))
        answer = run_job(&run, problems, results, count);
    end(&run);
    PyMem_Free(problems);
    PyMem_Free(results);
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
    {"solve_all", solve_all, METH_VARARGS, NULL},
    {"cancel", cancel, METH_O, NULL},
    {"pause", pause_solve, METH_O, NULL},
    {"problem_fields", problem_fields, METH_O, NULL},
    {"parse_time", parse_time, METH_O, NULL},
    {"write_file", write_file, METH_VARARGS, NULL},
    {0},
};
