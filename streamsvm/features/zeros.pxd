cimport cython

from streamsvm.features.scaler cimport Scaler
from streamsvm.features.vector cimport SparseVector


@cython.final
cdef class Zeros:
    cdef Scaler scaler
    cdef int[::1] centred
    cdef long long[::1] seen_in
    cdef long long recentrings, rows

    cdef int put_back(self, SparseVector row) except -1

    @cython.locals(k=Py_ssize_t, beyond=int)
    cdef int _complete(self, SparseVector row) except -1

    cdef int _list_centred(self) except -1
