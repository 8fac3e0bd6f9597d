cimport cython
from libc.math cimport INFINITY, NAN
from libc.stdio cimport snprintf

from streamsvm_adapters.files.scanners.interner cimport AT_ONCE, Interner, packed
from streamsvm_adapters.files.scanners.lexing cimport (
    Bytes, Word, any_number, end_of_word, likely, number, past_digits,
)

cdef int SOUND, TOO_LARGE, TOO_MANY, LONG_NAME, NO_BAR, BAD_HEADER, BAD_FEATURE, REPEATED


@cython.locals(index=Py_ssize_t)
cdef Py_ssize_t _small_index(Bytes p, Bytes end, Py_ssize_t largest) noexcept nogil

cdef inline Bytes _past_spaces(Bytes p) noexcept nogil

cdef bint _is_qid(Bytes p) noexcept nogil
cdef bint _is_tag(Bytes p, Bytes bar) noexcept nogil

@cython.locals(p=Bytes)
cdef Bytes _past_remark(Bytes start, Bytes bar) noexcept nogil

@cython.locals(end=Bytes, is_whole_word=bint)
cdef inline Bytes _past_value(Bytes p, Bytes limit, double* result, unsigned char stop) noexcept nogil


cdef Py_ssize_t MAX_RECORD_BYTES, MAX_NAME, MAX_FIELDS, MOST_NAME_BYTES, ENTRY_BYTES


@cython.final
cdef class SparseLines:
    cdef Word[AT_ONCE] waiting
    cdef int[AT_ONCE] waiting_spaces
    cdef char[16] ordinal
    cdef readonly Interner names, spaces, words
    cdef readonly long long[::1] indptr
    cdef readonly int[::1] indices, labels, tags, faults, columns
    cdef readonly double[::1] values, weights
    cdef int[::1] by_index, seen
    cdef int[4096] last_rows
    cdef readonly Py_ssize_t[::1] firsts
    cdef readonly long long size
    cdef long long noted, name_count, name_bytes
    cdef Py_ssize_t highest
    cdef bint vw, is_repeated
    cdef readonly bint is_full, has_faults, has_weights
    cdef readonly Py_ssize_t row
    cdef Bytes at, limit

    @cython.locals(text=Bytes, line=Py_ssize_t, lines=Py_ssize_t)
    cpdef Py_ssize_t scan(self, bytes data, const Py_ssize_t[::1] starts) except -1

    @cython.locals(indices="int[::1]", values="double[::1]")
    cdef int _make_room(self, Py_ssize_t entries) except -1

    @cython.locals(row=Py_ssize_t, fault=int)
    cdef int _add_row(self, Bytes line, Py_ssize_t size) except -1 nogil

    @cython.locals(
        end=Bytes, index=Py_ssize_t, highest=Py_ssize_t, after=Bytes, value=double,
        limit=Bytes, largest=Py_ssize_t, digits=Word, code=int, stop=cython.uchar,
    )
    cdef Bytes _numbered(self, Bytes p) except NULL nogil

    @cython.locals(end=Bytes)
    cdef int _libsvm(self, Bytes p) except -1 nogil

    @cython.locals(end=Bytes, bar=Bytes, count=int, amount=double)
    cdef int _vw(self, Bytes p) except -1 nogil

    @cython.locals(
        end=Bytes, after=Bytes, limit=Bytes, space=int, space_size=Py_ssize_t, scale=double,
        value=double, count=int, spelled=Py_ssize_t, unnamed=int, token=Word, size=Py_ssize_t,
    )
    cdef int _namespaces(self, Bytes p) except -1 nogil

    cdef inline bint _is_first(self, int waiting) noexcept nogil

    @cython.locals(entry=Py_ssize_t)
    cdef Bytes _numbered_first(self, Bytes p) except NULL nogil

    @cython.locals(k=Py_ssize_t, row=int, code=int, earlier=int, is_new=bint)
    cdef int _add_waiting(self, int count) except -1 nogil

    @cython.locals(known=int, code=int)
    cdef int _space(self, Bytes name, Py_ssize_t size) except -1 nogil

    @cython.locals(code=Py_ssize_t, space=int)
    cdef int _note_new_names(self) except -1 nogil

    @cython.locals(entry=int, is_in_row=bint)
    cdef int _earlier(self, int code) noexcept nogil

    cdef inline void _append(self, int code, double value) noexcept nogil
