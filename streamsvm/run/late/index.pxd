cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from streamsvm.features.vector cimport prefetch

cdef uint64_t TABLES, LOW_BITS
cdef Py_ssize_t AHEAD

cdef inline int64_t _number_in(uint64_t slot, int64_t end) noexcept


@cython.final
cdef class _Table:
    cdef uint64_t[::1] slots
    cdef Py_ssize_t room

    cdef inline Py_ssize_t home(self, uint64_t hashed) noexcept
    cdef inline Py_ssize_t after(self, Py_ssize_t at) noexcept
    cdef inline void add(self, uint64_t slot) noexcept

    @cython.locals(kept=Py_ssize_t, at=Py_ssize_t, table=_Table)
    cdef _Table rebuilt(self, int64_t first, int64_t end)


@cython.final
cdef class IdIndex:
    cdef list tables

    @cython.locals(table=_Table)
    cdef int add(self, uint64_t hashed, int64_t number, int64_t first) except -1

    @cython.locals(k=Py_ssize_t)
    cdef int add_many(self, const uint32_t[::1] hashes, int64_t number, int64_t first) except -1

    @cython.locals(table=_Table)
    cdef int expect(self, uint64_t hashed) except -1

    @cython.locals(table=_Table, found=int64_t)
    cdef int64_t newest(self, uint64_t hashed, int64_t before, int64_t end) except -2
