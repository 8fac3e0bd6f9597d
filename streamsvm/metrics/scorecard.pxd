cimport cython

from streamsvm.metrics.drift cimport DriftDetector
from streamsvm.metrics.tally cimport Tally
from streamsvm.metrics.window cimport Window

cdef Py_ssize_t BINS


@cython.final
cdef class Scorecard:
    cdef readonly bint many
    cdef readonly Tally overall
    cdef readonly Window window
    cdef readonly DriftDetector detector
    cdef public double hinge
    cdef public double[:, ::1] bins
    cdef public list drifts
    cdef public long long drift_events

    @cython.locals(hinge=double, beyond=bint, bin_=Py_ssize_t)
    cpdef object count(self, int truth, int guess, double margin, double probability)
