cimport cython

from streamsvm.metrics.counts cimport Counts
from streamsvm.metrics.scorecard cimport Scorecard
from streamsvm.model.batches cimport SampleReader
from streamsvm.model.learner cimport Judge, Learner
from streamsvm.model.scores cimport Scores
from streamsvm.records.rows cimport Records, Rows


cdef class ImmediatePass(Judge):
    cdef Learner learner
    cdef Scorecard scorecard
    cdef Counts counts
    cdef object milestones, results
    cdef long long next_milestone
    cdef Rows rows
    cdef SampleReader reader
    cdef long long[::1] versions
    cdef double[::1] scores, probabilities
    cdef object[::1] guesses
    cdef Py_ssize_t index

    @cython.locals(i=Py_ssize_t, errors=dict, records=list)
    cpdef take(self, Py_ssize_t start, Py_ssize_t stop)

    cdef int _take_row(self, Py_ssize_t i) except -1
    cdef int hear(self, int truth) except -1
    cdef int _learn(self, object y, int truth, double s) except -1
    cdef int _serve(self) except -1
    cdef int _write_answer(self) except -1
    cdef int _count(self, Scores served, int guess, double probability, int truth) except -1
    cdef int _pass_milestones(self) except -1
