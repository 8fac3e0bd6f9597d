cimport cython
from libc.stdint cimport int64_t

cdef Py_ssize_t ENOUGH, LONGEST


@cython.final
cdef class RareCounts:
    cdef Py_ssize_t window
    cdef public long long[::1] counts
    cdef public double amount
    cdef public unsigned short[::1] codes
    cdef public int[::1] amounts
    cdef public Py_ssize_t first, size
    cdef readonly long long[::1] rolling_counts
    cdef readonly int64_t rolling_amount, rolling_positives

    cdef int add(self, const unsigned short* codes, const int* amounts, Py_ssize_t count) except -1
    cdef void count(self, int code, int amount, int change) noexcept

    @cython.locals(k=Py_ssize_t, at=Py_ssize_t, done=Py_ssize_t)
    cdef int _enter(
        self, const unsigned short* codes, const int* amounts, Py_ssize_t count
    ) except -1

    cdef int _grow(self) except -1
    cdef inline void _shorten(self) noexcept

    @cython.locals(positives="long long")
    cdef inline bint _can_spare_oldest(self) noexcept

    cdef inline void _roll(self, int code, int amount, int change) noexcept

    @cython.locals(k=Py_ssize_t, at=Py_ssize_t)
    cpdef merge(self, RareCounts other)
