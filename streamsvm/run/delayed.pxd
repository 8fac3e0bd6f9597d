from streamsvm.model.scores cimport Scores
from streamsvm.run.immediate cimport ImmediatePass


cdef class HoldingPass(ImmediatePass):
    cdef Scores served
    cdef double served_probability
    cdef int served_guess

    cdef list _served(self)
    cdef int _recall(self, list served) except -1
    cdef int hear(self, int truth) except -1
    cdef int _teach(self, object held, object y, double s) except -1
    cdef int _learn_held(self, object x, bint from_record, object y, double s) except -1
    cdef bint _teach_or_reject(self, object held, object y, double s) except -1


cdef class DelayedPass(HoldingPass):
    cdef object delayed

    cdef int _take_row(self, Py_ssize_t i) except -1
    cdef object _encode(self, Py_ssize_t i)


cdef class PipelinePass(DelayedPass):
    cdef object pipeline, kinds

    cdef object _encode(self, Py_ssize_t i)
    cdef int _learn_held(self, object x, bint from_record, object y, double s) except -1
