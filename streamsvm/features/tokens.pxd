cimport cython
from libc.stdint cimport uint64_t

from streamsvm.features.vocabulary cimport extend, lower_case

cdef extern from "Python.h" nogil:
    unsigned int letter_at "PyUnicode_READ"(int width, const void* text, Py_ssize_t at)
    bint is_alnum "Py_UNICODE_ISALNUM"(unsigned int letter)
    bint is_space "Py_UNICODE_ISSPACE"(unsigned int letter)

cdef int LONGEST
cdef unsigned char[256] LOWER, IN_WORD

@cython.locals(lower=cython.uint)
cdef inline unsigned int _in_word(unsigned int letter) noexcept nogil


@cython.final
cdef class Tokens:
    cdef uint64_t[::1] keys
    cdef int[::1] edges
    cdef unsigned int[::1] letters
    cdef uint64_t[8] after
    cdef Py_ssize_t size, words, start, stop
    cdef bint ignores_case, has_phrase

    cdef int make_room(self, Py_ssize_t letters) except -1

    @cython.locals(key=uint64_t, at=Py_ssize_t, is_category=bint)
    cdef void scan(
        self, uint64_t prefix, const void* text, int width, Py_ssize_t start, Py_ssize_t stop
    ) noexcept nogil

    @cython.locals(lower=cython.uint)
    cdef inline unsigned int _in_category(self, unsigned int letter) noexcept nogil

    @cython.locals(
        key=uint64_t, at=Py_ssize_t, start=Py_ssize_t, length=Py_ssize_t, count=Py_ssize_t,
        within=Py_ssize_t, written=cython.uint, letter=cython.uint,
    )
    cdef inline uint64_t _find_words(
        self, uint64_t prefix, const void* text, int width, bint is_category
    ) noexcept nogil

    @cython.locals(key=uint64_t, word=Py_ssize_t, length=Py_ssize_t, at=Py_ssize_t)
    cdef inline void _add_words(self, uint64_t prefix) noexcept nogil

    @cython.locals(length=int)
    cdef inline int _length(self, Py_ssize_t word) noexcept nogil

    @cython.locals(at=Py_ssize_t, word=Py_ssize_t)
    cdef str spell(self, Py_ssize_t k, const void* text, int width)
