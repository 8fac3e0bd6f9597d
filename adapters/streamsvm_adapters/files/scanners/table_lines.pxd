cimport cython
from libc.math cimport fabs

from streamsvm_adapters.files.scanners.grid cimport Grid
from streamsvm_adapters.files.scanners.lexing cimport Bytes, first_of, number

cdef double LARGEST


@cython.final
cdef class TableLines:
    cdef readonly Grid grid
    cdef readonly Py_ssize_t[::1] firsts, lasts
    cdef unsigned char separator, quote
    cdef bint aligned, backslashes, has_escapes
    cdef const unsigned char[::1] points
    cdef unsigned char[::1] unquoted
    cdef Bytes end
    cdef Py_ssize_t line
    cdef readonly Py_ssize_t longest
    cdef readonly bint spans_lines

    @cython.locals(p=Bytes, start=Bytes, row=Py_ssize_t)
    cpdef bint scan(self) except -1

    @cython.locals(last=Py_ssize_t, part=Py_ssize_t, stop=cython.uchar, end=Bytes)
    cdef Bytes _record(self, Bytes p, Py_ssize_t row) noexcept nogil

    @cython.locals(end=Bytes)
    cdef inline Bytes _number(self, Bytes p, double* result, unsigned char point) noexcept nogil

    @cython.locals(end=Bytes, value=double)
    cdef inline Bytes _bare_cell(self, Bytes p, Py_ssize_t row, Py_ssize_t part) noexcept nogil

    @cython.locals(start=Bytes, end=Bytes, value=double, size=Py_ssize_t)
    cdef Bytes _dressed_cell(self, Bytes p, Py_ssize_t row, Py_ssize_t part) noexcept nogil

    @cython.locals(backslash=cython.uchar)
    cdef Bytes _closing_quote(self, Bytes p) noexcept nogil

    cdef bint _is_escape(self, Bytes p) noexcept nogil
    cdef Bytes _past_spaces(self, Bytes p) noexcept nogil

    @cython.locals(size=Py_ssize_t)
    cdef Py_ssize_t _unquote(self, Bytes p, Bytes end, unsigned char* result) noexcept nogil
