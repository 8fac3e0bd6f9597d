cimport cython
from libc.math cimport INFINITY

from streamsvm.features.dict_reader cimport DictReader
from streamsvm.features.encoder cimport Encoder
from streamsvm.features.kernels cimport Kernel
from streamsvm.features.scaler cimport Scaler
from streamsvm.features.vector cimport SparseVector
from streamsvm.features.zeros cimport Zeros
from streamsvm.model.blend cimport Blend
from streamsvm.model.calibration cimport Calibration
from streamsvm.model.forest cimport Forest
from streamsvm.model.labels cimport Labels
from streamsvm.model.lock cimport Lock
from streamsvm.model.scores cimport Scores
from streamsvm.model.trial cimport RESTING
from streamsvm.model.weights cimport Weights


cdef class Scorer:
    cdef readonly object parameters
    cdef readonly double threshold
    cdef readonly bint many, averaged
    cdef Lock lock
    cdef readonly Encoder encoder
    cdef DictReader dicts
    cdef bint has_answered
    cdef readonly Labels labels
    cdef readonly Scaler scaler
    cdef Zeros zeros
    cdef readonly Kernel kernel
    cdef readonly Forest forest
    cdef readonly Blend blend
    cdef readonly Calibration calibration
    cdef public list weights
    cdef public bint absent_is_zero
    cdef readonly SparseVector standardised, expanded
    cdef SparseVector placed
    cdef readonly Scores latest, mean, answer
    cdef double probability
    cdef Py_ssize_t longest_row, longest_expansion

    cdef int score(self) except -1

    @cython.locals(weights=Weights)
    cdef void _expect(self, SparseVector upcoming) noexcept

    cdef inline bint _omits_zeros(self) noexcept
    cdef inline void _standardise(self) noexcept

    @cython.locals(k=Py_ssize_t, w=Weights, absent=double)
    cdef inline void _evaluate(self) noexcept

    @cython.locals(expansion=Py_ssize_t)
    cdef int _make_room_for_row(self, Py_ssize_t size) except -1

    cdef double calibrate(self) noexcept
    cpdef Py_ssize_t width(self) noexcept
    cpdef object guess(self)
    cdef int choice(self) noexcept
    cpdef int score_one(self, object x) except -1
    cpdef object predict_one(self, object x)
    cdef inline int _read(self, object x) except -1
