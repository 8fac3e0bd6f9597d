cimport cython

from streamsvm_adapters.files.scanners.lexing cimport Bytes, Interner


@cython.final
cdef class Grid:
    cdef bytes data
    cdef Bytes text
    cdef readonly Py_ssize_t rows
    cdef double[:, ::1] numbers
    cdef int[:, :, ::1] spans
    cdef readonly int[::1] span_sizes

    cdef void set_span(self, Py_ssize_t row, Py_ssize_t part, Bytes start, Bytes end) noexcept nogil

    cpdef object column(self, Py_ssize_t part, object decode)

    @cython.locals(interner=Interner, codes=cython.int[::1], row=Py_ssize_t, start=int, end=int)
    cdef tuple _coded(self, Py_ssize_t part)
