cimport cython
from libc.string cimport memcmp, memcpy, memset

from streamsvm.features.vector cimport prefetch
from streamsvm_adapters.files.scanners.lexing cimport Bytes, Word, likely, word_at

cdef Word SCRAMBLE

cdef enum:
    SHORT = 8  # a token of up to this many bytes fits into its key
    AT_ONCE = 64  # so many are looked up together

cdef struct Entry:
    Word key
    int sort, code

cdef inline Word packed(Bytes start, Py_ssize_t size, Bytes limit) noexcept nogil:
    # A token of at least one byte as a word: a short one's bytes, or a longer one's address.
    if size > SHORT:
        return <Word>start
    return word_at(start, limit) & ~0ULL >> 8 * (SHORT - size)

cdef inline int _sort(int group, int size) noexcept nogil
cdef inline Bytes _bytes_of(Word long_token) noexcept nogil

@cython.locals(mixed=Word, at=Py_ssize_t)
cdef inline Py_ssize_t _home(Word key, int group, int shift) noexcept nogil

@cython.locals(key=Word, ending=Word, p=Bytes, last=Bytes)
cdef inline Word _key(Word token, int size) noexcept nogil


@cython.final
cdef class Interner:
    cdef readonly int count
    cdef int oldest
    cdef unsigned char[::1] text
    cdef int[::1] starts
    cdef readonly int[::1] groups
    cdef Entry[::1] table
    cdef int shift
    cdef Word[AT_ONCE] keys
    cdef int[AT_ONCE] homes

    @cython.locals(code=Py_ssize_t, text=cython.p_char)
    cpdef list since(self, Py_ssize_t first)

    cdef void start_anew(self) noexcept nogil

    @cython.locals(token=Word)
    cdef int code(self, int group, Bytes start, Py_ssize_t size, Bytes limit) except -1 nogil

    @cython.locals(
        k=Py_ssize_t, now=Py_ssize_t, home=Py_ssize_t, key=Word, size=int, shift=int, oldest=int,
        group=int, is_alike=bint,
    )
    cdef int give_codes(
        self, const Word* tokens, int* sizes, const int* groups, Py_ssize_t count
    ) except -1 nogil

    @cython.locals(sort=int, at=Py_ssize_t, is_alike=bint, code=int)
    cdef int _code_by_key(self, Word key, int group, Word token, int size) except -1 nogil

    @cython.locals(at=Py_ssize_t)
    cdef bint _spells(self, int code, Bytes start, Py_ssize_t size) noexcept nogil

    @cython.locals(at=Py_ssize_t)
    cdef int add(self, int group, Word token, int size) except -1 nogil

    cdef int _make_room(self, Py_ssize_t letters) except -1

    @cython.locals(k=Py_ssize_t, at=Py_ssize_t)
    cdef int _make_table(self, Py_ssize_t size) except -1
