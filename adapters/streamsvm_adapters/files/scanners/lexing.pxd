cimport cython
from libc.stdlib cimport strtod
from libc.string cimport memchr, memcpy

from streamsvm.features.vector cimport prefetch

ctypedef const unsigned char* Bytes
ctypedef unsigned long long Word

cdef long double[28] POWERS
cdef double[23] EXACT_POWERS
cdef bint EXTENDED
cdef Word SCRAMBLE


@cython.locals(
    p=Bytes, first=Bytes, mantissa=Word, digits=int, exponent=int, written=int, negative=bint,
    downwards=bint, value=double,
)
cdef Bytes number(Bytes start, double* result, unsigned char point, bint bare_point) noexcept nogil

@cython.locals(wide=cython.longdouble, twice=cython.longdouble, value=double)
cdef double _scaled(Word mantissa, int exponent) noexcept nogil


@cython.locals(
    text=Bytes, size=Py_ssize_t, at=Py_ssize_t, count=Py_ssize_t, starts=Py_ssize_t[::1],
    end=cython.p_void, found=object,
)
cpdef object line_starts(bytes data)

@cython.locals(i=Py_ssize_t)
cdef Word _folded(Word key, Bytes data, Py_ssize_t size) noexcept nogil


@cython.final
cdef class Interner:
    cdef readonly int count
    cdef unsigned char[::1] text
    cdef long long[::1] starts
    cdef Word[:, ::1] table

    @cython.locals(base=Py_ssize_t, code=Py_ssize_t, text=bytes)
    cpdef list since(self, Py_ssize_t first)

    cdef int code(self, Bytes token, Py_ssize_t size) except -1 nogil

    @cython.locals(key=Word)
    cdef Word key(
        self, Bytes prefix, Py_ssize_t prefix_size, Bytes token, Py_ssize_t size
    ) noexcept nogil

    @cython.locals(total=Word, start=Py_ssize_t, end=Py_ssize_t, slot=Py_ssize_t, code=int)
    cdef int joined(
        self, Word key, Bytes prefix, Py_ssize_t prefix_size, Bytes token, Py_ssize_t size
    ) except -1 nogil

    @cython.locals(mixed=Word, slot=Py_ssize_t)
    cdef Py_ssize_t _home(self, Word key) noexcept nogil

    @cython.locals(slot=Py_ssize_t)
    cdef void _enter(self, Word key, Word entry) noexcept nogil

    @cython.locals(old=Word[:, ::1], slot=Py_ssize_t)
    cdef int _grow(self, Py_ssize_t size) except -1
