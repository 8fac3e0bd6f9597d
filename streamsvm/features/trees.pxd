cimport cython
from libc.math cimport INFINITY

from streamsvm.features.vector cimport SparseVector

cdef int MOST_TREES


@cython.final
cdef class Trees:
    cdef public int count
    cdef public int[::1] sizes, depths, slots, lefts
    cdef public double[::1] thresholds
    cdef int reach, blank
    cdef double[::1] by_slot
    cdef double absent

    @cython.locals(most=int)
    cdef int largest(self) noexcept

    cdef int make_room(self, Py_ssize_t nodes, Py_ssize_t width) except -1

    @cython.locals(k=Py_ssize_t)
    cdef void route(self, SparseVector row, double absent, int* leaves) noexcept

    @cython.locals(depth=int, tree=Py_ssize_t, node=Py_ssize_t, _=int)
    cdef void _descend(self, const double* values, int* leaves) noexcept

    @cython.locals(is_own_child=bint)
    cpdef bint is_leaf(self, int node) noexcept

    @cython.locals(left=int)
    cpdef int right(self, int node) noexcept
    cdef int node(self, int tree, int k) noexcept
    cdef void plant(self, int tree) noexcept

    @cython.locals(tree=int)
    cdef void split(self, int node, int depth, int slot, double threshold) noexcept

    cdef int _add_leaf(self, int tree) noexcept
