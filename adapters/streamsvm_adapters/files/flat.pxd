cimport cython
from libc.math cimport NAN, isfinite

from streamsvm_adapters.files.tokens cimport Bytes, Tokens, number


cdef Bytes _past_spaces(Bytes p) noexcept nogil

@cython.locals(digits=Bytes, end=Bytes)
cdef Bytes _past_number(Bytes p, double* result) noexcept nogil

@cython.locals(end=Bytes)
cdef Bytes _past_scalar(Bytes p) noexcept nogil


@cython.final
cdef class FlatObjects:
    cdef readonly double[:, ::1] cells
    cdef readonly Tokens tokens
    cdef const unsigned char[::1] keys
    cdef const long long[::1] key_starts
    cdef const unsigned char[::1] numeric

    @cython.locals(p=Bytes, row=Py_ssize_t)
    cpdef bint scan(self, bytes data) except -1

    @cython.locals(column=Py_ssize_t, width=Py_ssize_t, size=Py_ssize_t, end=Bytes, cell=cython.p_double)
    cdef Bytes _line(self, Bytes p, Py_ssize_t row) except? NULL nogil

    @cython.locals(start=Py_ssize_t, size=Py_ssize_t, i=Py_ssize_t)
    cdef Py_ssize_t _key(self, Bytes p, Py_ssize_t column) noexcept nogil
