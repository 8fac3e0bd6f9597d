cimport cython

cdef Py_ssize_t BINS


@cython.final
cdef class Counts:
    cdef public long long records, unlabelled, tombstones, drift_events
    cdef public dict rejected


@cython.final
cdef class Tally:
    cdef public long long[:, ::1] confusion
    cdef public long long count, beyond

    cdef inline void add(self, int truth, int guess, bint beyond, int change) noexcept

    @cython.locals(i=Py_ssize_t, j=Py_ssize_t, actual=double, predicted=double, right=double,
                   hits=double, commonest=double, precision=double, recall=double, f1=double,
                   seen=Py_ssize_t)
    cpdef dict figures(self, bint many, double hinge)


@cython.final
cdef class Metrics:
    cdef readonly bint many
    cdef readonly Py_ssize_t window
    cdef readonly Tally overall, rolling
    cdef public double hinge, lap_hinge
    cdef public Py_ssize_t at
    cdef public short[::1] truths, guesses
    cdef public signed char[::1] beyonds
    cdef public double[::1] hinges
    cdef public double[:, ::1] bins

    @cython.locals(i=Py_ssize_t, hinge=double, beyond=bint, bin_=Py_ssize_t)
    cpdef int count(self, int truth, int guess, double margin, double probability) except -1
