cimport cython
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcmp, memcpy

cdef extern from "Python.h":
    bytes bytes_at "PyBytes_FromStringAndSize"(const char* data, Py_ssize_t size)
    bint is_ascii "PyUnicode_IS_ASCII"(str text)
    str text_at "PyUnicode_FromStringAndSize"(const char* data, Py_ssize_t size)
    const char* utf8_of "PyUnicode_AsUTF8AndSize"(str text, Py_ssize_t* size) except NULL


@cython.final
cdef class Writer:
    cdef char[::1] data
    cdef Py_ssize_t size

    cdef inline int put(self, const void* source, Py_ssize_t size) except -1
    cdef int _grow(self, Py_ssize_t size) except -1
    cdef int put_byte(self, unsigned char value) except -1
    cdef int put_int(self, int32_t value) except -1
    cdef int put_long(self, uint64_t value) except -1
    cdef int put_float(self, double value) except -1
    cdef int put_count(self, Py_ssize_t value) except -1
    cdef int put_sized(self, const void* source, Py_ssize_t size) except -1

    @cython.locals(letters=cython.p_const_char)
    cdef int put_bytes(self, bytes value) except -1

    @cython.locals(size=Py_ssize_t)
    cdef int put_text(self, str value) except -1

    cdef int extend(self, Writer other) except -1

    @cython.locals(letters=cython.p_const_char)
    cdef int assign(self, bytes value) except -1

    cdef bytes to_bytes(self)


@cython.final
cdef class Reader:
    cdef bytes data
    cdef const char* letters
    cdef Py_ssize_t at

    cdef int start(self, bytes data) except -1
    cdef inline void get(self, void* target, Py_ssize_t size) noexcept
    cdef unsigned char get_byte(self) noexcept

    @cython.locals(value=int32_t)
    cdef int32_t get_int(self) noexcept

    cdef double get_float(self) noexcept

    @cython.locals(value=Py_ssize_t, shift=int, byte=Py_ssize_t)
    cdef Py_ssize_t get_count(self) noexcept

    cdef Py_ssize_t skip_sized(self) noexcept
    cdef bytes get_bytes(self)
    cdef str get_text(self)

    @cython.locals(size=Py_ssize_t, is_same=bint)
    cdef bint has_text(self, str value) except -1
