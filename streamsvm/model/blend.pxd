cimport cython
from libc.math cimport exp, sqrt

cdef double PLAIN_POWER, POWER, OLDEST, SHORTEST
cdef double LEAD_RATE, MISTAKE_RATE, LEAST_SPREAD, LONGEST_LEAD, MEMORY, CERTAIN
cdef double ALLOWANCE, STALE, ERROR_MEMORY, STEADY_BRAKE, NOISE_BRAKE, FEW_ERRORS
cdef double BURST_MEMORY, COLLAPSE, HASTE

@cython.locals(power=double, _=int)
cdef inline double _rough_exp(double x) noexcept


@cython.final
cdef class Blend:
    cdef bint averaged, adaptive
    cdef public double age, share, lead, usual_lead, spread, staleness, error, fresh_error
    cdef public double pace, lead_gain, burst

    cdef void count(self, bint is_wrong, bint is_wrong_now, double s) noexcept

    @cython.locals(extra_mistakes=double)
    cdef void judge(
        self, double latest, double mean, double log_odds, double slope, double given, double s
    ) noexcept
    cdef void refresh(self) noexcept
    cdef inline bint _was_steady(self) noexcept
    cdef double advance(self, double s) noexcept
