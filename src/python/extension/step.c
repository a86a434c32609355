/* lehr.Step: what a move knows of its chain. */
#include "binding.h"

typedef struct step_object {
    PyObject base;
    lehr_step *step;
} step_object;

void py_step_bind(PyObject *object, lehr_step *step) {
    ((step_object *)object)->step = step;
}

static lehr_step *current(PyObject *self) {
    lehr_step *step = ((step_object *)self)->step;
    if (!step)
        PyErr_SetString(PyExc_RuntimeError, "a step is valid only during the call that it is for");
    return step;
}

static PyObject *uniform(PyObject *self, PyObject *Py_UNUSED(none)) {
    lehr_step *step = current(self);
    return step ? PyFloat_FromDouble(lehr_random_uniform(step->random)) : NULL;
}

static PyObject *normal(PyObject *self, PyObject *Py_UNUSED(none)) {
    lehr_step *step = current(self);
    return step ? PyFloat_FromDouble(lehr_random_normal(step->random)) : NULL;
}

static PyObject *below(PyObject *self, PyObject *argument) {
    long long bound = PyLong_AsLongLong(argument);
    lehr_step *step = bound == -1 && PyErr_Occurred() ? NULL : current(self);
    if (step && (bound < 1 || bound > UINT32_MAX))
        return PyErr_Format(PyExc_ValueError, "below takes a bound from 1 to 2^32 - 1, not %lld",
                            bound);
    return step ? PyLong_FromUnsignedLong(lehr_random_below(step->random, (uint32_t)bound)) : NULL;
}

static PyObject *skip(PyObject *self, PyObject *Py_UNUSED(none)) {
    lehr_step *step = current(self);
    if (!step)
        return NULL;
    step->no_move = true;
    Py_RETURN_NONE;
}

static PyObject *temperature(PyObject *self, void *Py_UNUSED(closure)) {
    lehr_step *step = current(self);
    return step ? PyFloat_FromDouble(step->temperature) : NULL;
}

static PyObject *chain(PyObject *self, void *Py_UNUSED(closure)) {
    lehr_step *step = current(self);
    return step ? PyLong_FromLong(step->chain) : NULL;
}

static PyMethodDef methods[] = {
    {"uniform", uniform, METH_NOARGS, "A number in [0, 1)."},
    {"normal", normal, METH_NOARGS, "A normal number with mean 0 and variance 1."},
    {"below", below, METH_O, "A whole number from 0 to bound - 1."},
    {"skip", skip, METH_NOARGS, "Says that there is no move, and the state is untouched."},
    {0},
};

static PyGetSetDef attributes[] = {
    {"temperature", temperature, NULL, "0 in the quench, and 1 during calibration.", NULL},
    {"chain", chain, NULL, "The chain's number.", NULL},
    {0},
};

PyTypeObject *py_step_type;

int py_add_step_type(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_doc, "What a move knows of its chain. Draw from it alone, and runs repeat."},
        {Py_tp_methods, methods},
        {Py_tp_getset, attributes},
        {0},
    };
    PyType_Spec spec = {.name = "lehr.Step",
                        .basicsize = sizeof(step_object),
                        .flags = Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE,
                        .slots = slots};
    py_step_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return !py_step_type || PyModule_AddType(module, py_step_type);
}
