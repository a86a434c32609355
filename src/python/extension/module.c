/* The module, its exceptions, and problems as capsules. */
#include "binding.h"

static const char CAPSULE[] = "lehr.problem";

PyObject *py_raise(const lehr_error *error) {
    PyObject *type = error->status == LEHR_ERROR_MEMORY   ? PyExc_MemoryError
                     : error->status == LEHR_ERROR_SYSTEM ? PyExc_OSError
                                                          : PyExc_ValueError;
    return PyErr_Format(type, "%s", error->message);
}

static void release(PyObject *capsule) {
    py_problem *self = PyCapsule_GetPointer(capsule, CAPSULE);
    lehr_problem_free(self->problem);
    Py_XDECREF(self->callbacks);
    Py_XDECREF(self->raised);
    PyMem_Free(self);
}

PyObject *py_problem_new(PyObject *callbacks, py_problem **self) {
    *self = PyMem_Calloc(1, sizeof **self);
    PyObject *capsule = *self ? PyCapsule_New(*self, CAPSULE, release) : PyErr_NoMemory();
    if (*self && capsule)
        (*self)->callbacks = Py_XNewRef(callbacks);
    else
        PyMem_Free(*self);
    return capsule;
}

PyObject *py_problem_adopt(PyObject *capsule, lehr_problem *problem, const lehr_error *error) {
    if (!problem) {
        Py_DECREF(capsule);
        return py_raise(error);
    }
    ((py_problem *)PyCapsule_GetPointer(capsule, CAPSULE))->problem = problem;
    return capsule;
}

PyObject *py_built_in(lehr_problem *problem, const lehr_error *error) {
    py_problem *self;
    PyObject *capsule = py_problem_new(NULL, &self);
    if (capsule)
        return py_problem_adopt(capsule, problem, error);
    lehr_problem_free(problem);
    return NULL;
}

int py_problem_from(PyObject *capsule, void *self) {
    return (*(py_problem **)self = PyCapsule_GetPointer(capsule, CAPSULE)) != NULL;
}

static int add_options(PyObject *module) {
    PyObject *table = PyDict_New();
    int failed = !table;
    const lehr_option_info *option;
    for (size_t i = 0; !failed && (option = lehr_option_at(i)); i++) {
        PyObject *help = PyUnicode_FromString(option->help);
        failed = !help || PyDict_SetItemString(table, option->name, help);
        Py_XDECREF(help);
    }
    failed = failed || PyModule_AddObjectRef(module, "OPTIONS", table);
    Py_XDECREF(table);
    return failed;
}

static int add_functions(PyObject *module) {
    PyMethodDef *tables[] = {py_solve_methods,       py_model_methods, py_function_methods,
                             py_optimizer_methods,   py_move_methods,  py_network_methods,
                             py_constrained_methods, py_table_methods, py_label_methods};
    int failed = 0;
    for (size_t i = 0; !failed && i < Py_ARRAY_LENGTH(tables); i++)
        failed = PyModule_AddFunctions(module, tables[i]);
    return failed;
}

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lehr._core", .m_size = -1};

PyMODINIT_FUNC PyInit__core(void); // NOLINT(bugprone-reserved-identifier): Python's name

PyMODINIT_FUNC PyInit__core(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module &&
        (add_functions(module) || py_add_step_type(module) || add_options(module) ||
         PyModule_AddObjectRef(module, "Problem", (PyObject *)&PyCapsule_Type) ||
         PyModule_AddObjectRef(module, "Table", (PyObject *)&PyCapsule_Type) ||
         PyModule_AddObjectRef(module, "Optimizer", (PyObject *)&PyCapsule_Type) ||
         PyModule_AddStringConstant(module, "VERSION", lehr_version()) ||
         PyModule_AddIntMacro(module, LEHR_VARIABLE_INTEGER) ||
         PyModule_AddIntMacro(module, LEHR_VARIABLE_LOG) ||
         PyModule_AddIntMacro(module, LEHR_VARIABLE_CATEGORICAL) ||
         PyModule_AddIntMacro(module, LEHR_MAXCUT) || PyModule_AddIntMacro(module, LEHR_ISING) ||
         PyModule_AddIntMacro(module, LEHR_QUBO)))
        Py_CLEAR(module);
    return module;
}
