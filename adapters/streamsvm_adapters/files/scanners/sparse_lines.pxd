cimport cython
from libc.math cimport INFINITY, NAN
from libc.stdio cimport snprintf
from libc.string cimport memcpy

from streamsvm_adapters.files.scanners.interner cimport Interner
from streamsvm_adapters.files.scanners.lexing cimport Bytes, Word, end_of_word, number

cdef int SOUND, TOO_LARGE, TOO_MANY, LONG_NAME, NO_BAR, BAD_HEADER, BAD_FEATURE, REPEATED


cdef bint _is_space(unsigned char c) noexcept nogil
cdef Bytes _past_spaces(Bytes p) noexcept nogil

cdef bint _is_tag(Bytes p, Bytes bar) noexcept nogil

@cython.locals(p=Bytes)
cdef Bytes _past_remark(Bytes start, Bytes bar) noexcept nogil

@cython.locals(end=Bytes, is_whole_word=bint)
cdef inline Bytes _past_value(Bytes p, Bytes limit, double* result, unsigned char stop) noexcept nogil


cdef int WAITING
cdef Py_ssize_t MAX_RECORD_BYTES, MAX_NAME, MAX_FIELDS, MOST_NAME_BYTES, ENTRY_BYTES

cdef struct Feature:
    Bytes name
    Py_ssize_t size
    int space
    Word key
    double value
    char[16] ordinal


@cython.final
cdef class SparseLines:
    cdef Feature[64] waiting
    cdef readonly Interner names, spaces, words
    cdef readonly long long[::1] indptr
    cdef readonly int[::1] indices, labels, tags, faults, columns
    cdef readonly double[::1] values, weights
    cdef int[::1] by_index, seen
    cdef int[4096] last_rows
    cdef readonly Py_ssize_t[::1] firsts
    cdef long long size, noted, name_bytes
    cdef bint vw
    cdef readonly bint is_full, has_faults, has_weights
    cdef readonly Py_ssize_t row
    cdef Bytes at, limit

    @cython.locals(text=Bytes, line=Py_ssize_t, lines=Py_ssize_t)
    cpdef Py_ssize_t scan(self, bytes data, const Py_ssize_t[::1] starts) except -1

    @cython.locals(size=Py_ssize_t, indices="int[::1]", values="double[::1]")
    cpdef tuple entries(self)

    @cython.locals(row=Py_ssize_t, fault=int)
    cdef int _add_row(self, Bytes line, Py_ssize_t size) except -1 nogil

    @cython.locals(
        end=Bytes, index=Py_ssize_t, highest=Py_ssize_t, after=Bytes, value=double,
        key=Word, code=int,
    )
    cdef int _libsvm(self, Bytes p) except -1 nogil

    @cython.locals(end=Bytes, bar=Bytes, count=int, amount=double)
    cdef int _vw(self, Bytes p) except -1 nogil

    @cython.locals(
        end=Bytes, after=Bytes, limit=Bytes, space=int, space_size=Py_ssize_t, scale=double,
        value=double, count=int, spelled=Py_ssize_t, unnamed=int,
    )
    cdef int _namespaces(self, Bytes p) except -1 nogil

    @cython.locals(code=int, earlier=int, may_repeat=bint)
    cdef int _add_waiting(self, int count) except -1 nogil

    @cython.locals(known=int, code=int)
    cdef int _space(self, Bytes name, Py_ssize_t size) except -1 nogil

    @cython.locals(known=int, code=int)
    cdef inline int _code(self, Word key, int space, Bytes name, Py_ssize_t size) except -1 nogil

    @cython.locals(entry=int, is_in_row=bint)
    cdef int _earlier(self, int code) noexcept nogil

    cdef inline void _append(self, int code, double value) noexcept nogil
