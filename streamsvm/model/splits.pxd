cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint64_t

from streamsvm.features.vocabulary cimport GOLDEN, Vocabulary, scramble
from streamsvm.model.hard_samples cimport MOST_SAMPLES, HardSamples
from streamsvm.model.weights cimport Weights

cdef int FEATURES, CUTS, FEWEST
cdef double FAVOUR, PRIOR, DOUBT, BELOW_ALL
cdef uint64_t MULTIPLIER

cdef double _pull(double ups, double downs) noexcept

@cython.locals(k=Py_ssize_t)
cdef void _count_above(const double* values, Py_ssize_t count, const double* cuts, double* above) noexcept

cdef double _between(double low, double high) noexcept


@cython.final
cdef class Search:
    cdef HardSamples samples
    cdef Vocabulary vocabulary
    cdef bint many
    cdef public uint64_t draws
    cdef int[::1] members, candidates
    cdef double[::1] values, priorities, cuts, gains, right_ups, right_downs
    cdef double absent, threshold, gain, left_lift, right_lift
    cdef int watched, ups, downs, slot

    cdef int draw(self, uint64_t below) noexcept

    @cython.locals(k=int, cut=Py_ssize_t)
    cdef bint find(self, const int* leaf, int count, list weights, double least_gain) noexcept

    @cython.locals(k=int, size=int)
    cdef void _watch(self, const int* leaf, int count) noexcept

    @cython.locals(lot=int, entry=int, priority=double, salt=uint64_t, luck=uint64_t, favour=double)
    cdef void _choose_features(self, Weights weights) noexcept

    cdef void _gather(self, int slot) noexcept

    @cython.locals(_=int, least=double)
    cdef double _small_distance(self) noexcept

    @cython.locals(k=Py_ssize_t, best=Py_ssize_t, ups=double, downs=double)
    cdef void _try_cuts(self, int slot) noexcept

    cdef double _lift(self, double ups, double downs) noexcept

    @cython.locals(k=int, above=double, below=double)
    cdef void _settle(self) noexcept
