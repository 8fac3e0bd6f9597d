cimport cython
from libc.math cimport INFINITY, ceil
from libc.stdint cimport int64_t

from streamsvm.run.late.clock cimport Clock
from streamsvm.run.late.entries cimport (
    EARLY_LABEL, GONE, HELD, HELD_WITH_WEIGHT, LEARNED, WAITING, WEIGHT, Entries, Entry,
)
from streamsvm.run.late.pace cimport Pace

cdef int NO_LABEL, MOST_LABELS, AGE_STEPS


cdef class Pupil:
    cpdef bint learn(self, Entry entry, object label, double weight) except -1
    cpdef bint correct(self, Entry entry, object old_label, object label, double weight) except -1


cdef class Agenda:
    cdef double max_age, most
    cdef readonly Entries entries
    cdef readonly Clock clock
    cdef readonly Pace pace
    cdef public list labels
    cdef dict codes
    cdef public int64_t settled, waiting, held, remembered
    cdef public int64_t expired, evicted
    cdef public double judged_arrival
    cdef int64_t next_held, next_unlabelled
    cdef int64_t stamped[3]
    cdef double stamps[3]
    cdef bint has_warned
    cdef Pupil pupil
    cdef object learned
    cdef int expired_code

    @cython.locals(code=int)
    cpdef int code_of(self, object label, int truth) except -1

    cpdef int show_time(self, double time, int64_t origin, int sort) except -1

    @cython.locals(now=double)
    cdef int _note(self, int code, int64_t number) except -1

    cdef double _age(self, int64_t number, double stamp) except? -1
    cdef double _stamp(self, int place, int64_t number) except? -1

    @cython.locals(at=int64_t)
    cdef bint _is_in_order(self, int64_t number) noexcept

    cdef bint _is_due(self, int64_t number, int place) except -1
    cdef int _learn_or_hold(self, int64_t number, int code, double weight, bint waits_out) except -1
    cdef int _hold(self, int64_t number, int code, double weight) except -1
    cdef int _release(self) except -1

    @cython.locals(at=int64_t)
    cdef int64_t _oldest_held(self) noexcept

    cdef int64_t _oldest_waiting(self) noexcept
    cdef int _expire(self) except -1
    cdef int _make_room(self) except -1
    cdef int _settle(self, int64_t number) except -1
    cdef int _drop(self, int64_t number) except -1
    cdef int _learn_held(self, int64_t number) except -1

    @cython.locals(age=double, stage=int, is_taken=bint)
    cdef int _learn(self, int64_t number, int code, double weight) except -1

    cdef int _correct(self, int64_t number, int code, double weight) except -1

    @cython.locals(learned_at=double)
    cdef bint _is_forgotten(self, int64_t number, double stamp) except -1

    cdef int _forget(self) except -1
