cimport cython
from libc.string cimport memcpy

cdef double LARGEST

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil

@cython.locals(k=Py_ssize_t)
cdef inline double _dot(const double* x, const double* y, Py_ssize_t size, const int* slots) noexcept

cdef double inner(const double* x, const double* y, Py_ssize_t size) noexcept
cdef bint are_ordinary(const double* values, Py_ssize_t size) noexcept


@cython.final
cdef class SparseVector:
    cdef readonly int[::1] slots
    cdef readonly double[::1] values
    cdef readonly Py_ssize_t size
    cdef bint dense

    cdef int make_room(self, Py_ssize_t entries) except -1
    cdef Py_ssize_t reserve(self, Py_ssize_t more) except -1
    cdef int push(self, int slot, double value) except -1
    cdef void append(self, int slot, double value) noexcept

    @cython.locals(k=int, astray=int)
    cdef void classify(self) noexcept

    cdef void follow(self, SparseVector other) noexcept
    cdef bint is_within(self, Py_ssize_t length) noexcept
    cdef double dot(self, const double* vector) noexcept
    cdef (double, double) dots(self, const double* first, const double* second) noexcept
    cdef void add_to(self, double* vector, double factor) noexcept
    cdef int extend(self, const int* slots, const double* values, Py_ssize_t count) except -1
    cdef int take_from(self, SparseVector other, Py_ssize_t start, Py_ssize_t stop) except -1
    cdef int take_slots(self, const int* slots, Py_ssize_t count) except -1
    cdef void prefetch_from(self, const double* vector) noexcept
