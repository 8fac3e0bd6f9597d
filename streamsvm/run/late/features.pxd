cimport cython
from libc.math cimport fabs, rint

from streamsvm.records.columns cimport Column, Numbers
from streamsvm.records.rows cimport Rows, Table
from streamsvm.run.late.buffers cimport Reader, Writer

cdef int END, DECIMAL, FLOAT, WHOLE, TRUE, FALSE, TEXT, OTHER
cdef int VALUE_BITS, NUMBERED, SPELLED
cdef Py_ssize_t MOST_NAMES, LARGEST_INT
cdef double DECIMALS


@cython.final
cdef class FeatureCodec:
    cdef public list names
    cdef dict numbers
    cdef Writer out
    cdef Py_ssize_t expected
    cdef Table table
    cdef list column_names, columns

    cdef int encode(self, Rows rows, Py_ssize_t i) except -1

    @cython.locals(k=Py_ssize_t, column=Column, numbers=Numbers)
    cdef int _put_cells(self, Table table, Py_ssize_t i) except -1

    cdef int _put(self, object name, object value) except -1
    cdef inline int _put_float(self, object name, double value) except -1
    cdef inline int _put_tag(self, object name, int tag) except -1

    @cython.locals(number=Py_ssize_t)
    cdef inline Py_ssize_t _number_of(self, object name) except -2

    @cython.locals(number=Py_ssize_t, tag=int)
    cdef dict decode(self, Reader reader)


cdef inline object _value(Reader reader, int tag)
