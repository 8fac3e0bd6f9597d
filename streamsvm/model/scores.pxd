cimport cython
from libc.math cimport INFINITY


@cython.final
cdef class Scores:
    cdef bint many
    cdef double[::1] values
    cdef Py_ssize_t size
    cdef int best
    cdef double headline

    cpdef list as_list(self)
    cpdef assign(self, list values)
    cdef void copy(self, Scores other) noexcept
    cdef void mix(self, Scores start, Scores end, double share, double offset) noexcept

    @cython.locals(best=int, k=int)
    cdef int top(self, int apart_from) noexcept

    cdef double lesser_margin(self, Scores other, int truth) noexcept
    cdef inline double margin(self, int truth) noexcept
    cdef double _lead(self, int truth) noexcept
