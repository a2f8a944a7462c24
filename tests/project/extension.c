// The Python module.
#include <Python.h>

#include "scale.h"
#include "sum.h"

static PyObject *answer(PyObject *module, PyObject *unused) {
    return PyLong_FromLong(scale(sum((int[]){40, 2}, 2)));
}

static PyMethodDef methods[] = {{"answer", answer, METH_NOARGS, NULL}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "app", NULL, -1, methods};

PyMODINIT_FUNC PyInit_app(void) { return PyModule_Create(&definition); }
