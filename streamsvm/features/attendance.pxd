cimport cython

from streamsvm.features.vector cimport SparseVector

cdef long long FIRST_SAMPLES, STRIDE
cdef Py_ssize_t MOST_ENTRIES


@cython.final
cdef class Attendance:
    cdef public dict streaks
    cdef dict proposed

    @cython.locals(k=Py_ssize_t, present=list, streaks=dict)
    cdef int propose(self, SparseVector row, list names, dict fresh) except -1

    cdef void accept(self) noexcept
