cimport cython

from streamsvm.model.learner cimport Learner, check_weight
from streamsvm.records.columns cimport Column, Values
from streamsvm.records.rows cimport Rows
from streamsvm.model.scores cimport Scores

cdef Py_ssize_t SLOTS_A_ROW


@cython.locals(i=Py_ssize_t, truths="int[::1]", truth=int)
cpdef learn(Learner learner, Rows rows, Values labels, Column weights)

@cython.locals(i=Py_ssize_t)
cdef bint _is_sound(Learner learner, Rows rows, Values labels, Column weights) except -1

cdef int _score(Learner learner, Rows rows, Py_ssize_t i) except -1

@cython.locals(i=Py_ssize_t, k=Py_ssize_t, table="double[:, ::1]", guesses="Py_ssize_t[::1]", scores=Scores)
cpdef tuple score(Learner learner, Rows rows, bint calibrated)
