cimport cython
from libc.string cimport memcmp, memcpy, memset

from streamsvm.features.vector cimport prefetch
from streamsvm_adapters.files.scanners.lexing cimport Bytes, Word, word_at

cdef Word SCRAMBLE
cdef int SHORT

cdef struct Entry:
    Word key
    int sort, code

cdef inline int _sort(int group, Py_ssize_t size) noexcept nogil

@cython.locals(key=Word, last=Word, surplus=int)
cdef inline Word _key(Bytes token, Py_ssize_t size, Bytes limit) noexcept nogil


@cython.final
cdef class Interner:
    cdef readonly int count
    cdef unsigned char[::1] text
    cdef long long[::1] starts
    cdef readonly int[::1] groups
    cdef Entry[::1] table
    cdef int shift

    @cython.locals(code=Py_ssize_t, text=cython.p_char)
    cpdef list since(self, Py_ssize_t first)

    cdef int code(self, int group, Bytes token, Py_ssize_t size, Bytes limit) except -1 nogil

    @cython.locals(key=Word)
    cdef Word expect(self, int group, Bytes token, Py_ssize_t size, Bytes limit) noexcept nogil

    @cython.locals(sort=int, at=Py_ssize_t, is_alike=bint, code=int)
    cdef int code_by_key(self, Word key, int group, Bytes token, Py_ssize_t size) except -1 nogil

    @cython.locals(mixed=Word, at=Py_ssize_t)
    cdef inline Py_ssize_t _home(self, Word key, int sort) noexcept nogil

    @cython.locals(start=Py_ssize_t)
    cdef bint _spells(self, int code, Bytes token, Py_ssize_t size) noexcept nogil

    @cython.locals(code=int, start=Py_ssize_t)
    cdef int _add(self, Word key, int group, Bytes token, Py_ssize_t size) except -1 nogil

    @cython.locals(at=Py_ssize_t)
    cdef void _enter(self, Word key, int sort, int code) noexcept nogil

    @cython.locals(at=Py_ssize_t)
    cdef int _make_room(self, Py_ssize_t tokens) except -1
