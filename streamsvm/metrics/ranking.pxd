cimport cython
from libc.math cimport logf
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from streamsvm.metrics.rare_counts cimport RareCounts
from streamsvm.metrics.verdicts cimport Verdicts

cdef int HALF
cdef double LEAST_CHANCE, LOSS_UNIT

@cython.locals(is_high=bint, distance=double, steps=int)
cdef int _bin(double probability) noexcept

@cython.locals(bits=int64_t)
cdef int _leading_bits(double thousandths) noexcept

@cython.locals(chance=double)
cdef int _loss(int truth, double probability) noexcept

@cython.locals(
    code=Py_ssize_t, positives=double, negatives=double, pairs_in_order=double, precisions=double,
    new_negatives=double, new_positives=double, caught=double, flagged=double,
)
cdef dict _figures(long long[::1] counts, double losses)


@cython.final
cdef class Ranking:
    cdef readonly RareCounts judged
    cdef unsigned short[::1] codes
    cdef int[::1] losses

    cdef int add(self, Verdicts verdicts) except -1
    cdef void correct(self, int old_truth, int truth, double probability) noexcept
    cpdef merge(self, Ranking other)
