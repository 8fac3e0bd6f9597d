cimport cython

from streamsvm.metrics.tally cimport Tally


@cython.final
cdef class Window:
    cdef readonly Py_ssize_t size
    cdef readonly Tally tally
    cdef public Py_ssize_t at
    cdef public short[::1] truths, guesses
    cdef public signed char[::1] beyonds
    cdef public double[::1] hinges
    cdef public double lap_hinge

    @cython.locals(i=Py_ssize_t)
    cdef void add(self, int truth, int guess, bint beyond, double hinge) noexcept

    @cython.locals(age=Py_ssize_t, i=Py_ssize_t, oldest=Py_ssize_t)
    cpdef merge(self, Window other, object numbers)

    cdef double _hinge(self, Py_ssize_t i) noexcept
