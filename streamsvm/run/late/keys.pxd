cimport cython
from libc.math cimport NAN

from streamsvm.records.columns cimport Column, Numbers
from streamsvm.records.roles cimport parse_time
from streamsvm.records.rows cimport Rows, Table
from streamsvm.records.values cimport is_missing

cdef int LABEL, RECORD, SAMPLE


@cython.final
cdef class Keys:
    cdef object id_field, time_field
    cdef Rows rows
    cdef list columns
    cdef Column ids, times
    cdef const double[:] stamps
    cdef const long long[:] origins
    cdef const unsigned char[:] label_rows

    @cython.locals(text=str)
    cpdef str id(self, Py_ssize_t i)

    cpdef double time(self, Py_ssize_t i) except? -1

    cpdef long long origin(self, Py_ssize_t i) noexcept

    @cython.locals(column=Column, numbers=Numbers)
    cdef bint is_bare(self, Py_ssize_t i) except -1

    cpdef bint is_label(self, Py_ssize_t i) noexcept
