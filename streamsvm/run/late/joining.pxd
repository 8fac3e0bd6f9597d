cimport cython

from streamsvm.records.rows cimport Records, Rows
from streamsvm.run.delayed cimport HoldingPass
from streamsvm.run.late.agenda cimport NO_LABEL, Pupil
from streamsvm.run.late.entries cimport Entry
from streamsvm.run.late.keys cimport LABEL, RECORD, SAMPLE, Keys
from streamsvm.run.late.pending cimport Pending

cdef long long LESSONS_A_TURN, SURVEYED, SURVEY_STRIDE


cdef class JoiningPass(HoldingPass):
    cdef Pending pending
    cdef Keys keys
    cdef object fields, schema
    cdef bint has_waiting
    cdef long long lessons, delayed

    cdef int _code(self, object label, int truth) except -1
    cdef int _take_row(self, Py_ssize_t i) except -1

    @cython.locals(is_new=bint, rows=Rows, at=Py_ssize_t)
    cdef int _take_record(self, Py_ssize_t i, object x, str key, int code) except -1

    @cython.locals(is_plain=bint, has_label=bint, knows_fields=bint)
    cdef int _sort_of(self, Py_ssize_t i) except -1

    cdef int _note_fields(self, Py_ssize_t i, bint waits) except -1
    cdef bint teach(self, Entry entry, object label, double weight, object old_label) except -1
    cdef int _let_others_in(self) except -1


cdef class _ModelPupil(Pupil):
    cdef JoiningPass joining

    cpdef bint learn(self, Entry entry, object label, double weight) except -1
    cpdef bint correct(self, Entry entry, object old_label, object label, double weight) except -1
