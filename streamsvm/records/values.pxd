cimport cython

cpdef object number(str text)
cpdef bint is_missing(object value) except -1
cpdef object kind_of(object value, bint from_record)

@cython.locals(result=double)
cpdef object interpret(object name, object value, object kind)

cpdef int check_name(object name) except -1
cpdef dict flatten(object record, dict kinds)

cdef void _flatten(dict flat, object name, object value, dict kinds, int depth)
