cimport cython

from streamsvm.metrics.drift cimport DriftDetector
from streamsvm.features.encoder cimport Encoder
from streamsvm.model.learner cimport Learner, check_weight
from streamsvm.metrics.tally cimport Counts, Metrics
from streamsvm.records.columns cimport Column, Values
from streamsvm.records.rows cimport Records, Rows
from streamsvm.model.scores cimport Scores


cdef class Feed:
    cdef object run
    cdef object results
    cdef Learner learner
    cdef Encoder encoder
    cdef Counts counts
    cdef Metrics metrics
    cdef DriftDetector detector
    cdef Rows rows
    cdef Column labels, weights
    cdef const int[:] codes
    cdef int[::1] truths
    cdef bint from_records, exact_labels
    cdef long long next_mark
    cdef long long[::1] versions
    cdef double[::1] scores, probabilities
    cdef object[::1] guesses

    @cython.locals(i=Py_ssize_t, errors=dict, records=list)
    cpdef take(self, Py_ssize_t start, Py_ssize_t stop)

    @cython.locals(code=int, truth=int)
    cdef int _take_row(self, Py_ssize_t i) except -1

    cdef object _as_label(self, object value)
    cdef double _weight(self, Py_ssize_t i) except -1
    cdef int _encode(self, Py_ssize_t i) except -1
    cdef int _serve(self, Py_ssize_t i) except -1
    cdef int _count(self, Scores served, double probability, int truth) except -1
    cdef int _mark(self) except -1
