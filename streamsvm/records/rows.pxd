cimport cython
from libc.math cimport fabs

from streamsvm.features.encoder cimport Encoder
from streamsvm.features.vector cimport Row, inner, prefetch

cdef double LARGEST
cdef Py_ssize_t AHEAD


cdef class Rows:
    cdef Py_ssize_t length

    cpdef object record(self, Py_ssize_t i)
    cdef int prepare(self, Encoder encoder) except -1
    cdef int encode(self, Py_ssize_t i, Encoder encoder) except -1


cdef class Records(Rows):
    cdef readonly list records

    cpdef object record(self, Py_ssize_t i)


cdef class _Numeric(Rows):
    cdef readonly object names
    cdef int[::1] bound

    cdef object _name(self, Py_ssize_t column)

    @cython.locals(unbound=int)
    cdef int _add(
        self, Encoder encoder, const double* values, Py_ssize_t size, const int* columns
    ) except -1

    @cython.locals(column=Py_ssize_t, value=double)
    cdef int _add_each(
        self, Encoder encoder, const double* values, Py_ssize_t size, const int* columns
    ) except -1


cdef class Matrix(_Numeric):
    cdef const double[:, ::1] block

    cpdef object record(self, Py_ssize_t i)
    cdef int prepare(self, Encoder encoder) except -1
    cdef int encode(self, Py_ssize_t i, Encoder encoder) except -1


cdef class Sparse(_Numeric):
    cdef const long long[::1] indptr
    cdef const int[::1] indices
    cdef const double[::1] values
    cdef Py_ssize_t width

    cpdef object record(self, Py_ssize_t i)
    cdef int prepare(self, Encoder encoder) except -1
    cdef int encode(self, Py_ssize_t i, Encoder encoder) except -1
