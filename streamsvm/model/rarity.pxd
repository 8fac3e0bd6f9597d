cimport cython

cdef double ODDS, LEAST_ODDS, SURE, PRIOR, MEMORY


@cython.final
cdef class Rarity:
    cdef public double[::1] counts
    cdef readonly int rare_class

    @cython.locals(factor=double)
    cdef double weigh(self, int truth, double s, bint is_false_alarm) noexcept

    cdef inline int _rare_class(self) noexcept
