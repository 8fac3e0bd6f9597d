cimport cython
from libc.stdint cimport uint64_t

from streamsvm.features.attendance cimport Attendance
from streamsvm.features.probation cimport Probation, Sightings
from streamsvm.features.vocabulary cimport Vocabulary

cdef long long SURELY_WORDS, UNCOUNTED


@cython.final
cdef class TextField:
    cdef object name
    cdef uint64_t key, prefix, time_outline
    cdef bint takes_words, is_category
    cdef readonly long long words
    cdef list time_names
    cdef dict hours
    cdef readonly bint has_ambiguous_dates
    cdef public Probation probation, phrase_probation

    cdef bint is_counted(self) noexcept


@cython.final
cdef class Fields:
    cdef readonly Vocabulary vocabulary
    cdef public dict declared
    cdef readonly dict of_text
    cdef public bint reads_as_format_1
    cdef readonly Sightings sightings
    cdef readonly Attendance attendance
    cdef readonly long long remarks

    cdef bint has_room(self) except -1
    cdef void count_word(self, TextField field) noexcept
    cdef void count_withheld(self, Probation probation, uint64_t key) noexcept
    cdef bint _has_numbers(self, TextField field) noexcept

    @cython.locals(field=TextField)
    cpdef dict kinds(self)

    @cython.locals(field=TextField)
    cpdef dict stray_words(self)
