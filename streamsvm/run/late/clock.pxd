cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from streamsvm.run.late.keys cimport LABEL, RECORD

cdef double TRUSTED_SHARE, TRUSTED_STEPS
cdef int64_t FEWEST_VOTES, VOTES_AN_AGE, MOST_VOTES, NOBODY


@cython.final
cdef class Jump:
    cdef public list votes
    cdef public int64_t first_entry, origin
    cdef public double earliest
    cdef public bint has_many_origins

    cdef int add(self, double time, int64_t origin, int64_t entry) except -1


@cython.final
cdef class Clock:
    cdef double max_age
    cdef public double time, offset, usual_step, landed, latest_behind, left, left_now
    cdef public double last_believed, ahead_from, ahead_to
    cdef public list floors, origins, origin_times
    cdef readonly Jump jump
    cdef public int64_t longest_refuted, strays, since_landing, behind
    cdef bint has_warned

    cpdef bint is_running(self) noexcept
    cpdef double now(self) noexcept

    @cython.locals(k=Py_ssize_t, floor_time=double)
    cdef double age(self, int64_t entry, double stamp) except? -1

    cdef int forget_before(self, int64_t entry) except -1
    cdef int show(
        self, double time, int64_t origin, int sort, int64_t entry, int64_t at_stake
    ) except -1

    cdef double _trusted_step(self) noexcept
    cdef void _follow_doubted(self, double time) noexcept
    cdef bint _has_stopped(self, double time) noexcept
    cdef int _believe(self, double time) except -1
    cdef void _step_to(self, double time) noexcept
    cdef int _note_origin(self, int64_t origin) except -1
    cdef int _refute_jump(self) except -1

    @cython.locals(needed=double)
    cdef bint _is_jump_borne_out(self, double time, double at_stake) except -1

    @cython.locals(time=double)
    cdef int _jump(self) except -1

    cdef int _doubt_landing(self, double time) except -1
    cdef void _reset_to(self, double time) noexcept
