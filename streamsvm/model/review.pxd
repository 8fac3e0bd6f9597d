cimport cython

from streamsvm.model.blend cimport Blend
from streamsvm.model.calibration cimport Calibration
from streamsvm.model.scores cimport Scores


@cython.final
cdef class Review:
    cdef Blend blend
    cdef Calibration calibration
    cdef bint many, is_audited, has_rare_class, is_recalling
    cdef double weight, given, times
    cdef Scores latest, mean, answer

    cdef int recall(self, list served) except -1

    cdef void judge(
        self, Scores latest, Scores mean, Scores answer, int truth, bint is_wrong_now
    ) noexcept

    @cython.locals(is_wrong=bint)
    cdef inline void _judge(
        self, Scores latest, Scores mean, Scores answer, int truth, bint is_wrong_now
    ) noexcept
