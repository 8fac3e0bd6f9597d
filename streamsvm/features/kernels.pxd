cimport cython
from libc.math cimport cos, sin, sqrt
from libc.stdint cimport uint64_t

from streamsvm.features.vector cimport SparseVector
from streamsvm.features.vocabulary cimport GOLDEN, Vocabulary, scramble

cdef double LARGEST, GAMMA, AMPLITUDE, MEMORY
cdef Py_ssize_t POOL


cdef class Kernel:
    cdef Vocabulary vocabulary
    cdef readonly Py_ssize_t width
    cdef SparseVector row

    cdef uint64_t key(self, int slot) noexcept
    cdef void expand(self, SparseVector z) noexcept
    cdef void observe(self, SparseVector z) noexcept
    cdef Py_ssize_t longest(self, Py_ssize_t features) except -1


cdef class Poly(Kernel):
    cdef int degree

    cdef void expand(self, SparseVector z) noexcept

    @cython.locals(k=Py_ssize_t, product=double, key=uint64_t)
    cdef void _multiply(self, SparseVector z, Py_ssize_t first, uint64_t so_far, double value, int room) noexcept

    cpdef int slot(self, uint64_t key) noexcept
    cdef Py_ssize_t longest(self, Py_ssize_t features) except -1


cdef class Rbf(Kernel):
    cdef double gamma
    cdef double[::1] pool, angles
    cdef public double square, rows

    @cython.locals(k=Py_ssize_t, j=Py_ssize_t, start=Py_ssize_t, pairs=Py_ssize_t)
    cdef void expand(self, SparseVector z) noexcept

    @cython.locals(k=Py_ssize_t)
    cdef void observe(self, SparseVector z) noexcept
