cimport cython
from libc.math cimport NAN, fabs

from streamsvm.kinds cimport check_name, flatten, interpret, kind_of, words
from streamsvm.row cimport Row
from streamsvm.vocabulary cimport Vocabulary

cdef double LARGEST
cdef Py_ssize_t LONGEST_TOKEN, MOST_SHOWN

cdef double _plain_number(object value) noexcept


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
    cdef dict categories, word_slots
    cdef Py_ssize_t cached
    cdef long long[::1] seen_in
    cdef long long texts
    cdef object bound_names
    cdef int[::1] bound_slots

    cdef void begin(self, bint from_record) noexcept
    cdef void _forget_fresh(self) noexcept
    cdef bint is_empty(self) noexcept

    @cython.locals(position=Py_ssize_t, end=Py_ssize_t, slot=int, amount=double)
    cpdef int read(self, object x, bint from_record) except -1

    cdef inline int _slot_at(self, Py_ssize_t position, object name) except -2
    cdef int number_slot(self, object name) except -2
    cdef int bind(self, object names, Py_ssize_t count) except -1

    @cython.locals(known=dict)
    cdef void add(self, object name, object value)

    cdef bint _keeps_kind(self, object name, object kind) except -1
    cdef int _add_feature(self, object name, double amount) except -2

    @cython.locals(known=dict, slot=int, word=str)
    cdef int _add_words(self, object field, str text) except -1

    cdef int _remember(self, dict cache, object field, str token, int slot) except -1
    cdef int admit(self) except -1
