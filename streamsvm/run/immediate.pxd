cimport cython

from streamsvm.metrics.counts cimport Counts
from streamsvm.model.batches cimport SampleReader
from streamsvm.records.rows cimport Records, Rows
from streamsvm.run.seat cimport ChallengerSeat, Seat


cdef class ImmediatePass:
    cdef Seat champion
    cdef list challengers
    cdef SampleReader reader
    cdef Counts counts
    cdef Rows rows
    cdef dict errors

    @cython.locals(i=Py_ssize_t, errors=dict, records=list)
    cpdef take(self, Py_ssize_t start, Py_ssize_t stop)

    @cython.locals(seat=Seat)
    cpdef settle(self)

    @cython.locals(seat=ChallengerSeat)
    cdef int _take_row(self, Py_ssize_t i) except -1

    cdef inline bint _is_sample(self) noexcept

    @cython.locals(seat=ChallengerSeat)
    cdef int _only_serve(self, Py_ssize_t i, object x) except -1
