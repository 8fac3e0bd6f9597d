cimport cython
from libc.math cimport INFINITY, NAN
from libc.stdio cimport snprintf

from streamsvm.features.vector cimport prefetch
from streamsvm_adapters.files.scanners.lexing cimport Bytes, Interner, Word, number

cdef int SOUND, BLANK, TOO_LARGE, LONG_NAME, NO_BAR, BAD_HEADER, BAD_FEATURE, REPEATED


cdef bint _is_space(unsigned char c) noexcept nogil
cdef Bytes _past_spaces(Bytes p) noexcept nogil
cdef Bytes _past_word(Bytes p, unsigned char stop, unsigned char other) noexcept nogil

cdef bint _is_tag(Bytes p, Bytes bar) noexcept nogil

@cython.locals(p=Bytes)
cdef Bytes _past_remark(Bytes start, Bytes bar) noexcept nogil

@cython.locals(end=Bytes)
cdef Bytes _past_value(Bytes p, double* result, unsigned char stop) noexcept nogil


cdef int WAITING
cdef Py_ssize_t MAX_RECORD_BYTES, MAX_NAME, MOST_NAME_BYTES

cdef struct Feature:
    Bytes space, name
    Py_ssize_t space_size, size
    Word key
    double value
    char[16] ordinal


@cython.final
cdef class SparseLines:
    cdef Feature[64] waiting
    cdef readonly Interner names, words
    cdef readonly long long[::1] indptr
    cdef readonly int[::1] indices, labels, tags, faults, columns
    cdef readonly double[::1] values, weights
    cdef int[::1] by_index
    cdef long long[::1] seen
    cdef long long base, size
    cdef bint vw
    cdef readonly bint is_full
    cdef Py_ssize_t row
    cdef Bytes at

    @cython.locals(text=Bytes, line=Bytes, lines=Py_ssize_t, row=Py_ssize_t, fault=int)
    cpdef Py_ssize_t scan(self, bytes data, const Py_ssize_t[::1] starts) except -1

    @cython.locals(end=Bytes, index=Py_ssize_t, after=Bytes, value=double)
    cdef int _libsvm(self, Bytes p) except -1 nogil

    @cython.locals(end=Bytes, bar=Bytes, count=int, amount=double)
    cdef int _vw(self, Bytes p) except -1 nogil

    @cython.locals(
        end=Bytes, after=Bytes, space=Bytes, space_size=Py_ssize_t, scale=double, value=double,
        count=int, spelled=Py_ssize_t, unnamed=int,
    )
    cdef int _namespaces(self, Bytes p) except -1 nogil

    cdef int _add_waiting(self, int count) except -1 nogil

    @cython.locals(earlier=cython.longlong)
    cdef int _add(self, int code, double value) except -1 nogil
