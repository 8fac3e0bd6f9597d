cimport cython


@cython.final
cdef class Verdicts:
    cdef Py_ssize_t size
    cdef short[::1] truths, guesses
    cdef signed char[::1] beyonds
    cdef double[::1] hinges, probabilities
