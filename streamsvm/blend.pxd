cimport cython

cdef double POWER, MEMORY, LEAST_SHARE, FULL_LEAD, MOST_LEAD, BEHIND, YOUNG


@cython.final
cdef class Blend:
    cdef bint averaged, adaptive
    cdef public double age, lead

    cpdef double share(self) noexcept
    cdef double update(self, double latest_margin, double mean_margin, double s) noexcept
