cimport cython
from libc.stdint cimport int64_t

from streamsvm.records.rows cimport Records, Rows
from streamsvm.run.late.agenda cimport NO_LABEL, Agenda
from streamsvm.run.late.entries cimport EARLY_LABEL, LEARNED, WAITING, Entry


@cython.final
cdef class Pending(Agenda):
    cdef public list inherited
    cdef public int64_t first_since_succession, late_labels, duplicates, corrections

    cpdef int add_record(
        self, str key, Rows rows, Py_ssize_t i, bint from_record, list served, int code,
        double weight, bytes attachment=*,
    ) except -1
    cdef int _label_newest(self, int64_t number, int code, int64_t early) except -1
    cpdef int add_label(self, str key, int code, double weight) except -1
    cdef bint has_record(self, str key) except -1
    cdef int64_t _find(self, str key) except -2
    cdef bint _count_repeat(self, int old_code, int code) noexcept
    cdef int _add_label_of(self, int64_t number, int code, double weight) except -1
    cdef int _label(self, int64_t number, int code, bint came_together) except -1
    cpdef inherit(self, str key, double stamp, Entry record, int code, double weight)
