cimport cython
from libc.math cimport fabs

from streamsvm.features.encoder cimport Encoder
from streamsvm.features.vector cimport SparseVector, inner, prefetch
from streamsvm.records.rows cimport Rows, Sparse

cdef double LARGEST
cdef Py_ssize_t AHEAD


cdef class RowReader:
    cdef Encoder encoder

    cdef int encode(self, Py_ssize_t i) except -1


cdef class RecordReader(RowReader):
    cdef Rows rows

    cdef int encode(self, Py_ssize_t i) except -1


cdef class _NumberReader(RowReader):
    cdef object names
    cdef int[::1] bound
    cdef bint is_in_order

    cdef object _name(self, Py_ssize_t column)

    @cython.locals(k=Py_ssize_t, slot=int, unbound=int)
    cdef int _add(self, const double* values, Py_ssize_t size, const int* columns) except -1

    cdef void _vouch_for(self, SparseVector row) noexcept

    @cython.locals(column=Py_ssize_t, value=double)
    cdef int _add_each(self, const double* values, Py_ssize_t size, const int* columns) except -1


cdef class MatrixReader(_NumberReader):
    cdef const double[:, ::1] block

    cdef int encode(self, Py_ssize_t i) except -1


cdef class SparseReader(_NumberReader):
    cdef const long long[::1] indptr
    cdef const int[::1] indices
    cdef const double[::1] values

    cdef int encode(self, Py_ssize_t i) except -1
