cimport cython
from libc.math cimport NAN
from libc.string cimport memcpy

from streamsvm_adapters.files.scanners.interner cimport Interner
from streamsvm_adapters.files.scanners.lexing cimport Bytes


@cython.final
cdef class Grid:
    cdef bytes data
    cdef Bytes text, limit
    cdef readonly Py_ssize_t rows
    cdef double[:, ::1] numbers
    cdef int[:, ::1] codes
    cdef readonly unsigned char[::1] has_numbers, has_words
    cdef Interner words
    cdef int[::1] firsts, offsets
    cdef unsigned char[::1] letters

    @cython.locals(each=Py_ssize_t)
    cdef void set_number(self, Py_ssize_t row, Py_ssize_t part, double value) noexcept nogil

    @cython.locals(each=Py_ssize_t)
    cdef int set_word(
        self, Py_ssize_t row, Py_ssize_t part, Bytes word, Py_ssize_t size, Bytes limit
    ) except -1 nogil

    @cython.locals(
        words=Interner, parts=Py_ssize_t, order="int[::1]", renumbered="int[::1]", counts="int[::1]",
        code=Py_ssize_t, part=Py_ssize_t, row=Py_ssize_t,
    )
    cdef int finish(self) except -1

    @cython.locals(k=Py_ssize_t, start=Py_ssize_t, size=Py_ssize_t)
    cdef void _spell(self, const int* order) noexcept nogil

    cpdef object column(self, Py_ssize_t part, object decode)
    cdef object _coded(self, Py_ssize_t part, object decode)
