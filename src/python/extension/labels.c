/* Numbering labels, and reading a graph's weights. Python's own loops would do, but each look-up in
 * a dict waits on three or four cache misses in turn: a second for a million terms. */
#include "binding.h"

enum {
    FIRST_BITS = 6,
    BLOCK = 128, /* labels that are numbered together, while they are in the cache */
    AHEAD = 16,  /* how many edges before its use memory is asked for */
};

typedef struct slot {
    uint32_t hash;
    int32_t number; /* from 1; 0 in an empty slot */
} slot;

/* Open addressing, at most half full. A label's home is the top bits of its hash. */
typedef struct numbering {
    slot *slots;
    int bits;
    PyObject *names; /* a list */
} numbering;

static size_t home(const numbering *self, uint32_t hash) {
    return hash >> (32 - self->bits);
}

static size_t next(const numbering *self, size_t place) {
    return (place + 1) & (((size_t)1 << self->bits) - 1);
}

static bool resize(numbering *self, int bits) {
    numbering larger = {bits > 31 ? NULL : PyMem_Calloc((size_t)1 << bits, sizeof(slot)), bits,
                        self->names};
    if (!larger.slots) {
        PyErr_NoMemory();
        return false;
    }
    for (size_t old = 0; self->slots && old < (size_t)1 << self->bits; old++) {
        if (!self->slots[old].number)
            continue;
        size_t place = home(&larger, self->slots[old].hash);
        while (larger.slots[place].number)
            place = next(&larger, place);
        larger.slots[place] = self->slots[old];
    }
    PyMem_Free(self->slots);
    *self = larger;
    return true;
}

/* From 0; or -1 with an exception. */
static int32_t number_of(numbering *self, PyObject *label, uint32_t hash) {
    size_t place = home(self, hash);
    for (; self->slots[place].number; place = next(self, place)) {
        if (self->slots[place].hash != hash)
            continue;
        int32_t number = self->slots[place].number - 1;
        int same = PyObject_RichCompareBool(PyList_GetItem(self->names, number), label, Py_EQ);
        if (same)
            return same < 0 ? -1 : number;
    }
    if (PyList_Append(self->names, label))
        return -1;
    int32_t count = (int32_t)PyList_Size(self->names);
    self->slots[place] = (slot){hash, count};
    if (count >= 1 << (self->bits - 1) && !resize(self, self->bits + 1))
        return -1;
    return count - 1;
}

/* Each stage asks for the memory that the next will need. */
static bool number_block(numbering *self, PyObject *const *labels, int count, int32_t *numbers) {
    uint32_t hashes[BLOCK];
    for (int i = 0; i < count; i++) {
        Py_hash_t hash = PyObject_Hash(labels[i]);
        if (hash == -1)
            return false;
        /* Fibonacci hashing, since Python's hash of a whole number is the number. */
        hashes[i] = (uint32_t)((uint64_t)hash * UINT64_C(0x9e3779b97f4a7c15) >> 32);
        __builtin_prefetch(&self->slots[home(self, hashes[i])]);
    }
    for (int i = 0; i < count; i++) {
        int32_t likely = self->slots[home(self, hashes[i])].number;
        if (likely)
            __builtin_prefetch(PyList_GetItem(self->names, likely - 1));
    }
    for (int i = 0; i < count; i++)
        if ((numbers[i] = number_of(self, labels[i], hashes[i])) < 0)
            return false;
    return true;
}

/* Appends to a bytearray. */
static bool number_all(numbering *self, PyObject *iterator, PyObject *numbers) {
    for (int count = BLOCK; count == BLOCK;) {
        PyObject *labels[BLOCK];
        for (count = 0; count < BLOCK && (labels[count] = PyIter_Next(iterator));)
            count++;
        Py_ssize_t used = PyByteArray_Size(numbers);
        bool sound =
            !PyErr_Occurred() &&
            !PyByteArray_Resize(numbers, used + count * (Py_ssize_t)sizeof(int32_t)) &&
            number_block(self, labels, count, (int32_t *)(PyByteArray_AsString(numbers) + used));
        for (int i = 0; i < count; i++)
            Py_DECREF(labels[i]);
        if (!sound)
            return false;
    }
    return true;
}

static PyObject *number(PyObject *Py_UNUSED(module), PyObject *labels) {
    PyObject *iterator = PyObject_GetIter(labels), *answer = NULL;
    PyObject *numbers = iterator ? PyByteArray_FromStringAndSize(NULL, 0) : NULL;
    numbering self = {.names = numbers ? PyList_New(0) : NULL};
    if (self.names && resize(&self, FIRST_BITS) && number_all(&self, iterator, numbers))
        answer = PyTuple_Pack(2, numbers, self.names);
    PyMem_Free(self.slots);
    Py_XDECREF(self.names);
    Py_XDECREF(numbers);
    Py_XDECREF(iterator);
    return answer;
}

/* Lists the values of all the dicts for which `kept` is set. They are borrowed. */
static size_t list_edges(PyObject *neighbours, py_bytes kept, PyObject **edges) {
    size_t count = 0;
    Py_ssize_t seen = 0;
    for (Py_ssize_t node = 0; node < PyTuple_Size(neighbours); node++) {
        PyObject *adjacent = PyTuple_GetItem(neighbours, node), *edge;
        if (!PyDict_CheckExact(adjacent))
            return SIZE_MAX;
        for (Py_ssize_t at = 0; seen < kept.len && PyDict_Next(adjacent, &at, NULL, &edge); seen++)
            if (((const bool *)kept.buf)[seen])
                edges[count++] = edge;
    }
    return count;
}

/* Each edge is replaced by its attribute. The short loops let cache misses overlap. */
static bool read_weights(PyObject **edges, size_t count, PyObject *key, double *values) {
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count)
            __builtin_prefetch(edges[i + AHEAD]);
        edges[i] = PyDict_CheckExact(edges[i]) ? PyDict_GetItem(edges[i], key) : NULL;
        if (!edges[i])
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count)
            __builtin_prefetch(edges[i + AHEAD]);
        if (PyFloat_Check(edges[i]))
            values[i] = PyFloat_AsDouble(edges[i]);
        else if (PyLong_CheckExact(edges[i]))
            values[i] = PyLong_AsDouble(edges[i]);
        else
            return false;
    }
    return true;
}

static PyObject *weights(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *neighbours, *key;
    py_bytes kept;
    if (!PyArg_ParseTuple(arguments, "O!O&O", &PyTuple_Type, &neighbours, py_bytes_from, &kept,
                          &key))
        return NULL;
    PyObject **edges = PyMem_New(PyObject *, (size_t)kept.len + 1);
    if (!edges)
        return PyErr_NoMemory();
    size_t count = list_edges(neighbours, kept, edges);
    PyObject *found = count == SIZE_MAX ? NULL : py_doubles(NULL, count);
    bool plain = found && read_weights(edges, count, key, (double *)PyByteArray_AsString(found));
    PyMem_Free(edges);
    if (plain && !PyErr_Occurred())
        return found;
    Py_XDECREF(found);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

PyMethodDef py_label_methods[] = {
    {"number", number, METH_O, NULL},
    {"weights", weights, METH_VARARGS, NULL},
    {0},
};
