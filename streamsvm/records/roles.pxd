cimport cython

cdef double _YEAR_2200

cpdef object pop_path(object record, str path)

@cython.locals(seconds=double)
cpdef double parse_time(object value) except? -1

cdef double _counted_seconds(double count) noexcept
cdef double _spelled_seconds(object text) except? -1
