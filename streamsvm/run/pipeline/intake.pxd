cimport cython

from streamsvm.records.rows cimport Rows
from streamsvm.records.values cimport is_missing, number
from streamsvm.run.pipeline.pipeline cimport Pipeline
from streamsvm.run.pipeline.steps cimport Context

@cython.locals(flat=dict, others=dict)
cpdef object record_for_pipeline(object fields, dict kinds)


@cython.final
cdef class Intake:
    cdef Pipeline _pipeline
    cdef dict _kinds
    cdef Rows _rows
    cdef bint _from_records, _many, _learns
    cdef object _time_of, _record, _time
    cdef list _inputs

    cdef object transform(self, Py_ssize_t i)
    cdef bytes observe(self)
    cdef object learn(self, object label, int truth, double weight)
    cdef bint teach(self, bytes kept, object label, int truth, double weight) except -1
    cdef Context _context(self, object label, int truth, double weight)
