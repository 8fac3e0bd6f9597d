cimport cython
from libc.math cimport copysign, exp, fabs, sqrt

from streamsvm.model.scores cimport Scores

cdef double KNEE, DAMPING, FLATTEST, RARE_CURVATURE, MEMORY, RARE_MEMORY, LEAST_RARE_SLOPE, OFFSET_FADING, JUST_OVER_HALF


@cython.final
cdef class Calibration:
    cdef public double[::1] slopes, curvatures, moments
    cdef public double offset
    cdef readonly Scores probabilities

    @cython.locals(chance=double)
    cdef double apply(self, Scores scores) noexcept

    @cython.locals(k=Py_ssize_t, total=double)
    cdef double _softmax(self, Scores scores) noexcept

    @cython.locals(k=Py_ssize_t, miss=double)
    cdef void update(self, Scores scores, int truth, double s) noexcept

    cdef inline void _update_side(self, int side, double size, double miss, double variance) noexcept
    cdef inline double _newton(self, int k, double gradient, double curvature) noexcept
    cdef inline double _tilt(self, int k, double change) noexcept

    @cython.locals(side=int)
    cdef inline double _log_odds(self, double score) noexcept

    @cython.locals(k=Py_ssize_t)
    cdef void update_rare(self, Scores scores, int truth, double s, double weighed) noexcept
    cdef double slope(self, Scores scores) noexcept
