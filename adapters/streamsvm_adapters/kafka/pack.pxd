cimport cython
from libc.stdint cimport int64_t, uint32_t

from streamsvm.run.late.buffers cimport Writer

ctypedef const unsigned char* Octets

cdef uint32_t MIXER, SEED


@cython.final
cdef class Packer:
    cdef Writer out
    cdef list keys, values
    cdef readonly Py_ssize_t left

    @cython.locals(size=int64_t, key=bytes, value=bytes)
    cpdef tuple pack(self, int64_t offset, int64_t delay, int64_t room)

    @cython.locals(letters=cython.p_const_char)
    cdef int _put_blob(self, bytes blob) except -1


cdef int64_t _zigzag(int64_t number) noexcept

@cython.locals(width=int)
cdef int _width(int64_t number) noexcept

cdef int64_t _blob_size(bytes blob) except -1

@cython.locals(key=bytes, own_keys=list, own_values=list, partition=uint32_t)
cpdef dict by_partition(list keys, list values, uint32_t partitions, uint32_t keyless)

@cython.locals(octets=Octets, hashed=uint32_t, word=uint32_t, at=Py_ssize_t, whole=Py_ssize_t)
cpdef uint32_t murmur2(bytes key) except? 0

@cython.locals(word=uint32_t, at=Py_ssize_t)
cdef uint32_t _little_endian(Octets octets, Py_ssize_t start, Py_ssize_t stop) noexcept
