cimport cython
from libc.math cimport NAN, isfinite

from streamsvm_adapters.files.scanners.lexing cimport Bytes, Interner, number


cdef Bytes _past_spaces(Bytes p) noexcept nogil

@cython.locals(digits=Bytes, end=Bytes)
cdef Bytes _past_number(Bytes p, double* result) noexcept nogil

@cython.locals(end=Bytes)
cdef Bytes _past_scalar(Bytes p) noexcept nogil


@cython.final
cdef class UniformLines:
    cdef readonly double[:, ::1] cells
    cdef readonly Interner tokens
    cdef const unsigned char[::1] keys, roles
    cdef const long long[::1] key_starts

    @cython.locals(p=Bytes, row=Py_ssize_t)
    cpdef bint scan(self, bytes data) except -1

    @cython.locals(p=Bytes, row=Py_ssize_t)
    cpdef bint scan_table(self, bytes data, unsigned char separator) except -1

    @cython.locals(last=Py_ssize_t, part=Py_ssize_t, end=Bytes)
    cdef Bytes _row(self, Bytes p, double* cells, unsigned char separator) except? NULL nogil

    @cython.locals(codes=cython.int[::1], places=cython.int[::1], row=Py_ssize_t, token=int)
    cpdef tuple coded(self, Py_ssize_t part, list values)

    @cython.locals(part=Py_ssize_t, role=cython.uchar, first=bint, at=Bytes, end=Bytes)
    cdef Bytes _line(self, Bytes p, double* cells) except? NULL nogil

    @cython.locals(i=Py_ssize_t)
    cdef Bytes _value(self, Bytes p, Py_ssize_t part, bint first) noexcept nogil
