cimport cython

from streamsvm.model.scores cimport Scores

cdef double POWER, MATURE, OLDEST, PROBE, AGE_RATE, MEMORY
cdef double LEAST_SHARE, FULL_LEAD, HANDICAP, ALLOWANCE, STALE


@cython.final
cdef class Blend:
    cdef bint averaged, adaptive
    cdef public double age, lead, staleness
    cdef Scores probe

    cpdef double share(self) noexcept
    cdef double update(self, Scores latest, Scores mean, int truth, double s) noexcept
    cdef void _judge(self, double latest, double mean, double probe) noexcept
