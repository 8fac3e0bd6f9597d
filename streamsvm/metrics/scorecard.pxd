cimport cython
from libc.math cimport fabs

from streamsvm.metrics.drift cimport DriftDetector
from streamsvm.metrics.ranking cimport Ranking
from streamsvm.metrics.rare_counts cimport RareCounts
from streamsvm.metrics.tally cimport Tally
from streamsvm.metrics.verdicts cimport Verdicts
from streamsvm.metrics.window cimport Window

cdef Py_ssize_t BINS, GATHERED
cdef double HUGE

cdef inline int _tenth(double probability) noexcept
cdef double _hinge(double margin) noexcept
cdef bint _is_beyond(int truth, int guess, double margin) noexcept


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
    cdef Verdicts verdicts
    cdef unsigned short[::1] flags
    cdef int[::1] no_amounts
    cdef Py_ssize_t answered

    cpdef int note_answer(self, int guess) except -1
    cpdef object count(self, int truth, int guess, double margin, double probability)

    cpdef settle(self)
    cdef int _count_answers(self) except -1

    @cython.locals(k=Py_ssize_t, highest=int)
    cdef int _count_verdicts(self) except -1

    cdef int _widen(self, Py_ssize_t classes) except -1
    cdef object _note_drift(self)

    cpdef correct(
        self, int old_truth, int truth, int guess, double old_margin, double margin,
        double probability,
    )
