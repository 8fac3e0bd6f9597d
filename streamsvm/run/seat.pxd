cimport cython

from streamsvm.metrics.comparison cimport Comparison
from streamsvm.metrics.scorecard cimport Scorecard
from streamsvm.model.batches cimport SampleReader
from streamsvm.model.learner cimport Judge, Learner
from streamsvm.model.scores cimport Scores

cdef int AT_ONCE, LATE, CORRECTION, UNJUDGED


@cython.final
cdef class Lesson:
    cdef object features, label, old_label
    cdef bint from_record, is_of_other_models
    cdef list answer
    cdef bytes attachment
    cdef double weight


cdef class Seat(Judge):
    cdef Learner learner
    cdef Scorecard scorecard
    cdef object trainee, milestones, results
    cdef public object explainer
    cdef long long version_offset, next_milestone
    cdef SampleReader reader
    cdef long long[::1] versions
    cdef double[::1] scores, probabilities
    cdef object[::1] guesses
    cdef bint is_heard
    cdef Py_ssize_t index
    cdef int occasion, truth, old_truth, guess
    cdef Scores served
    cdef double probability

    cdef int encode(self, Py_ssize_t i, object x) except -1
    cdef int serve(self, Py_ssize_t i) except -1
    cdef list answer(self, bint for_blend)
    cdef int learn_at_once(self, Py_ssize_t i) except -1
    cdef int learn_late(self, Lesson lesson, list answer, bint is_judged) except -1
    cdef int hear(self, int truth) except -1
    cdef inline int _give_answer(self) except -1
    cdef inline int _count(self, Scores scores) except -1
    cdef inline int _pass_milestones(self) except -1
    cdef int _reach_milestone(self) except -1


cdef class ChallengerSeat(Seat):
    cdef str name
    cdef long long since, ready_at
    cdef bint is_compared
    cdef Seat champion
    cdef Comparison comparison

    cdef bint follow_answer(self, Py_ssize_t i, object x) except -1
    cdef bint is_ready(self) noexcept
    cdef int follow_at_once(self, Py_ssize_t i) except -1
    cdef int follow_late(self, Lesson lesson, list answer, bint is_judged, bint is_compared) except -1
    cdef int hear(self, int truth) except -1
    cdef void _compare(self, int champions_truth, int truth, int times) noexcept
