cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from streamsvm.features.vocabulary cimport extend, scramble
from streamsvm.run.late.buffers cimport Reader, Writer
from streamsvm.run.late.features cimport FeatureCodec
from streamsvm.run.late.index cimport IdIndex
from streamsvm.run.late.log cimport Block, Log

cdef int WAITING, HELD, HELD_WITH_WEIGHT, EARLY_LABEL, WEIGHT, GONE, LEARNED
cdef int HAS_FEATURES, FROM_RECORD, HAS_WEIGHT, HAS_ATTACHMENT
cdef Py_ssize_t DROPPED_AT_ONCE


@cython.final
cdef class Entry:
    cdef readonly int64_t number
    cdef public double weight
    cdef public bint from_record
    cdef public list served
    cdef public dict features
    cdef public bytes attachment


@cython.final
cdef class Entries:
    cdef public int64_t first, end, changes
    cdef readonly FeatureCodec codec
    cdef public object open_database, database
    cdef public bint is_checkpointed
    cdef Writer scratch
    cdef Entry entry
    cdef uint64_t salt
    cdef Log contents, hashes, journal
    cdef IdIndex index
    cdef uint8_t[::1] stages
    cdef uint16_t[::1] labels
    cdef int64_t base, dropped

    cdef int _make_stages(self) except -1

    @cython.locals(number=int64_t, block=Block)
    cdef int _read_hashes(self) except -1

    @cython.locals(block=Block)
    cdef int _read_changes(self, object number) except -1

    @cython.locals(k=Py_ssize_t, number=int64_t)
    cdef int _repeat_changes(self, const uint64_t[::1] changes) except -1

    cdef int stage(self, int64_t number) noexcept
    cdef int label(self, int64_t number) noexcept
    cdef int change(self, int64_t number, int stage, int label) except -1

    @cython.locals(hashed=uint64_t, letter=Py_UCS4)
    cdef uint32_t hash_of(self, str key) except 0

    cdef int expect(self, str key) except -1

    @cython.locals(number=int64_t)
    cdef int64_t find(self, str key) except -2

    @cython.locals(flags=int)
    cdef int64_t append(
        self, str key, double stamp, double weight, list served, bint from_record,
        bytes attachment=*,
    ) except -1

    cdef int64_t _enter(self, uint32_t hashed, Writer contents) except -1
    cdef int _move_stages(self) except -1
    cdef Reader _past_id(self, int64_t number)
    cdef double stamp(self, int64_t number) except? -1

    @cython.locals(flags=int)
    cdef Entry read(self, int64_t number)

    @cython.locals(log=Log)
    cpdef write(self)

    @cython.locals(log=Log)
    cpdef commit(self)
