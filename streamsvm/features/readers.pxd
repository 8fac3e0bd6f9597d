cimport cython
from libc.math cimport fabs

from streamsvm.features.encoder cimport Encoder
from streamsvm.features.vector cimport SparseVector, are_ordinary, prefetch
from streamsvm.records.rows cimport Rows, Sparse

cdef double LARGEST
cdef Py_ssize_t AHEAD, TILE


cdef class RowReader:
    cdef Encoder encoder

    cdef int encode(self, Py_ssize_t i) except -1


cdef class RecordReader(RowReader):
    cdef Rows rows

    cdef int encode(self, Py_ssize_t i) except -1


cdef class _NumberReader(RowReader):
    cdef object names
    cdef int[::1] bound

    cdef object _name(self, Py_ssize_t column)

    @cython.locals(k=Py_ssize_t, unbound=int)
    cdef inline bint _add_plain(
        self, const int* slots, const double* values, Py_ssize_t size
    ) except -1

    @cython.locals(column=Py_ssize_t, value=double, end=Py_ssize_t)
    cdef int _add_each(self, const double* values, Py_ssize_t size, const int* columns) except -1


cdef class MatrixReader(_NumberReader):
    cdef const double[:, ::1] block
    cdef bint is_in_order

    @cython.locals(k=Py_ssize_t)
    cdef int encode(self, Py_ssize_t i) except -1

    cdef inline void _vouch_for(self, SparseVector row) noexcept


cdef class SparseReader(_NumberReader):
    cdef const long long[::1] indptr
    cdef const int[::1] indices
    cdef const double[::1] values
    cdef SparseVector tile
    cdef Py_ssize_t first

    @cython.locals(k=Py_ssize_t, start=Py_ssize_t, stop=Py_ssize_t)
    cdef int encode(self, Py_ssize_t i) except -1

    @cython.locals(k=Py_ssize_t)
    cdef int _fill_tile(self, Py_ssize_t first, Py_ssize_t last) except -1
