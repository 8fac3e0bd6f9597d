cimport cython

cdef double ODDS, PRIOR, MEMORY


@cython.final
cdef class Rarity:
    cdef public double[::1] counts
    cdef readonly int rare_class

    @cython.locals(factor=double)
    cdef double weigh(self, int truth, double s) noexcept

    cdef inline int _rare_class(self) noexcept
