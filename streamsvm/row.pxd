cimport cython


@cython.final
cdef class Row:
    cdef readonly int[::1] slots
    cdef readonly double[::1] values
    cdef readonly Py_ssize_t size

    cdef int reserve(self, Py_ssize_t more) except -1
    cdef int push(self, int slot, double value) except -1
    cdef int extend(self, Row other, Py_ssize_t start, Py_ssize_t stop) except -1
