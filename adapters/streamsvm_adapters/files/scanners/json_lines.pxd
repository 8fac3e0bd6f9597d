cimport cython
from libc.math cimport isfinite
from libc.string cimport memcpy

from streamsvm_adapters.files.scanners.grid cimport Grid
from streamsvm_adapters.files.scanners.lexing cimport Bytes, first_of, number, word_at


cdef inline Bytes _past_spaces(Bytes p) noexcept nogil

@cython.locals(digits=Bytes, end=Bytes)
cdef inline Bytes _past_number(Bytes p, Bytes limit, double* result) noexcept nogil

@cython.locals(end=Bytes)
cdef Bytes _past_scalar(Bytes p, Bytes limit) noexcept nogil

@cython.locals(
    starts="const int[::1]", source="const unsigned char[::1]", offsets="int[::1]",
    letters="unsigned char[::1]", count=Py_ssize_t, i=Py_ssize_t, size=Py_ssize_t, inside=Bytes,
    is_plain=bint,
)
cpdef object plain_strings(object scalars)

@cython.locals(faults=cython.uchar, at=Py_ssize_t)
cdef bint _is_printable(Bytes p, Py_ssize_t size) noexcept nogil


@cython.final
cdef class JsonLines:
    cdef readonly Grid grid
    cdef const unsigned char[::1] keys, roles
    cdef const long long[::1] key_starts
    cdef bint nests_are_optional

    @cython.locals(p=Bytes, row=Py_ssize_t)
    cpdef bint scan(self) except -1

    @cython.locals(
        value=double, part=Py_ssize_t, role=cython.uchar, first=bint, absent=int,
        at=Bytes, end=Bytes, limit=Bytes,
    )
    cdef Bytes _line(self, Bytes p, Py_ssize_t row) noexcept nogil

    @cython.locals(key=Bytes, left=Py_ssize_t, size=Py_ssize_t)
    cdef inline Bytes _value(self, Bytes p, Py_ssize_t part, bint first) noexcept nogil
