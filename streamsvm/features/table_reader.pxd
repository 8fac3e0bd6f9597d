cimport cython

from streamsvm.features.cells cimport UNUSUAL, Cells, cells_of
from streamsvm.features.encoder cimport Encoder
from streamsvm.features.readers cimport RowReader
from streamsvm.records.rows cimport Table

cdef Py_ssize_t TILE_ROWS, WIDE, WIDE_TILE_ROWS


cdef class TableReader(RowReader):
    cdef list columns
    cdef int[::1] slots
    cdef double[::1] values
    cdef Py_ssize_t length, width, height, first, last
    cdef bint is_plain, is_dense

    @cython.locals(j=Py_ssize_t, count=Py_ssize_t, cells=Cells, is_plain=bint, is_dense=bint)
    cdef int _fill_tile(self, Py_ssize_t first) except -1

    @cython.locals(at=Py_ssize_t, cells=Cells)
    cdef int _foresee(self, Py_ssize_t size) except -1

    cdef int encode(self, Py_ssize_t i) except -1

    @cython.locals(j=Py_ssize_t, end=Py_ssize_t, width=Py_ssize_t, slot=int, cells=Cells)
    cdef int _add_each(self, Py_ssize_t i, const int* slots, const double* values) except -1
