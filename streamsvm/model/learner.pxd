cimport cython
from libc.stdint cimport uint64_t

from streamsvm.features.attendance cimport FIRST_SAMPLES, STRIDE
from streamsvm.features.dict_reader cimport DictReader
from streamsvm.features.vocabulary cimport GOLDEN
from streamsvm.model.forest cimport Forest
from streamsvm.model.labels cimport Labels
from streamsvm.model.rarity cimport Rarity
from streamsvm.model.review cimport Review
from streamsvm.model.scorer cimport Scorer
from streamsvm.model.step cimport AdaptiveStep, Step
from streamsvm.model.trial cimport ON_TRIAL, RESTING
from streamsvm.model.weights cimport Weights

cdef double HEAVIEST, AUDIT
cdef long long UNDER_WAY

@cython.locals(s=double)
cpdef double check_weight(object weight) except -1


cdef class Judge:
    cdef int hear(self, int truth) except -1


@cython.final
cdef class Learner(Scorer):
    cdef readonly Step step
    cdef readonly Rarity rarity
    cdef Review review
    cdef public long long hashed_values
    cdef bint has_far_slots, has_shared_slots

    @cython.locals(truth=int, s=double)
    cpdef learn_one(self, object x, object y, object weight)

    cdef int test_then_train(self, object y, int truth, double s, Judge judge) except -1

    @cython.locals(takes_attendance=bint, grows=bint, is_new_label=bint)
    cdef inline int _test_then_train(self, object y, int truth, double s, Judge judge) except -1

    cpdef list served(self)
    cpdef recall(self, list served)

    cdef inline void _learn(self, int truth, double s, bint has_grown) noexcept

    @cython.locals(margin=double, share=double, given=double, is_false_alarm=bint)
    cdef void _learn_fully(
        self, int truth, double s, double times, bint audited, bint has_grown
    ) noexcept

    @cython.locals(t=uint64_t)
    cdef inline bint _is_audited(self) noexcept

    cdef inline bint _is_routine(self, int truth) noexcept
    cdef inline bint _is_on_trial(self) noexcept
    cdef inline double _blended_margin(self, int truth) noexcept

    cdef inline void _review(
        self, int truth, double margin, double given, double s, double times, bint audited
    ) noexcept

    @cython.locals(k=Py_ssize_t)
    cdef inline bint _observe(self, bint audited, bint has_grown) noexcept

    cdef inline void _take_step(self, int truth, double s) noexcept

    @cython.locals(w=Weights)
    cdef inline void _follow_step(self, int truth, double margin, double share, double s) noexcept

    cdef inline int _rare_class(self) noexcept

    cdef int _admit(self, Labels labels) except -1
    cdef list _weights_for(self, Labels labels)

    @cython.locals(w=Weights, width=Py_ssize_t, entries=Py_ssize_t)
    cdef int _make_room(self, list weights, Py_ssize_t features) except -1

    @cython.locals(outputs=Py_ssize_t)
    cdef int _make_room_to_grow(self, Forest forest, int truth) except -1

    @cython.locals(w=Weights, labels=Labels, rate=double, l2=double, C=double)
    cpdef tune(self, object parameters)

    cpdef void become(self, Learner other) noexcept
