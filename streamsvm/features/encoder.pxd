cimport cython
from libc.math cimport NAN, fabs
from libc.stdint cimport uint64_t

from streamsvm.records.values cimport check_name, flatten, interpret, kind_of
from streamsvm.features.vector cimport Row
from streamsvm.features.tokens cimport Tokens
from streamsvm.features.vocabulary cimport Vocabulary, fingerprint

cdef double LARGEST
cdef Py_ssize_t MOST_SHOWN

cdef double _plain_number(object value) noexcept

cdef extern from "Python.h":
    bint is_ascii "PyUnicode_IS_ASCII"(str text)
    int width_of "PyUnicode_KIND"(str text)
    const void* letters_of "PyUnicode_DATA"(str text)


@cython.final
cdef class Encoder:
    cdef readonly Vocabulary vocabulary
    cdef public dict kinds
    cdef readonly Row row
    cdef Tokens tokens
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

    cdef int add(self, object name, object value) except -1

    cdef object _kind(self, object name, object value)
    cdef bint _keeps_kind(self, object name, object kind) except -1
    cdef int _add_fresh(self, object name, double amount) except -1

    cdef int _add_text(self, object field, uint64_t prefix, str text) except -1
    cdef int add_tokens(
        self, object field, Tokens tokens, Py_ssize_t first, Py_ssize_t last, const void* text,
        int width,
    ) except -1

    @cython.locals(is_new=bint)
    cdef inline bint _is_new_in_text(self, int slot) except -1

    cdef int admit(self) except -1
