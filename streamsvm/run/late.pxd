cimport cython

from streamsvm.run.feed cimport Feed
from streamsvm.records.columns cimport Column
from streamsvm.model.scores cimport Scores


cdef class DelayedFeed(Feed):
    cdef object pipeline
    cdef Scores served

    cdef int _take_row(self, Py_ssize_t i) except -1

    @cython.locals(truth=int)
    cdef void _teach(self, object held, object y, double s)


cdef class JoinFeed(DelayedFeed):
    cdef object pending, expired_label, stamps
    cdef Column ids, times

    cdef int _take_row(self, Py_ssize_t i) except -1
    cdef bint _advance(self, Py_ssize_t i) except -1
