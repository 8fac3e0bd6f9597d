cimport cython

cdef int RESTING, ON_TRIAL, KEPT
cdef double RAMP, WIN, LOSE, TOLL, HIGHEST_TOLL, REST, LONGEST_REST
cdef int RANKED
cdef double RARE_LOSE, MISRANKED, MEMORY, RISE, ALLOWANCE, ALARM

cdef double _mistake(double margin) noexcept


@cython.final
cdef class Trial:
    cdef public int state
    cdef public double lead, toll, clock, next_trial, usual_error, excess, suspects
    cdef double worth
    cdef public double[::1] common_margins
    cdef public long long commons

    cpdef bint serves_trees(self) noexcept

    @cython.locals(k=Py_ssize_t, at=Py_ssize_t, linear=int, grown=int)
    cdef void rank(self, double linear_margin, double grown_margin, bint is_rare, double s) noexcept

    cdef void judge(self, double linear_margin, double grown_margin, double cost, double s) noexcept

    @cython.locals(has_changed=bint)
    cdef bint watch(self, bint is_wrong, double s) noexcept
