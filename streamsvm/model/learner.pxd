cimport cython
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport uint64_t

from streamsvm.model.blend cimport Blend
from streamsvm.model.calibration cimport Calibration
from streamsvm.features.encoder cimport Encoder
from streamsvm.features.kernels cimport Kernel
from streamsvm.model.labels cimport Labels
from streamsvm.features.vector cimport Row
from streamsvm.features.scaler cimport Scaler
from streamsvm.model.scores cimport Scores
from streamsvm.model.step cimport AdaptiveStep, Step
from streamsvm.features.vocabulary cimport GOLDEN
from streamsvm.model.weights cimport Weights

cdef double HEAVIEST
cdef uint64_t UNDER_WAY

@cython.locals(s=double)
cpdef double check_weight(object weight) except -1


@cython.final
cdef class Learner:
    cdef readonly object parameters
    cdef readonly bint many, averaged
    cdef readonly Encoder encoder
    cdef readonly Labels labels
    cdef readonly Scaler scaler
    cdef readonly Kernel kernel
    cdef readonly Step step
    cdef readonly Blend blend
    cdef readonly Calibration calibration
    cdef public list weights
    cdef public long long hashed_values
    cdef readonly Row standardised, expanded
    cdef readonly Scores latest, mean, answer
    cdef double probability
    cdef long owner
    cdef int depth

    cdef int acquire(self) except -1
    cdef void release(self) noexcept

    cdef int score(self) except -1
    cdef inline int _standardise(self) except -1

    @cython.locals(k=Py_ssize_t, w=Weights)
    cdef int _evaluate(self) except -1

    cdef double calibrate(self) noexcept

    @cython.locals(t=uint64_t)
    cdef inline bint _is_audited(self) noexcept

    @cython.locals(w=Weights, k=Py_ssize_t, grows=bint)
    cdef int learn(self, object y, int truth, double s) except -1

    @cython.locals(w=Weights)
    cpdef int fit(self) except -1

    cdef Py_ssize_t width(self) noexcept

    cpdef learn_one(self, object x, object y, object weight)
    cpdef object predict_one(self, object x)
    cpdef object guess(self)
    cpdef int score_one(self, object x) except -1
