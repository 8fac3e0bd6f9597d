cimport cython
from libc.math cimport exp

from streamsvm.model.scores cimport Scores

cdef double MEMORY, RARE_MEMORY, LEAST_RARE_SLOPE, OFFSET_FADING, JUST_OVER_HALF


@cython.final
cdef class Calibration:
    cdef public double[::1] slopes, curvatures, moments
    cdef public double offset
    cdef readonly Scores probabilities

    @cython.locals(k=Py_ssize_t, side=int)
    cdef double apply(self, Scores scores) noexcept

    @cython.locals(k=Py_ssize_t, side=int)
    cdef void update(self, Scores scores, int truth, double s) noexcept

    cdef void update_rare(self, Scores scores, int truth, double s, double weighed) noexcept
    cdef double slope(self, Scores scores) noexcept
