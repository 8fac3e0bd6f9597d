cimport cython

from streamsvm.metrics.drift cimport JUST_ANSWERED, DriftDetector
from streamsvm.model.learner cimport Learner
from streamsvm.run.immediate cimport ImmediatePass
from streamsvm.run.pipeline.intake cimport Intake
from streamsvm.run.seat cimport ChallengerSeat, Lesson


cdef class HoldingPass(ImmediatePass):
    cdef Learner learner
    cdef Intake intake
    cdef Lesson lesson
    cdef DriftDetector detector

    cdef object _encode(self, Py_ssize_t i)
    cdef bytes _observe(self)

    @cython.locals(seat=ChallengerSeat)
    cdef Lesson _serve(self, Py_ssize_t i, object x, bytes kept, bint for_blend)

    @cython.locals(seat=ChallengerSeat, number="long long", is_judged=bint)
    cdef int _teach(self, Lesson lesson, object y, double s, object old_label) except -1

    cdef bint _teach_or_reject(
        self, Lesson lesson, object y, double s, object old_label, long long place
    ) except -1


cdef class DelayedPass(HoldingPass):
    cdef object delayed
    cdef long long entries, first_since_succession

    cdef int _take_row(self, Py_ssize_t i) except -1


cdef class PipelinePass(HoldingPass):
    cdef int _take_row(self, Py_ssize_t i) except -1
