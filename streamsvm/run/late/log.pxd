cimport cython
from libc.stdint cimport int64_t

from streamsvm.run.late.buffers cimport Reader, Writer

cdef Py_ssize_t CACHE_BYTES


@cython.final
cdef class Log:
    cdef object database
    cdef str name
    cdef Py_ssize_t block_items, item_size, cached_bytes, next_at
    cdef int64_t length, written, next_read
    cdef Writer tail
    cdef Reader reader
    cdef list unwritten
    cdef dict cache

    cdef int64_t blocks(self, int64_t items) noexcept
    cdef int close_item(self, int64_t reach) except -1
    cdef int _keep(self, object number, bytes data) except -1
    cdef bytes block(self, int64_t number)

    @cython.locals(size=Py_ssize_t)
    cdef Reader item(self, int64_t index)

    cdef inline void _skip(self) noexcept
    cdef int write_full_blocks(self) except -1
    cdef int write_all(self, int64_t reach) except -1
    cdef int drop_before(self, int64_t entry, int64_t spared) except -1
