cimport cython
from libc.math cimport fabs

from streamsvm.features.encoder cimport Encoder, _plain_number
from streamsvm.features.vector cimport SparseVector, prefetch

cdef double LARGEST
cdef Py_ssize_t FEWEST_PLACES, MOST_PLACES, SPARSENESS, NO_HASH
cdef bint HAS_WIDE_HASHES

cdef extern from "Python.h":
    double float_of "PyFloat_AS_DOUBLE"(object number)


@cython.final
cdef class DictReader:
    cdef Encoder encoder
    cdef list names, values
    cdef Py_ssize_t size, mask
    cdef long long[::1] table, hashes

    cdef int _make_table(self, Py_ssize_t places) except -1
    cdef int read(self, object x) except -1

    @cython.locals(k=Py_ssize_t, key=Py_ssize_t)
    cdef inline Py_ssize_t _take_apart(self, dict x) except -1

    cdef int _make_room(self, Py_ssize_t size) except -1

    @cython.locals(k=Py_ssize_t, is_fixed=bint, amount=double, slot=int)
    cdef inline int _encode(self, Py_ssize_t size) except -1

    @cython.locals(at=Py_ssize_t, slot=int)
    cdef inline int _slot(self, Py_ssize_t k) except -2

    @cython.locals(at=Py_ssize_t)
    cdef int _look_up(self, object name, Py_ssize_t key) except -2

    cdef bint has_read(self, object x) except -1

    @cython.locals(k=Py_ssize_t)
    cdef inline bint _has_items(self, dict x) except -1
