cimport cython
from libc.math cimport log

cdef double THRESHOLD, ODDS, LEAST_RISE, MEMORY
cdef long long WARM_UP, REFRESH, JUST_ANSWERED


@cython.final
cdef class DriftDetector:
    cdef public double error, evidence, if_wrong, if_right, error_before
    cdef public long long samples, recent, recent_errors, era
    cdef public list eras
    cdef long long record

    @cython.locals(era=Py_ssize_t)
    cpdef bint update(self, bint wrong) noexcept

    cdef void _set_stakes(self) noexcept
