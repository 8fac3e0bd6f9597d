cimport cython
from libc.math cimport NAN, fabs
from libc.string cimport memcpy

from streamsvm_adapters.files.scanners.grid cimport Grid
from streamsvm_adapters.files.scanners.lexing cimport Bytes, number

cdef double LARGEST


@cython.final
cdef class TableLines:
    cdef readonly Grid grid
    cdef readonly Py_ssize_t[::1] firsts, lasts
    cdef unsigned char separator, quote
    cdef bint aligned, backslashes
    cdef const unsigned char[::1] points
    cdef Bytes end
    cdef Py_ssize_t line

    @cython.locals(p=Bytes, row=Py_ssize_t)
    cpdef bint scan(self) except -1

    @cython.locals(
        numbers=cython.p_double, last=Py_ssize_t, part=Py_ssize_t, stop=cython.uchar, end=Bytes
    )
    cdef Bytes _record(self, Bytes p, Py_ssize_t row) noexcept nogil

    @cython.locals(end=Bytes)
    cdef Bytes _number(self, Bytes p, double* result, unsigned char point) noexcept nogil

    @cython.locals(start=Bytes, end=Bytes, inside=Bytes, after=Bytes, result=cython.p_double)
    cdef Bytes _cell(self, Bytes p, Py_ssize_t row, Py_ssize_t part) noexcept nogil

    cdef Bytes _closing_quote(self, Bytes p) noexcept nogil
    cdef bint _is_escape(self, Bytes p) noexcept nogil
    cdef Bytes _past_spaces(self, Bytes p) noexcept nogil

    @cython.locals(
        grid=Grid, letters=cython.uchar[::1], offsets=cython.int[::1], size=Py_ssize_t,
        row=Py_ssize_t, p=Bytes, end=Bytes,
    )
    cpdef tuple texts(self, Py_ssize_t part)

    @cython.locals(size=Py_ssize_t)
    cdef Py_ssize_t _unquote(self, Bytes p, Bytes end, unsigned char* result) noexcept nogil
