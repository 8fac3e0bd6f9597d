cpdef object pop_path(object record, str path)
