cimport cython
from libc.math cimport pow, powf, sqrt, sqrtf

from streamsvm.features.vector cimport SparseVector, inner
from streamsvm.model.blend cimport Blend
from streamsvm.model.leaves cimport Leaves
from streamsvm.model.scores cimport Scores
from streamsvm.model.weights cimport Weights

cdef double BOOST, POLY_BOOST, BIAS_SIZE, STEADY_LEAD
cdef double LEAST_ENERGY, MOST_OUTWEIGHED, WEIGHT_MEMORY, MEMORY

cdef double _decayed(double rate, double t, double power) noexcept

@cython.locals(root=float)
cdef float _roughly_decayed(float energy, double power) noexcept

@cython.locals(gains=Weights, loses=Weights)
cdef void _move(
    list weights, Scores scores, int truth, double size, SparseVector direction,
    double bias_direction,
) noexcept

@cython.locals(w=Weights)
cdef void _shrink(list weights, double factor) noexcept

cdef double _slack(Scores scores, int truth) noexcept


cdef class Step:
    cdef double learning_rate, power, l2, C
    cdef public long long t
    cdef SparseVector direction
    cdef double bias_direction, shrinkage, pace
    cdef bint shrinks

    cdef void tune(self, double learning_rate, double l2, double C) noexcept
    cdef void take(
        self, list weights, SparseVector x, Leaves leaves, Scores scores, int truth, double s
    ) noexcept

    cdef double rate(self) noexcept
    cdef double _aim(self, SparseVector x, Leaves leaves, double s, double slack) noexcept
    cdef void rehearse(
        self, SparseVector x, Leaves leaves, Scores scores, int truth, double s
    ) noexcept
    cdef double temper(self, double s, double times) noexcept
    cdef int make_room(self, Py_ssize_t width) except -1
    cdef void expect(self, SparseVector x) noexcept


cdef class AdaptiveStep(Step):
    cdef Blend blend
    cdef double boost, gain
    cdef long long aimed_at
    cdef public double[::1] energy
    cdef public double steps, heaviest

    cdef double rate(self) noexcept
    cdef double _aim(self, SparseVector x, Leaves leaves, double s, double slack) noexcept
    cdef void rehearse(
        self, SparseVector x, Leaves leaves, Scores scores, int truth, double s
    ) noexcept
    cdef double _bias_direction(self) noexcept

    @cython.locals(k=Py_ssize_t, slot=Py_ssize_t)
    cdef double _precondition(
        self, SparseVector x, double* energy, SparseVector direction, double s
    ) noexcept

    cdef double _size(self, SparseVector x, Leaves leaves, double s, double slack) noexcept
    cdef double temper(self, double s, double times) noexcept
    cdef int make_room(self, Py_ssize_t width) except -1
    cdef void expect(self, SparseVector x) noexcept
