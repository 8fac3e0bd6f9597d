cimport cython


@cython.final
cdef class Tally:
    cdef public long long[:, ::1] confusion
    cdef public Py_ssize_t count, beyond

    cpdef widen(self, Py_ssize_t classes)
    cdef void add(self, int truth, int guess, bint beyond, int change) noexcept

    cdef void add_all(
        self, const short* truths, const short* guesses, const signed char* beyonds,
        Py_ssize_t count, int change,
    ) noexcept

    @cython.locals(i=Py_ssize_t, j=Py_ssize_t, actual=double, predicted=double, right=double,
                   hits=double, commonest=double, precision=double, recall=double, f1=double,
                   seen=Py_ssize_t)
    cpdef dict figures(self, bint many, double hinge)
