cimport cython
from libc.stdint cimport uint64_t

from streamsvm.features.vocabulary cimport extend, lower_case

cdef extern from "Python.h" nogil:
    unsigned int letter_at "PyUnicode_READ"(int width, const void* text, Py_ssize_t at)
    bint is_alnum "Py_UNICODE_ISALNUM"(unsigned int letter)
    bint is_space "Py_UNICODE_ISSPACE"(unsigned int letter)

cdef int LONGEST
cdef unsigned char[128] IN_WORD

@cython.locals(lower=cython.uint)
cdef inline unsigned int _in_word(unsigned int letter) noexcept nogil


@cython.final
cdef class Tokens:
    cdef uint64_t[::1] keys
    cdef int[::1] word_ends
    cdef Py_ssize_t size, start, stop
    cdef bint ignores_case, has_phrase

    cdef int make_room(self, Py_ssize_t letters) except -1

    @cython.locals(key=uint64_t, at=Py_ssize_t, letter=cython.uint, several=bint)
    cdef void scan(
        self, uint64_t prefix, const void* text, int width, Py_ssize_t start, Py_ssize_t stop
    ) noexcept nogil

    @cython.locals(
        key=uint64_t, mask=uint64_t, length=int, at=Py_ssize_t, size=Py_ssize_t, stop=Py_ssize_t,
        letter=cython.uint, goes_on=uint64_t,
    )
    cdef inline void _scan_words(self, uint64_t prefix, const void* text, int width) noexcept nogil

    @cython.locals(at=Py_ssize_t, start=Py_ssize_t, stop=Py_ssize_t)
    cdef str spell(self, Py_ssize_t k, const void* text, int width)
