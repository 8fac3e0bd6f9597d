cimport cython
from libc.string cimport memcpy

from streamsvm.metrics.tally cimport Tally
from streamsvm.metrics.verdicts cimport Verdicts


@cython.final
cdef class Window:
    cdef readonly Py_ssize_t size
    cdef readonly Tally tally
    cdef public Py_ssize_t at
    cdef public short[::1] truths, guesses
    cdef public signed char[::1] beyonds
    cdef public double[::1] hinges
    cdef public double lap_hinge

    @cython.locals(i=Py_ssize_t, done=Py_ssize_t)
    cdef void add(self, Verdicts verdicts) noexcept

    @cython.locals(hinge=double)
    cdef inline void _overwrite(self, Verdicts verdicts, Py_ssize_t first, Py_ssize_t count) noexcept

    @cython.locals(k=Py_ssize_t, i=Py_ssize_t, oldest=Py_ssize_t)
    cpdef merge(self, Window other, object numbers)

    cdef double _hinge(self, Py_ssize_t i) noexcept
