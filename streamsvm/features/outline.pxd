cimport cython
from libc.stdint cimport uint64_t

from streamsvm.features.vocabulary cimport FNV_BASIS, extend

cdef Py_ssize_t SHORTEST_NAMED_DATE, LONGEST_TIME, LONGEST_MISSING
cdef int LOWER_CASE
cdef uint64_t[5] NAMED_NUMBERS
cdef uint64_t[48] MISSING_KEYS
cdef unsigned char[128] OPENS_MISSING
cdef uint64_t[128] TALLIES

@cython.locals(start=Py_ssize_t, key=uint64_t, at=Py_ssize_t, k=int)
cdef bint is_not_as_written(const unsigned char* text, Py_ssize_t size) noexcept nogil

cdef uint64_t outline(const unsigned char* text, Py_ssize_t size) noexcept nogil

@cython.locals(
    key=uint64_t, at=Py_ssize_t, run_start=Py_ssize_t, letter=cython.uchar, is_past_hour=bint,
    is_zone=bint, follows_date=bint,
)
cdef uint64_t hour_of(const unsigned char* text, Py_ssize_t size) noexcept nogil

cdef bint _is_digit(int letter) noexcept nogil

@cython.locals(
    at=Py_ssize_t, runs_of_digits=int, letters=int, marks=int, colons=int, spaces=int,
    total=uint64_t, tally=uint64_t, previous=uint64_t, may_be_number=bint, may_be_time=bint,
)
cdef bint _has_the_parts(const unsigned char* text, Py_ssize_t size) noexcept nogil

@cython.locals(key=uint64_t, at=Py_ssize_t, k=int, first=int)
cdef bint _is_named_number(const unsigned char* text, Py_ssize_t size) noexcept nogil

@cython.locals(key=uint64_t, at=Py_ssize_t)
cdef uint64_t _shape(const unsigned char* text, Py_ssize_t size) noexcept nogil
