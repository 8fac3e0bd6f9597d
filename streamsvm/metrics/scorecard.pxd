cimport cython

from streamsvm.metrics.drift cimport DriftDetector
from streamsvm.metrics.ranking cimport Ranking
from streamsvm.metrics.rare_counts cimport RareCounts
from streamsvm.metrics.tally cimport Tally
from streamsvm.metrics.window cimport Window

cdef Py_ssize_t BINS

cdef inline int _tenth(double probability) noexcept


@cython.final
cdef class Scorecard:
    cdef readonly bint many
    cdef readonly Tally overall
    cdef Py_ssize_t window_size
    cdef readonly Window window
    cdef readonly Ranking ranking
    cdef readonly RareCounts answers
    cdef readonly DriftDetector detector
    cdef public double hinge
    cdef public double[:, ::1] bins
    cdef public list drifts
    cdef public long long drift_events

    cpdef note_answer(self, int guess)

    @cython.locals(hinge=double, beyond=bint, bin_=Py_ssize_t)
    cpdef object count(self, int truth, int guess, double margin, double probability)

    cpdef correct(
        self, int old_truth, int truth, int guess, double old_margin, double margin,
        double probability,
    )
