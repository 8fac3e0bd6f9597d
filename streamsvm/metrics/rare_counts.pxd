cimport cython

cdef Py_ssize_t ENOUGH, LONGEST


@cython.final
cdef class RareCounts:
    cdef Py_ssize_t window
    cdef public long long[::1] counts
    cdef public double amount
    cdef public unsigned short[::1] codes
    cdef public int[::1] amounts
    cdef public Py_ssize_t first, size
    cdef readonly long long[::1] rolling_counts
    cdef readonly long long rolling_amount, rolling_positives

    cdef int add(self, int code, int amount) except -1
    cdef void count(self, int code, int amount, int change) noexcept

    @cython.locals(at=Py_ssize_t)
    cdef inline int _enter(self, int code, int amount) except -1

    cdef inline void _shorten(self) noexcept

    @cython.locals(positives="long long")
    cdef inline bint _can_spare_oldest(self) noexcept

    cdef inline void _roll(self, Py_ssize_t at, int change) noexcept

    @cython.locals(k=Py_ssize_t, at=Py_ssize_t)
    cpdef merge(self, RareCounts other)
