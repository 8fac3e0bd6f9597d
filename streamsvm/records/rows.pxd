cdef class Rows:
    cdef Py_ssize_t length

    cpdef object record(self, Py_ssize_t i)


cdef class Records(Rows):
    cdef readonly list records

    cpdef object record(self, Py_ssize_t i)


cdef class Table(Rows):
    cdef readonly dict columns

    cpdef object record(self, Py_ssize_t i)


cdef class Matrix(Rows):
    cdef readonly object names, block

    cpdef object record(self, Py_ssize_t i)


cdef class Sparse(Rows):
    cdef readonly object names, indptr, indices, values, width

    cpdef object record(self, Py_ssize_t i)
