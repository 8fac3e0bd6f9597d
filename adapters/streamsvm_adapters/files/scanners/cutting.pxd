cimport cython
from libc.string cimport memcpy

@cython.locals(
    width=Py_ssize_t, length=Py_ssize_t, size=Py_ssize_t, j=Py_ssize_t, k=Py_ssize_t,
    sources="size_t[::1]", targets="size_t[::1]",
)
cpdef list cut(list columns, Py_ssize_t rows)

cdef size_t _address(const double[::1] numbers) noexcept
