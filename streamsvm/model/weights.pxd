cimport cython
from libc.math cimport fabs

from streamsvm.features.vector cimport Row

cdef double LEAST_SCALE, TINY


@cython.final
cdef class Weights:
    cdef bint averaged
    cdef public double[::1] v, u
    cdef public double scale, v_share, u_share, bias, mean_bias
    cdef Row live
    cdef unsigned char[::1] is_live
    cdef double score, mean_score

    cdef int fit(self, Py_ssize_t width) except -1

    cdef void evaluate(self, Row z) noexcept

    cdef int shrink(self, double factor) except -1

    @cython.locals(k=Py_ssize_t, kept=Py_ssize_t)
    cdef int _fold(self) except -1

    @cython.locals(k=Py_ssize_t)
    cdef void add(self, double amount, Row direction, double bias_direction) noexcept

    @cython.locals(slot=Py_ssize_t)
    cdef void average(self, double share) noexcept
