cimport cython
from libc.math cimport pow, powf, sqrt, sqrtf

from streamsvm.features.vector cimport SparseVector, inner
from streamsvm.model.scores cimport Scores
from streamsvm.model.weights cimport Weights

cdef double BOOST, POLY_BOOST, BIAS_SIZE, LEAST_ENERGY, MOST_OUTWEIGHED, MEMORY

cdef double _decayed(double rate, double t, double power) noexcept

@cython.locals(root=float)
cdef float _roughly_decayed(float energy, double power) noexcept


cdef class Step:
    cdef double learning_rate, power, l2, C
    cdef public long long t
    cdef SparseVector direction
    cdef double bias_direction

    @cython.locals(w=Weights, gains=Weights, loses=Weights)
    cdef void take(self, list weights, SparseVector x, Scores scores, int truth, double s) noexcept

    cdef double rate(self) noexcept
    cdef double _aim(self, SparseVector x, double s, double slack) noexcept
    cdef double temper(self, double s) noexcept
    cdef bint shrinks(self) noexcept
    cdef int make_room(self, Py_ssize_t width) except -1


cdef class AdaptiveStep(Step):
    cdef double boost
    cdef public double[::1] energy
    cdef public double steps, heaviest

    cdef double rate(self) noexcept

    @cython.locals(k=Py_ssize_t, slot=Py_ssize_t)
    cdef double _aim(self, SparseVector x, double s, double slack) noexcept

    cdef double temper(self, double s) noexcept
    cdef int make_room(self, Py_ssize_t width) except -1
