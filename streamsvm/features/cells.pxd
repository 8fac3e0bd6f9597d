cimport cython
from libc.math cimport fabs

from streamsvm.features.encoder cimport UNNAMED, Encoder
from streamsvm.features.fields cimport UNCOUNTED, TextField
from streamsvm.features.texts cimport ASCII, PLAIN_WORD, TokenizedTexts
from streamsvm.features.vector cimport SparseVector, are_ordinary, prefetch
from streamsvm.records.columns cimport CodedTexts, Numbers, Texts, Values

cdef double LARGEST
cdef Py_ssize_t AHEAD
cdef int ABSENT, UNUSUAL

@cython.locals(distinct=_TextCells)
cdef Cells cells_of(Encoder encoder, object name, object column)


cdef class Cells:
    cdef readonly Encoder encoder
    cdef readonly object name
    cdef int only_slot

    cdef int slot(self, Py_ssize_t i) noexcept
    cdef int encode(self, Py_ssize_t i) except -1
    cdef int foresee(self, Py_ssize_t i) except -1

    @cython.locals(k=Py_ssize_t, signs=int)
    cdef bint fill(
        self, Py_ssize_t first, Py_ssize_t count, int* slots, double* values, Py_ssize_t step
    ) noexcept


cdef class _ListedCells(Cells):
    cdef list listed

    cdef int slot(self, Py_ssize_t i) noexcept
    cdef int encode(self, Py_ssize_t i) except -1


cdef class _NumberCells(Cells):
    cdef Numbers column
    cdef Cells others
    cdef unsigned long long key
    cdef int own_slot
    cdef Py_ssize_t slots_in_tile

    cdef int encode(self, Py_ssize_t i) except -1

    @cython.locals(k=Py_ssize_t, is_plain=bint)
    cdef bint fill(
        self, Py_ssize_t first, Py_ssize_t count, int* slots, double* values, Py_ssize_t step
    ) noexcept

    @cython.locals(k=Py_ssize_t, own=int, slot=int, value=double)
    cdef void _fill_slots(
        self, Py_ssize_t first, Py_ssize_t count, int* slots, double* values, Py_ssize_t step
    ) noexcept


cdef class _CodedCells(Cells):
    cdef Cells distinct
    cdef const int[::1] codes
    cdef SparseVector memo
    cdef int[:, ::1] spans
    cdef int[::1] slots
    cdef Py_ssize_t ones_in_tile

    @cython.locals(code=Py_ssize_t)
    cdef void _take_slots(self) noexcept

    cdef int slot(self, Py_ssize_t i) noexcept

    @cython.locals(k=Py_ssize_t, signs=int, slot=int)
    cdef bint fill(
        self, Py_ssize_t first, Py_ssize_t count, int* slots, double* values, Py_ssize_t step
    ) noexcept

    cdef int foresee(self, Py_ssize_t i) except -1
    cdef int encode(self, Py_ssize_t i) except -1
    cdef int _encode_and_remember(self, int code, SparseVector memo) except -1


cdef class _TextCells(Cells):
    cdef TokenizedTexts texts
    cdef int[::1] slots
    cdef TextField field
    cdef int last_ready_sort

    cdef int _meet_field(self) except -1
    cdef int slot(self, Py_ssize_t i) noexcept

    @cython.locals(k=Py_ssize_t, count=Py_ssize_t)
    cdef int foresee(self, Py_ssize_t i) except -1

    cdef int encode(self, Py_ssize_t i) except -1

    @cython.locals(k=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t, slot=int, shared=int)
    cdef int _add_known(self, Py_ssize_t first, Py_ssize_t last, bint has_phrase) except -1

    cdef int _place(self, int code, bint is_phrase) except -3
