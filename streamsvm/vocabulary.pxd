cimport cython
from libc.stdint cimport uint64_t

cdef uint64_t FNV_BASIS, FNV_PRIME, GOLDEN

cpdef uint64_t scramble(uint64_t key) noexcept

@cython.locals(key=uint64_t, letter=Py_UCS4, text=str)
cpdef uint64_t fingerprint(object name) except? 0


@cython.final
cdef class Vocabulary:
    cdef readonly Py_ssize_t limit
    cdef public dict slots
    cdef readonly list names

    cpdef bint is_full(self) noexcept
    cpdef Py_ssize_t width(self) noexcept
    cpdef int find(self, object name) except -2
    cpdef int admit(self, object name) except -1
