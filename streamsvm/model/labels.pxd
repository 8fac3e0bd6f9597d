cimport cython
from libc.math cimport pow


@cython.final
cdef class Labels:
    cdef readonly bint many
    cdef readonly bint declared
    cdef double balance
    cdef readonly dict codes
    cdef dict class_weight, spellings
    cdef public list classes
    cdef public bint spelled
    cdef public double[::1] counts
    cdef public double total
    cdef double[::1] weights

    @cython.locals(index=int)
    cpdef restored(self)

    cpdef int index(self, object y) except -1
    cpdef object read(self, object value)
    cdef int adopt(self, object y, int index) except -1
    cdef double weigh(self, int index) noexcept
