cimport cython
from libc.math cimport INFINITY, copysign, fabs

from streamsvm.features.vector cimport Row, prefetch

cdef double CLIP, CENTRED_SIZE, FIRST_SIZE, BLOCK, MEMORY, MISFIT, NEGLIGIBLE, CALM

cdef struct Feature:
    double centre, gain, seen, total, total_size, low, high, count, centred, since

cdef double _clip(double value, double bound) noexcept
cdef double _inverse(double scale) noexcept


@cython.final
cdef class Scaler:
    cdef public object table
    cdef public double rows, calm
    cdef double[::1] centres, gains
    cdef Py_ssize_t width, unmet
    cdef Feature[::1] features

    cdef int fit(self, Py_ssize_t width) except -1
    cdef inline Feature* _at(self, Py_ssize_t slot) noexcept

    @cython.locals(k=Py_ssize_t, slot=Py_ssize_t)
    cdef int standardise(self, Row x, Row z) except -1

    cdef bint is_settled(self) noexcept

    @cython.locals(k=Py_ssize_t)
    cdef bint observe(self, Row x, Row z) noexcept

    @cython.locals(switch=bint)
    cdef void _refresh(self, Feature* f) noexcept
