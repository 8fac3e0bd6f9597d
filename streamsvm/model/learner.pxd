cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

from streamsvm.features.encoder cimport Encoder
from streamsvm.features.kernels cimport Kernel
from streamsvm.features.scaler cimport Scaler
from streamsvm.features.vector cimport SparseVector
from streamsvm.features.vocabulary cimport GOLDEN
from streamsvm.features.zeros cimport Zeros
from streamsvm.model.blend cimport Blend
from streamsvm.model.calibration cimport Calibration
from streamsvm.model.forest cimport Forest
from streamsvm.model.labels cimport Labels
from streamsvm.model.lock cimport Lock
from streamsvm.model.rarity cimport Rarity
from streamsvm.model.scores cimport Scores
from streamsvm.model.step cimport AdaptiveStep, Step
from streamsvm.model.weights cimport Weights

cdef double HEAVIEST
cdef uint64_t UNDER_WAY

@cython.locals(s=double)
cpdef double check_weight(object weight) except -1


cdef class Judge:
    cdef int hear(self, int truth) except -1


@cython.final
cdef class Learner:
    cdef readonly object parameters
    cdef readonly double threshold
    cdef readonly bint many, averaged
    cdef Lock lock
    cdef readonly Encoder encoder
    cdef readonly Labels labels
    cdef readonly Scaler scaler
    cdef Zeros zeros
    cdef readonly Kernel kernel
    cdef readonly Forest forest
    cdef readonly Step step
    cdef readonly Blend blend
    cdef readonly Rarity rarity
    cdef readonly Calibration calibration
    cdef public list weights
    cdef public long long hashed_values
    cdef public bint absent_is_zero
    cdef readonly SparseVector standardised, expanded
    cdef SparseVector placed
    cdef readonly Scores latest, mean, answer
    cdef Scores blended, served_latest, served_mean, served_blend
    cdef double probability
    cdef bint has_far_slots
    cdef Py_ssize_t longest_row, longest_expansion

    cdef int test_then_train(self, object y, int truth, double s, Judge judge) except -1

    cdef int score(self) except -1
    cdef inline bint _omits_zeros(self) noexcept
    cdef inline void _standardise(self) noexcept

    @cython.locals(k=Py_ssize_t, w=Weights, absent=double)
    cdef void _evaluate(self) noexcept

    cdef double calibrate(self) noexcept
    cpdef list served(self)
    cpdef recall(self, list served)

    @cython.locals(k=Py_ssize_t)
    cdef void _learn(self, int truth, double s, bint has_grown) noexcept

    cdef inline void _review(
        self, Scores latest, Scores mean, int truth, double given, double s, bint audited
    ) noexcept

    cdef inline int _rare_class(self) noexcept

    @cython.locals(w=Weights)
    cdef inline void _average(self, double share) noexcept

    @cython.locals(t=uint64_t)
    cdef inline bint _is_audited(self) noexcept

    cdef int _admit(self, Labels labels) except -1
    cdef list _weights_for(self, Labels labels)

    @cython.locals(w=Weights, width=Py_ssize_t, entries=Py_ssize_t)
    cdef int _make_room(self, list weights, Py_ssize_t features) except -1

    @cython.locals(outputs=Py_ssize_t)
    cdef int _make_room_to_grow(self, Forest forest, int truth) except -1

    @cython.locals(w=Weights, labels=Labels, rate=double, l2=double, C=double)
    cpdef tune(self, object parameters)

    @cython.locals(expansion=Py_ssize_t)
    cdef int _make_room_for_row(self, Py_ssize_t size) except -1

    cpdef Py_ssize_t width(self) noexcept
    cpdef void become(self, Learner other) noexcept

    cpdef learn_one(self, object x, object y, object weight)
    cpdef object predict_one(self, object x)
    cpdef object guess(self)
    cdef int choice(self) noexcept
    cpdef int score_one(self, object x) except -1
