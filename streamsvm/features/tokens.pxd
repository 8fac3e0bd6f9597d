cimport cython
from libc.stdint cimport uint64_t

from streamsvm.features.outline cimport outline, is_not_as_written
from streamsvm.features.vocabulary cimport Vocabulary, extend, lower_case
from streamsvm.records.columns cimport Texts

cdef extern from "Python.h" nogil:
    unsigned int letter_at "PyUnicode_READ"(int width, const void* text, Py_ssize_t at)
    bint is_alnum "Py_UNICODE_ISALNUM"(unsigned int letter)
    bint is_space "Py_UNICODE_ISSPACE"(unsigned int letter)

cdef struct Span:
    int start
    short length, is_word

cdef Py_ssize_t LONGEST, WORTH_THE_WAIT
cdef int PLAIN_WORD, ASCII, OTHER
cdef unsigned char[128] IN_WORD

@cython.locals(lower=cython.uint)
cdef inline unsigned int _in_word(unsigned int letter) noexcept nogil

@cython.locals(bits=cython.uchar, at=Py_ssize_t)
cdef inline bint _is_ascii(const unsigned char* text, Py_ssize_t size) noexcept nogil


@cython.final
cdef class Tokens:
    cdef uint64_t[::1] keys
    cdef Span[::1] spans
    cdef Py_ssize_t size
    cdef bint ignores_case

    cdef inline bint has_room(self, Py_ssize_t letters) noexcept nogil
    cdef int reserve(self, Py_ssize_t letters) except -1

    @cython.locals(key=uint64_t, at=Py_ssize_t, first=Py_ssize_t, letter=cython.uint, several=bint)
    cdef void scan(
        self, uint64_t prefix, const void* text, int width, Py_ssize_t start, Py_ssize_t stop
    ) noexcept nogil

    cdef inline void _push(self, uint64_t key, Py_ssize_t start, Py_ssize_t stop, bint is_word) noexcept nogil

    cdef void look_up(self, Vocabulary vocabulary, int* slots) noexcept

    @cython.locals(at=Py_ssize_t, letter=cython.uint)
    cdef str spell(self, Py_ssize_t k, const void* text, int width)


@cython.final
cdef class TokenizedTexts(Texts):
    cdef readonly str name
    cdef uint64_t prefix
    cdef int[::1] ends
    cdef unsigned char[::1] sorts
    cdef Tokens tokens

    @cython.locals(i=Py_ssize_t, size=Py_ssize_t)
    cdef int _tokenize(self) except -1 nogil
