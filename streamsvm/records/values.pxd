cpdef object number(str text)
cpdef bint is_missing(object value) except -1
cpdef object interpret(object name, object value, object kind, bint from_record=*)
cdef object _interpret_text(object name, str text, object kind, bint from_record)
cpdef str normal(object text)
cpdef int check_name(object name) except -1
cpdef bint is_spark_vector(object keys) except -1
cpdef dict flatten(object record, dict kinds, bint spark_vectors=*)

cdef void _flatten(dict flat, object name, object value, dict kinds, bint spark_vectors, int depth)
