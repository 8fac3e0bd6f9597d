cimport cython
from libc.stdint cimport int64_t, uint64_t

from streamsvm.features.vector cimport prefetch

cdef uint64_t FNV_BASIS, GOLDEN
cdef Py_ssize_t AHEAD, LARGE

cpdef uint64_t scramble(uint64_t key) noexcept

cdef inline uint64_t extend(uint64_t key, unsigned int letter) noexcept nogil:
    return (key ^ letter) * 0x100000001B3ULL

@cython.locals(text=str, key=uint64_t, letter=Py_UCS4)
cpdef uint64_t fingerprint(object name) except? 0

cdef extern from "Python.h" nogil:
    unsigned int to_lower "Py_UNICODE_TOLOWER"(unsigned int letter)

cdef inline unsigned int lower_case(unsigned int letter) noexcept nogil:
    # Typographic dashes and quotation marks become the plain ones too.
    if letter < 128:
        return letter | (letter - 65U < 26U) << 5
    if 0x2010 <= letter <= 0x2015:
        return ord("-")
    if 0x2018 <= letter <= 0x201F:
        return ord("'") if letter < 0x201C else ord('"')
    return to_lower(letter)

@cython.locals(text=str, key=uint64_t, letter=Py_UCS4, is_word=bint)
cpdef uint64_t caseless_fingerprint(object name) except? 0

@cython.locals(key=uint64_t, whole=int64_t)
cdef uint64_t _fingerprint_of_other(object name) except? 0


@cython.final
cdef class Vocabulary:
    cdef readonly Py_ssize_t limit
    cdef public list names
    cdef public bint ignores_case
    cdef readonly uint64_t[::1] keys
    cdef int[::1] index
    cdef uint64_t salt
    cdef int shift

    @cython.locals(slot=Py_ssize_t)
    cpdef restored(self)

    @cython.locals(slot=Py_ssize_t, index="int[::1]", shift=int)
    cdef int _reindex(self, uint64_t[::1] keys) except -1

    cdef inline Py_ssize_t _home(self, uint64_t key) noexcept

    @cython.locals(at=Py_ssize_t)
    cdef inline Py_ssize_t _place(self, uint64_t key) noexcept

    cpdef uint64_t key(self, object name) except? 0
    cpdef bint is_full(self) noexcept
    cdef bint is_large(self) noexcept
    cpdef Py_ssize_t width(self) noexcept
    cdef Py_ssize_t width_with(self, Py_ssize_t more) noexcept
    cdef int own_slot(self, uint64_t key) noexcept
    cdef int find(self, uint64_t key) noexcept
    cdef int shared_slot(self, uint64_t key) noexcept
    cdef void expect(self, uint64_t key) noexcept

    @cython.locals(k=Py_ssize_t)
    cdef void find_all(self, const uint64_t* keys, Py_ssize_t count, int* slots) noexcept

    @cython.locals(slot=Py_ssize_t, key=uint64_t)
    cdef int admit(self, dict fresh) except -1
