cimport cython

cdef double ODDS, PRIOR, MEMORY


@cython.final
cdef class Rarity:
    cdef public double[::1] counts

    @cython.locals(factor=double)
    cdef double weigh(self, int truth, double s) noexcept

    @cython.locals(rarer=int)
    cdef int rare_class(self) noexcept
