cimport cython

from streamsvm.records.columns cimport Column, Numbers, Texts, Values
from streamsvm.features.encoder cimport Encoder
from streamsvm.features.vector cimport Row
from streamsvm.records.rows cimport Matrix, Rows

cdef Py_ssize_t TILE
cdef int ABSENT, UNUSUAL


cdef class Table(Rows):
    cdef readonly dict columns
    cdef list parts

    cpdef object record(self, Py_ssize_t i)

    @cython.locals(part=Rows)
    cdef int prepare(self, Encoder encoder) except -1

    @cython.locals(part=Rows)
    cdef int encode(self, Py_ssize_t i, Encoder encoder) except -1


cdef class _NumberColumns(Matrix):
    cdef list columns
    cdef double[:, ::1] tile
    cdef Py_ssize_t first

    @cython.locals(j=Py_ssize_t, k=Py_ssize_t, column=Numbers)
    cdef int encode(self, Py_ssize_t i, Encoder encoder) except -1


cdef class _Cells:
    cdef object name
    cdef Column column

    cdef int slot(self, Py_ssize_t i) noexcept
    cdef void encode(self, Py_ssize_t i, Encoder encoder)


cdef class _OtherColumns(Rows):
    cdef dict columns
    cdef list cells
    cdef int[:, ::1] tile
    cdef Py_ssize_t first

    cdef int prepare(self, Encoder encoder) except -1

    @cython.locals(j=Py_ssize_t, k=Py_ssize_t, end=Py_ssize_t, cells=_Cells)
    cdef int encode(self, Py_ssize_t i, Encoder encoder) except -1


cdef class _CodedCells(_Cells):
    cdef const int[:] codes
    cdef bint repeats
    cdef Row memo
    cdef int[::1] starts, stops, slots

    cdef int slot(self, Py_ssize_t i) noexcept
    cdef void encode(self, Py_ssize_t i, Encoder encoder)


cdef class _TextCells(_Cells):
    cdef Texts texts

    cdef int slot(self, Py_ssize_t i) noexcept
    cdef void encode(self, Py_ssize_t i, Encoder encoder)
