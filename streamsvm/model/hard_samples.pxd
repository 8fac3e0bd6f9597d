cimport cython

from streamsvm.features.vector cimport SparseVector

cdef int MOST_SAMPLES, MOST_ENTRIES, LONGEST

@cython.locals(matches=int, entry=Py_ssize_t)
cdef inline Py_ssize_t _last_entry(const int* slots, Py_ssize_t start, Py_ssize_t stop, int slot) noexcept


@cython.final
cdef class HardSamples:
    cdef public int count
    cdef public int[::1] starts, slots, truths, rivals
    cdef public double[::1] values

    @cython.locals(needed=Py_ssize_t)
    cdef int make_room(self, Py_ssize_t entries) except -1

    @cython.locals(k=Py_ssize_t)
    cdef void add(self, SparseVector row, int truth, int rival) noexcept

    cdef void clear(self) noexcept

    @cython.locals(k=Py_ssize_t)
    cdef void _drop(self, int oldest) noexcept

    @cython.locals(k=Py_ssize_t, at=Py_ssize_t, start=Py_ssize_t, stop=Py_ssize_t)
    cdef void gather(
        self, const int* samples, int count, int slot, double absent, double* found
    ) noexcept

    cdef int copy_to(self, int sample, SparseVector row) except -1
