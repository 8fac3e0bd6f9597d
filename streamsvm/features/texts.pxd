cimport cython
from libc.stdint cimport uint64_t

from streamsvm.features.outline cimport is_not_as_written, outline
from streamsvm.features.tokens cimport Tokens
from streamsvm.features.vector cimport prefetch
from streamsvm.features.vocabulary cimport GOLDEN
from streamsvm.records.columns cimport Texts

cdef struct Recent:
    uint64_t key
    int code, row

cdef Py_ssize_t WORTH_THE_WAIT, MOST_RECENT
cdef int PLAIN_WORD, ASCII, OTHER

@cython.locals(bits=cython.uchar, at=Py_ssize_t)
cdef inline bint _is_ascii(const unsigned char* text, Py_ssize_t size) noexcept nogil


@cython.final
cdef class TokenizedTexts(Texts):
    cdef readonly str name
    cdef uint64_t prefix
    cdef int[::1] ends, codes
    cdef unsigned char[::1] sorts, has_phrase
    cdef uint64_t[::1] keys
    cdef int count, shift
    cdef Recent[::1] recent

    @cython.locals(i=Py_ssize_t, longest=int)
    cdef int _longest(self) noexcept

    @cython.locals(i=Py_ssize_t, at=Py_ssize_t, size=Py_ssize_t)
    cdef void _tokenize(self, Tokens tokens) noexcept nogil

    @cython.locals(k=Py_ssize_t, at=Py_ssize_t, end=int, count=int, is_new=int, key=uint64_t)
    cdef inline int _add_row(self, int row, const uint64_t* keys, Py_ssize_t size) noexcept nogil
