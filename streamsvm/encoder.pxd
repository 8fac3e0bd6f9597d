cimport cython
from libc.math cimport NAN, fabs
from libc.stdint cimport uint64_t

from streamsvm.kinds cimport check_name, flatten, interpret, kind_of
from streamsvm.row cimport Row
from streamsvm.vocabulary cimport Vocabulary, extend, fingerprint

cdef double LARGEST
cdef Py_ssize_t LONGEST_TOKEN, MOST_SHOWN

cdef double _plain_number(object value) noexcept

@cython.locals(letter=Py_UCS4, bits=long)
cdef bint _is_ascii(str text) noexcept

@cython.locals(letter=Py_UCS4)
cdef bint _has_space(str text) noexcept

cdef bint _is_in_word(Py_UCS4 letter) noexcept


@cython.final
cdef class Encoder:
    cdef readonly Vocabulary vocabulary
    cdef public dict kinds
    cdef readonly Row row
    cdef readonly dict fresh
    cdef dict fresh_kinds
    cdef Py_ssize_t unsettled
    cdef bint from_record
    cdef list last_names
    cdef Row last_slots
    cdef dict prefixes
    cdef long long[::1] seen_in
    cdef long long texts
    cdef object bound_names, bound_slots

    cdef void begin(self, bint from_record) noexcept
    cdef void _forget_fresh(self) noexcept
    cdef bint is_empty(self) noexcept

    @cython.locals(position=Py_ssize_t, end=Py_ssize_t, slot=int, amount=double)
    cpdef int read(self, object x, bint from_record) except -1

    cdef inline int _slot_at(self, Py_ssize_t position, object name) except -2
    cdef int number_slot(self, object name) except -2

    @cython.locals(text=str)
    cdef int add(self, object name, object value) except -1

    cdef object _kind(self, object name, object value)
    cdef bint _keeps_kind(self, object name, object kind) except -1
    cdef int _add_fresh(self, object name, double amount) except -1

    @cython.locals(lower=str, start=Py_ssize_t, end=Py_ssize_t)
    cdef void _add_text(self, object field, uint64_t prefix, str text)

    cdef void _add_token(
        self, object field, uint64_t prefix, str text, Py_ssize_t start, Py_ssize_t stop
    )
    cdef int admit(self) except -1
