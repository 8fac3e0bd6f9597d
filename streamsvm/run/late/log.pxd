cimport cython
from libc.stdint cimport int64_t

from streamsvm.run.late.buffers cimport Reader, Writer

cdef Py_ssize_t CACHE_BYTES, CACHE_PLACES


@cython.final
@cython.no_gc
cdef class Block:
    cdef int64_t first, end
    cdef bytes data


@cython.final
cdef class Log:
    cdef object database
    cdef str name
    cdef Py_ssize_t item_size, room, cached_bytes, last_at, next_at
    cdef int64_t length, written, tail_first, reach, last_read
    cdef Writer tail
    cdef Reader reader
    cdef list unwritten, cache

    cdef int _take_up_tail(self) except -1
    cdef int _empty_cache(self) except -1
    cdef int open_item(self, Py_ssize_t size, int64_t reach) except -1

    @cython.locals(index=int64_t)
    cdef int _keep(self, Block block) except -1

    @cython.locals(block=Block)
    cdef Block block(self, int64_t index)

    @cython.locals(count=Py_ssize_t)
    cdef Py_ssize_t _count(self, bytes data) except -1

    @cython.locals(size=Py_ssize_t)
    cdef Reader item(self, int64_t index)

    cdef int write_full_blocks(self) except -1
    cdef int write_all(self) except -1
    cdef int drop_before(self, int64_t entry, int64_t spared) except -1
