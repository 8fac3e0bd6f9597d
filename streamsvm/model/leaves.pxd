cimport cython

from streamsvm.features.trees cimport MOST_TREES
from streamsvm.features.vector cimport SparseVector
from streamsvm.model.scores cimport Scores
from streamsvm.model.weights cimport Weights

cdef double SIZE, HERITAGE


@cython.final
cdef class Leaves:
    cdef bint averaged
    cdef public list weights
    cdef public double[::1] energy
    cdef readonly double size
    cdef readonly SparseVector row
    cdef SparseVector direction

    @cython.locals(w=Weights)
    cpdef int make_room(self, Py_ssize_t outputs, Py_ssize_t nodes, bint shrinks) except -1

    @cython.locals(w=Weights, k=Py_ssize_t)
    cdef void add_scores(self, Scores latest, Scores mean) noexcept

    @cython.locals(w=Weights)
    cdef void average(self, double share) noexcept

    @cython.locals(w=Weights)
    cdef void bequeath(self, int parent, int child) noexcept

    @cython.locals(w=Weights)
    cdef void lift(self, int node, int output, double amount) noexcept

    @cython.locals(w=Weights)
    cdef void move_to_bias(self, int node, double share) noexcept

    @cython.locals(w=Weights)
    cdef void clear(self, int node) noexcept

    @cython.locals(w=Weights)
    cdef void clear_bias(self) noexcept

    @cython.locals(w=Weights, node=Py_ssize_t)
    cdef void forget(self, double keep) noexcept
