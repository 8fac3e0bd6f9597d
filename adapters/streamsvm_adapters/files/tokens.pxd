cimport cython
from libc.stdlib cimport strtod

ctypedef const unsigned char* Bytes
ctypedef unsigned long long Word

cdef long double[28] POWERS
cdef double[23] EXACT_POWERS
cdef bint EXTENDED


@cython.locals(
    p=Bytes, first=Bytes, mantissa=Word, digits=int, exponent=int, written=int, negative=bint,
    downwards=bint, value=double,
)
cdef Bytes number(Bytes start, double* result) noexcept nogil

@cython.locals(wide=cython.longdouble, twice=cython.longdouble, value=double)
cdef double _scaled(Word mantissa, int exponent) noexcept nogil


@cython.final
cdef class Tokens:
    cdef readonly int count
    cdef unsigned char[::1] text
    cdef long long[::1] starts
    cdef int[::1] table

    @cython.locals(base=Py_ssize_t, code=Py_ssize_t, text=bytes)
    cpdef list since(self, Py_ssize_t first)

    @cython.locals(start=Py_ssize_t, end=Py_ssize_t, slot=Py_ssize_t, code=int, i=Py_ssize_t)
    cdef int code(
        self, Bytes prefix, Py_ssize_t prefix_size, Bytes token, Py_ssize_t size
    ) except -1 nogil

    @cython.locals(
        state=Word, i=Py_ssize_t, slot=Py_ssize_t, mask=Py_ssize_t, code=int, other=Py_ssize_t
    )
    cdef Py_ssize_t _slot(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil

    @cython.locals(code=int)
    cdef int _grow(self, Py_ssize_t size) except -1
