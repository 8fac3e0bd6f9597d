cimport cython

from streamsvm.features.encoder cimport Encoder
from streamsvm.features.fields cimport UNCOUNTED, TextField
from streamsvm.features.readers cimport MatrixReader, RowReader
from streamsvm.features.tokens cimport ASCII, PLAIN_WORD, TokenizedTexts
from streamsvm.features.vector cimport SparseVector
from streamsvm.records.columns cimport Column, Numbers, Texts, Values
from streamsvm.records.rows cimport Table

cdef Py_ssize_t TILE
cdef int ABSENT, UNUSUAL


cdef class TableReader(RowReader):
    cdef list parts

    @cython.locals(part=RowReader)
    cdef int encode(self, Py_ssize_t i) except -1


cdef class _NumberColumns(MatrixReader):
    cdef list columns, others
    cdef double[:, ::1] tile
    cdef Py_ssize_t first, current, length

    @cython.locals(j=Py_ssize_t, k=Py_ssize_t, column=Numbers)
    cdef int encode(self, Py_ssize_t i) except -1

    @cython.locals(cells=_Cells)
    cdef int _add_in_place_of_nan(self, Py_ssize_t column) except -1


cdef class _Cells(RowReader):
    cdef object name
    cdef Column column

    cdef int slot(self, Py_ssize_t i) noexcept
    cdef int encode(self, Py_ssize_t i) except -1


cdef class _OtherColumns(RowReader):
    cdef list cells
    cdef int[:, ::1] tile
    cdef Py_ssize_t first, length

    @cython.locals(j=Py_ssize_t, k=Py_ssize_t, end=Py_ssize_t, cells=_Cells)
    cdef int encode(self, Py_ssize_t i) except -1


cdef class _CodedCells(_Cells):
    cdef const int[:] codes
    cdef bint repeats
    cdef SparseVector memo
    cdef int[::1] starts, stops, slots

    cdef int slot(self, Py_ssize_t i) noexcept
    cdef int encode(self, Py_ssize_t i) except -1
    cdef int _encode_and_remember(self, Py_ssize_t i, int code) except -1


cdef class _TextCells(_Cells):
    cdef TokenizedTexts texts
    cdef int[::1] slots
    cdef TextField field
    cdef int last_ready_sort

    cdef int _meet_field(self) except -1
    cdef int slot(self, Py_ssize_t i) noexcept
    cdef int encode(self, Py_ssize_t i) except -1
