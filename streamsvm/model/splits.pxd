cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint64_t

from streamsvm.features.vocabulary cimport GOLDEN, Vocabulary, scramble
from streamsvm.model.hard_samples cimport MOST_SAMPLES, HardSamples
from streamsvm.model.weights cimport Weights

cdef int FEATURES, CUTS, FEWEST
cdef double PRIOR, DOUBT, BELOW_ALL

cdef double _pull(double ups, double downs) noexcept

@cython.locals(block=Py_ssize_t, k=Py_ssize_t)
cdef double _count_above(const double* values, Py_ssize_t count, double cut) noexcept

cdef double _between(double low, double high) noexcept


@cython.final
cdef class Search:
    cdef HardSamples samples
    cdef Vocabulary vocabulary
    cdef bint many
    cdef public uint64_t draws
    cdef int[::1] members, candidates
    cdef double[::1] values, priorities
    cdef double absent, threshold, gain, left_lift, right_lift, last_cut
    cdef int watched, ups, downs, slot

    cdef int draw(self, uint64_t below) noexcept

    @cython.locals(k=int, _=int)
    cdef bint find(self, const int* leaf, int count, list weights, double least_gain) noexcept

    @cython.locals(k=int, size=int)
    cdef void _watch(self, const int* leaf, int count) noexcept

    @cython.locals(lot=int, entry=int, priority=double, salt=uint64_t)
    cdef void _choose_features(self, Weights weights) noexcept

    cdef void _gather(self, int slot) noexcept

    @cython.locals(_=int)
    cdef double _value_near(self, double target) noexcept

    cdef void _try(self, int slot, double cut) noexcept
    cdef double _lift(self, double ups, double downs) noexcept

    @cython.locals(k=int, above=double)
    cdef void _settle(self) noexcept
