cimport cython
from libc.stdint cimport uint32_t, uint64_t

from streamsvm.features.vector cimport prefetch
from streamsvm.features.vocabulary cimport scramble

cdef long long RETURNS_NEEDED, WORDS_PER_RETURN, TELLING, MEMORY


@cython.final
cdef class Probation:
    cdef readonly long long names
    cdef long long allowed, withheld, returned

    cdef bint is_on(self) noexcept
    cpdef bint is_failing(self) noexcept
    cdef void count_withheld(self) noexcept
    cdef void count_name(self) noexcept


@cython.final
cdef class Sightings:
    cdef public uint32_t[::1] marks

    cdef int make_room(self) except -1
    cdef void expect(self, uint64_t key) noexcept

    @cython.locals(mixed=uint64_t, found=bint)
    cdef bint has(self, uint64_t key) noexcept

    @cython.locals(mixed=uint64_t)
    cdef void add(self, uint64_t key) noexcept
