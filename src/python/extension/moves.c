/* A Python class's own moves. To the library, a state is a box that holds one Python object. */
#include "binding.h"

#include <stdlib.h>
#include <string.h>

enum { INITIAL, COPY, EVALUATE, PERTURB, PROPOSE, COMMIT, UNDO, VIOLATIONS, SAVE, LOAD, STEP };

typedef struct box {
    PyObject *object;
} box;

PyObject *py_state(const void *state) {
    return ((const box *)state)->object;
}

/* Consumes the object. After a failed call there is none, and the box stays as it was. */
static void fill(void *state, PyObject *object) {
    if (!object)
        return;
    PyObject *old = py_state(state);
    ((box *)state)->object = object;
    Py_DECREF(old);
}

static void *create(void *Py_UNUSED(user)) {
    box *state = malloc(sizeof *state);
    if (state)
        state->object = Py_NewRef(Py_None);
    return state;
}

static void destroy(void *state, void *Py_UNUSED(user)) {
    Py_DECREF(py_state(state));
    free(state);
}

/* This one goes on after an exception, so that Ctrl-C can still fetch the best state. */
static void copy(void *to, const void *from, void *user) {
    py_problem *self = user;
    PyObject *made =
        PyObject_CallFunctionObjArgs(PyTuple_GetItem(self->callbacks, COPY), py_state(from), NULL);
    if (!made)
        py_abandon(self);
    fill(to, made);
}

static PyObject *call_with_step(int callback, const void *state, lehr_step *step) {
    py_problem *self = step->user;
    PyObject *object = PyTuple_GetItem(self->callbacks, STEP);
    py_step_bind(object, step);
    PyObject *answer = state ? py_call(self, callback, "(OO)", py_state(state), object)
                             : py_call(self, callback, "(O)", object);
    py_step_bind(object, NULL);
    return answer;
}

static void initialize(void *state, lehr_step *step) {
    fill(state, call_with_step(INITIAL, NULL, step));
}

static double evaluate(const void *state, void *user) {
    return py_number(user, py_call(user, EVALUATE, "(O)", py_state(state)));
}

/* A move changes its state in place, or returns another. */
static void move(int callback, void *state, lehr_step *step) {
    PyObject *answer = call_with_step(callback, state, step);
    if (answer == Py_None)
        Py_DECREF(answer);
    else
        fill(state, answer);
}

static void perturb(void *state, lehr_step *step) {
    move(PERTURB, state, step);
}

static void commit(void *state, lehr_step *step) {
    move(COMMIT, state, step);
}

static void undo(void *state, lehr_step *step) {
    move(UNDO, state, step);
}

static double propose(void *state, lehr_step *step) {
    PyObject *answer = call_with_step(PROPOSE, state, step);
    if (!step->no_move)
        return py_number(step->user, answer);
    Py_XDECREF(answer);
    return 0;
}

static int64_t violations(const void *state, void *user) {
    PyObject *answer = py_call(user, VIOLATIONS, "(O)", py_state(state));
    long long count = answer ? PyLong_AsLongLong(answer) : INT64_MAX;
    if (count == -1 && PyErr_Occurred()) {
        py_abandon(user);
        count = INT64_MAX;
    }
    Py_XDECREF(answer);
    return count;
}

static size_t save(const void *state, void *bytes, size_t capacity, void *user) {
    PyObject *answer = py_call(user, SAVE, "(O)", py_state(state));
    PyObject *saved = answer ? PyBytes_FromObject(answer) : NULL;
    if (answer && !saved)
        py_abandon(user);
    /* A size that differs between two calls fails the checkpoint, so the last good one stays. */
    size_t size = saved ? (size_t)PyBytes_Size(saved) : capacity + 1;
    if (saved && bytes && size <= capacity)
        memcpy(bytes, PyBytes_AsString(saved), size);
    Py_XDECREF(saved);
    Py_XDECREF(answer);
    return size;
}

static bool load(void *state, const void *bytes, size_t size, void *user) {
    PyObject *answer = py_call(user, LOAD, "(y#)", bytes, (Py_ssize_t)size);
    fill(state, answer);
    return answer != NULL;
}

static PyObject *custom(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *methods;
    Py_ssize_t size;
    const char *fingerprint;
    int reversible;
    if (!PyArg_ParseTuple(arguments, "Onzp", &methods, &size, &fingerprint, &reversible))
        return NULL;
    PyObject *step = Py_BuildValue("(N)", PyType_GenericAlloc(py_step_type, 0));
    PyObject *callbacks = step ? PySequence_Concat(methods, step) : NULL;
    py_problem *self;
    PyObject *capsule = callbacks ? py_problem_new(callbacks, &self) : NULL;
    Py_XDECREF(step);
    Py_XDECREF(callbacks);
    if (!capsule)
        return NULL;
    self->interpreted = true;
    lehr_custom_problem description = {.user = self,
                                       .create = create,
                                       .copy = copy,
                                       .destroy = destroy,
                                       .initialize = py_has(self, INITIAL) ? initialize : NULL,
                                       .evaluate = py_has(self, EVALUATE) ? evaluate : NULL,
                                       .perturb = py_has(self, PERTURB) ? perturb : NULL,
                                       .propose = py_has(self, PROPOSE) ? propose : NULL,
                                       .commit = py_has(self, COMMIT) ? commit : NULL,
                                       .undo = py_has(self, UNDO) ? undo : NULL,
                                       .violations = py_has(self, VIOLATIONS) ? violations : NULL,
                                       .save = py_has(self, SAVE) ? save : NULL,
                                       .load = py_has(self, LOAD) ? load : NULL,
                                       .size = (size_t)size,
                                       .reversible = reversible,
                                       .fingerprint = fingerprint};
    lehr_error error;
    return py_problem_adopt(capsule, lehr_custom(&description, &error), &error);
}

PyMethodDef py_move_methods[] = {{"custom", custom, METH_VARARGS, NULL}, {0}};
