cimport cython
from libc.math cimport INFINITY, copysign, fabs, log
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from streamsvm.features.vector cimport SparseVector, prefetch

cdef double CLIP, TAIL, LIMIT, CENTRED_SIZE, FIRST_SIZE, BLOCK, MEMORY, MISFIT, HASTE, NEGLIGIBLE
cdef double SHORTEST_WATCH, LONGEST_WATCH
cdef Py_ssize_t STRETCH
cdef int INDICATOR, WATCHED, SETTLED

cdef struct Feature:
    double centre, gain, seen, total, total_size, low, high, count, centred, since, watch

cdef double _clip(double value, double bound) noexcept
cdef double _inverse(double scale) noexcept
cdef int _state(Feature* f) noexcept


@cython.final
cdef class Scaler:
    cdef public object table
    cdef public double rows, audited_rows
    cdef readonly double tail
    cdef long long recentrings
    cdef Py_ssize_t width, watched
    cdef Feature[::1] features
    cdef double[::1] centres, gains
    cdef signed char[::1] states

    @cython.locals(centres="double[::1]", gains="double[::1]", states="signed char[::1]")
    cdef int _take(self, object table) except -1

    cdef int make_room(self, Py_ssize_t width) except -1
    cdef void widen(self, Py_ssize_t width) noexcept
    cdef inline Py_ssize_t _place(self, Py_ssize_t slot) noexcept

    @cython.locals(start=Py_ssize_t)
    cdef void standardise(self, SparseVector x, SparseVector z) noexcept

    @cython.locals(k=Py_ssize_t, signs=int64_t, bits=int64_t, room=double)
    cdef inline void _standardise(
        self, SparseVector x, SparseVector z, Py_ssize_t start, Py_ssize_t stop
    ) noexcept

    cdef inline double _bent(self, double value) noexcept

    @cython.locals(slot=Py_ssize_t)
    cdef void expect(self, SparseVector upcoming, bint are_numbers) noexcept

    cdef inline void _expect_block(self, Py_ssize_t slot) noexcept

    @cython.locals(k=Py_ssize_t, slot=Py_ssize_t, introduced=bint)
    cdef bint observe(self, SparseVector x, SparseVector z, bint is_audited) noexcept

    cdef inline double _clock(self, Feature* f) noexcept
    cdef void _publish(self, Py_ssize_t slot, Feature* f) noexcept
    cdef void _fade(self, Feature* f) noexcept

    @cython.locals(switch=bint, saturated=bint, is_misfit=bint)
    cdef void _refresh(self, Feature* f) noexcept
