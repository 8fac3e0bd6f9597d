cimport cython
from cpython.exc cimport PyErr_CheckSignals

from streamsvm.features.encoder cimport Encoder
from streamsvm.features.readers cimport RowReader
from streamsvm.model.learner cimport Learner, check_weight
from streamsvm.model.scores cimport Scores
from streamsvm.records.columns cimport Column, Values

cdef Py_ssize_t SLOTS_A_ROW, SIGNAL_CHECK_MASK


@cython.final
cdef class SampleReader:
    cdef Learner learner
    cdef RowReader rows
    cdef object features
    cdef Column labels, weights
    cdef bint from_records, exact_labels
    cdef const int[:] codes
    cdef list known_labels
    cdef int[::1] known_truths
    cdef object label
    cdef int truth
    cdef double weight

    cdef int encode(self, Py_ssize_t i) except -1
    cdef int check_known(self, Py_ssize_t i) except -1
    cdef bint _is_known_as_a_whole(self) except -1

    @cython.locals(code=int)
    cdef int read_outcome(self, Py_ssize_t i) except -1

    cdef int _read_label(self, Py_ssize_t i, int code) except -1
    cdef double _weight(self, object value) except -1


@cython.locals(i=Py_ssize_t, reader=SampleReader)
cpdef learn(Learner learner, object samples, object categories)

@cython.locals(i=Py_ssize_t, reader=SampleReader)
cdef bint _is_sound(Learner learner, object samples) except -1

cdef int _heed_signals(Py_ssize_t i) except -1

@cython.locals(
    i=Py_ssize_t, k=Py_ssize_t, table="double[:, ::1]", guesses="Py_ssize_t[::1]", scores=Scores,
    reader=SampleReader,
)
cpdef tuple score(Learner learner, object rows, bint calibrated)

cpdef object predict(Learner learner, object record, object version, bint checks_fields)
