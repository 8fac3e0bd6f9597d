cimport cython
from libc.math cimport fabs

from streamsvm.features.vector cimport SparseVector
from streamsvm.model.places cimport Places

cdef double LEAST_SCALE, TINY


@cython.final
cdef class Weights:
    cdef bint averaged, has_far_slots
    cdef readonly Places places
    cdef public double[::1] v, u
    cdef public double scale, v_share, u_share, bias, mean_bias
    cdef SparseVector live
    cdef unsigned char[::1] is_live
    cdef double score, mean_score

    @cython.locals(v="double[::1]", u="double[::1]", live=SparseVector, size=Py_ssize_t)
    cdef int make_room(self, Py_ssize_t width, Py_ssize_t entries, bint shrinks) except -1

    cdef void expect(self, SparseVector upcoming) noexcept
    cdef void evaluate(self, SparseVector z) noexcept

    @cython.locals(by_v=double, by_u=double)
    cdef inline void _evaluate(self, SparseVector z) noexcept

    cdef void shrink(self, double factor) noexcept

    @cython.locals(k=Py_ssize_t, kept=Py_ssize_t)
    cdef void _fold(self) noexcept

    cdef void add(self, double amount, SparseVector direction, double bias_direction) noexcept

    @cython.locals(k=Py_ssize_t)
    cdef inline void _add(self, double to_v, SparseVector direction) noexcept

    cdef inline void _enliven(self, int place) noexcept

    @cython.locals(place=int)
    cdef double latest_of(self, int slot) noexcept

    @cython.locals(place=int)
    cdef double mean_of(self, int slot) noexcept

    cdef void put(self, int place, double latest, double mean) noexcept

    @cython.locals(place=Py_ssize_t)
    cdef void average(self, double share) noexcept

    @cython.locals(place=Py_ssize_t)
    cdef void forget(self, double keep) noexcept
