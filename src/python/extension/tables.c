/* Tables as capsules, from files and from columns in memory. */
#include "binding.h"

static const char CAPSULE[] = "lehr.table";

int py_reading_from(PyObject *given, void *target) {
    lehr_reading *reading = target;
    return PyArg_ParseTuple(given, "zzzzz", &reading->format, &reading->columns, &reading->header,
                            &reading->separator, &reading->encoding);
}

int py_table_from(PyObject *capsule, void *table) {
    return (*(lehr_table **)table = PyCapsule_GetPointer(capsule, CAPSULE)) != NULL;
}

static void release(PyObject *capsule) {
    lehr_table_free(PyCapsule_GetPointer(capsule, CAPSULE));
}

static PyObject *adopt(lehr_table *table, const lehr_error *error) {
    if (!table)
        return py_raise(error);
    PyObject *capsule = PyCapsule_New(table, CAPSULE, release);
    if (!capsule)
        lehr_table_free(table);
    return capsule;
}

static PyObject *read_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *path;
    lehr_reading reading;
    if (!PyArg_ParseTuple(arguments, "yO&", &path, py_reading_from, &reading))
        return NULL;
    lehr_error error;
    PyThreadState *thread = PyEval_SaveThread();
    lehr_table *read = lehr_table_read_as(path, &reading, &error);
    PyEval_RestoreThread(thread);
    return adopt(read, &error);
}

/* A column is (name, a tuple of texts or the bytes of its numbers). */
static bool parse_column(PyObject *pair, lehr_column *column) {
    PyObject *cells;
    if (!PyArg_ParseTuple(pair, "sO", &column->name, &cells))
        return false;
    if (PyBytes_Check(cells))
        column->numbers = (const double *)PyBytes_AsString(cells);
    else
        column->texts = py_texts(cells);
    return column->numbers || column->texts;
}

static PyObject *table(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *title;
    PyObject *pairs;
    Py_ssize_t rows;
    if (!PyArg_ParseTuple(arguments, "sO!n", &title, &PyTuple_Type, &pairs, &rows))
        return NULL;
    size_t count = (size_t)PyTuple_Size(pairs);
    lehr_column *columns = PyMem_Calloc(count + 1, sizeof *columns);
    if (!columns)
        return PyErr_NoMemory();
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++)
        sound = parse_column(PyTuple_GetItem(pairs, (Py_ssize_t)i), &columns[i]);
    lehr_error error;
    PyObject *capsule = NULL;
    if (sound)
        capsule = adopt(lehr_table_new(title, columns, count, (size_t)rows, &error), &error);
    for (size_t i = 0; i < count; i++)
        PyMem_Free((void *)columns[i].texts);
    PyMem_Free(columns);
    return capsule;
}

static PyObject *edge_columns(PyObject *Py_UNUSED(module), PyObject *arguments) {
    lehr_table *given;
    lehr_reading reading;
    int weighted;
    if (!PyArg_ParseTuple(arguments, "O&O&p", py_table_from, &given, py_reading_from, &reading,
                          &weighted))
        return NULL;
    size_t places[3];
    lehr_error error;
    if (lehr_table_edge_columns(given, &reading, weighted, places, &error))
        return py_raise(&error);
    return Py_BuildValue(places[2] == LEHR_NO_COLUMN ? "(nn)" : "(nnn)", (Py_ssize_t)places[0],
                         (Py_ssize_t)places[1], (Py_ssize_t)places[2]);
}

PyMethodDef py_table_methods[] = {
    {"table", table, METH_VARARGS, NULL},
    {"read_table", read_table, METH_VARARGS, NULL},
    {"edge_columns", edge_columns, METH_VARARGS, NULL},
    {0},
};
