cpdef object number(str text)
cpdef bint is_missing(object value) except -1
cpdef bint is_time(object value) except -1
cpdef object interpret(object name, object value, object kind, bint from_record=*)
cdef object _interpret_text(object name, str text, object kind, bint from_record)
cdef str _normal(object text)
cpdef int check_name(object name) except -1
cpdef dict flatten(object record, dict kinds)

cdef void _flatten(dict flat, object name, object value, dict kinds, int depth)
