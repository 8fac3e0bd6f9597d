cimport cython
from libc.math cimport INFINITY, ceil, log, log2
from libc.stdint cimport int64_t

cdef int MOST_CLASSES, STEPS
cdef int64_t LONGEST_BETWEEN_REVIEWS
cdef double STEPS_AN_OCTAVE, SHORTEST_LAG, FEW_CORRECTIONS, OFTEN_CORRECTED, STARVED, IMPROBABLE


@cython.final
cdef class Pace:
    cdef bint many
    cdef double max_age
    cdef int classes
    cdef public double horizon, since, faded_at
    cdef public bint trusts_order, has_late_labels
    cdef public double[:, ::1] table
    cdef public double[::1] totals, usual, labelled, corrected
    cdef public int64_t noted, until_review, first_entry, run, run_entry
    cdef public int run_class

    cdef int restart(self) except -1
    cdef inline int _row(self, int code) noexcept
    cdef int count(self, int code, bint is_correction) except -1
    cdef int count_late(self, int code) except -1

    @cython.locals(row=int)
    cdef void _review_corrections(self) noexcept

    @cython.locals(count=int64_t)
    cdef int note(self, int code, double lag, double now, int64_t entry, object learned) except -1

    @cython.locals(before=double, k=int)
    cdef bint _have_others_stopped(self, int row, int64_t entry) noexcept

    cdef int _take_usual(self, object learned) except -1
    cdef int _review(self, double now, object learned) except -1
