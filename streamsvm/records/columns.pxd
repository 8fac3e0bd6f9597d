cimport cython

cdef extern from "Python.h":
    str decode_utf8 "PyUnicode_DecodeUTF8"(const void* data, Py_ssize_t size, const char* errors)


cdef class Column:
    cpdef object get(self, Py_ssize_t i)


cdef class Numbers(Column):
    cdef readonly const double[::1] array
    cdef readonly Column others

    cpdef object get(self, Py_ssize_t i)


@cython.locals(checked="const int[::1]", i=Py_ssize_t, signs=int)
cdef const int[::1] _checked(object codes, int count)


cdef class Values(Column):
    cdef readonly list values
    cdef readonly const int[::1] codes

    cpdef object get(self, Py_ssize_t i)


cdef class Texts(Column):
    cdef readonly const int[::1] offsets
    cdef readonly const unsigned char[::1] data

    @cython.locals(letters=cython.p_const_void)
    cpdef object get(self, Py_ssize_t i)


cdef class CodedTexts(Column):
    cdef readonly Texts dictionary
    cdef readonly const int[::1] codes

    cpdef object get(self, Py_ssize_t i)
