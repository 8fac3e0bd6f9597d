cimport cython
from libc.stdint cimport uint64_t

from streamsvm.features.vocabulary cimport Vocabulary, fingerprint

cdef long long SURELY_WORDS, UNCOUNTED


@cython.final
cdef class TextField:
    cdef object name
    cdef uint64_t key, prefix, time_outline
    cdef bint takes_words, is_category
    cdef readonly long long words

    cdef bint is_counted(self) noexcept


@cython.final
cdef class Fields:
    cdef Vocabulary vocabulary
    cdef public dict declared
    cdef dict of_text

    cdef bint has_room(self) except -1
    cdef void count_word(self, TextField field) noexcept
    cdef bint _has_numbers(self, TextField field) noexcept

    @cython.locals(field=TextField)
    cpdef dict kinds(self)

    @cython.locals(field=TextField)
    cpdef dict stray_words(self)
