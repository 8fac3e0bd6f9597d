from streamsvm.records.columns cimport Column
from streamsvm.run.delayed cimport HoldingPass


cdef class JoiningPass(HoldingPass):
    cdef object pending, settings, stamps
    cdef Column ids, times

    cdef int _take_row(self, Py_ssize_t i) except -1
    cdef bint _advance(self, Py_ssize_t i) except -1
