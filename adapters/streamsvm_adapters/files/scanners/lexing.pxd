cimport cython
from libc.stdlib cimport strtod
from libc.string cimport memchr, memcpy

ctypedef const unsigned char* Bytes
ctypedef unsigned long long Word

cdef long double[28] POWERS
cdef double[23] EXACT_POWERS
cdef bint EXTENDED
cdef Word[9] WHOLE_POWERS
cdef int MOST_DIGITS

cdef extern from *:
    int lowest_bit "__builtin_ctzll"(Word word) noexcept nogil

# Eight bytes at a time, so that a cell's length costs no mispredicted branch. The first of them
# is the lowest in a word, as it is on x86 and ARM.

cdef inline Word word_at(Bytes p, Bytes limit) noexcept nogil:
    # Bytes from `limit` on count as 0.
    cdef Word word = 0
    cdef int k
    if limit - p >= 8:
        memcpy(&word, p, 8)
    else:
        for k in range(limit - p):
            word |= <Word>p[k] << 8 * k
    return word

cdef inline Word _below(Word word, unsigned char bound) noexcept nogil:
    # The top bit is set in the first byte that is below `bound`, and in none before it.
    return (word - 0x0101010101010101ULL * bound) & ~word & 0x8080808080808080ULL

cdef inline Word _equal(Word word, unsigned char letter) noexcept nogil:
    return _below(word ^ 0x0101010101010101ULL * letter, 1)

cdef inline Bytes first_of(Bytes p, Bytes limit, unsigned char one, unsigned char other) noexcept nogil:
    # Where one of two letters comes next, or a line feed.
    cdef Word word, hits
    while True:
        word = word_at(p, limit)
        hits = _equal(word, one) | _equal(word, other) | _equal(word, b"\n")
        if hits:
            return p + (lowest_bit(hits) >> 3)
        p += 8

cdef inline Bytes end_of_word(Bytes p, Bytes limit, unsigned char one, unsigned char other) noexcept nogil:
    # Where one of two letters comes next, or a space, a tab or a line feed.
    cdef Word word, hits
    while True:
        word = word_at(p, limit)
        hits = _equal(word, one) | _equal(word, other) | _below(word, b"!")
        if not hits:
            p += 8
            continue
        p += lowest_bit(hits) >> 3
        if p[0] >= b" " or p[0] == b"\n" or p[0] == b"\t":
            return p
        p += 1

cdef inline int leading_digits(Bytes p, Bytes limit, Word* value) noexcept nogil:
    # How many of the next eight bytes are digits before any other, and the number that they spell.
    cdef Word word = word_at(p, limit) ^ 0x3030303030303030ULL
    cdef Word others = (word + 0x7676767676767676ULL | word) & 0x8080808080808080ULL
    cdef int count = lowest_bit(others) >> 3 if others else 8
    word = word << 32 - 4 * count << 32 - 4 * count  # zeros come in before the digits
    word = (10 * word + (word >> 8)) & 0x00FF00FF00FF00FFULL
    word = (100 * word + (word >> 16)) & 0x0000FFFF0000FFFFULL
    value[0] = (10000 * word + (word >> 32)) & 0xFFFFFFFFULL
    return count


@cython.locals(
    p=Bytes, first=Bytes, mantissa=Word, part=Word, digits=int, count=int, exponent=int,
    written=int, negative=bint, downwards=bint, value=double,
)
cdef Bytes number(
    Bytes start, Bytes limit, double* result, unsigned char point, bint bare_point
) noexcept nogil

@cython.locals(wide=cython.longdouble, twice=cython.longdouble, value=double)
cdef inline double _scaled(Word mantissa, int exponent) noexcept nogil


@cython.locals(
    text=Bytes, size=Py_ssize_t, at=Py_ssize_t, count=Py_ssize_t, starts=Py_ssize_t[::1],
    end=cython.p_void, found=object,
)
cpdef object line_starts(bytes data)

@cython.locals(longest=Py_ssize_t, line=Py_ssize_t)
cpdef Py_ssize_t longest_line(const Py_ssize_t[::1] starts) noexcept
