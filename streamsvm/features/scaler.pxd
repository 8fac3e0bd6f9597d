cimport cython
from libc.math cimport INFINITY, copysign, fabs, log
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from streamsvm.features.vector cimport SparseVector, prefetch

cdef double CLIP, TAIL, LIMIT, CENTRED_SIZE, FIRST_SIZE, BLOCK, MEMORY, MISFIT, HASTE, NEGLIGIBLE, CALM

cdef struct Feature:
    double centre, gain, seen, total, total_size, low, high, count, centred, since

cdef double _clip(double value, double bound) noexcept
cdef double _inverse(double scale) noexcept


@cython.final
cdef class Scaler:
    cdef public object table
    cdef public double rows, calm
    cdef readonly double tail
    cdef long long recentrings
    cdef double[::1] centres, gains
    cdef Py_ssize_t width, unmet
    cdef bint is_settled
    cdef Feature[::1] features

    @cython.locals(centres="double[::1]", gains="double[::1]")
    cdef int _take(self, object table) except -1

    cdef int make_room(self, Py_ssize_t width) except -1
    cdef void widen(self, Py_ssize_t width) noexcept
    cdef inline Feature* _at(self, Py_ssize_t slot) noexcept

    @cython.locals(k=Py_ssize_t, slot=Py_ssize_t, signs=int64_t, bits=int64_t, room=double)
    cdef void standardise(self, SparseVector x, SparseVector z) noexcept

    cdef inline void _note_if_settled(self) noexcept

    @cython.locals(k=Py_ssize_t)
    cdef bint observe(self, SparseVector x, SparseVector z) noexcept

    cdef void _fade(self, Feature* f) noexcept

    @cython.locals(switch=bint, saturated=bint)
    cdef void _refresh(self, Feature* f) noexcept
