cimport cython


@cython.final
cdef class Context:
    cdef object time, label, is_positive
    cdef double weight


cdef class Step(Node)


cdef class Visit:
    cdef object at(self, Step step, object x)


cdef class Node:
    cdef object apply(self, object x, Visit visit)


cdef class Step(Node):
    cdef public object transformer
    cdef readonly bint is_rivers, is_filter, is_function, learns, is_supervised, needs_label
    cdef readonly bint takes_weight, takes_time, needs_time
    cdef object input, output
    cdef list selected

    cdef object apply(self, object x, Visit visit)
    cdef object transform(self, object x)
    cdef bint learn(self, object x, Context context) except -1
    cdef dict _keywords(self, Context context)
    cdef object _target(self, Context context)


cdef class Group(Node):
    cdef list members


cdef class Chain(Group):
    @cython.locals(member=Node)
    cdef object apply(self, object x, Visit visit)


cdef class Union(Group):
    @cython.locals(member=Node, features=dict, at=Py_ssize_t)
    cdef object apply(self, object x, Visit visit)
