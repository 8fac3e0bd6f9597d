cimport cython
from libc.stdint cimport int64_t, uint64_t


@cython.final
cdef class Cursor:
    cdef bytes data
    cdef const unsigned char* octets
    cdef Py_ssize_t size, at

    @cython.locals(bits=uint64_t, octet=uint64_t, half=int64_t, shift=int)
    cdef int64_t number(self) except? -1
    cdef Py_ssize_t after(self, int64_t length) except -1
    cdef bytes blob(self)


@cython.locals(cursor=Cursor, timestamp=int64_t, offset=int64_t)
cpdef list unpack(
    bytes data, str topic, partition, int64_t base_offset, int64_t base_time, bint one_time
)
