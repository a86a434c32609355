/* A result's fields as Python values. */
#include "binding.h"

#include <string.h>

PyObject *py_doubles(const double *values, size_t count) {
    return PyByteArray_FromStringAndSize((const char *)values,
                                         (Py_ssize_t)(count * sizeof *values));
}

const char **py_texts(PyObject *tuple) {
    Py_ssize_t count = PyTuple_Size(tuple);
    const char **texts = count < 0 ? NULL : PyMem_Calloc((size_t)count + 1, sizeof *texts);
    if (!texts && count >= 0)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; texts && i < count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "s", &texts[i])) {
            PyMem_Free(texts);
            return NULL;
        }
    return texts;
}

/* This format takes objects that need no release, which NumPy keeps true of arrays for its sake. */
int py_bytes_from(PyObject *given, void *bytes) {
    py_bytes *view = bytes;
    return PyArg_Parse(given, "z#", (const char **)&view->buf, &view->len);
}

/* Text may quote a file's name, which need not be UTF-8. */
static PyObject *text(const char *bytes) {
    return PyUnicode_DecodeUTF8(bytes, (Py_ssize_t)strlen(bytes), "surrogateescape");
}

PyObject *py_text_list(const char *const *texts, size_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *item = text(texts[i]);
        if (item)
            PyList_SetItem(list, (Py_ssize_t)i, item);
        else
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *value_of(const lehr_field *field) {
    static const char *const DTYPES[] = {
        [LEHR_REAL] = "float64", [LEHR_INTEGER] = "int64", [LEHR_FLAG] = "bool"};
    if (field->type == LEHR_TEXT)
        return field->rank ? py_text_list(field->texts, field->count) : text(field->texts[0]);
    if (field->rank)
        return Py_BuildValue("Nsn", py_doubles(field->numbers, field->count), DTYPES[field->type],
                             (Py_ssize_t)(field->rank == 2 ? field->columns : 0));
    return field->type == LEHR_INTEGER ? PyLong_FromLongLong(field->integer)
           : field->type == LEHR_FLAG  ? PyBool_FromLong(field->numbers[0] != 0)
                                       : PyFloat_FromDouble(field->numbers[0]);
}

PyObject *py_fields(const lehr_field *fields, size_t count) {
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < count; i++) {
        PyObject *value = value_of(&fields[i]);
        PyObject *name = value ? text(fields[i].name) : NULL;
        if (!name || PyDict_SetItem(dict, name, value))
            Py_CLEAR(dict);
        Py_XDECREF(name);
        Py_XDECREF(value);
    }
    return dict;
}
