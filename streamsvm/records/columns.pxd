cimport cython
from libc.stdint cimport uint64_t

from streamsvm.features.tokens cimport Tokens
from streamsvm.features.vocabulary cimport fingerprint


cdef class Column:
    cpdef object get(self, Py_ssize_t i)


cdef class Numbers(Column):
    cdef readonly const double[:] array

    cpdef object get(self, Py_ssize_t i)


cdef class Values(Column):
    cdef readonly list values
    cdef readonly const int[:] codes

    cpdef object get(self, Py_ssize_t i)


cdef class Texts(Column):
    cdef readonly const int[::1] offsets
    cdef const unsigned char[::1] data
    cdef readonly int[::1] ends
    cdef unsigned char[::1] is_ascii
    cdef Tokens tokens
    cdef uint64_t prefix

    cpdef object get(self, Py_ssize_t i)

    @cython.locals(i=Py_ssize_t)
    cdef int tokenize(self, object name) except -1
