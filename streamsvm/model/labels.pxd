cimport cython
from libc.math cimport pow


@cython.final
cdef class Labels:
    cdef object parameters
    cdef readonly bint many
    cdef readonly bint declared
    cdef double balance
    cdef readonly dict codes
    cdef dict class_weight, spellings, by_folded
    cdef public list classes
    cdef public bint spelled
    cdef public double[::1] counts
    cdef public double total
    cdef double[::1] weights

    @cython.locals(index=int)
    cpdef restored(self)

    cpdef int index(self, object y) except -1
    cpdef object read(self, object value)
    cdef bint is_new(self, int index) noexcept

    @cython.locals(other=Labels)
    cdef Labels knowing(self, object y)

    cdef double count(self, int index) noexcept
