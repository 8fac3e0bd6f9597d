cimport cython
from libc.math cimport log

from streamsvm.metrics.ranking cimport LEAST_CHANCE

cdef double PRIOR

cdef double _chance_of(int truth, double probability) noexcept


@cython.final
cdef class Differences:
    cdef public double total, squares

    cpdef void add(self, double difference, int times) noexcept


@cython.final
cdef class Comparison:
    cdef bint many
    cdef public long long samples
    cdef readonly Differences errors, log_losses

    cpdef void count_answers(self, int champion_errs, int challenger_errs, int times) noexcept
    cpdef void count_probabilities(
        self, int truth, double champion, double challenger, int times
    ) noexcept
