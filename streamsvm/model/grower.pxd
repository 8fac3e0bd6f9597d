cimport cython

from streamsvm.features.trees cimport MOST_TREES, Trees
from streamsvm.features.vector cimport SparseVector
from streamsvm.features.vocabulary cimport Vocabulary
from streamsvm.model.hard_samples cimport MOST_SAMPLES, HardSamples
from streamsvm.model.leaves cimport Leaves
from streamsvm.model.splits cimport Search
from streamsvm.model.weights cimport Weights

cdef double PAUSE, LONGEST_PAUSE, USUAL_ENTRIES, ROOT_GAIN, LEAST_GAIN, RARE_GAIN, ANY_GAIN, LIFT
cdef int VENTURES, SAMPLES_A_VENTURE, DEEPEST, MOST_NODES, MOST_WEIGHTS, NEW_NODES, CHANCES


@cython.final
cdef class Grower:
    cdef Trees trees
    cdef Leaves leaves
    cdef bint many, has_rare_class
    cdef readonly HardSamples samples
    cdef readonly Search search
    cdef public double seen, due
    cdef public int turn
    cdef int[::1] order
    cdef double[::1] values
    cdef int most_nodes, last_node, stuck

    @cython.locals(nodes=int)
    cdef int make_room(
        self, Py_ssize_t outputs, Py_ssize_t width, Py_ssize_t entries, bint shrinks
    ) except -1

    cdef void note(self, SparseVector row, int truth, int rival, double s, list weights) noexcept
    cdef double cost(self, SparseVector row) noexcept
    cdef void hurry(self) noexcept

    @cython.locals(tree=int)
    cdef void fell_all(self) noexcept

    @cython.locals(k=int)
    cdef void _clear_weights(self, int tree) noexcept

    @cython.locals(k=int, tree=int, is_venture=bint, least_gain=double)
    cdef void _take_turn(self, list weights) noexcept

    cdef void _plant(self, int tree, list weights) noexcept
    cdef void _replace(self, int tree, list weights) noexcept

    @cython.locals(size=int)
    cdef void _grow(self, int node, int depth, int* samples, int count, list weights) noexcept

    @cython.locals(output=int)
    cdef void _split(self, int node, int depth) noexcept

    @cython.locals(k=int, left=int)
    cdef int _partition(self, int node, int* samples, int count) noexcept

    cdef void _move_to_bias(self, int node, int* samples, int count) noexcept
