cimport cython
from libc.stdint cimport uint64_t

from streamsvm.features.vector cimport SparseVector
from streamsvm.features.vocabulary cimport GOLDEN


@cython.final
cdef class Places:
    cdef public int direct, count
    cdef public int[::1] far
    cdef int[::1] index
    cdef int shift
    cdef SparseVector placed

    @cython.locals(k=int, index="int[::1]", shift=int)
    cdef int _reindex(self, int[::1] far) except -1

    @cython.locals(at=Py_ssize_t)
    cdef inline Py_ssize_t _entry(self, int slot) noexcept

    cdef Py_ssize_t make_room(self, Py_ssize_t width, Py_ssize_t entries) except -1

    @cython.locals(k=Py_ssize_t)
    cdef void locate(self, SparseVector z, bint adding) noexcept

    cdef int place(self, int slot) noexcept
    cdef inline int _far_place(self, int slot, bint adding) noexcept
