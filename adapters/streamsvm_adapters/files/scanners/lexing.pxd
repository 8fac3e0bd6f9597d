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
    bint likely(bint condition) noexcept nogil

@cython.locals(
    p=Bytes, first=Bytes, mantissa=Word, part=Word, digits=int, count=int, exponent=int,
    written=int, negative=bint, downwards=bint, value=double,
)
cdef Bytes any_number(
    Bytes start, Bytes limit, double* result, unsigned char point, bint bare_point
) noexcept nogil

@cython.locals(wide=cython.longdouble, twice=cython.longdouble, value=double)
cdef inline double _scaled(Word mantissa, int exponent) noexcept nogil


# Eight bytes at a time, so that a cell's length costs no mispredicted branch. The first of them
# is the lowest in a word, as it is on x86 and ARM.

cdef inline Word word_at(Bytes p, Bytes limit) noexcept nogil:
    # Bytes from `limit` on count as 0.
    cdef Word word = 0
    cdef int k
    if likely(limit - p >= 8):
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

cdef inline Word _not_digits(Word values) noexcept nogil:
    # Of bytes from which "0" has been taken away: the top bit of each that is over 9.
    return (values + 0x7676767676767676ULL | values) & 0x8080808080808080ULL

cdef inline int _spelled(Word values) noexcept nogil:
    # The number that has these eight digits.
    values = values * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FFULL
    values = values * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFFULL
    return values * (10000ULL << 32 | 1) >> 32

cdef inline Bytes first_of(Bytes p, Bytes limit, unsigned char one, unsigned char other) noexcept nogil:
    # Where one of two letters comes next, or a line feed.
    cdef Word word, hits
    while True:
        word = word_at(p, limit)
        hits = _equal(word, one) | _equal(word, other) | _equal(word, b"\n")
        if hits:
            return p + (<unsigned int>lowest_bit(hits) >> 3)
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
        p += <unsigned int>lowest_bit(hits) >> 3
        if p[0] >= b" " or p[0] == b"\n" or p[0] == b"\t":
            return p
        p += 1

cdef inline int leading_digits(Bytes p, Bytes limit, Word* value) noexcept nogil:
    # How many of the next eight bytes are digits before any other, and the number that they spell.
    cdef Word values = word_at(p, limit) ^ 0x3030303030303030ULL
    cdef Word others = _not_digits(values)
    cdef int count = lowest_bit(others) >> 3 if others else 8
    value[0] = _spelled(values << 32 - 4 * count << 32 - 4 * count)  # zeros come in before them
    return count

cdef inline Bytes past_digits(Bytes p, Word* value) noexcept nogil:
    # Append the digits at `p` to `value`, one by one. Where their count can be foreseen, as with a
    # whole part's, the processor then goes on to what follows without waiting for them.
    cdef Word digit = p[0] - 48ULL
    while digit < 10:
        value[0] = 10 * value[0] + digit
        p += 1
        digit = p[0] - 48ULL
    return p

cdef inline Bytes number(
    Bytes start, Bytes limit, double* result, unsigned char point, bint bare_point
) noexcept nogil:
    # As `any_number`, with a short cut for up to seven digits on each side of the point.
    cdef bint negative = start[0] == b"-"
    cdef Bytes first = start + negative, p
    cdef Word whole = 0, values = 0, others = 0x8000
    p = past_digits(first, &whole)
    if likely(<size_t>(p - first - 1) < 7):
        if p[0] == point:
            values = word_at(p + 1, limit) ^ 0x3030303030303030ULL
            others = _not_digits(values)
            p += 1 + (<unsigned int>lowest_bit(others) >> 3) if others else 0
        if likely(others != 0 and not others & 0x80 and p[0] | 32 != b"e"):
            values &= (others ^ others - 1) >> 8
            result[0] = <long long>(100000000 * whole + _spelled(values)) / (1e8 - 2e8 * negative)
            return p
    return any_number(start, limit, result, point, bare_point)


@cython.locals(
    text=Bytes, size=Py_ssize_t, at=Py_ssize_t, count=Py_ssize_t, starts=Py_ssize_t[::1],
    end=cython.p_void, found=object, each=Py_ssize_t, bits=cython.uchar,
)
cpdef tuple survey(bytes data)

@cython.locals(longest=Py_ssize_t, line=Py_ssize_t)
cpdef Py_ssize_t longest_line(const Py_ssize_t[::1] starts) noexcept
