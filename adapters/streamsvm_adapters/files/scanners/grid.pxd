cimport cython
from libc.math cimport NAN

from streamsvm.features.vector cimport prefetch
from streamsvm_adapters.files.scanners.interner cimport Interner, packed
from streamsvm_adapters.files.scanners.lexing cimport Bytes, Word

cdef Py_ssize_t AHEAD, SAMPLE


@cython.final
cdef class Grid:
    cdef bytes data
    cdef Bytes text, limit
    cdef readonly Py_ssize_t rows
    cdef double[:, ::1] numbers
    cdef int[:, ::1] codes
    cdef readonly unsigned char[::1] has_numbers, has_words
    cdef Interner words
    cdef int[::1] firsts
    cdef Word[:, ::1] tokens

    @cython.locals(each=Py_ssize_t)
    cdef void set_number(self, Py_ssize_t row, Py_ssize_t part, double value) noexcept nogil

    @cython.locals(each=Py_ssize_t)
    cdef void set_word(
        self, Py_ssize_t row, Py_ssize_t part, Bytes word, Py_ssize_t size, Bytes limit
    ) noexcept nogil

    @cython.locals(part=Py_ssize_t)
    cdef int finish(self) except -1 nogil

    @cython.locals(row=Py_ssize_t, sample=Py_ssize_t, rest=Py_ssize_t)
    cdef int _give_codes(self, Py_ssize_t part) except -1 nogil

    cpdef object column(self, Py_ssize_t part, object decode)
    cdef object _coded(self, Py_ssize_t part, object decode)
