/* lehr._core, the C side of the Python package; _core.pyi describes it.
 *
 * Arrays cross as plain bytes. The Python side gives them their type, order and length, so this
 * side needs nothing of NumPy. It keeps to the limited API of Python 3.10, so that one build serves
 * every later version. */
#ifndef LEHR_PYTHON_BINDING_H
#define LEHR_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <lehr.h>
#include <stdatomic.h>

/* A problem, and the state of the one solve that it gets. Its callbacks have it as `user`. */
typedef struct py_problem {
    lehr_problem *problem;
    lehr_control control;
    PyObject *callbacks; /* a tuple, or NULL */
    PyObject *raised;    /* the first exception from a callback, after which no more are made */
    bool interpreted;    /* its steps call Python, so the solve keeps the interpreter lock */
    size_t batch_width;  /* the values that a batch gives for each point */
    struct py_compiled {
        void *address, *user;
        bool count_first;
    } value, gradient;
    atomic_bool compiled_failed; /* `raised` is set, for threads without the interpreter lock */
} py_problem;

#define COUNT(buffer, type) ((size_t)(buffer).len / sizeof(type))

/* The contents of a bytes object or a NumPy array, which must outlive it. None has no `buf`. */
typedef struct py_bytes {
    const void *buf;
    Py_ssize_t len;
} py_bytes;

/* module.c */
/* Sets the exception that matches the error, and returns NULL. */
PyObject *py_raise(const lehr_error *error);
/* A capsule with a zeroed py_problem, which keeps a reference to `callbacks` unless it is NULL. */
PyObject *py_problem_new(PyObject *callbacks, py_problem **self);
/* Gives a capsule its problem and returns it; or if that is NULL, drops it and raises. */
PyObject *py_problem_adopt(PyObject *capsule, lehr_problem *problem, const lehr_error *error);
/* Both of those, for a problem without callbacks. */
PyObject *py_built_in(lehr_problem *problem, const lehr_error *error);
/* A converter for "O&". */
int py_problem_from(PyObject *capsule, void *self);

/* solve.c */
extern PyMethodDef py_solve_methods[];
/* From a dict, whose values are text, as bytes, or else buffers of doubles. */
bool py_set_options(lehr_options *options, PyObject *given);

/* calls.c */
/* Keeps the pending exception for the solve to raise, unless one came before. */
void py_keep_exception(py_problem *self);
/* The same, and cancels the run. */
void py_abandon(py_problem *self);
bool py_has(const py_problem *self, int callback);
/* Calls one of the problem's callbacks, with arguments as for Py_BuildValue. NULL on failure. */
PyObject *py_call(py_problem *self, int callback, const char *format, ...);
/* Consumes such an answer, and gives its value or NaN. */
double py_number(py_problem *self, PyObject *answer);
/* The same for a buffer of `count` doubles. */
void py_take_doubles(py_problem *self, PyObject *answer, double *values, size_t count);

/* fields.c */
PyObject *py_fields(const lehr_field *fields, size_t count);
PyObject *py_text_list(const char *const *texts, size_t count);
/* A writable copy. With NULL values it is left to be filled. */
PyObject *py_doubles(const double *values, size_t count);
/* The strings of a tuple, which must outlive them. Free the array with PyMem_Free. */
const char **py_texts(PyObject *tuple);
/* A converter for "O&", to a py_bytes. */
int py_bytes_from(PyObject *given, void *bytes);

/* tables.c: converters for "O&", to a lehr_reading and to a borrowed lehr_table pointer. */
int py_reading_from(PyObject *given, void *reading);
int py_table_from(PyObject *capsule, void *table);

/* spec.c */
/* Fills in all but the callbacks from a dict, which must outlive the spec. */
bool py_spec_parse(PyObject *described, lehr_function_spec *spec);
void py_spec_release(lehr_function_spec *spec);

/* step.c */
extern PyTypeObject *py_step_type;
/* Makes that type, and adds it to the module. Nonzero on failure. */
int py_add_step_type(PyObject *module);
/* Points a Step at a callback's lehr_step, or at NULL once the callback has returned. */
void py_step_bind(PyObject *object, lehr_step *step);

/* moves.c: the Python object in a result's state, borrowed. */
PyObject *py_state(const void *state);

extern PyMethodDef py_model_methods[], py_function_methods[], py_move_methods[],
    py_network_methods[], py_constrained_methods[], py_table_methods[], py_label_methods[],
    py_optimizer_methods[];

#endif
