cimport cython
from libc.math cimport NAN, fabs
from libc.stdint cimport uint64_t

from streamsvm.features.fields cimport Fields, TextField
from streamsvm.features.outline cimport hour_of, is_not_as_written, outline
from streamsvm.features.probation cimport Probation
from streamsvm.features.tokens cimport Tokens
from streamsvm.features.vector cimport SparseVector
from streamsvm.features.vocabulary cimport Vocabulary
from streamsvm.records.values cimport check_name, flatten, interpret, is_missing, is_spark_vector, normal

cdef double LARGEST
cdef int LAST_MARK, WITHHELD, UNNAMED

cdef double _plain_number(object value) noexcept

cdef extern from "Python.h":
    bint is_ascii "PyUnicode_IS_ASCII"(str text)
    int width_of "PyUnicode_KIND"(str text)
    const void* letters_of "PyUnicode_DATA"(str text)
    const unsigned char* ascii_of "PyUnicode_1BYTE_DATA"(str text)


@cython.final
cdef class Encoder:
    cdef readonly Vocabulary vocabulary
    cdef readonly Fields fields
    cdef readonly object recognition, lookups
    cdef readonly SparseVector row
    cdef Tokens tokens
    cdef dict fresh, fresh_fields, new_words, withheld_words
    cdef SparseVector fresh_amounts, upcoming
    cdef list counted_fields
    cdef Py_ssize_t unsettled, undecided, dense_size
    cdef bint from_record, omits_zeros
    cdef list last_names
    cdef SparseVector last_slots
    cdef unsigned short[::1] seen_in
    cdef int texts

    cdef void begin(self, bint from_record) noexcept
    cdef void _forget_unsettled(self) noexcept
    cdef Py_ssize_t size(self) noexcept

    @cython.locals(k=Py_ssize_t)
    cdef bint has_own_slot(self) noexcept

    cdef int propose_attendance(self) except -1

    @cython.locals(position=Py_ssize_t, end=Py_ssize_t, slot=int, amount=double)
    cpdef int read(self, object x, bint from_record) except -1

    cdef inline int _slot_at(self, Py_ssize_t position, object name) except -2
    cdef int number_slot(self, object name) except -2

    cdef int add(self, object name, object value) except -1
    cdef int _add_value(self, object name, object value) except -1

    @cython.locals(field=TextField)
    cdef int _add_if_a_word(self, object name, str text) except -1

    cdef bint _add_if_a_time(self, object name, object value) except -1
    cdef int _add_familiar_time(self, TextField field, str text) except -1
    cdef int _add_declared_time(self, object name, object value) except -1

    @cython.locals(hour=int, weekday=int)
    cdef int _add_time(self, TextField field, tuple moment) except -1

    @cython.locals(field=TextField, shape=uint64_t)
    cdef inline bint _add_familiar_text(self, object name, str text) except -1

    cdef int _add_code(self, object name, str text) except -1
    cdef int _add_number(self, object name, double amount) except -1
    cdef int _add_keyed(self, uint64_t key, object name, double amount) except -1
    cdef int place_word(self, TextField field, uint64_t key, bint is_phrase) except -3
    cdef int _add_fresh(self, uint64_t key, object name, double amount) except -1
    cdef TextField _text_field(self, object name)

    @cython.locals(k=Py_ssize_t, slot=int)
    cdef int add_word(self, TextField field, str text, bint may_be_stray) except -1
    cdef int note_word(self, TextField field) except -1

    @cython.locals(k=Py_ssize_t, end=Py_ssize_t, slot=int, mark=int)
    cdef int drop_repeats(self, Py_ssize_t start) except -1

    @cython.locals(k=Py_ssize_t, key=uint64_t, field=TextField, probation=Probation)
    cdef int admit(self) except -1
