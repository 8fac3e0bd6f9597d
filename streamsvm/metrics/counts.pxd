cimport cython


@cython.final
cdef class Counts:
    cdef public long long records, unlabelled, tombstones
    cdef public dict rejected
