cimport cython

from streamsvm.features.trees cimport Trees
from streamsvm.features.vector cimport SparseVector
from streamsvm.features.vocabulary cimport Vocabulary
from streamsvm.model.grower cimport Grower
from streamsvm.model.hard_samples cimport HardSamples
from streamsvm.model.leaves cimport Leaves
from streamsvm.model.scores cimport Scores
from streamsvm.model.step cimport Step
from streamsvm.model.trial cimport KEPT, RESTING, Trial
from streamsvm.model.weights cimport Weights


@cython.final
cdef class Forest:
    cdef bint many
    cdef readonly Trees trees
    cdef readonly Leaves leaves
    cdef readonly Grower grower
    cdef readonly Trial trial
    cdef Scores linear_latest, linear_mean, grown_latest, grown_mean, mixed

    cpdef bint is_serving(self) noexcept
    cdef void add_scores(self, SparseVector row, double absent, Scores latest, Scores mean) noexcept

    cdef void take_step(
        self, Step step, list weights, SparseVector z, Scores latest, int truth, double s
    ) noexcept

    cdef void judge(self, SparseVector row, double share, int truth, int rare_class, double s) noexcept

    @cython.locals(rival=int)
    cdef void grow(
        self, SparseVector row, Scores answer, double margin, int truth, double s, list weights
    ) noexcept

    @cython.locals(found="int[:, ::1]", row=SparseVector, sample=int)
    cpdef object leaves_of(self, HardSamples samples, double absent)
