cimport cython
from libc.math cimport NAN, isfinite
from libc.string cimport memcpy

from streamsvm_adapters.files.scanners.grid cimport Grid
from streamsvm_adapters.files.scanners.lexing cimport Bytes, number


cdef Bytes _past_spaces(Bytes p) noexcept nogil

@cython.locals(digits=Bytes, end=Bytes)
cdef Bytes _past_number(Bytes p, double* result) noexcept nogil

@cython.locals(end=Bytes)
cdef Bytes _past_scalar(Bytes p) noexcept nogil


@cython.final
cdef class JsonLines:
    cdef readonly Grid grid
    cdef const unsigned char[::1] keys, roles
    cdef const long long[::1] key_starts
    cdef bint nests_are_optional

    @cython.locals(p=Bytes, row=Py_ssize_t)
    cpdef bint scan(self) except -1

    @cython.locals(
        numbers=cython.p_double, part=Py_ssize_t, role=cython.uchar, first=bint, absent=int,
        at=Bytes, end=Bytes,
    )
    cdef Bytes _line(self, Bytes p, Py_ssize_t row) noexcept nogil

    @cython.locals(
        grid=Grid, letters=cython.uchar[::1], offsets=cython.int[::1], size=Py_ssize_t,
        row=Py_ssize_t, start=int, end=int, inside=int,
    )
    cpdef object texts(self, Py_ssize_t part)

    @cython.locals(i=Py_ssize_t)
    cdef Bytes _value(self, Bytes p, Py_ssize_t part, bint first) noexcept nogil
