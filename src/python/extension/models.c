/* The built-in models, from arrays and from files. Reading lets other threads run. */
#include "binding.h"

static PyObject *spins(PyObject *Py_UNUSED(module), PyObject *arguments) {
    int kind;
    Py_ssize_t size;
    py_bytes linear, rows, columns, values;
    double offset;
    if (!PyArg_ParseTuple(arguments, "inO&O&O&O&d", &kind, &size, py_bytes_from, &linear,
                          py_bytes_from, &rows, py_bytes_from, &columns, py_bytes_from, &values,
                          &offset))
        return NULL;
    lehr_error error;
    size_t count = COUNT(values, double);
    PyThreadState *thread = PyEval_SaveThread();
    lehr_problem *problem =
        kind == LEHR_MAXCUT
            ? lehr_maxcut((size_t)size, count, rows.buf, columns.buf, values.buf, &error)
            : (kind == LEHR_ISING ? lehr_ising : lehr_qubo)((size_t)size, linear.buf, count,
                                                            rows.buf, columns.buf, values.buf,
                                                            offset, &error);
    PyEval_RestoreThread(thread);
    return py_built_in(problem, &error);
}

static PyObject *read_spins(PyObject *Py_UNUSED(module), PyObject *arguments) {
    int kind, number;
    const char *path;
    lehr_reading reading;
    if (!PyArg_ParseTuple(arguments, "iyO&i", &kind, &path, py_reading_from, &reading, &number))
        return NULL;
    lehr_error error;
    PyThreadState *thread = PyEval_SaveThread();
    lehr_problem *problem =
        lehr_read_spins_as((lehr_spin_kind)kind, path, &reading, number, &error);
    PyEval_RestoreThread(thread);
    return py_built_in(problem, &error);
}

static PyObject *tsp(PyObject *Py_UNUSED(module), PyObject *arguments) {
    py_bytes values;
    Py_ssize_t cities, dimensions;
    const char *metric;
    if (!PyArg_ParseTuple(arguments, "O&nnz", py_bytes_from, &values, &cities, &dimensions,
                          &metric))
        return NULL;
    lehr_error error;
    lehr_problem *problem = dimensions ? lehr_tsp_coordinates(values.buf, (size_t)cities,
                                                              (size_t)dimensions, metric, &error)
                                       : lehr_tsp_matrix(values.buf, (size_t)cities, &error);
    return py_built_in(problem, &error);
}

static PyObject *tsp_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
    lehr_table *table;
    lehr_reading reading;
    if (!PyArg_ParseTuple(arguments, "O&O&", py_table_from, &table, py_reading_from, &reading))
        return NULL;
    lehr_error error;
    return py_built_in(lehr_tsp_table(table, &reading, &error), &error);
}

static PyObject *tour_names(PyObject *Py_UNUSED(module), PyObject *capsule) {
    py_problem *self;
    if (!py_problem_from(capsule, &self))
        return NULL;
    size_t count;
    const char *const *names = lehr_tour_names(self->problem, &count);
    return names ? py_text_list(names, count) : Py_NewRef(Py_None);
}

static PyObject *hamilton(PyObject *Py_UNUSED(module), PyObject *arguments) {
    py_bytes ends;
    Py_ssize_t nodes;
    if (!PyArg_ParseTuple(arguments, "O&n", py_bytes_from, &ends, &nodes))
        return NULL;
    lehr_error error;
    lehr_problem *problem =
        lehr_hamilton(ends.buf, COUNT(ends, int32_t) / 2, (size_t)nodes, &error);
    return py_built_in(problem, &error);
}

static PyObject *read_tour(PyObject *Py_UNUSED(module), PyObject *arguments) {
    int graph;
    const char *path;
    lehr_reading reading;
    if (!PyArg_ParseTuple(arguments, "pyO&", &graph, &path, py_reading_from, &reading))
        return NULL;
    lehr_error error;
    PyThreadState *thread = PyEval_SaveThread();
    lehr_problem *problem =
        (graph ? lehr_hamilton_read_as : lehr_tsp_read_as)(path, &reading, &error);
    PyEval_RestoreThread(thread);
    return py_built_in(problem, &error);
}

static PyObject *fix_edges(PyObject *Py_UNUSED(module), PyObject *arguments) {
    py_problem *self;
    py_bytes ends;
    if (!PyArg_ParseTuple(arguments, "O&O&", py_problem_from, &self, py_bytes_from, &ends))
        return NULL;
    lehr_error error;
    lehr_status status =
        lehr_tour_fix_edges(self->problem, ends.buf, COUNT(ends, int32_t) / 2, &error);
    return status ? py_raise(&error) : Py_NewRef(Py_None);
}

static PyObject *find_node(PyObject *Py_UNUSED(module), PyObject *arguments) {
    py_problem *self;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&s", py_problem_from, &self, &name))
        return NULL;
    lehr_error error;
    int32_t number;
    lehr_status status = lehr_tour_find(self->problem, name, &number, &error);
    return status ? py_raise(&error) : PyLong_FromLong(number);
}

static PyObject *open_tour(PyObject *Py_UNUSED(module), PyObject *arguments) {
    py_problem *self;
    py_bytes first, last;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", py_problem_from, &self, py_bytes_from, &first,
                          py_bytes_from, &last))
        return NULL;
    lehr_error error;
    lehr_status status = lehr_tsp_open(self->problem, COUNT(first, int32_t) ? first.buf : NULL,
                                       COUNT(last, int32_t) ? last.buf : NULL, &error);
    return status ? py_raise(&error) : Py_NewRef(Py_None);
}

static PyObject *qap(PyObject *Py_UNUSED(module), PyObject *arguments) {
    py_bytes flow, distance;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "O&O&n", py_bytes_from, &flow, py_bytes_from, &distance,
                          &size))
        return NULL;
    lehr_error error;
    lehr_problem *problem = lehr_qap(flow.buf, distance.buf, (size_t)size, &error);
    return py_built_in(problem, &error);
}

static PyObject *read_qap(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *path;
    lehr_reading reading;
    if (!PyArg_ParseTuple(arguments, "yO&", &path, py_reading_from, &reading))
        return NULL;
    lehr_error error;
    PyThreadState *thread = PyEval_SaveThread();
    lehr_problem *problem = lehr_qap_read_as(path, &reading, &error);
    PyEval_RestoreThread(thread);
    return py_built_in(problem, &error);
}

static PyObject *queens(PyObject *Py_UNUSED(module), PyObject *count) {
    size_t size = PyLong_AsSize_t(count);
    if (PyErr_Occurred())
        return NULL;
    lehr_error error;
    return py_built_in(lehr_queens(size, 0, &error), &error);
}

PyMethodDef py_model_methods[] = {
    {"spins", spins, METH_VARARGS, NULL},
    {"read_spins", read_spins, METH_VARARGS, NULL},
    {"tsp", tsp, METH_VARARGS, NULL},
    {"tsp_table", tsp_table, METH_VARARGS, NULL},
    {"tour_names", tour_names, METH_O, NULL},
    {"hamilton", hamilton, METH_VARARGS, NULL},
    {"read_tour", read_tour, METH_VARARGS, NULL},
    {"fix_edges", fix_edges, METH_VARARGS, NULL},
    {"find_node", find_node, METH_VARARGS, NULL},
    {"open_tour", open_tour, METH_VARARGS, NULL},
    {"qap", qap, METH_VARARGS, NULL},
    {"read_qap", read_qap, METH_VARARGS, NULL},
    {"queens", queens, METH_O, NULL},
    {0},
};
