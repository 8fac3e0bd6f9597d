cimport cython
from cpython.pythread cimport PyThread_get_thread_ident

cdef long forks


@cython.final
cdef class Lock:
    cdef long owner, forks
    cdef int depth

    cdef int acquire(self) except -1

    @cython.locals(is_mine=bint)
    cdef inline bint _try_to_acquire(self) noexcept

    cdef void release(self) noexcept
